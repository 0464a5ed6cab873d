//! The explorer on apps whose whole behaviour is known.

mod editor;
mod findings;
mod forms;
mod jobs;
mod lost_driver;
mod notes_app;
mod runs;
mod strategies;
mod wiki_app;
mod workers;
