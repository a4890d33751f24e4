//! Measures the pitch, the loudness and the onsets of a [`Sample`].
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

mod onsets;
mod partials;
mod series;

use std::ops::Range;

use loop_core::Key;

pub use self::onsets::onsets;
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
/// A pitch within this many semitones of a key is that note, although it may be out of tune.
pub(crate) const SAME_NOTE: f64 = 0.75;
/// The periods of an expected note that are skipped, and then measured. A high string dies away
/// long before the usual window ends.
const ATTACK_PERIODS: f64 = 20.0;
const WINDOW_PERIODS: f64 = 200.0;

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

/// The part of a sample that is measured.
#[derive(Clone, Copy)]
struct Focus {
    /// The seconds that are skipped after the onset, and the seconds that are then measured.
    attack: f64,
    window: f64,
    /// The frequency in hertz below which partials are ignored.
    lowest: f64,
}

/// Measures the pitch at the start of a sample. The range is A0 to C8, and a little beyond each.
///
/// Returns `None` for noise, silence and drums, unless the drum rings on one steady note.
pub fn pitch(sample: &Sample) -> Option<Pitch> {
    measure(sample, Focus { attack: ATTACK, window: WINDOW, lowest: 0.0 })
}

/// Measures a sample that is meant to sound `key`. If [`pitch`] hears a lower note or none, this
/// listens again without the sound below the key, where a piano's knock can outlast a high string.
///
/// ```
/// use note_library::{Sample, analysis, parse_key};
///
/// let fading = |hertz: f32, level: f32, seconds: f32, time: f32| {
///     level * (std::f32::consts::TAU * hertz * time).sin() * (-time / seconds).exp()
/// };
/// let times = (0..24_000).map(|frame| frame as f32 / 48_000.0);
/// let note = times.map(|at| fading(2093.0, 0.4, 0.06, at) + fading(185.0, 0.1, 0.3, at));
/// let channels = vec![note.collect()];
/// let sample = Sample { rate: 48_000.0, channels, sustain_loop: None, root_key: None };
/// let key = parse_key("C7").unwrap();
/// assert!(analysis::pitch_near(&sample, key).unwrap().cents_above(key).abs() < 1.0);
/// ```
pub fn pitch_near(sample: &Sample, key: Key) -> Option<Pitch> {
    let semitones_above = |pitch: Pitch| pitch.cents_above(key) / 100.0;
    let plain = pitch(sample);
    if plain.is_some_and(|pitch| semitones_above(pitch) >= -SAME_NOTE) {
        return plain;
    }
    let hertz = 440.0 * ((f64::from(key.get()) - 69.0) / 12.0).exp2();
    let focus = Focus {
        attack: ATTACK.min(ATTACK_PERIODS / hertz),
        window: WINDOW.min(WINDOW_PERIODS / hertz),
        lowest: hertz * (-2.0 * SAME_NOTE / 12.0).exp2(),
    };
    measure(sample, focus).filter(|pitch| semitones_above(*pitch).abs() <= SAME_NOTE).or(plain)
}

fn measure(sample: &Sample, focus: Focus) -> Option<Pitch> {
    // A click at the loop point blurs the partials, so try without the loop first. Repeating the
    // loop is the fallback for samples that are too short.
    fit(sample, focus, None).or_else(|| fit(sample, focus, Some(sample.sustain_loop.clone()?)))
}

fn fit(sample: &Sample, focus: Focus, repeat: Option<Range<usize>>) -> Option<Pitch> {
    let tone = tone(sample, focus, repeat)?;
    let series = Series::fit(&Spectrum::of(&tone, sample.rate)?.partials(focus.lowest))?;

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
fn tone(sample: &Sample, focus: Focus, repeat: Option<Range<usize>>) -> Option<Vec<f32>> {
    // Channels can cancel when they are mixed, so only the loudest channel is measured.
    let channel = sample.channels.iter().max_by(|a, b| energy(a).total_cmp(&energy(b)))?;
    let frames = |seconds: f64| ((seconds * sample.rate) as usize).clamp(1, 1 << 20);
    let peak = channel.iter().fold(0.0_f32, |peak, value| peak.max(value.abs()));
    let onset = channel.iter().position(|value| value.abs() > 0.25 * peak)?;

    let repeat = repeat.and_then(|at| Some((at.end, channel.get(at)?)));
    let (end, repeat) = repeat.unwrap_or((channel.len(), &[]));
    let played = channel[..end].iter().chain(repeat.iter().cycle());
    let mut tone: Vec<f32> =
        played.skip(onset + frames(focus.attack)).take(frames(focus.window)).copied().collect();

    let block = frames(0.02);
    let levels: Vec<f64> = tone.chunks(block).map(energy).collect();
    let floor = levels.iter().copied().fold(0.0, f64::max) * 1e-3;
    tone.truncate((levels.iter().rposition(|level| *level > floor)? + 1) * block);
    Some(tone)
}

fn energy(frames: &[f32]) -> f64 {
    frames.iter().map(|value| f64::from(*value).powi(2)).sum()
}
