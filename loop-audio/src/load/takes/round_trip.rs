//! Measures the time from playing a sound to its return at the input.

use std::{f64::consts::PI, ops::Range};

use loop_core::{Audio, Error, InputHistory, Param};
use loopwood_fft::Planner;

/// The seconds at which the clicks begin. The gaps differ, so that no click can be taken for another.
const STARTS: [f64; 3] = [0.0, 0.23, 0.6];
/// Each click is a sweep of this length, which has more energy than an impulse and is as exact.
const SWEEP_SECONDS: f64 = 0.02;
/// The sweep's frequencies, which small speakers and voice microphones both pass.
const SWEEP_HERTZ: Range<f64> = 500.0..3800.0;
const LEVEL: f64 = 0.5;
/// Each click must match the sweep at least this well, where 1 is a perfect match.
const LEAST_MATCH: f32 = 0.3;
/// The first return that is this share of the strongest is taken, because an echo may be stronger.
const DIRECT_SHARE: f32 = 0.6;

/// The clicks for an output of one rate.
pub(crate) struct Clicks {
    pub rate: u32,
    sweep: Vec<f32>,
    starts: [usize; 3],
}

impl Clicks {
    pub fn new(rate: u32) -> Self {
        let frames = |seconds: f64| (seconds * f64::from(rate)) as usize;
        let sample = |frame: usize| {
            let share = frame as f64 / frames(SWEEP_SECONDS) as f64;
            let mean_hertz =
                SWEEP_HERTZ.start + (SWEEP_HERTZ.end - SWEEP_HERTZ.start) * share / 2.0;
            (LEVEL
                * (PI * share).sin().sqrt()
                * (2.0 * PI * mean_hertz * share * SWEEP_SECONDS).sin()) as f32
        };
        Self {
            rate,
            sweep: (0..frames(SWEEP_SECONDS)).map(sample).collect(),
            starts: STARTS.map(frames),
        }
    }

    pub fn audio(&self) -> Result<Audio, Error> {
        Audio::new(self.rate, vec![self.samples()])
    }

    /// Returns the frames of the input in which clicks that began on the frame `began` may return.
    pub fn window(&self, began: i64) -> Range<i64> {
        let range = Param::RoundTrip.spec();
        let [least, most] =
            [range.min, range.max].map(|seconds| (seconds * f64::from(self.rate)) as i64);
        began + least..began + most + (self.starts[2] + self.sweep.len()) as i64
    }

    /// Returns the sum of the input's channels in a [window](Self::window).
    pub fn listen(window: Range<i64>, history: &InputHistory) -> Vec<f32> {
        let [mut left, mut right] = [0, 1].map(|_| vec![0.0; (window.end - window.start) as usize]);
        history.read(0, window.start, &mut left);
        history.read(1, window.start, &mut right);
        left.iter().zip(right).map(|(left, right)| left + right).collect()
    }

    /// Returns the round trip in seconds, unless the clicks are not in the input of their window.
    pub fn round_trip(&self, input: &[f32]) -> Option<f64> {
        let clicks = self.samples();
        let strengths = &correlation(input, &clicks)?[..=input.len().checked_sub(clicks.len())?];
        let strongest = strengths.iter().copied().fold(0.0, f32::max);
        let first = strengths.iter().position(|&it| it > DIRECT_SHARE * strongest)?;
        let near = first..strengths.len().min(first + self.rate as usize / 1000);
        let delay = near.max_by(|&a, &b| strengths[a].total_cmp(&strengths[b]))?;

        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let is_heard = |start: &usize| {
            let heard = &input[delay + start..][..self.sweep.len()];
            dot(heard, &self.sweep).abs()
                > LEAST_MATCH * (dot(heard, heard) * dot(&self.sweep, &self.sweep)).sqrt()
        };
        let frames = delay as i64 + self.window(0).start;
        self.starts.iter().all(is_heard).then_some(frames as f64 / f64::from(self.rate))
    }

    fn samples(&self) -> Vec<f32> {
        let mut samples = vec![];
        for start in self.starts {
            samples.resize(start, 0.0);
            samples.extend(&self.sweep);
        }
        samples
    }
}

/// Returns the magnitude of the match between `signal` and `pattern`, at each delay of the pattern.
fn correlation(signal: &[f32], pattern: &[f32]) -> Option<Vec<f32>> {
    let (size, mut planner) = (signal.len().next_power_of_two(), Planner::default());
    let forward = planner.forward(size);
    let spectrum = |samples: &[f32]| {
        let (mut padded, mut spectrum) = (samples.to_vec(), forward.make_output_vec());
        padded.resize(size, 0.0);
        forward.process(&mut padded, &mut spectrum).ok().map(|()| spectrum)
    };
    let mut product = Vec::from_iter(
        spectrum(signal)?.into_iter().zip(spectrum(pattern)?).map(|(a, b)| a * b.conj()),
    );
    let mut matches = vec![0.0; size];
    planner.inverse(size).process(&mut product, &mut matches).ok()?;
    Some(matches.into_iter().map(f32::abs).collect())
}
