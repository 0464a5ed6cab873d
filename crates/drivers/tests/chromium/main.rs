//! The driver in a real browser, on the pages in `tests/pages`. With no browser every test fails.

mod acting;
mod failing;
mod hurrying;
mod scope;
mod seeing;
mod tab;
mod watching;
