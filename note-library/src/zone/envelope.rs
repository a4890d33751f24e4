use serde::{Deserialize, Serialize};

use super::is_default;
use crate::range::within;

/// How a level moves while a note lasts.
///
/// The level waits at 0 for `delay`, rises to 1 in `attack`, stays there for `hold`, and falls to
/// `sustain` in the decay. When the note is released, it falls to 0. All times are in seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Envelope {
    /// The wait before the attack.
    #[serde(skip_serializing_if = "is_default")]
    pub delay: f32,
    /// The time of the rise from 0 to 1.
    #[serde(skip_serializing_if = "is_default")]
    pub attack: f32,
    /// The time at 1.
    #[serde(skip_serializing_if = "is_default")]
    pub hold: f32,
    /// The time of the fall to `sustain`, as `curve` measures it.
    #[serde(skip_serializing_if = "is_default")]
    pub decay: f32,
    /// The level while the note is held, from 0 to 1.
    pub sustain: f32,
    /// The time of the fall to 0, as `curve` measures it.
    #[serde(skip_serializing_if = "is_default")]
    pub release: f32,
    /// The shape of the decay and the release.
    #[serde(skip_serializing_if = "is_default")]
    pub curve: EnvelopeCurve,
    /// Whether the attack follows [`Curve::Convex`](super::Curve::Convex), and not a straight line.
    #[serde(skip_serializing_if = "is_default")]
    pub convex_attack: bool,
    /// Straight lines to follow after `delay`, in place of the other stages. Each point is the
    /// seconds since the point before it, and a level from -1 to 1.
    #[serde(skip_serializing_if = "is_default")]
    pub points: Vec<(f32, f32)>,
    /// The number of `points` that are played before the envelope waits for the release. With
    /// `None` it never waits.
    #[serde(skip_serializing_if = "is_default")]
    pub sustain_point: Option<u8>,
}

/// The shape of an envelope's decay and release, which also says what their times measure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EnvelopeCurve {
    /// A fall that starts steeply and lands gently. The time is the whole fall.
    #[default]
    Smooth,
    /// A fall that is straight in decibels, as a string or a drum dies away. The time is that of a
    /// fall by 60 dB.
    Exponential,
    /// A straight line. The time is that of a fall from 1 to 0, so a shorter fall takes less.
    Linear,
}

/// One of an envelope's times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is the field of `Envelope` with that name")]
pub enum Stage {
    Delay,
    Attack,
    Hold,
    Decay,
    Release,
}

impl Default for Envelope {
    fn default() -> Self {
        Self {
            delay: 0.0,
            attack: 0.0,
            hold: 0.0,
            decay: 0.0,
            sustain: 1.0,
            release: 0.0,
            curve: EnvelopeCurve::default(),
            convex_attack: false,
            points: vec![],
            sustain_point: None,
        }
    }
}

impl Envelope {
    /// The longest time of any stage, in seconds.
    pub const MAX_SECONDS: f32 = 120.0;
    /// The most `points` that an envelope may have.
    pub const MAX_POINTS: usize = 8;

    pub(super) fn check(&self) -> Result<(), String> {
        let Self { delay, attack, hold, decay, release, .. } = *self;
        let times = [delay, attack, hold, decay, release].into_iter();
        for (seconds, name) in times.zip(["delay", "attack", "hold", "decay", "release"]) {
            within(name, seconds, 0.0, Self::MAX_SECONDS)?;
        }
        within("sustain", self.sustain, 0.0, 1.0)?;
        let count = self.points.len() as f64;
        within("the number of an envelope's points", count, 0.0, Self::MAX_POINTS as f64)?;
        within("sustain_point", self.sustain_point.unwrap_or(0).into(), 0.0, count)?;
        self.points.iter().try_for_each(|&(seconds, level)| {
            within("a point's time", seconds, 0.0, Self::MAX_SECONDS)?;
            within("a point's level", level, -1.0, 1.0)
        })
    }
}
