//! Decides which requests may go out, and turns their answers into signals, for every browser protocol.

mod api_health;
mod request;
mod request_log;
mod third_parties;
pub mod writes;

pub use request::{HttpRequest, origin_of};
pub use request_log::{BLANK_PAGE, BLANK_PATH, RequestLog, redirect_advice};
pub use third_parties::{TRACKING, dead_end_port, is_api_call};
