//! Checks Petri nets and interaction logic. It knows no GUI and does no I/O.
//!
//! The markings of a [`petri`] net are a graph for the CTL checker. Interaction logic has unbounded data, so it takes
//! another way: from [`fill`] to [`reference`] nets, and from those to a solver by [`smt`]. Both kinds of net are read
//! and written as [`pnml`].

pub mod fill;
pub mod petri;
pub mod pnml;
pub mod reference;
pub mod smt;
