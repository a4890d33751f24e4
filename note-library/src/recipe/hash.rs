//! Hashing for recipes, whose numbers are floats. Caches look renditions up by their contents.

use std::hash::{Hash, Hasher};

/// Hashes numbers that are not NaN so that equal ones hash alike.
pub(super) fn hash_numbers(numbers: &[f32], state: &mut impl Hasher) {
    // Adding zero turns -0 into 0, which it equals.
    numbers.iter().for_each(|number| (number + 0.0).to_bits().hash(state));
}
