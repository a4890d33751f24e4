use crate::unit::unit;

unit! {
    /// A MIDI note number, 0 to 127. C4 is 60; on a kit it is the General MIDI drum key.
    #[derive(Eq, Ord, Hash)]
    Key(u8), "a MIDI note number", 0, 127
}

unit! {
    /// How hard a note is played, 0 to 1.
    Velocity(f32), "velocity", 0, 1
}

/// One of an engine's instruments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstrumentId(pub u8);

/// Pairs the start of one sounding note with its release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NoteId(pub u64);
