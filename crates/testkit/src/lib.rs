//! What the tests of several crates share: web servers, a simulated phone, a driver for apps in memory, and a server that runs beside a test.

mod app;
mod guestbook;
pub mod in_memory;
mod phone;
mod service;
mod site;

pub use app::{App, Reply, Request};
pub use guestbook::{Guestbook, GuestbookPart, PartKind};
pub use phone::{PACKAGE, SimulatedPhone};
pub use service::{BackgroundService, as_root, free_port};
pub use site::StaticSite;
