//! Comparing numbers and signals.

/// Fails unless `measured` is within `tolerance` of `expected`.
#[track_caller]
pub fn assert_near(measured: f64, expected: f64, tolerance: f64) {
    assert!((measured - expected).abs() <= tolerance, "{measured} is not {expected} ± {tolerance}");
}

/// Returns the greatest magnitude of any sample.
pub fn peak(signal: &[f32]) -> f32 {
    signal.iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}

/// Returns the greatest difference between corresponding samples of two signals of equal length.
#[track_caller]
pub fn greatest_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

/// Fails unless `audio` begins with `start`, bit for bit.
#[track_caller]
pub fn assert_starts_with(audio: &[f32], start: &[f32]) {
    assert!(audio.len() >= start.len(), "{} samples of {}", audio.len(), start.len());
    let differs = |(a, b): (&f32, &f32)| a.to_bits() != b.to_bits();
    assert_eq!(audio.iter().zip(start).position(differs), None, "the first sample that differs");
}
