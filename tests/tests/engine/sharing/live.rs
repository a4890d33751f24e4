//! Live notes, on the player's own machine and on the others'.

use loop_audio::{Expression, When};

use super::band::{Band, Musician};
use crate::rig::{KICK, SNARE, amplitude, hertz};

fn live(musician: &Musician) -> Vec<f64> {
    musician.starts().filter(|it| it.1.recording.is_none()).map(|it| it.0).collect()
}

#[test]
fn a_players_own_notes_sound_on_the_same_frame_as_when_alone() {
    let audio = [true, false].map(|is_shared| {
        let mut band = Band::of(&[0.3]);
        if !is_shared {
            band[1].session.leave();
        }
        band.until(2.0);
        band.keeps_audio = true;
        band[1].drums.strike(KICK, 1.0).unwrap();
        band.run(0.1);
        std::mem::take(&mut band[1].audio)
    });
    assert!(audio[0] == audio[1] && audio[0][..640].iter().any(|&it| it > 0.05));
}

#[test]
fn the_others_notes_sound_on_arrival_or_exactly_a_beat_a_bar_or_a_cycle_later() {
    for (delay, seconds) in
        [(When::Now, 0.2), (When::NextBeat, 0.5), (When::NextBar, 2.0), (When::NextCycle, 4.0)]
    {
        let mut band = Band::of(&[0.1, 0.2]);
        band[0].looper.double("main").unwrap();
        band[0].looper.play().unwrap();
        band[2].session.set_note_delay(delay).unwrap();
        band.until(2.1);
        let held = band[1].keys.press(60, 0.5).unwrap();
        band.run(0.3);
        drop(held);
        band.run(5.0);
        let [(start, note), (end, _)] = &band[2].notes[..] else { panic!("{:?}", band[2].notes) };
        assert_eq!(
            (note.player, note.velocity),
            (Some(band[1].session.player().unwrap().number), 0.5)
        );
        let tolerance = if delay == When::Now { 0.04 } else { 0.001 };
        assert!((start - 2.1 - seconds).abs() < tolerance, "{delay:?} {start}");
        assert!((end - start - 0.3).abs() < 0.005, "{delay:?} {}", end - start);
    }
}

#[test]
fn a_note_that_is_recorded_is_not_heard_twice_a_cycle_later() {
    let mut band = Band::of(&[0.1]);
    band[0].session.set_note_delay(When::NextCycle).unwrap();
    let id = band.record(1, &[(0.25, SNARE)]);
    band.run(1.5);
    assert_eq!((live(&band[0]).len(), band[0].replays(id).len()), (0, 1));
}

#[test]
fn the_others_notes_stay_out_of_a_players_take_and_capture() {
    let mut band = Band::of(&[0.1]);
    band[0].looper.record(When::Now).unwrap();
    band.run(0.5);
    band[0].drums.strike(KICK, 1.0).unwrap();
    band[1].drums.strike(SNARE, 1.0).unwrap();
    band.run(2.0);
    band[1].drums.strike(SNARE, 1.0).unwrap();
    band.run(2.0);
    let _ = band[0].looper.capture();
    assert_eq!(live(&band[0]).len(), 3);
    assert!(!band[0].recorded().concat().contains(&SNARE) && band[0].recorded()[0] == [KICK]);
}

#[test]
fn one_players_bend_moves_their_notes_alone() {
    let mut band = Band::of(&[0.1]);
    let _held = [band[0].keys.press(60, 1.0).unwrap(), band[1].keys.press(69, 1.0).unwrap()];
    band[1].keys.express(Expression::Pitch, Some(2.0)).unwrap();
    band.run(0.5);
    band.keeps_audio = true;
    band.run(0.5);
    for it in band.all() {
        let left = Vec::from_iter(it.audio.iter().step_by(2).copied());
        let sounds = [60, 62, 69, 71].map(|key| amplitude(&left, hertz(key) / 16_000.0) > 0.05);
        assert_eq!(sounds, [true, false, false, true]);
    }
}

#[test]
fn a_presence_reaches_every_player_and_one_who_comes_later() {
    let mut band = Band::of(&[0.1]);
    band[1].session.set_presence(b"hands").unwrap();
    assert!(band[1].session.set_presence(&[0; 257]).is_err());
    band.run(0.5);
    band.add(super::band::Route::of(0.1));
    band.run(1.0);
    let player = band[1].session.player().unwrap().number;
    assert_eq!([0, 2].map(|index| band[index].session.presence(player)), [b"hands"; 2]);
}
