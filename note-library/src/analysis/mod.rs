//! Measures the pitch and the loudness of a [`Sample`].
//!
//! ```
//! use note_library::{Sample, analysis};
//!
//! let step = std::f32::consts::TAU * 440.0 / 48_000.0;
//! let sine = (0..24_000).map(|frame| (frame as f32 * step).sin()).collect();
//! let sample = Sample { rate: 48_000.0, channels: vec![sine], sustain_loop: None, root_key: None };
//! let pitch = analysis::pitch(&sample).unwrap();
//! assert!((pitch.key_number() - 69.0).abs() < 0.01);
//! ```

mod partials;
mod series;

use std::ops::Range;

use loop_core::Key;

use self::{partials::Spectrum, series::Series};
use crate::Sample;

/// The length in seconds of the audio that is measured. It is long enough to separate the partials
/// of A0, and to average out a vibrato.
const WINDOW: f64 = 0.6;
/// The seconds to skip at the start of a note, where hammer, pick or breath noise hides the pitch.
const ATTACK: f64 = 0.03;
/// A sound with fewer periods than this is heard as a thump, and not as a pitch.
const MIN_PERIODS: f64 = 14.0;
const MIN_CONFIDENCE: f64 = 0.5;
/// The most cents that a note may drift between the two halves of the window. A drum skin drifts
/// further.
const MAX_DRIFT: f64 = 20.0;

/// A measured pitch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pitch {
    /// The frequency of the first partial, even if that partial is too weak to hear.
    pub hertz: f64,
    /// The fraction of the sound's power that is in this pitch's partials, from 0.5 to 1.
    pub confidence: f64,
}

impl Pitch {
    /// Returns the pitch on MIDI's scale, where 69 is 440 Hz and 0.01 is a cent.
    pub fn key_number(self) -> f64 {
        69.0 + 12.0 * (self.hertz / 440.0).log2()
    }

    /// Returns how many cents the pitch is above `key`.
    pub fn cents_above(self, key: Key) -> f64 {
        (self.key_number() - f64::from(key.get())) * 100.0
    }
}

/// Measures the pitch at the start of a sample. The range is A0 to C8, and a little beyond each.
///
/// Returns `None` for noise, silence and drums, unless the drum rings on one steady note.
pub fn pitch(sample: &Sample) -> Option<Pitch> {
    // A click at the loop point blurs the partials, so try without the loop first. Repeating the
    // loop is the fallback for samples that are too short.
    measure(sample, None).or_else(|| measure(sample, Some(sample.sustain_loop.clone()?)))
}

fn measure(sample: &Sample, repeat: Option<Range<usize>>) -> Option<Pitch> {
    let tone = tone(sample, repeat)?;
    let series = Series::fit(&Spectrum::of(&tone, sample.rate)?.partials())?;

    let (early, late) = tone.split_at(tone.len() / 2);
    let strongest_in = |half| Some(Spectrum::of(half, sample.rate)?.centre(series.strongest));
    let drift = 1200.0 * (strongest_in(late)? / strongest_in(early)?).log2();
    let periods = series.hertz * tone.len() as f64 / sample.rate;
    (drift.abs() <= MAX_DRIFT && periods >= MIN_PERIODS && series.share >= MIN_CONFIDENCE)
        .then_some(Pitch { hertz: series.hertz, confidence: series.share })
}

/// Returns the RMS level of a sample's loudest 50 milliseconds. This distinguishes a soft hit from
/// a hard one.
pub fn loudness(sample: &Sample) -> f32 {
    let length = ((0.05 * sample.rate) as usize).max(1);
    let blocks = sample.channels.iter().flat_map(|channel| channel.chunks(length));
    (blocks.map(energy).fold(0.0, f64::max) / length as f64).sqrt() as f32
}

/// Returns the frames after the attack and before the sound has died away.
fn tone(sample: &Sample, repeat: Option<Range<usize>>) -> Option<Vec<f32>> {
    // Channels can cancel when they are mixed, so only the loudest channel is measured.
    let channel = sample.channels.iter().max_by(|a, b| energy(a).total_cmp(&energy(b)))?;
    let frames = |seconds: f64| ((seconds * sample.rate) as usize).clamp(1, 1 << 20);
    let peak = channel.iter().fold(0.0_f32, |peak, value| peak.max(value.abs()));
    let onset = channel.iter().position(|value| value.abs() > 0.25 * peak)?;

    let repeat = repeat.and_then(|at| Some((at.end, channel.get(at)?)));
    let (end, repeat) = repeat.unwrap_or((channel.len(), &[]));
    let played = channel[..end].iter().chain(repeat.iter().cycle());
    let mut tone: Vec<f32> =
        played.skip(onset + frames(ATTACK)).take(frames(WINDOW)).copied().collect();

    let block = frames(0.02);
    let levels: Vec<f64> = tone.chunks(block).map(energy).collect();
    let floor = levels.iter().copied().fold(0.0, f64::max) * 1e-3;
    tone.truncate((levels.iter().rposition(|level| *level > floor)? + 1) * block);
    Some(tone)
}

fn energy(frames: &[f32]) -> f64 {
    frames.iter().map(|value| f64::from(*value).powi(2)).sum()
}
