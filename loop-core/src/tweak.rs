use crate::{Bpm, Pan, RecordingId, Semitones, Song, Volume};

/// An edit that needs no allocation, so the machine can make it by itself on a beat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tweak {
    /// Sets the tempo.
    Tempo(Bpm),
    /// Changes how a recording is played back.
    Mix(RecordingId, MixChange),
}

/// A new value for one field of a [`Mix`](crate::Mix).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MixChange {
    /// Mutes or unmutes.
    Muted(bool),
    /// Turns solo on or off.
    Solo(bool),
    /// Sets the level.
    Volume(Volume),
    /// Sets the place between the speakers.
    Pan(Pan),
    /// Sets the transposition.
    Transpose(Semitones),
}

impl Tweak {
    /// Makes the edit. A recording that has gone in the meantime is passed over.
    pub fn apply(self, song: &mut Song) {
        match self {
            Self::Tempo(tempo) => song.tempo = tempo,
            Self::Mix(id, change) => {
                let Ok(recording) = song.recording_mut(id) else { return };
                let mix = &mut recording.mix;
                match change {
                    MixChange::Muted(muted) => mix.muted = muted,
                    MixChange::Solo(solo) => mix.solo = solo,
                    MixChange::Volume(volume) => mix.volume = volume,
                    MixChange::Pan(pan) => mix.pan = pan,
                    MixChange::Transpose(by) => mix.transpose = by,
                }
            }
        }
    }

    /// Whether it is a value that a slider sets many times a second.
    pub(crate) fn slides(self) -> bool {
        matches!(self, Self::Tempo(_) | Self::Mix(_, MixChange::Volume(_) | MixChange::Pan(_)))
    }

    /// Whether both set the same value.
    pub(crate) fn overrides(self, other: Self) -> bool {
        match (self, other) {
            (Self::Tempo(_), Self::Tempo(_)) => true,
            (Self::Mix(a, this), Self::Mix(b, that)) => {
                a == b && std::mem::discriminant(&this) == std::mem::discriminant(&that)
            }
            _ => false,
        }
    }
}
