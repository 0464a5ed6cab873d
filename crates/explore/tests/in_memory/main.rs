//! The explorer on apps whose whole behaviour is known.

mod editor;
mod fake;
mod findings;
mod forms;
mod notes_app;
mod strategies;
mod workers;
