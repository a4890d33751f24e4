//! Takes of audio: recording, playing, stretching and saving them.

mod devices;
mod editing;
mod instruments;
mod recording;
mod saving;
mod seams;
mod stretching;

use std::f32::consts::FRAC_1_SQRT_2;

use loop_audio::{Audio, RecordingId, When};
use loopwood_tests::sine;

use crate::rig::{RATE, Rig};

/// The level of a mono take in each channel.
const CENTRE: f32 = FRAC_1_SQRT_2;

fn mono(samples: Vec<f32>) -> Audio {
    Audio::new(48_000, vec![samples]).unwrap()
}

fn frames(seconds: f64) -> usize {
    (seconds * RATE).round() as usize
}

/// Returns audio with a click of one frame at each of these times.
fn clicks(times: &[f64]) -> Audio {
    let mut samples = vec![0.0; frames(times.iter().copied().fold(0.0, f64::max)) + 1];
    times.iter().for_each(|&time| samples[frames(time)] = 0.5);
    mono(samples)
}

fn tone(hertz: f64, seconds: f64) -> Audio {
    mono(sine(hertz, 0.5, 48_000, frames(seconds)))
}

/// Returns a drum stroke of `seconds` at each of these times, in audio of this length.
fn strokes(times: &[f64], length: f64) -> Audio {
    let (mut samples, mut random) = (vec![0.0; frames(length)], loopwood_tests::Random(1));
    for &time in times {
        for (sample, age) in samples[frames(time)..].iter_mut().zip(0..frames(0.1)) {
            *sample += ((random.fraction() - 0.5) * (age as f64 / -600.0).exp()) as f32;
        }
    }
    mono(samples)
}

/// Returns the times at which a level first passes 0.05 after at least 60 ms below it.
fn onsets(samples: &[f32]) -> Vec<f64> {
    let loud: Vec<_> = (0..samples.len()).filter(|&at| samples[at].abs() > 0.05).collect();
    loud.chunk_by(|a, b| b - a < frames(0.06)).map(|run| run[0] as f64 / RATE).collect()
}

#[track_caller]
fn assert_times(measured: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = measured.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near && measured.len() == expected.len(), "{measured:?} for {expected:?}");
}

/// Returns the frequency of a tone, from the times at which it rises through zero.
fn hertz_of(samples: &[f32]) -> f64 {
    let rises = samples.windows(2).enumerate().filter(|(_, it)| it[0] < 0.0 && it[1] >= 0.0);
    let times: Vec<_> =
        rises.map(|(at, it)| at as f64 + f64::from(it[0] / (it[0] - it[1]))).collect();
    (times.len() - 1) as f64 * RATE / (times[times.len() - 1] - times[0])
}

fn cents(measured: f64, expected: f64) -> f64 {
    1200.0 * (measured / expected).log2()
}

impl Rig {
    /// Starts a take of one cycle, with this audio at the input.
    fn recording_audio(audio: Audio) -> (Self, RecordingId) {
        let rig = Self::new();
        rig.engine.input().play(audio).unwrap();
        let id = rig.looper.record(When::Now).unwrap();
        (rig, id)
    }

    fn left(&self, from: f64, to: f64) -> Vec<f32> {
        self.audio[2 * frames(from)..].iter().step_by(2).take(frames(to - from)).copied().collect()
    }

    /// Returns the times at which the clicks have sounded.
    fn clicks(&self) -> Vec<f64> {
        self.onsets().into_iter().map(crate::rig::seconds).collect()
    }
}
