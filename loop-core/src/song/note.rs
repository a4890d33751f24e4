use serde::{Deserialize, Serialize};

use super::{lane::LaneId, mix::Semitones, segment::CurveLink};
use crate::{
    ClipNoteId, Error, InstrumentId, Random, RecordingId,
    param::{Unsaved, unit},
    time::{LoopTime, Ticks},
};

/// One note of a recording.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// The position in the cycle at which the note was played. Quantising does not change it.
    pub at: Ticks,
    /// The instrument that plays the note.
    pub instrument: InstrumentId,
    /// The note's key or drum.
    pub key: Key,
    /// The key switch that the note was played with, or `None` for the preset's default.
    /// Transposing does not change it.
    pub switch: Option<Key>,
    /// How hard the note was played.
    pub velocity: Velocity,
    /// Whether the note was struck or held.
    pub kind: NoteKind,
    /// The chance that the note sounds in each pass, from 0 to 1.
    pub chance: f32,
    pub(crate) curves: Unsaved<CurveLink>,
    pub(crate) lane: Unsaved<LaneId>,
    pub(crate) id: Unsaved<ClipNoteId>,
    /// The time at which the note was played live. Playback uses it to avoid repeating a note that
    /// the player has only just played.
    #[serde(skip)]
    pub(crate) played: Unsaved<LoopTime>,
}

impl Note {
    pub(crate) const NEVER_PLAYED: Unsaved<LoopTime> = Unsaved(LoopTime::NEVER);

    /// Creates a note that was not played live.
    pub fn new(
        at: Ticks,
        instrument: InstrumentId,
        key: Key,
        velocity: Velocity,
        kind: NoteKind,
    ) -> Self {
        Self {
            at,
            instrument,
            key,
            switch: None,
            velocity,
            kind,
            chance: 1.0,
            curves: Unsaved::default(),
            lane: Unsaved::default(),
            id: Unsaved::default(),
            played: Self::NEVER_PLAYED,
        }
    }

    /// Returns the note's id. A note gets one when it is put in a recording, and has 0 until then.
    /// Comparisons of notes ignore the id.
    pub fn id(&self) -> ClipNoteId {
        self.id.0
    }

    /// Refuses a time, a length or a chance that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        self.at.check("a note's beat", Ticks::ZERO)?;
        self.kind.length().unwrap_or_default().check("a note's length", Ticks::ZERO)?;
        Error::check_range("a note's chance", self.chance, 0.0, 1.0)
    }

    /// Returns whether the note's chance lets it sound at `start`, which counts from the start of
    /// the song. The draw depends on nothing else, so a chase, a forecast and an export agree.
    pub fn is_drawn(&self, recording: RecordingId, start: Ticks, seed: u64) -> bool {
        let key = u64::from(self.instrument.0) << 8 | u64::from(self.key.get());
        let facts = [recording.0.into(), key, start.0 as u64];
        let hash = || facts.into_iter().fold(seed, |hash, fact| Random::hash(hash) ^ fact);
        self.chance >= 1.0 || Random::fraction(hash()) < self.chance
    }

    /// Returns whether this note silences a softer one that is quantised to the same step. Both
    /// together would be twice as loud.
    pub fn hides(&self, softer: &Self) -> bool {
        (self.instrument, self.key) == (softer.instrument, softer.key) && self.at != softer.at
    }

    /// Returns whether the notes are equal, and also follow the same curves.
    pub(crate) fn is_identical_to(&self, other: &Self) -> bool {
        self == other && (self.curves.0, self.lane.0) == (other.curves.0, other.lane.0)
    }

    /// Returns the time at which the note is released, before quantising.
    pub(crate) fn end(&self) -> Ticks {
        Ticks(self.at.0.saturating_add(self.kind.length().unwrap_or_default().0))
    }

    /// Returns the same note with the next id from the counter `last_id`.
    pub(crate) fn numbered(self, last_id: &mut ClipNoteId) -> Self {
        Self { id: Unsaved(last_id.advance()), ..self }
    }

    /// Returns a key that orders notes totally, so that equal songs list and start their notes in
    /// the same order.
    pub(crate) fn sort_key(&self) -> impl Ord + use<> {
        let (velocity, chance) = (self.velocity.0.to_bits(), self.chance.to_bits());
        (self.at, self.instrument, self.key, velocity, self.kind, self.switch, chance)
    }
}

/// How a note ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NoteKind {
    /// An impact note rings out by itself, like a drum.
    Impact,
    /// A sustained note is held for this long, like a key.
    Sustained(Ticks),
}

impl NoteKind {
    /// Returns how long the note is held, or `None` for an impact note.
    pub fn length(self) -> Option<Ticks> {
        match self {
            Self::Impact => None,
            Self::Sustained(length) => Some(length),
        }
    }
}

unit! {
    /// A MIDI note number, 0 to 127. C4 is 60; on a kit it is the General MIDI drum key.
    #[derive(Eq, Ord, Hash)]
    Key(u8), "a MIDI note number", 0, 127
}

impl Key {
    /// MIDI note 0, which is C-1.
    pub const LOWEST: Self = Self(0);
    /// MIDI note 127, which is G9.
    pub const HIGHEST: Self = Self(127);

    /// Returns this key transposed, or `None` if the result is outside MIDI's range.
    pub fn transposed(self, by: Semitones) -> Option<Self> {
        self.0.checked_add_signed(by.get()).filter(|&key| key <= 127).map(Self)
    }

    /// Returns this key transposed. A result outside MIDI's range is moved into it by octaves.
    pub(crate) fn transposed_within_range(self, semitones: i8) -> Self {
        let key = i16::from(self.0) + i16::from(semitones);
        let key =
            if key > 127 { 127 - (127 - key).rem_euclid(12) } else { key.max(key.rem_euclid(12)) };
        Self(key as u8)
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
