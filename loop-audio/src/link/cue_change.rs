//! The requests that play and change cues, and their packing into atomic words.

use arrayvec::ArrayVec;
use glam::Vec3;
use loop_core::{Volume, When};

use super::space_change::EmitterId;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Play {
    /// The generation of the bank that `cue` is an index into.
    pub generation: u32,
    pub cue: u16,
    pub sound: CueSound,
    pub place: Place,
    pub when: When,
}

/// The checked settings that a cue starts with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CueSound {
    pub volume: Volume,
    pub pitch: f32,
    pub low_pass: Option<f32>,
    pub paused: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Centre,
    Emitter(EmitterId),
    /// A distance in the game's units. The sound is attenuated, but has no direction.
    Distance(f32),
    Position(Vec3),
}

/// A new value for one setting of a cue that has been played.
#[derive(Clone, Copy, Debug)]
pub(crate) enum CueChange {
    Volume(Volume),
    Pitch(f32),
    LowPass(Option<f32>),
    Pause(bool),
    /// Fades the cue out in this many seconds.
    FadeOut(f32),
    Position(Vec3),
}

impl CueChange {
    /// The number of values that hold one change of every kind. The position takes three.
    /// Changes apply in the order of their numbers, so a fade comes last.
    pub(super) const VALUES: usize = 8;

    /// Returns the number of the change's first value, and its values.
    pub(super) fn to_bits(self) -> (usize, ArrayVec<u32, 3>) {
        let one = |value: f32| ArrayVec::from_iter([value.to_bits()]);
        match self {
            Self::Volume(volume) => (0, one(volume.get())),
            Self::Pitch(ratio) => (1, one(ratio)),
            Self::LowPass(hertz) => (2, one(hertz.unwrap_or(NO_FILTER))),
            Self::Pause(on) => (3, one(on.into())),
            Self::Position(to) => (4, to.to_array().map(f32::to_bits).into()),
            Self::FadeOut(seconds) => (7, one(seconds)),
        }
    }

    pub(super) fn from_bits(number: usize, bits: &[u32]) -> Option<Self> {
        let value = f32::from_bits(*bits.first()?);
        Some(match number {
            0 => Self::Volume(Volume::new(value).ok()?),
            1 => Self::Pitch(value),
            2 => Self::LowPass(cutoff_of(value)),
            3 => Self::Pause(value != 0.0),
            4 => Self::Position(bits.first_chunk()?.map(f32::from_bits).into()),
            _ => Self::FadeOut(value),
        })
    }
}

/// The cutoff that stands for no filter. A real cutoff is at least 20 Hz.
const NO_FILTER: f32 = 0.0;

fn cutoff_of(hertz: f32) -> Option<f32> {
    (hertz != NO_FILTER).then_some(hertz)
}

impl Play {
    pub(super) const WORDS: usize = 5;

    pub(super) fn to_words(self) -> [u64; Self::WORDS] {
        let (kind, [x, y, z]) = match self.place {
            Place::Centre => (0, [0; 3]),
            Place::Emitter(id) => (1, [id.0.into(), 0, 0]),
            Place::Distance(distance) => (2, [distance.to_bits(), 0, 0]),
            Place::Position(at) => (3, at.to_array().map(f32::to_bits)),
        };
        let CueSound { volume, pitch, low_pass, paused } = self.sound;
        let halves = [
            (self.generation, self.cue.into()),
            ((self.when as u32) << 1 | u32::from(paused), volume.get().to_bits()),
            (pitch.to_bits(), low_pass.unwrap_or(NO_FILTER).to_bits()),
            (kind, x),
            (y, z),
        ];
        halves.map(|(high, low)| u64::from(high) << 32 | u64::from(low))
    }

    pub(super) fn from_words(words: [u64; Self::WORDS]) -> Self {
        let [(generation, cue), (start, volume), (pitch, low_pass), (kind, x), (y, z)] =
            words.map(|word| ((word >> 32) as u32, word as u32));
        Self {
            generation,
            cue: cue as u16,
            sound: CueSound {
                volume: Volume::new(f32::from_bits(volume)).unwrap_or(Volume::SILENT),
                pitch: f32::from_bits(pitch),
                low_pass: cutoff_of(f32::from_bits(low_pass)),
                paused: start & 1 == 1,
            },
            when: [When::Now, When::NextBeat, When::NextBar, When::NextCycle][start as usize >> 1],
            place: match kind {
                1 => Place::Emitter(EmitterId(x as u16)),
                2 => Place::Distance(f32::from_bits(x)),
                3 => Place::Position([x, y, z].map(f32::from_bits).into()),
                _ => Place::Centre,
            },
        }
    }
}
