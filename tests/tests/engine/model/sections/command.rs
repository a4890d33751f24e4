//! The commands that the model of sections and edits understands.

use loop_audio::{Action, Grid, Phase, RecordingId, Semitones, TakePlan, When};
use proptest::{option, prelude::*, sample::select};

use super::model::{Model, SECTIONS};
use crate::model::rig::strike;

#[derive(Clone, Copy, Debug)]
pub enum Command {
    Strike,
    Record {
        takes: u32,
        overdub: Option<u32>,
    },
    Mute(u32, bool, When),
    Solo(u32, bool, When),
    Transpose(u32, i8),
    /// Quantises a recording to eighths, or removes its quantising.
    Quantize(u32, bool),
    Delete(u32),
    /// Seeks to this frame of the first bar.
    Seek(u64),
    Switch(usize, When),
    Undo,
    Redo,
}

impl Command {
    pub fn any() -> impl Strategy<Value = Self> {
        let id = || 1..4u32;
        let when = || select(&[When::Now, When::NextBeat, When::NextBar, When::NextCycle]);
        prop_oneof![
            12 => Just(Self::Strike),
            5 => (1..4u32, option::weighted(0.4, id()))
                .prop_map(|(takes, overdub)| Self::Record { takes, overdub }),
            2 => (id(), any::<bool>(), when()).prop_map(|(id, on, when)| Self::Mute(id, on, when)),
            2 => (id(), any::<bool>(), when()).prop_map(|(id, on, when)| Self::Solo(id, on, when)),
            1 => (id(), -12..12i8).prop_map(|(id, by)| Self::Transpose(id, by)),
            2 => (id(), any::<bool>()).prop_map(|(id, on)| Self::Quantize(id, on)),
            1 => id().prop_map(Self::Delete),
            1 => (0..192u64).prop_map(|step| Self::Seek(10 * step + 5)),
            3 => (0..2usize, when()).prop_map(|(section, when)| Self::Switch(section, when)),
            2 => Just(Self::Undo),
            2 => Just(Self::Redo),
        ]
    }

    pub fn action(self, model: &Model) -> (Action, When) {
        let action = match self {
            Self::Mute(id, on, when) => return (Action::Mute(RecordingId(id), on), when),
            Self::Solo(id, on, when) => return (Action::Solo(RecordingId(id), on), when),
            Self::Switch(to, when) => return (Action::Switch(SECTIONS[to].into()), when),
            Self::Strike => strike("keys", model.next_key(), 1.0),
            Self::Record { takes, overdub } => {
                let overdub = overdub.map(RecordingId);
                Action::Record(TakePlan { takes, overdub, exact: true, ..TakePlan::default() })
            }
            Self::Transpose(id, by) => {
                Action::Transpose(RecordingId(id), Semitones::new(by).unwrap())
            }
            Self::Quantize(id, on) => {
                Action::Quantize(RecordingId(id), on.then(|| "1/8".parse::<Grid>().unwrap().into()))
            }
            Self::Delete(id) => Action::Delete(RecordingId(id)),
            Self::Seek(to) => Action::Seek(Phase::new(to as f64 / model.length() as f64).unwrap()),
            Self::Undo => Action::Undo,
            Self::Redo => Action::Redo,
        };
        (action, When::Now)
    }
}
