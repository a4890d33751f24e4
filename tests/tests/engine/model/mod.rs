//! Random commands against the whole engine: no note may stick, double or drop.
//!
//! The runs are seeded. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make longer and other ones.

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
