//! Compares the engine with a model of sections, consecutive takes, edits and undo.
//!
//! Notes fall on every tenth frame and other commands halfway between, so rounding never decides
//! which comes first.

mod command;
mod model;

use loop_audio::SongFile;
use proptest::prelude::*;

use self::{
    command::Command,
    model::{BEAT, Model},
};
use crate::model::{rig::Rig, seeded};

const SONG: &str = r#"(version: 1, tempo: 500.0, meter: "2/4",
    sections: [(name: "main", bars: 1), (name: "long", bars: 2)])"#;
/// The number of frames to wait until the game can see a change that the machine made. The change
/// shows only once its block has been rendered.
const SETTLING_FRAMES: u64 = 70;

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_replayed_note_starts_where_the_model_says(
        commands in prop::collection::vec((1..BEAT, Command::any()), 1..90),
    ) {
        let (mut rig, mut model) = (Rig::new(), Model::default());
        rig.looper.open(SongFile::parse(SONG, "song.ron").unwrap()).unwrap();
        rig.looper.play().unwrap();
        for (wait, command) in commands {
            if matches!(command, Command::Record { .. }) && model.series.is_some() {
                continue;
            }
            advance(&mut rig, &mut model, wait, command);
            let (action, when) = command.action(&model);
            prop_assert_eq!(rig.looper.queue(when, action).is_ok(), model.run(command));
        }
        advance(&mut rig, &mut model, 8 * BEAT, Command::Undo);

        let song = rig.looper.song();
        let mut stored: Vec<_> = song.recordings().map(|it| (it.id.0, it.notes().len())).collect();
        stored.sort();
        let predicted: Vec<_> = model.song.iter().map(|(&id, it)| (id, it.notes.len())).collect();
        prop_assert_eq!(stored, predicted);

        rig.looper.stop();
        rig.wait(SETTLING_FRAMES);
        let starts = rig.notes().filter(|note| note.is_start());
        let mut heard: Vec<_> = starts
            .filter_map(|it| Some(((it.frame.0 + 1) / 10 * 10, it.recording?.0, it.key.get())))
            .collect();
        heard.sort();
        model.replays.sort();
        prop_assert_eq!(heard, model.replays);
    }
}

/// Waits at least `frames`, until a frame that suits the command.
fn advance(rig: &mut Rig, model: &mut Model, frames: u64, command: Command) {
    let suits = |model: &Model| match command {
        // A stroke must be neither on a step of the grid nor halfway between two steps.
        Command::Strike => {
            model.frame.is_multiple_of(10) && !model.position.is_multiple_of(BEAT / 4)
        }
        _ => model.frame % 10 == 5 && model.frame > model.changed_at + SETTLING_FRAMES,
    };
    (0..frames).for_each(|_| model.step());
    while !suits(model) {
        model.step();
    }
    rig.wait(model.frame - rig.frame);
}
