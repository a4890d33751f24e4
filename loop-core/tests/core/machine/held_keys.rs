//! Keys that are down when a take begins or ends.

use loop_core::{Command::Pedal, Editor, RecordingId, TakePlan};

use crate::machine::{
    rig::*,
    take_plans::{overdub, series},
    takes::armed,
};

/// Returns a rig in which a take of one stroke has just ended at 4,000, and key 60 has been down
/// since 3,000.
fn held_past_the_end() -> Rig {
    let mut rig = Rig::new();
    rig.record(NextCycle).at(500).strike(36).at(3000).press(60).at(4100).clear_log();
    rig
}

#[test]
fn a_key_held_into_the_take_starts_it() {
    let mut rig = armed();
    rig.at(2000).press(60).press(62).at(4000).release(62).at(4750).release(60);
    assert_eq!(rig.at(8100).stored(), "60@0+750");
}

#[test]
fn a_key_held_past_the_end_keeps_its_length_and_shows_once_it_is_released() {
    let mut rig = held_past_the_end();
    assert_eq!(rig.stored(), "36@500");
    assert_eq!(rig.at(5500).release(60).stored(), "36@500 60@3000+2500");
    assert_eq!(rig.at(9600).replays(), "36@4500 60@7000 36@8500");
    assert_eq!(rig.with_editor(Editor::undo).stored(), "", "it is part of the take's edit");
}

#[test]
fn a_key_that_is_never_released_is_a_cycle_long_once_no_release_can_be_in_flight() {
    // The note is stored two seconds after it has lasted a whole cycle. For a key that was already
    // down, that cycle is counted from the take's start.
    for (press, settled, stored) in [(2000, 10_000, "60@0+4000"), (7250, 13_250, "60@3250+4000")] {
        let mut rig = armed();
        assert_eq!(rig.at(press).press(60).at(settled).stored(), "empty");
        assert_eq!(rig.at(settled + 1).stored(), stored);
    }
}

#[test]
fn a_key_is_replayed_in_its_place_while_it_is_still_down() {
    for mut rig in Rig::prompt_and_stalled() {
        rig.write("main", "36@2100 38@3400").record(NextCycle).at(3250).press(60);
        rig.at(3300).press(64).at(4100).clear_log();
        assert_eq!(rig.at(8000).replays(), "36@6100 60@7250 64@7300 38@7400");
    }
}

#[test]
fn a_key_that_is_still_down_is_silent_once_its_take_is_muted_or_undone() {
    assert_eq!(held_past_the_end().change(mix(1, Param::Mute, true)).at(8000).replays(), "");
    assert_eq!(held_past_the_end().with_editor(Editor::undo).at(8000).replays(), "");
}

#[test]
fn a_key_outlasts_edits_that_come_long_after_its_take() {
    let mut rig = held_past_the_end();
    assert_eq!(rig.at(8500).add_section("verse", 1).release(60).stored(), "36@500 60@3000+4000");
}

#[test]
fn the_pedal_is_recorded_as_length() {
    let mut rig = armed();
    rig.run(Pedal(KEYS, true)).at(4500).press(60).press(64).at(4600).release(60).release(64);
    rig.at(5000).press(60).at(5500).run(Pedal(KEYS, false)).at(5750).release(60);
    assert_eq!(rig.at(8100).stored(), "60@500+500 64@500+1000 60@1000+750");
}

#[test]
fn a_halt_ends_the_recorded_length_of_a_key() {
    for halt in [Pause, Stop] {
        let mut rig = armed();
        rig.at(4500).press(60).at(5250).change(halt).at(6000).release(60).change(Stop);
        assert_eq!(rig.stored(), "60@500+750");
    }
}

#[test]
fn a_key_pressed_in_a_pause_starts_the_next_take() {
    let mut rig = Rig::new();
    rig.record(NextCycle).at(1000).change(Pause).at(1050).press(60).at(1100).change(Play);
    assert_eq!(rig.at(5100).release(60).at(8200).stored(), "60@0+1000");
}

