//! The commands that the model understands. A new command needs a line in `Command::any`, a line in
//! `Command::action`, and an arm in `Model::run`.

use loop_audio::{Action, Bpm, RecordingId, TakePlan};
use proptest::prelude::*;

use crate::model::rig::{INSTRUMENTS, press, release, strike};

/// A key of an instrument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pad {
    pub instrument: usize,
    pub key: u8,
}

#[derive(Clone, Copy, Debug)]
pub enum Command {
    Play,
    Pause,
    Stop,
    Record,
    Cancel,
    Tempo(f64),
    Mute(u32, bool),
    Delete(u32),
    Strike(Pad),
    Press(Pad),
    Release(Pad),
    Pedal(usize, bool),
}

impl Command {
    pub fn any() -> impl Strategy<Value = Self> {
        let pad = || (0..2usize, 36..38u8).prop_map(|(instrument, key)| Pad { instrument, key });
        prop_oneof![
            3 => Just(Self::Play),
            2 => Just(Self::Pause),
            1 => Just(Self::Stop),
            4 => Just(Self::Record),
            1 => Just(Self::Cancel),
            2 => (120.0..300.0).prop_map(Self::Tempo),
            2 => (1..5u32, any::<bool>()).prop_map(|(id, on)| Self::Mute(id, on)),
            1 => (1..5u32).prop_map(Self::Delete),
            8 => pad().prop_map(Self::Strike),
            6 => pad().prop_map(Self::Press),
            8 => pad().prop_map(Self::Release),
            3 => (0..2usize, any::<bool>()).prop_map(|(it, down)| Self::Pedal(it, down)),
        ]
    }

    pub fn action(self, velocity: f32) -> Action {
        match self {
            Self::Play => Action::Play,
            Self::Pause => Action::Pause,
            Self::Stop => Action::Stop,
            Self::Record => Action::Record(TakePlan::default()),
            Self::Cancel => Action::CancelTake,
            Self::Tempo(bpm) => Action::Tempo(Bpm::new(bpm).unwrap()),
            Self::Mute(id, on) => Action::Mute(RecordingId(id), on),
            Self::Delete(id) => Action::Delete(RecordingId(id)),
            Self::Strike(pad) => strike(INSTRUMENTS[pad.instrument], pad.key, velocity),
            Self::Press(pad) => press(INSTRUMENTS[pad.instrument], pad.key, velocity),
            Self::Release(pad) => release(INSTRUMENTS[pad.instrument], pad.key),
            Self::Pedal(instrument, down) => Action::Pedal(INSTRUMENTS[instrument].into(), down),
        }
    }
}
