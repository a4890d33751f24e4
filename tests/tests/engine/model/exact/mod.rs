//! Compares the engine with a model that predicts every start, every release and every recording.

mod command;
mod model;

use std::collections::HashMap;

use loop_audio::{Action, Bars, Meter, RecordingId};
use proptest::prelude::*;

use self::{
    command::{Command, Pad},
    model::{CYCLE, Model},
};
use crate::model::{
    rig::{INSTRUMENTS, Rig, SECOND},
    seeded,
};

/// The divisor that turns a command's number, its tag, into a velocity. Each command's note thus
/// has a unique velocity, which identifies its replays.
const TAGS: f32 = 256.0;
/// A tenth of a frame at the slowest tempo, in beats.
const TOLERANCE_BEATS: f64 = 2.5e-5;

/// The time to wait before a command.
#[derive(Clone, Copy, Debug)]
enum Wait {
    Frames(u64),
    /// Wait until this many frames after the next downbeat, where the hard cases are.
    Downbeat(i64),
}

fn wait() -> impl Strategy<Value = Wait> {
    prop_oneof![
        3 => (0..3u64).prop_map(Wait::Frames),
        6 => (0..SECOND / 6).prop_map(Wait::Frames),
        1 => (0..SECOND).prop_map(Wait::Frames),
        1 => (-500..100i64).prop_map(Wait::Downbeat),
        1 => (-2..3i64).prop_map(Wait::Downbeat),
    ]
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn every_note_starts_and_ends_where_the_model_says(
        commands in prop::collection::vec((wait(), Command::any()), 1..80),
    ) {
        let mut pair = Pair::new();
        for (wait, command) in commands {
            pair.wait(wait);
            pair.run(command);
        }
        pair.run(Command::Play);
        pair.wait(Wait::Frames(2 * SECOND));
        pair.run(Command::Stop);
        pair.wait(Wait::Frames(SECOND / 4));

        prop_assume!(pair.is_unambiguous());
        pair.check_sounds();
        pair.check_recordings();
    }
}

/// The engine and the model, which are given the same commands on the same frames.
struct Pair {
    rig: Rig,
    model: Model,
    /// The frame of each command so far.
    commands: Vec<u64>,
}

impl Pair {
    fn new() -> Self {
        let mut rig = Rig::new();
        rig.act(Action::Meter(Meter::new(CYCLE as u8, 4).unwrap()));
        rig.act(Action::Bars("main".into(), Bars::new(1).unwrap()));
        let model = Model::new(rig.looper.song().tempo.get());
        Self { rig, model, commands: vec![] }
    }

    fn wait(&mut self, wait: Wait) {
        let frames = match wait {
            Wait::Frames(frames) => frames,
            Wait::Downbeat(after) => self.model.frames_to_downbeat().saturating_add_signed(after),
        };
        self.rig.wait(frames);
        (0..frames).for_each(|_| self.model.step());
    }

    fn run(&mut self, command: Command) {
        self.commands.push(self.rig.frame);
        let tag = self.commands.len();
        if let Command::Mute(id, _) | Command::Delete(id) = command
            && self.rig.looper.song().recording(RecordingId(id)).is_err()
        {
            // A take shows in the song only once the block in which it ends has been rendered.
            return;
        }
        self.rig.act(command.action(tag as f32 / TAGS));
        self.model.run(command, tag);
    }

    /// Returns false if a command came so near to a note or a downbeat that rounding could put
    /// either one first.
    fn is_unambiguous(&self) -> bool {
        let is_near = |frame: &u64| self.commands.iter().any(|it| it.abs_diff(*frame) <= 1);
        !self.model.ambiguous_frames.borrow().iter().any(is_near)
    }

    fn check_sounds(&self) {
        let releases = self.rig.notes().filter(|note| !note.is_start());
        let ends: HashMap<_, _> = releases.map(|note| (note.id, note.frame.0)).collect();
        let heard = self.rig.notes().filter(|note| note.is_start()).map(|note| {
            let instrument = INSTRUMENTS.iter().position(|it| **it == *note.instrument).unwrap();
            let pad = Pad { instrument, key: note.key.get() };
            let identity = ((note.velocity * TAGS) as usize, pad, note.recording.map(|id| id.0));
            (identity, note.frame.0, ends.get(&note.id).copied())
        });
        let predicted = self.model.sounds.iter();
        let predicted = predicted.map(|it| ((it.tag, it.pad, it.recording), it.start, it.end));

        let (heard, predicted) = (sorted(heard), sorted(predicted));
        for (heard, predicted) in heard.iter().zip(&predicted) {
            let ends_agree = match (heard.2, predicted.2) {
                (Some(a), Some(b)) => a.abs_diff(b) <= 1,
                (a, b) => a == b,
            };
            let agree = heard.0 == predicted.0 && heard.1.abs_diff(predicted.1) <= 1 && ends_agree;
            assert!(agree, "heard {heard:?}, predicted {predicted:?}");
        }
        assert_eq!(heard.len(), predicted.len(), "heard {heard:?}, predicted {predicted:?}");
    }

    fn check_recordings(&self) {
        let song = self.rig.looper.song();
        let stored = song.recordings().map(|it| (it.id.0, it.mix.muted, it.notes().len()));
        let predicted =
            self.model.recordings.iter().map(|(&id, it)| (id, it.muted, it.notes.len()));
        assert_eq!(sorted(stored), sorted(predicted));

        for (stored, predicted) in song.recordings().zip(self.model.recordings.values()) {
            for predicted in &predicted.notes {
                let velocity = predicted.tag as f32 / TAGS;
                let note = stored.notes().iter().find(|it| it.velocity.get() == velocity).unwrap();
                let length = note.kind.length().map(|length| length.quarters());
                let agree = |a: f64, b: f64| (a - b).abs() < TOLERANCE_BEATS;
                assert!(agree(note.at.quarters(), predicted.at), "{note:?} at {}", predicted.at);
                assert_eq!(length.is_some(), predicted.length.is_some(), "{note:?}");
                let lengths = length.zip(predicted.length);
                assert!(lengths.is_none_or(|(a, b)| agree(a, b)), "{note:?}: {lengths:?}");
            }
        }
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort();
    items
}
