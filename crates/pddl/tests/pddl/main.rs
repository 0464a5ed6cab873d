//! The planner against a plain interpreter of PDDL, and its reader against faulty files.

mod naive;
mod reading;
mod solving;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