#[test]
fn a_key_is_recorded_once_in_a_series_however_long_it_is_held() {
    let mut rig = Rig::new();
    rig.record(series(2)).press(60).at(5000).strike(36).at(9000).release(60);
    assert_eq!(rig.stored(), "60@0+4000 | 36@1000");
}

#[test]
fn a_new_series_gets_a_key_only_if_it_has_outlasted_its_earlier_note() {
    let mut rig = Rig::new();
    rig.record(NextCycle).press(60).at(3000).press(64).record(NextCycle);
    rig.at(4500).release(60).release(64);
    assert_eq!(rig.at(8100).stored(), "60@0+4000 64@3000+1500 | 60@0+500");
}

#[test]
fn a_key_joins_every_version_of_its_recording() {
    let mut rig = held_past_the_end();
    rig.write("main", "38@0").write("main", "42@0").with_editor(Editor::undo).release(60);
    assert_eq!(rig.stored(), "36@500 60@3000+1100 | 38@0");
    assert_eq!(rig.with_editor(Editor::redo).stored(), "36@500 60@3000+1100 | 38@0 | 42@0");
    rig.with_editor(Editor::undo).with_editor(Editor::undo);
    assert_eq!(rig.stored(), "36@500 60@3000+1100");
}

#[test]
fn a_key_joins_its_own_take_after_later_ones_have_ended() {
    let mut rig = held_past_the_end();
    rig.record(Now).at(4200).strike(38).at(4300).change(FinishTake).release(60);
    assert_eq!(rig.stored(), "36@500 60@3000+1300 | 38@200");
}

#[test]
fn a_key_catches_up_with_copying_and_doubling() {
    let mut rig = held_past_the_end();
    rig.with_editor(|editor| editor.copy_section("main", "copy").unwrap());
    rig.edit(Edit::Double("main".into())).release(60);
    assert_eq!(rig.stored(), "36@500 60@3000+1100 36@4500 60@7000+1100 | 36@500 60@3000+1100");
}

#[test]
fn a_key_catches_up_with_a_swap_of_its_own_instrument() {
    for (from, instruments) in [(KEYS, [DRUMS, FLUTE, FLUTE]), (DRUMS, [FLUTE, KEYS, KEYS])] {
        let mut rig = Rig::new();
        rig.record(NextCycle).strike(36).press(60).at(100).release(60).press(64).at(4100);
        rig.edit(Edit::SwapInstruments(RecordingId(1), [from].into_iter().collect(), FLUTE));
        let recording = rig.release(64).editor.song().recording(RecordingId(1)).unwrap();
        let mut notes = recording.notes().to_vec();
        notes.sort_by_key(|note| note.key);
        assert_eq!(notes.iter().map(|note| note.instrument).collect::<Vec<_>>(), instruments);
    }
}

#[test]
fn an_overdub_does_not_bring_back_a_key_of_an_undone_one() {
    let mut rig = Rig::new();
    rig.write("main", "36@0").record(overdub(1)).at(3000).press(60).at(4100);
    rig.with_editor(Editor::undo).record(TakePlan { when: Now, ..overdub(1) });
    rig.at(4600).strike(38).change(FinishTake).release(60);
    assert_eq!(rig.stored(), "36@0 38@600");
}

#[test]
fn keys_that_came_up_under_the_pedal_before_a_take_are_not_its_notes() {
    let pedal = |down| loop_core::Command::Pedal(KEYS, down);
    let mut rig = Rig::new();
    rig.change(Play).at(200).record(NextCycle).run(pedal(true));
    rig.press(60).at(800).release(60).press(62).press(64);
    // The release of 62 arrives in the take, but was heard before it.
    rig.at(4050).lag(100).release(62).lag(0).at(4500).release(64).at(5000).press(72).at(5300);
    rig.release(72).at(6000).run(pedal(false));
    assert_eq!(rig.at(8100).stored(), "64@0+2000 72@1000+1000");
}
