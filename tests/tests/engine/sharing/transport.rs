//! Any player moves the shared loop, and every player's follows.

use loop_audio::{Action, MachineEvent, TakePlan, TransportState, When};

use super::band::{Band, Musician, worst_gap};
use crate::rig::{KICK, SNARE};

#[test]
fn a_guest_starts_pauses_moves_and_stops_every_loop() {
    use TransportState::*;
    let mut band = Band::of(&[0.3, 0.05]);
    for (action, state) in [
        ("Play", Playing),
        ("Pause", Paused),
        ("Seek(0.2)", Paused),
        ("Play", Playing),
        ("Tempo(77)", Playing),
        ("Stop", Stopped),
    ] {
        band[1].engine.perform(action.parse().unwrap()).unwrap();
        band.run(3.3);
        for it in band.all() {
            assert_eq!(it.looper.state(), state, "{action}");
            // A loop that pauses late stays where it is, because it will resume late too.
            let tolerance = if action == "Pause" { 0.15 } else { 0.0005 };
            assert!((it.looper.t() - band[0].looper.t()).abs() < tolerance, "{action}");
        }
    }
}

#[test]
fn a_queued_switch_and_a_queued_mute_happen_everywhere_on_their_beat() {
    let mut band = Band::of(&[0.3, 0.2]);
    let id = band.record(1, &[(0.0, KICK), (0.5, SNARE)]);
    band[1].looper.queue(When::NextBar, Action::Mute(id, true)).unwrap();
    band[0].looper.add_section("chorus", crate::rig::bars(2)).unwrap();
    band.run(4.0);
    band[2].looper.switch_to("chorus", When::NextCycle).unwrap();
    band.run(5.0);
    let switches = |it: &Musician| {
        Vec::from_iter(
            it.machine_events
                .iter()
                .filter(|it| matches!(it.1, MachineEvent::Section(_)) && it.0 > 5.0)
                .map(|it| it.0),
        )
    };
    for it in band.all() {
        assert_eq!(
            (it.replays(id).len(), switches(it).len(), &*it.looper.section()),
            (2, 1, "chorus")
        );
        assert!(worst_gap(&switches(it), &switches(&band[0])) < 0.001);
    }
}

#[test]
fn a_guests_free_take_sets_everyones_tempo() {
    let mut band = Band::of(&[0.2]);
    let id = band[1].looper.record(TakePlan { free: true, ..When::Now.into() }).unwrap();
    for key in [KICK, SNARE, KICK, SNARE] {
        band[1].drums.strike(key, 1.0).unwrap();
        band.run(0.6);
    }
    band[1].looper.finish_take().unwrap();
    band.run(8.0);
    assert!((band[0].looper.tempo().get() - 100.0).abs() < 1.0, "{:?}", band[0].looper.tempo());
    assert_eq!(band[0].recorded(), [[KICK, SNARE, KICK, SNARE]]);
    assert!(worst_gap(&band[0].replays(id)[4..8], &band[1].replays(id)) < 0.001);
}

#[test]
fn the_click_and_a_paused_scene_are_each_players_own() {
    let mut band = Band::of(&[0.1]);
    band[0].looper.play().unwrap();
    band[0].looper.set_metronome(!band[1].looper.metronome()).unwrap();
    band.run(1.0);
    band[1].engine.perform("PauseScene(true)".parse().unwrap()).unwrap();
    band.run(1.0);
    assert_ne!(band[0].looper.metronome(), band[1].looper.metronome());
    assert!(band.all().iter().all(|it| it.looper.state() == TransportState::Playing));
}
