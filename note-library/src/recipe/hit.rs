//! Synthesises percussive sounds, which are struck and then die away.

use fundsp::prelude32::{highpass_hz, lowpass_hz, softsign};

use super::{Part, RATE};
use crate::Sample;

/// Frames at the end over which the filters' ringing is faded out.
const FADE: usize = 480;

/// Mixes the parts, saturates them by `drive`, and scales the peak to 1.
pub(super) fn synthesise(parts: &[Part], drive: f32, variation: u8) -> Sample {
    let length = parts.iter().map(Part::frames).max().unwrap_or(0) + FADE;
    let mut frames = vec![0.0; length];
    for (part, index) in parts.iter().zip(1..) {
        part.mix_into(&mut frames, u64::from(variation) << 8 | index);
    }
    if drive > 0.0 {
        normalise(&mut frames);
        frames.iter_mut().for_each(|value| *value = softsign(*value * drive));
    }

    // A sudden start contains DC, and frequencies that would alias when pitched up. Filter out
    // both.
    let mut band =
        highpass_hz(20.0, 0.7) >> lowpass_hz(17_000.0, 0.54) >> lowpass_hz(17_000.0, 1.3);
    band.set_sample_rate(RATE);
    frames.iter_mut().for_each(|value| *value = band.filter_mono(*value));

    for (from_end, value) in frames.iter_mut().rev().take(FADE).enumerate() {
        *value *= from_end as f32 / FADE as f32;
    }
    normalise(&mut frames);
    Sample { rate: RATE, channels: vec![frames], sustain_loop: None, root_key: None }
}

/// Synthesises a seamless loop of a hit that repeats every `seconds`. Any sound past the end of the
/// loop is mixed into its start.
pub(super) fn wrapped(parts: &[Part], seconds: f32) -> Sample {
    let length = (f64::from(seconds) * RATE).round() as usize;
    let mut frames = vec![0.0; length];
    for pass in synthesise(parts, 0.0, 0).channels[0].chunks(length) {
        frames.iter_mut().zip(pass).for_each(|(sum, value)| *sum += value);
    }
    normalise(&mut frames);
    Sample { rate: RATE, channels: vec![frames], sustain_loop: Some(0..length), root_key: None }
}

fn normalise(frames: &mut [f32]) {
    let peak = frames.iter().fold(f32::MIN_POSITIVE, |peak, value| peak.max(value.abs()));
    frames.iter_mut().for_each(|value| *value /= peak);
}
