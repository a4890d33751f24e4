//! Capturing notes that were played while nothing was recording.

use loop_core::{Command::CancelTake, TransportState};

use crate::machine::{rig::*, take_plans::series};

#[test]
fn capture_keeps_the_last_cycles_worth_of_notes_in_their_places() {
    for mut rig in Rig::prompt_and_stalled() {
        rig.at(100).change(Play);
        // The snare at 3,120 is the same stroke as the last snare, one pass earlier.
        for (at, key) in [(1100, 35), (3120, 38), (3150, 42), (5100, 36), (7100, 38)] {
            rig.at(at).strike(key);
        }
        assert_eq!(rig.at(9500).capture().at(13_200).replays(), "38@11100 42@11150 36@13100");
        assert_eq!(rig.wake().stored(), "36@1000 38@3000 42@3050");
        assert_eq!(rig.events(), "play@100 kept1@9500");
    }
}

#[test]
fn notes_can_be_captured_once_and_earlier_passes_not_at_all() {
    let mut rig = Rig::new();
    rig.change(Play).at(500).strike(36).at(5000).strike(38).capture().capture();
    assert_eq!(rig.stored(), "38@1000");
}

#[test]
fn a_captured_key_keeps_its_length_whether_or_not_it_is_still_down() {
    let mut rig = Rig::new();
    rig.change(Play).at(500).press(60).at(750).release(60).at(1000).press(64).at(1250).capture();
    assert_eq!(rig.at(1500).release(64).stored(), "60@500+250 64@1000+500");
}

#[test]
fn capture_starts_a_stopped_loop_in_the_players_beat() {
    let mut rig = Rig::new();
    rig.at(10_300).strike(36).at(11_300).strike(38).at(12_000).capture();
    assert_eq!(rig.at(15_400).replays(), "36@14300 38@15300");
    assert_eq!(rig.stored(), "36@0 38@1000");
}

#[test]
fn with_nothing_played_there_is_no_capture() {
    assert_eq!(Rig::new().at(500).capture().at(1000).everything(), "");
}

#[test]
fn capture_leaves_a_paused_loop_paused() {
    let mut rig = Rig::new();
    rig.change(Play).at(500).strike(36).at(1000).change(Pause).capture();
    assert_eq!((rig.stored(), rig.transport().state()), ("36@500".into(), TransportState::Paused));
}

#[test]
fn capture_does_not_reach_back_past_a_jump() {
    let mut rig = Rig::new();
    rig.change(Play).at(500).strike(36).at(1000).change(Stop).change(Play).at(1750).strike(38);
    assert_eq!(rig.capture().stored(), "38@750");
}

#[test]
fn a_note_from_before_a_restart_sounds_in_the_first_pass() {
    let mut rig = Rig::new();
    rig.change(Play).at(100).strike(36).at(150).change(Stop).change(Play).capture();
    assert_eq!(rig.at(1000).replays(), "36@250");
}

#[test]
fn an_early_players_captured_note_does_not_sound_twice_in_its_pass() {
    let mut rig = Rig::new();
    rig.change(Play).lag(-40).at(500).strike(36).capture();
    assert_eq!(rig.at(5000).replays(), "36@4540");
}

#[test]
fn the_notes_of_a_cancelled_take_can_be_captured_and_those_of_a_kept_one_cannot() {
    let mut rig = Rig::new();
    rig.record(series(2))
        .at(3000)
        .strike(36)
        .at(4500)
        .strike(38)
        .press(60)
        .at(5000)
        .run(CancelTake);
    assert_eq!(rig.capture().release(60).stored(), "36@3000 | 38@500 60@500+500");
}
