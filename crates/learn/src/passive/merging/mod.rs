//! Holds the learners that build a prefix tree of the traces, and then merge its states.

pub mod biermann;
pub mod edsm;
pub mod gk_tails;
pub mod k_tails;
mod prefix_tree;
mod red_blue;
pub mod rpni;
pub mod sk_strings;
