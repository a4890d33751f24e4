//! Matches the response of Hydrogen's low-pass filter.

use std::f32::consts::{PI, SQRT_2};

use crate::{Filter, FilterKind};

/// The response of Hydrogen's filter depends on its output rate, and this is the default rate.
const RATE: f32 = 44_100.0;
/// At a resonance of 1, Hydrogen's filter would ring for ever.
const MAX_RESONANCE: f32 = 0.99;

/// Returns the filters for a cutoff `c` and a resonance `r`, both from 0 to 1.
///
/// Hydrogen's filter is `c² / (1 - (1 + r - c²)/z + r/z²)`. A low-pass with the same poles has two
/// zeros at half the rate, which Hydrogen's lacks, so a high shelf cancels them.
pub(super) fn matching(c: f32, r: f32) -> Vec<Filter> {
    if (c, r) == (1.0, 0.0) {
        return Vec::new();
    }
    let (c, r) = (c.max(0.001), r.min(MAX_RESONANCE));
    // Frequencies here are prewarped: tan(π f / rate).
    let corner = c / (2.0 * (1.0 + r) - c * c).sqrt();
    let q = c * c / (2.0 * (1.0 - r) * corner);
    let filter = |kind, tangent: f32, q: f32, gain| {
        let decibels = (200.0 * (q * SQRT_2).log10()).round() / 10.0;
        let resonance = decibels.max(*Filter::RESONANCE.start());
        Filter { kind, cutoff: (tangent.atan() * RATE / PI).round(), resonance, gain }
    };
    vec![filter(FilterKind::LowPass, corner, q, 0.0), filter(FilterKind::HighShelf, 2.0, 0.5, 24.0)]
}
