//! Hashes the floats in recipes, so that caches can look up a rendition by its contents.

use std::hash::{Hash, Hasher};

/// Hashes floats so that equal values have equal hashes. The values must not be NaN.
pub(super) fn hash_numbers(numbers: &[f32], state: &mut impl Hasher) {
    // -0 equals 0 but has different bits. Adding zero turns -0 into 0.
    numbers.iter().for_each(|number| (number + 0.0).to_bits().hash(state));
}
