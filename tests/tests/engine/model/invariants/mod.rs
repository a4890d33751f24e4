//! Properties that must hold whatever the game does, checked on random sequences of actions.

mod checks;
mod ledger;
mod moves;
mod round_trips;

use std::{sync::Arc, time::Duration};

use loop_audio::{Action, Config, When};
use loopwood_tests::assert_starts_with;
use proptest::prelude::*;

use self::moves::{Move, Operation, moves, opening};
use crate::model::{
    rig::{INSTRUMENTS, Rig, SECOND, preset, press, strike},
    seeded,
};

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_loop_plays_its_song_and_no_note_sticks(start in opening(), moves in moves()) {
        let mut rig = Rig::new();
        perform(&mut rig, &start, &moves);
        settle(&mut rig);
        checks::each_cycle_replays_the_song(&mut rig);
        checks::stopping_leaves_silence(&mut rig);
        checks::each_start_has_one_release(&rig);
        checks::each_take_that_starts_has_an_end(&rig);
        checks::time_never_goes_backwards(&rig);
    }

    #[test]
    fn a_save_at_any_point_holds_all_that_was_recorded_and_undo_covers_the_rest(
        start in opening(),
        moves in moves(),
        is_on_time in any::<bool>(),
    ) {
        let mut rig = Rig::with(Config { events: 1 << 18, log_performance: true, ..Config::default() });
        perform(&mut rig, &start, &[]);
        ledger::follow(&mut rig, moves, is_on_time);
        round_trips::the_log_gives_the_same_samples(&rig);
    }

    /// The control side runs after each callback. With only one callback between moves it seldom
    /// runs, so for many cycles the recorder replays takes that would otherwise be in a snapshot.
    #[test]
    fn output_is_the_same_however_often_the_control_side_runs(
        start in opening(),
        moves in moves(),
        callback in prop_oneof![1 => 1..64usize, 4 => 64..700usize],
    ) {
        let [often, seldom] = [callback, usize::MAX].map(|callback| {
            let mut rig = Rig::new();
            rig.offline.set_callback_frames(callback);
            perform(&mut rig, &start, &moves);
            rig.wait(2 * SECOND);
            rig
        });
        for (often, seldom) in often.events.iter().zip(&seldom.events) {
            assert_eq!(often, seldom);
        }
        assert_eq!(often.events.len(), seldom.events.len());
        assert_eq!(often.looper.song(), seldom.looper.song());
        assert_starts_with(&often.audio, &seldom.audio);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn undo_and_redo_go_all_the_way_and_each_song_survives_saving(
        start in opening(),
        mut moves in moves(),
    ) {
        // Opening a song clears the history.
        moves.retain(|it| !matches!(it.operation, Operation::Reopen));
        let mut rig = Rig::new();
        let first = rig.looper.song();
        perform(&mut rig, &start, &moves);
        settle(&mut rig);
        round_trips::saving_keeps_the_song(&rig);
        round_trips::undo_leads_to_and_redo_back_from(&rig, &first);
    }

    #[test]
    fn the_log_replays_bit_for_bit(start in opening(), moves in moves()) {
        let mut rig = Rig::with(Config { log_performance: true, ..Config::default() });
        perform(&mut rig, &start, &moves);
        rig.wait(SECOND);
        round_trips::the_log_gives_the_same_samples(&rig);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn full_queues_leave_no_note_stuck(
        start in opening(),
        before in moves(),
        after in moves(),
    ) {
        let mut rig = Rig::with(Config { commands: 512, events: 16, ..Config::default() });
        perform(&mut rig, &start, &before);
        let engine = rig.offline.engine();
        let flood = [strike("kit", 36, 0.5), press("keys", 36, 0.5)].into_iter().cycle();
        assert!(flood.take(513).any(|action| engine.perform(action).is_err()));
        let at_once: Vec<_> = after.into_iter().map(|it| Move { wait: 0, ..it }).collect();
        perform(&mut rig, &[], &at_once);
        checks::stopping_leaves_silence(&mut rig);
    }
}

fn perform(rig: &mut Rig, start: &[Action], moves: &[Move]) {
    for action in start {
        rig.act(action.clone());
    }
    for Move { wait, operation, lag } in moves {
        rig.wait(*wait);
        let (action, when) = match operation {
            Operation::Act(action, when) => (action.clone(), *when),
            Operation::ReplacePreset(name) => {
                (Action::Instrument((*name).into(), preset(name)), When::Now)
            }
            Operation::Reopen => (Action::Open(Arc::new(rig.looper.song_file())), When::Now),
        };
        // Many moves name a recording or a section that does not exist, so a refusal is acceptable.
        let _ = rig.act_late(action, when, *lag);
        for t in [rig.looper.t(), rig.looper.rendered_t()] {
            assert!((0.0..=1.0).contains(&t), "t is {t}");
        }
        assert!(rig.looper.upcoming(Duration::from_millis(50)).is_sorted_by_key(|it| it.frame));
    }
}

/// Ends everything that would go on changing the song or the transport, but leaves the loop
/// playing.
fn settle(rig: &mut Rig) {
    for name in INSTRUMENTS {
        rig.act(Action::ReleaseAll(name.into()));
    }
    rig.act(Action::CancelQueued).act(Action::FinishTake).act(Action::CancelTake).wait(SECOND / 10);
    let section = rig.looper.section();
    rig.act(Action::Switch(section)).act(Action::Play).act(Action::StopAfter(u32::MAX));
    rig.wait(SECOND / 10);
}
