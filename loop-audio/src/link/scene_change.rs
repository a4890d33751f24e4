//! The messages that control cues, schemes and the soundtrack.

use loop_core::{NoteId, Pan, ParamChange};

use super::triggers::Trigger;
use crate::prepared::{BankTable, Soundtrack};

/// The indices of up to two different schemes.
pub(crate) type Pair = [Option<u16>; 2];

/// A change to the scene's cues, schemes or soundtrack.
pub(crate) enum SceneChange {
    Bank(Box<BankTable>),
    Trigger(Trigger),
    StopEvery(u16),
    Schemes(Pair),
    Set(ParamChange),
    Combat(bool),
    Soundtrack(Option<Box<Soundtrack>>),
    Sound(bool),
    PauseMusic(bool),
    Pause(bool),
    Stop,
}

/// A notification that a cue or a scheme line has started.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Started {
    pub note: NoteId,
    pub name: u32,
    pub line: Option<u8>,
    pub volume: f32,
    pub pan: Pan,
}
