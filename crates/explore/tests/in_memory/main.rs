//! The explorer on apps whose whole behaviour is known.

mod editor;
mod fake;
mod findings;
mod notes_app;
