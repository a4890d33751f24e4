//! Gives random commands to the whole engine, and checks that no note is stuck, doubled or lost.
//!
//! The runs are seeded. Set `PROPTEST_CASES` for a longer run, or `PROPTEST_RNG_SEED` for a
//! different one.

mod curves;
mod exact;
mod invariants;
mod regressions;
mod rig;
mod sections;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2),
        max_global_rejects: u32::MAX,
        failure_persistence: None,
        ..Config::default()
    }
}
