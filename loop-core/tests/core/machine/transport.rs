//! Play, pause, stop, seek and tempo, and how the transport reports them.

use loop_core::{Frames, TransportState};

use crate::machine::rig::*;

#[test]
fn beats_and_cycles_are_counted_from_the_start() {
    let mut rig = Rig::new();
    rig.set_cycle(2, "3/8").at(100).change(Play).at(1900);
    let first = "cycle0@100 0:0@100 0:1@350 0:2@600 1:0@850 1:1@1100 1:2@1350";
    assert_eq!(rig.beats(), format!("{first} cycle1@1600 0:0@1600 0:1@1850"));
}

#[test]
fn the_metronome_clicks_while_it_is_on_and_accents_each_bar() {
    let mut rig = Rig::new();
    assert!(rig.change(Play).at(1200).change(Metronome(true)).transport().metronome());
    assert!(!rig.at(2700).change(Metronome(false)).at(4000).transport().metronome());
    assert_eq!(rig.clicks(), "click@1500 accent@2000 click@2500");
}

#[test]
fn pause_keeps_the_place_and_stop_goes_back_to_the_start() {
    let mut rig = Rig::new();
    rig.write("main", "36@0 38@1500");
    let seen = |rig: &mut Rig| (rig.transport().state(), rig.t(), rig.transport().last_change().0);
    assert_eq!(seen(rig.at(200).change(Play).at(600)), (TransportState::Playing, 0.1, 200));
    assert_eq!(seen(rig.at(1200).change(Pause).at(1900)), (TransportState::Paused, 0.25, 1200));
    assert_eq!(seen(rig.at(2000).change(Play).at(3000)), (TransportState::Playing, 0.5, 2000));
    assert_eq!(seen(rig.change(Stop).at(3500)), (TransportState::Stopped, 0.0, 3000));
    assert_eq!(rig.change(Play).at(4000).replays(), "36@200 38@2500 36@3500");
}

#[test]
fn a_change_to_the_state_that_holds_raises_no_event() {
    let mut rig = Rig::new();
    for change in [Stop, Pause, Play, Play, tempo(120.0), Pause, Pause, Stop, Stop] {
        rig.change(change);
    }
    assert_eq!(rig.events(), "play@0 pause@0 stop@0");
}

#[test]
fn pauses_delay_the_loop_by_exactly_their_length() {
    let mut rig = Rig::new();
    rig.write("main", "36@1000").change(Play);
    for pause in 1..=20 {
        rig.at(pause * 30).change(Pause).at(pause * 30 + 10).change(Play);
    }
    assert_eq!(rig.at(2000).replays(), "36@1200");
}

#[test]
fn a_halt_releases_replayed_notes_and_leaves_the_players_keys_down() {
    for halt in [Pause, Stop, seek(0.5)] {
        let mut rig = Rig::new();
        rig.write("main", "60@0+1000").change(Play).at(100).press(64).at(300).change(halt);
        assert_eq!(rig.at(2000).notes(), "+60@0 +64@100 -60@300");
    }
}

#[test]
fn stop_after_counts_the_present_cycle_and_lets_its_last_notes_play_out() {
    let mut rig = Rig::new();
    rig.write("main", "60@3500+1000").change(Play).at(1000).change(StopAfter(2));
    assert_eq!(rig.at(9000).notes(), "+60@3500 -60@4500 +60@7500 -60@8500");
    assert_eq!(rig.change(Play).at(14_000).events(), "play@0 stop@8000 play@9000");
    assert_eq!(rig.cycles(), "cycle0@0 cycle1@4000 cycle0@9000 cycle1@13000");
}

#[test]
fn a_seek_fires_nothing_in_between() {
    let mut rig = Rig::new();
    rig.write("main", "36@1000 38@3250").change(Play).at(500).change(seek(0.75));
    assert_eq!(rig.at(2600).replays(), "38@750 36@2500");
    assert_eq!(rig.events(), "play@0 seek@500");
}

#[test]
fn a_seek_pauses_a_stopped_loop_unless_it_is_to_the_start() {
    let mut rig = Rig::new();
    let seen = |rig: &mut Rig| (rig.transport().state(), rig.t());
    assert_eq!(seen(rig.change(seek(0.0))), (TransportState::Stopped, 0.0));
    assert_eq!(seen(rig.change(seek(0.25))), (TransportState::Paused, 0.25));
    assert_eq!(seen(rig.change(seek(1.0))), (TransportState::Paused, 0.0));
}

#[test]
fn a_tempo_change_keeps_t_and_takes_effect_at_once() {
    let mut rig = Rig::new();
    rig.write("main", "36@1500").change(Play).at(1000).change(tempo(60.0));
    assert_eq!((rig.t(), rig.at(3000).t()), (0.25, 0.5));
    assert_eq!((rig.replays(), rig.events()), ("36@2000".into(), "play@0 tempo60@1000".into()));
}

#[test]
fn a_new_frame_rate_goes_on_from_the_same_place() {
    let mut rig = Rig::new();
    rig.write("main", "36@1250").change(Play).at(1000).machine.set_rate(3000);
    assert_eq!((rig.transport().rate(), rig.t()), (3000, 0.25));
    assert_eq!(rig.at(2000).replays(), "36@1750");
}

#[test]
fn nothing_of_a_frame_is_replayed_until_the_machine_advances_past_it() {
    let mut rig = Rig::new();
    // At the new tempo this note counts as overdue, but it still waits for frame 1,000.
    rig.write("main", "36@999.75").change(Play).at(1000).change(tempo(12.0));
    rig.machine.advance(Frames(1000), &mut rig.log);
    assert_eq!(rig.strike(38).replays(), "");
    assert_eq!(rig.at(1001).replays(), "36@1000");
}

#[test]
fn t_can_be_asked_for_a_moment_before_the_last_changes() {
    let mut rig = Rig::new();
    rig.at(200).change(Play).at(1200).change(tempo(60.0)).at(2000).change(Pause).at(2400);
    // Changes on the same frame use only one entry of the transport's history.
    (0..40).for_each(|_| _ = rig.change(seek(0.9)));
    assert_eq!([100, 600, 1600, 2200, 2400].map(|at| rig.t_at(at)), [0.0, 0.1, 0.3, 0.35, 0.9]);
}

#[test]
fn a_tap_is_measured_from_the_nearest_beat_of_a_playing_loop() {
    let mut rig = Rig::new();
    rig.at(100).change(Play).at(2000);
    let late = |frame| rig.transport().seconds_after_beat(Frames(frame).into());
    let milliseconds = [50, 580, 620, 840, 860].map(|at| Some((late(at)? * 1000.0).round()));
    assert_eq!(milliseconds, [None, Some(-20.0), Some(20.0), Some(240.0), Some(-240.0)]);
}
