//! A room's first reflections: their delays, levels, directions and colours.

use std::{path::Path, process::Command};

use loop_audio::{Absorption, Cone, Falloff, PresetKind, Room};
use loopwood_tests::assert_near;

use super::rig::*;

/// A click loses up to this many decibels in a reflection, nearly all of them above 16 kHz.
const CLICK_DB: f64 = 1.3;

/// Returns a room that has no late reverb, and one wall.
fn one_wall(set_wall: impl FnOnce(&mut Room)) -> Room {
    let mut room = Room { reverb: 0.0, ..Room::new([8.0, 6.0, 10.0], Absorption::OPEN) };
    set_wall(&mut room);
    room
}

/// Returns the time after the click of the peak within 1 ms of `seconds`, and its energy in each
/// channel.
fn arrival(ears: &[Vec<f32>; 2], seconds: f64, rate: u32) -> (f64, [f64; 2]) {
    let frame = |seconds: f64| (CLICK_FRAME as f64 + seconds * f64::from(rate)).round() as usize;
    let power = |&frame: &usize| ears[0][frame].powi(2) + ears[1][frame].powi(2);
    let near = frame(seconds - 0.001)..=frame(seconds + 0.001);
    let peak = near.max_by(|a, b| power(a).total_cmp(&power(b))).unwrap();
    let energy =
        |ear: &Vec<f32>| ear[peak - 16..=peak + 16].iter().map(|&x| f64::from(x * x)).sum();
    ((peak as f64 - CLICK_FRAME as f64) / f64::from(rate), ears.each_ref().map(energy))
}

/// Returns a reflection's time, its decibels against the direct sound, and its pan.
fn reflection(ears: &[Vec<f32>; 2], seconds: f64, rate: u32) -> (f64, f64, f64) {
    let ((_, direct), (time, [left, right])) =
        (arrival(ears, 0.0, rate), arrival(ears, seconds, rate));
    (time, decibels((left + right) / (direct[0] + direct[1])), (right - left) / (right + left))
}

#[test]
fn a_reflection_comes_from_the_mirror_image_at_any_rate_and_falloff() {
    for (rate, falloff) in
        [(48_000, Falloff::Inverse), (44_100, Falloff::Gentle), (96_000, Falloff::Power)]
    {
        let mut rig = click_in(one_wall(|it| it.right = Some(0.36.into())), rate);
        rig.engine.listener().set_falloff(falloff).unwrap();
        // The image is at (8, 0, -6), which is 10 m away against 6 m.
        let seconds = 4.0 / 343.0;
        rig.engine.listener().place([0.0, 0.0, 3.0], AHEAD).unwrap();
        let (time, db, pan) = reflection(&rig.long_response([0.0, 0.0, -3.0], 0.1), seconds, rate);
        assert_near(time, seconds, 3e-5);
        assert_near(db, 20.0 * (0.8_f64 * 0.6).log10(), CLICK_DB);
        assert_near(pan, 0.8, 0.01);
    }
}

#[test]
fn a_room_can_be_moved_turned_and_measured_in_other_units() {
    // A quarter turn to the left puts the front wall on the left, 5 m from the centre.
    let quarter = std::f32::consts::FRAC_1_SQRT_2;
    let mut rig = click_in(
        one_wall(|it| {
            (it.position, it.orientation) = ([500.0, 0.0, 0.0], [0.0, quarter, 0.0, quarter]);
            it.front = Some(0.0.into());
        }),
        RATE,
    );
    rig.engine.listener().set_distance_scale(0.01).unwrap();
    rig.engine.listener().place([500.0, 0.0, 0.0], AHEAD).unwrap();
    let (time, db, pan) =
        reflection(&rig.long_response([700.0, 0.0, 0.0], 0.1), 10.0 / 343.0, RATE);
    assert_near(time, 10.0 / 343.0, 3e-5);
    assert_near(db, 20.0 * (2.0_f64 / 12.0).log10(), CLICK_DB);
    assert_near(pan, -1.0, 0.01);
}

