use serde::{Deserialize, Serialize};

use super::{Curve, Stage, Zone, is_default};
use crate::range::within;

/// The greatest size of a depth. It is large enough for an offset in frames.
const MAX_DEPTH: f32 = 1e8;

/// Lets one thing, such as the velocity, move another, such as a filter's cutoff.
///
/// The amount is `curve(from) × via_curve(via) × depth`. It multiplies a
/// [`Gain`](ModTarget::Gain), and is added to any other target.
///
/// ```
/// use note_library::{ModSource, ModTarget, Modulation};
///
/// // The modulation wheel brings in a vibrato of up to 50 cents.
/// let mut vibrato = Modulation::new(ModSource::Lfo(1), ModTarget::Pitch, 50.0);
/// vibrato.via = Some(ModSource::Controller(1));
/// assert!(vibrato.from.moves());
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Modulation {
    /// The source.
    pub from: ModSource,
    /// The shape that is given to the source. Only a source that runs from 0 to 1 and does not
    /// [move](ModSource::moves) can have one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub curve: Curve,
    /// The thing that is changed.
    pub to: ModTarget,
    /// The amount when the source is at 1, in the target's unit.
    #[serde(default = "full_depth")]
    pub depth: f32,
    /// A second source that scales the amount. It cannot be an LFO or an envelope.
    #[serde(default, skip_serializing_if = "is_default")]
    pub via: Option<ModSource>,
    /// The shape that is given to `via`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub via_curve: Curve,
}

/// The source of a [`Modulation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ModSource {
    /// The note's velocity, from 0 to 1.
    Velocity,
    /// The note's key, from 0 for key 0 to 1 for key 127.
    Key,
    /// The number of keys by which the note is above this key. It is negative below.
    KeysAbove(u8),
    /// The instrument's controller with this number, from 0 to 1.
    Controller(u8),
    /// The pressure on the note's key, from 0 to 1. A zone that does not use it gets louder
    /// instead.
    Pressure,
    /// The note's brightness, from 0 to 1, which rests at 0.5. A zone that does not use it has its
    /// treble raised or lowered instead.
    Brightness,
    /// A random number from 0 to 1, drawn for each note and each modulation.
    Chance,
    /// The seconds for which the note was held, in a zone that a release triggers.
    SecondsHeld,
    /// One of the zone's LFOs, counted from 1. It swings between -1 and 1.
    Lfo(u8),
    /// One of the zone's modulation envelopes, counted from 1.
    Envelope(u8),
}

/// The thing that a [`Modulation`] changes. Filters, LFOs and envelopes are counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ModTarget {
    /// The level, as a factor.
    Gain,
    /// The level, in decibels.
    Volume,
    /// The pan, which runs from -1 to 1.
    Pan,
    /// The stereo width, which runs from -1 to 1.
    Width,
    /// The pitch, in cents.
    Pitch,
    /// A filter's cutoff, in cents.
    Cutoff(u8),
    /// A filter's resonance, in decibels.
    Resonance(u8),
    /// A filter's gain, in decibels.
    FilterGain(u8),
    /// An LFO's rate, in hertz.
    LfoRate(u8),
    /// The zone's velocity tracking.
    VelocityTracking,
    /// The frame at which the sample starts. This target and all those below it are fixed when the
    /// note starts.
    Offset,
    /// A time of the zone's own envelope, in seconds.
    Time(Stage),
    /// A time of the zone's own envelope, in doublings: 1 makes it twice as long, and -1 half.
    Stretch(Stage),
    /// The sustain level of the zone's own envelope.
    Sustain,
    /// A time of a modulation envelope, in seconds.
    EnvelopeTime(u8, Stage),
    /// A time of a modulation envelope, in doublings.
    EnvelopeStretch(u8, Stage),
    /// The sustain level of a modulation envelope.
    EnvelopeSustain(u8),
}

fn full_depth() -> f32 {
    1.0
}

impl Modulation {
    /// Makes a modulation with no curve and no second source.
    pub fn new(from: ModSource, to: ModTarget, depth: f32) -> Self {
        Self { from, curve: Curve::Linear, to, depth, via: None, via_curve: Curve::Linear }
    }

    /// Returns the modulation with a curve on its source.
    pub fn with_curve(self, curve: Curve) -> Self {
        Self { curve, ..self }
    }

    /// Returns a bound on the size of the amount, for any note and any controller values.
    pub fn greatest_amount(&self) -> f32 {
        let greatest = |source, curve: &Curve| match source {
            ModSource::KeysAbove(_) => 127.0,
            ModSource::SecondsHeld => f32::MAX,
            _ => curve.bound(),
        };
        let via = self.via.map_or(1.0, |via| greatest(via, &self.via_curve));
        self.depth.abs() * greatest(self.from, &self.curve) * via
    }

    /// Checks the modulation by itself.
    pub(super) fn check(&self) -> Result<(), String> {
        within("depth", self.depth, -MAX_DEPTH, MAX_DEPTH)?;
        self.from.check(&self.curve)?;
        self.via.map_or(Ok(()), |via| via.check(&self.via_curve))?;
        if let Some(via) = self.via.filter(|via| via.moves()) {
            return Err(format!("{via:?} can be `from`, but not `via`"));
        }
        if self.from.moves() && !self.to.can_move() {
            return Err(format!("{:?} cannot follow an LFO or an envelope", self.to));
        }
        Ok(())
    }

    /// Checks that the zone has the filter, LFO or envelope that the modulation names.
    pub(super) fn check_parts(&self, zone: &Zone) -> Result<(), String> {
        use ModTarget as T;
        let lfo = |number| Some(("LFO", number, zone.lfos.len()));
        let envelope = |number| Some(("modulation envelope", number, zone.mod_envelopes.len()));
        let source = match self.from {
            ModSource::Lfo(number) => lfo(number),
            ModSource::Envelope(number) => envelope(number),
            _ => None,
        };
        let target = match self.to {
            T::Cutoff(n) | T::Resonance(n) | T::FilterGain(n) => {
                Some(("filter", n, zone.filters.len()))
            }
            T::LfoRate(n) => lfo(n),
            T::EnvelopeTime(n, _) | T::EnvelopeStretch(n, _) | T::EnvelopeSustain(n) => envelope(n),
            _ => None,
        };
        for (part, number, count) in source.into_iter().chain(target) {
            if !(1..=count).contains(&number.into()) {
                return Err(format!(
                    "a modulation names {part} {number}, but the zone has {count}, counted from 1"
                ));
            }
        }
        Ok(())
    }
}

impl ModSource {
    /// Returns whether the source moves by itself while a note sounds.
    pub fn moves(self) -> bool {
        matches!(self, Self::Lfo(_) | Self::Envelope(_))
    }

    fn check(self, curve: &Curve) -> Result<(), String> {
        match self {
            Self::KeysAbove(key) => within("a key", key, 0, 127)?,
            Self::Controller(number) => within("a controller's number", number, 0, 127)?,
            _ => {}
        }
        let takes_curve =
            matches!(self, Self::Velocity | Self::Key | Self::Controller(_) | Self::Chance)
                || matches!(self, Self::Pressure | Self::Brightness);
        if !takes_curve && *curve != Curve::Linear {
            return Err(format!("{self:?} cannot have a curve"));
        }
        curve.check()
    }
}

impl ModTarget {
    /// Returns whether an LFO or an envelope can move the target while a note sounds.
    pub fn can_move(self) -> bool {
        use ModTarget::*;
        matches!(
            self,
            Gain | Volume | Pan | Width | Pitch | Cutoff(_) | Resonance(_) | FilterGain(_)
        )
    }
}
