//! Reads a program through the accessibility bus (AT-SPI), and turns what it shows into a snapshot.

pub mod bus;
mod controls;
pub mod snapshot;
mod tree;
pub mod windows;