#[test]
fn on_headphones_a_reflection_is_at_its_walls_side_and_follows_the_head() {
    for (facing, louder_ear) in [(AHEAD, 1), ([0.0, 1.0, 0.0, 0.0], 0)] {
        let mut rig = click_in(one_wall(|it| it.right = Some(0.0.into())), RATE);
        rig.engine.listener().set_headphones(true).unwrap();
        rig.engine.listener().place([0.0; 3], facing).unwrap();
        // The image is 6 m away, in the direction of the source.
        let ears = rig.long_response([2.0, 0.0, 0.0], 0.1);
        let [direct, reflected] =
            [0.0, 0.012].map(|at| ears.each_ref().map(|ear| between(ear, at, at + 0.01).to_vec()));
        for hertz in [250.0, 1000.0, 4000.0] {
            let levels =
                |ears: &[Vec<f32>; 2]| ears.each_ref().map(|it| octave_db(it, hertz, RATE));
            let (direct, reflected) = (levels(&direct), levels(&reflected));
            println!("{hertz} Hz: direct {direct:.1?}, reflected {reflected:.1?}");
            assert_near(
                reflected[louder_ear] - direct[louder_ear],
                20.0 * (2.0_f64 / 6.0).log10(),
                2.5,
            );
            assert!(reflected[louder_ear] > reflected[1 - louder_ear] + 1.0);
        }
    }
}

#[test]
fn a_wall_takes_its_own_share_from_each_band() {
    let absorption = Absorption([0.1, 0.6, 0.9]);
    let mut rig = click_in(one_wall(|it| it.front = Some(absorption)), RATE);
    // The image is 8 m away, against 2 m.
    let [left, _] = rig.long_response([0.0, 0.0, -2.0], 0.1);
    for (hertz, absorbed) in [125.0, 1000.0, 8000.0].into_iter().zip(absorption.0) {
        let level = |from, to| octave_db(between(&left, from, to), hertz, RATE);
        let expected = decibels(f64::from(1.0 - absorbed) / 16.0);
        assert_near(level(0.015, 0.1) - level(0.0, 0.015), expected, 0.6);
    }
}

#[test]
fn a_source_that_faces_a_wall_is_louder_from_there() {
    let mut rig = click_in(one_wall(|it| it.front = Some(0.0.into())), RATE);
    rig.emitter.set_cone(Some(Cone { inner: 60.0, outer: 120.0, gain: 0.1 })).unwrap();
    for (aim, cone_db) in [([0.0, 0.0, -1.0], 20.0), ([0.0, 0.0, 1.0], -20.0)] {
        rig.emitter.aim(aim).unwrap();
        let (_, db, _) = reflection(&rig.long_response([0.0, 0.0, -2.0], 0.2), 6.0 / 343.0, RATE);
        assert_near(db, cone_db - 12.0, CLICK_DB);
    }
}

#[test]
fn the_nearest_source_gets_its_own_reflection_and_a_crowd_shares_one() {
    let mut rig = click_in(one_wall(|it| it.front = Some(0.0.into())), RATE);
    // These are silent, but they take all the reflections that a bus has.
    let hum = rig.engine.add_instrument(tone(100.0, PresetKind::Keyboard)).unwrap();
    let hold_at = |position| {
        hum.set_emitter(Some(&rig.engine.add_emitter(position).unwrap())).unwrap();
        hum.press(60, 1.0).unwrap()
    };
    hum.set_volume(0.0).unwrap();
    let _crowd = [[0.0, 0.0, -4.0]; 12].map(hold_at);
    let mut delay_from = |z: f32| {
        rig.emitter.place([0.0, 0.0, z]).unwrap();
        hum.set_emitter(Some(&rig.emitter)).unwrap();
        let _keeps_the_emitter_sounding = hum.press(60, 1.0).unwrap();
        rig.run(2.0);
        let [left, _] = rig.long_response([0.0, 0.0, z], 0.1);
        let reflected = left.iter().enumerate().skip(CLICK_FRAME + 100);
        let (frame, _) = reflected.max_by(|a, b| a.1.total_cmp(b.1)).unwrap();
        343.0 * (frame - CLICK_FRAME) as f64 / f64::from(RATE)
    };
    // The wall is at -5 m. A source at -3 m pulls the centre of the crowd to -3.75 m.
    assert_near(delay_from(-3.0), 2.5, 0.05);
    assert_near(delay_from(-1.0), 8.0, 0.01);
}

