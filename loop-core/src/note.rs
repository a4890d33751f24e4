use crate::{
    Semitones, Ticks,
    time::LoopTime,
    unit::{Unsaved, unit},
};

/// One note of a recording.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Note {
    /// Where in the cycle it was played. Quantising leaves this as it is.
    pub at: Ticks,
    /// What it was played on.
    pub instrument: InstrumentId,
    /// Which key or drum.
    pub key: Key,
    /// How hard.
    pub velocity: Velocity,
    /// Whether it was struck or held.
    pub kind: NoteKind,
    /// When it was played live.
    pub(crate) played: Unsaved<LoopTime>,
}

impl Note {
    pub(crate) const NEVER_PLAYED: Unsaved<LoopTime> = Unsaved(LoopTime::NEVER);

    /// A note that is written rather than played.
    pub fn new(
        at: Ticks,
        instrument: InstrumentId,
        key: Key,
        velocity: Velocity,
        kind: NoteKind,
    ) -> Self {
        Self { at, instrument, key, velocity, kind, played: Self::NEVER_PLAYED }
    }

    /// A total order, so that equal songs list and fire their notes alike.
    pub(crate) fn order(&self) -> impl Ord + use<> {
        (self.at, self.instrument, self.key, self.velocity.0.to_bits(), self.kind)
    }
}

/// How a note ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoteKind {
    /// An impact note rings out by itself, like a drum.
    Impact,
    /// A sustained note is held for this long, like a key.
    Sustained(Ticks),
}

unit! {
    /// A MIDI note number, 0 to 127. C4 is 60; on a kit it is the General MIDI drum key.
    #[derive(Eq, Ord, Hash)]
    Key(u8), "a MIDI note number", 0, 127
}

impl Key {
    /// The key that many semitones away, if MIDI has it.
    pub fn transposed(self, by: Semitones) -> Option<Self> {
        self.0.checked_add_signed(by.get()).filter(|&key| key <= 127).map(Self)
    }
}

unit! {
    /// How hard a note is played, 0 to 1.
    Velocity(f32), "velocity", 0, 1
}

impl Velocity {
    pub(crate) fn clamped(velocity: f32) -> Self {
        Self(if velocity.is_nan() { 0.0 } else { velocity.clamp(0.0, 1.0) })
    }
}

/// One sound of one of an engine's instruments. An instrument has more than one id while recordings
/// need presets that it had earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstrumentId(pub u8);

/// Pairs the start of one sounding note with its release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NoteId(pub u64);
