//! Each stage of the pipeline on worked examples, and its laws on random ones.

mod abstracting;
mod active;
mod examples;
mod experiments;
mod ordering;
mod passive;
mod properties;
mod reading;
