//! Reads and writes PNML (ISO/IEC 15909-2) for place/transition nets, and Renew's form of it for reference nets.

mod labels;
mod page;
mod plain;
mod priorities;
mod renew;
mod writing;
mod xml;

pub use plain::read_net;
pub use renew::read_model;
pub use writing::{write_model, write_net};