#[test]
fn a_crowd_all_around_the_listener_reflects_no_louder_than_its_sources() {
    let floor = Room {
        floor: Some(0.0.into()),
        reverb: 0.0,
        ..Room::new([80.0, 3.4, 80.0], Absorption::OPEN)
    };
    let mut rig = click_in(floor, RATE);
    let hum = rig.engine.add_instrument(tone(100.0, PresetKind::Keyboard)).unwrap();
    hum.set_volume(0.0).unwrap();
    let _crowd = Vec::from_iter((0..24).map(|it| {
        let position = toward(135.0 * it as f32, 0.0).map(|it| 15.0 * it);
        hum.set_emitter(Some(&rig.engine.add_emitter(position).unwrap())).unwrap();
        hum.press(60, 1.0).unwrap()
    }));
    rig.run(2.0);
    // The floor's path is 30.19 m, against 30 m.
    let (time, db, _) = reflection(&rig.long_response([0.0, 0.0, -30.0], 0.1), 0.0015, RATE);
    assert_near(time, 0.19 / 343.0, 1e-4);
    assert_near(db, 0.0, CLICK_DB);
}

#[test]
#[ignore = "needs pyroomacoustics"]
fn first_reflections_match_those_of_pyroomacoustics() {
    // The positions are from a corner, and no two reflections arrive within 1 ms.
    let cases = [
        ([8.0_f32, 3.0, 6.0], [0.2; 6], [2.0, 0.9, 1.6], [5.1, 1.1, 3.3]),
        ([4.0, 2.5, 3.0], [0.05, 0.5, 0.3, 0.1, 0.7, 0.2], [1.6, 1.4, 0.7], [2.7, 1.4, 0.5]),
        ([24.0, 12.0, 40.0], [0.1, 0.3, 0.6, 0.2, 0.4, 0.1], [13.1, 6.9, 25.0], [14.1, 7.9, 20.6]),
    ];
    let (mut worst_time, mut worst_db) = (0.0_f64, 0.0_f64);
    for (size, absorptions, source, listener) in cases {
        let python = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../python/bin/python");
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/spatial/image_sources.py");
        let arguments = [&size[..], &absorptions, &source, &listener].map(|it| format!("{it:?}"));
        let output = Command::new(python).arg(script).args(arguments).output();
        let output = output.expect(".ci/run installs pyroomacoustics in target/python");
        let text = String::from_utf8(output.stdout).unwrap();
        assert_eq!(text.lines().count(), 6, "{}", String::from_utf8_lossy(&output.stderr));

        let [left, right, floor, ceiling, front, back] = absorptions.map(|it| Some(it.into()));
        let position = size.map(|side| side / 2.0);
        let room =
            Room { position, left, right, floor, ceiling, front, back, ..Room::new(size, 0.0) };
        let mut rig = click_in(Room { reverb: 0.0, ..room }, RATE);
        rig.engine.listener().place(listener, AHEAD).unwrap();
        let ears = rig.long_response(source, 0.3);
        for line in text.lines() {
            let numbers: Vec<f64> = line.split(' ').map(|it| it.parse().unwrap()).collect();
            let [their_time, their_db, x, y, z] = numbers[..] else { panic!("{line}") };
            let (time, db, pan) = reflection(&ears, their_time, RATE);
            println!("{time:.4} s, {db:.1} dB, against {line}");
            assert_near(pan, x / x.hypot(y).hypot(z), 0.05);
            worst_time = worst_time.max((time - their_time).abs());
            worst_db = worst_db.max((db - their_db).abs());
        }
    }
    println!("reflections: within {:.2} ms and {worst_db:.2} dB", 1e3 * worst_time);
    assert!(worst_time < 1e-3 && worst_db < 2.0);
}
