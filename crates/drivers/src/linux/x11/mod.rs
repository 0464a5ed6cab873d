//! The X server: its windows, and real input through it.

mod display;
pub mod input;

pub use display::{Display, SOCKETS, X11Window};
