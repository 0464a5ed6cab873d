//! The X server: its windows, and real input through it.

mod display;
pub mod input;

pub use display::{SOCKETS, X11Display, X11Window};
