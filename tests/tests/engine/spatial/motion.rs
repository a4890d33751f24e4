use std::time::{Duration, Instant};

use loop_audio::{Action, Config, Emitter, Engine, Falloff, PresetKind};
use loopwood_tests::render;

use crate::spatial::rig::*;

/// Returns the tone's pitch while it approaches head-on from far away, at `speed` units a second.
fn pitch_at_speed(mut rig: Rig, speed: f32) -> f64 {
    rig.emitter.place([0.0, 0.0, -2.0 * speed.abs()]).unwrap();
    let to = [0.0, 0.0, speed - 2.0 * speed.abs()];
    rig.engine.perform(Action::Move(rig.emitter.name().into(), to, 1.0)).unwrap();
    let _held = rig.press();
    hertz(between(&rig.run(0.6)[0], 0.3, 0.5))
}

#[test]
fn the_shift_follows_the_scales_and_is_capped() {
    for (doppler, distance, speed, heard_as) in [
        (1.0, 1.0, 34.0, 34.0),
        (0.0, 1.0, 34.0, 0.0),
        (2.0, 1.0, 34.0, 68.0),
        (1.0, 0.25, 60.0, 15.0),
        (1.0, 1.0, 1000.0, 306.0),
        (1.0, 1.0, -1000.0, -306.0),
    ] {
        let rig = Rig::with_tone();
        rig.engine.listener().set_doppler_scale(doppler).unwrap();
        rig.engine.listener().set_distance_scale(distance).unwrap();
        let (pitch, expected) = (pitch_at_speed(rig, speed), 340_000.0 / (340.0 - heard_as));
        assert!((pitch / expected - 1.0).abs() < 1e-3, "{pitch} for {expected}");
    }
}

#[test]
fn a_keyboard_stays_in_tune_unless_asked() {
    let rig = Rig::new(tone(1000.0, PresetKind::Keyboard), RATE);
    assert!((pitch_at_speed(rig, 34.0) - 1000.0).abs() < 0.01);
}

#[test]
fn a_moving_listener_hears_a_shift_and_a_placed_one_none() {
    let mut rig = Rig::with_tone();
    let _held = rig.press();
    rig.engine.listener().place([0.0, 0.0, 100.0], AHEAD).unwrap();
    assert!((hertz(&rig.run(0.1)[0]) - 1000.0).abs() < 0.01);
    rig.engine.perform(Action::MoveListener([0.0, 0.0, 66.0], AHEAD, 1.0)).unwrap();
    let [left, _] = rig.run(0.5);
    assert!((1010.0..1060.0).contains(&hertz(between(&left, 0.01, 0.03))));
    assert!((1095.0..1100.1).contains(&hertz(between(&left, 0.1, 0.12))));
}

#[test]
fn jittery_frames_give_a_steady_pitch_that_ends_with_them() {
    let mut rig = Rig::with_tone();
    let _held = rig.press();
    let mut left = vec![];
    for (time, seconds) in jittery_frames(108) {
        rig.emitter.move_to([0.0, 0.0, 20.0 * time - 50.0]).unwrap();
        left.extend_from_slice(&rig.run(seconds)[0]);
    }
    let cents = |piece| 1200.0 * (hertz(piece) / (340_000.0 / 320.0)).log2().abs();
    let wobble = between(&left, 0.5, 1.4).chunks(480).map(cents).fold(0.0, f64::max);
    println!("wobble: {wobble:.2} cents");
    assert!(wobble < 3.0);
    assert!((hertz(between(&rig.run(0.7)[0], 0.5, 0.6)) - 1000.0).abs() < 0.01);
}

#[test]
fn timed_poses_give_the_true_speed_whatever_the_callbacks() {
    let (engine, mut renderer) = Engine::new(Config::default()).unwrap();
    let siren = engine.add_instrument(tone(1000.0, PresetKind::Kit)).unwrap();
    let emitter = engine.add_emitter([0.0, 0.0, -50.0]).unwrap();
    siren.set_emitter(Some(&emitter)).unwrap();
    let _held = siren.press(60, 1.0).unwrap();
    let (start, mut audio) = (Instant::now(), vec![]);
    for time in (0..72).map(|frame| frame as f32 / 72.0) {
        let position = [0.0, 0.0, 20.0 * time - 50.0];
        emitter.move_to_at(position, start + Duration::from_secs_f32(time)).unwrap();
        while (audio.len() as f32) < time * 96_000.0 {
            audio.extend(render(&mut renderer, 2048));
        }
    }
    for piece in between(&split_channels(&audio)[0], 0.5, 0.9).chunks(960) {
        assert!((hertz(piece) - 1062.5).abs() < 0.1, "{}", hertz(piece));
    }
}

#[test]
fn a_head_that_turns_in_frames_makes_no_zipper_noise() {
    for headphones in [false, true] {
        let mut rig = Rig::with_tone();
        rig.engine.listener().set_headphones(headphones).unwrap();
        let _held = rig.press();
        let mut left = vec![];
        for (time, seconds) in jittery_frames(72) {
            // Half a turn a second.
            let (sin, cos) = (time * std::f32::consts::FRAC_PI_2).sin_cos();
            rig.engine.listener().move_to([0.0; 3], [0.0, -sin, 0.0, cos]).unwrap();
            left.extend_from_slice(&rig.run(seconds)[0]);
        }
        let db = splatter_db(between(&left, 0.1, 0.9));
        println!("zipper: {db:.0} dB");
        assert!(db < -90.0);
    }
}

#[test]
fn a_teleport_and_a_switch_to_headphones_do_not_click() {
    let mut rig = Rig::with_tone();
    let _held = rig.press();
    let mut left = rig.run(0.1002)[0].clone();
    rig.emitter.place([2.0, 0.0, 0.0]).unwrap();
    left.extend_from_slice(&rig.run(0.1)[0]);
    rig.engine.listener().set_headphones(true).unwrap();
    left.extend_from_slice(&rig.run(0.3)[0]);
    // The second difference of a sine of level 0.36 is at most 0.006. A click would exceed it.
    let second_differences = left[100..].windows(3).map(|it| (it[0] - 2.0 * it[1] + it[2]).abs());
    assert!(second_differences.fold(0.0, f32::max) < 0.009);
    assert!(rms(between(&left, 0.17, 0.19)) < 1e-3 && rms(between(&left, 0.4, 0.49)) > 0.05);
}

#[test]
fn a_shift_that_brings_in_the_alias_filter_does_not_click() {
    let mut rig = Rig::with_tone();
    rig.emitter.place([0.0, 0.0, -500.0]).unwrap();
    let _held = rig.press();
    rig.run(0.1);
    rig.engine.perform(Action::Move(rig.emitter.name().into(), [0.0, 0.0, -449.0], 0.3)).unwrap();
    let [left, _] = rig.run(0.7);
    assert!((hertz(between(&left, 0.25, 0.29)) - 2000.0).abs() < 1.0);
    // At 2 kHz, the second difference of a sine of level 0.354 is at most 0.024.
    assert!(left.windows(3).all(|it| (it[0] - 2.0 * it[1] + it[2]).abs() < 0.025));
}

#[test]
fn rolloff_and_floor_shape_the_curves() {
    for (falloff, floor, metres, expected) in [
        (Falloff::Gentle, 0.0, 10.0, 0.5),
        (Falloff::Power, 0.0, 10.0, 0.01),
        (Falloff::Inverse, 0.0, 10.0, 1.0 / 19.0),
        (Falloff::Power, 0.0, 0.5, 1.0),
        (Falloff::Inverse, 0.0, 0.5, 1.0),
        (Falloff::Power, 0.2, 10.0, 0.2),
    ] {
        let mut rig = Rig::with_tone();
        let listener = rig.engine.listener();
        listener.set_falloff(falloff).and(listener.set_floor(floor)).unwrap();
        listener.set_rolloff(2.0).and(listener.set_distance_scale(0.01)).unwrap();
        rig.emitter.place([0.0, 0.0, -100.0 * metres]).unwrap();
        let _held = rig.press();
        let gain = 4.0 * rms(between(&rig.run(0.2)[0], 0.05, 0.15));
        assert!((gain / expected - 1.0).abs() < 1e-3, "{falloff:?}: {gain}");
    }
}

/// Moves emitters for far more frames than the queue holds, with no callback.
fn flood_with_poses(engine: &Engine) -> Vec<Emitter> {
    let emitters: Vec<_> = (0..64).map(|_| engine.add_emitter([0.0; 3]).unwrap()).collect();
    for emitter in emitters.iter().cycle().take(100 * 64) {
        emitter.move_to([1.0, 0.0, 0.0]).unwrap();
    }
    emitters
}

#[test]
fn while_the_output_is_paused_poses_keep_no_note_out_and_the_newest_arrive_afterwards() {
    let mut rig = Rig::with_tone();
    let _crowd = flood_with_poses(&rig.engine);
    let _held = rig.press();
    rig.emitter.place([0.0, 0.0, 2.0]).unwrap();
    rig.emitter.move_to([7.0, 0.0, 0.0]).unwrap();
    rig.engine.listener().place([9.0, 0.0, 0.0], AHEAD).unwrap();
    assert!(rig.emitter.place([f32::NAN; 3]).is_err());

    let [left, right] = rig.run(0.5).map(|channel| between(&channel, 0.3, 0.5).to_vec());
    assert!(rms(&left) > 0.3 && rms(&right) < 1e-3);
    assert!((hertz(&left) - 1000.0).abs() < 0.01);
    assert_eq!(rig.engine.stats().dropped_commands, 0);
}

#[test]
fn an_emitter_keeps_the_pose_that_waited_when_its_handle_is_dropped_with_the_queue_full() {
    let mut rig = Rig::with_tone();
    let emitter = rig.engine.add_emitter([-2.0, 0.0, 0.0]).unwrap();
    rig.instrument.set_emitter(Some(&emitter)).unwrap();
    while rig.engine.listener().set_floor(0.0).is_ok() {}
    emitter.place([2.0, 0.0, 0.0]).unwrap();
    drop(emitter);
    rig.run(0.1);
    let _held = rig.press();
    let [left, right] = rig.run(0.1);
    assert!(rms(&left) < 1e-3 && rms(&right) > 0.3);
}

#[test]
fn poses_given_as_actions_are_refused_rather_than_keep_a_note_out() {
    let rig = Rig::with_tone();
    while rig.engine.perform(Action::PlaceListener([0.0; 3], AHEAD)).is_ok() {}
    assert!(rig.instrument.strike(60, 1.0).is_ok());
}

#[test]
fn more_moving_emitters_than_the_queue_holds_take_turns() {
    let (engine, mut renderer) =
        Engine::new(Config { commands: 512, ..Config::default() }).unwrap();
    let siren = engine.add_instrument(tone(1000.0, PresetKind::Keyboard)).unwrap();
    let sound_on_the_left = |_| {
        let emitter = engine.add_emitter([-1.0, 0.0, 0.0]).unwrap();
        siren.set_emitter(Some(&emitter)).unwrap();
        let held = siren.press(60, 1.0).unwrap();
        render(&mut renderer, 64);
        (emitter, held)
    };
    let crowd: Vec<_> = (0..400).map(sound_on_the_left).collect();
    let mut audio = vec![];
    // The emitters move to the right only once the backlog has built up.
    for x in [[-1.0; 20], [1.0; 20]].concat() {
        crowd.iter().for_each(|(emitter, _)| emitter.place([x, 0.0, 0.0]).unwrap());
        audio = render(&mut renderer, 512);
    }
    let [left, right] = split_channels(&audio);
    assert!(rms(&left) < 1e-3 && rms(&right) > 0.1);
}

#[test]
fn bad_values_are_refused_and_extreme_ones_stay_finite() {
    let mut rig = Rig::with_tone();
    let (listener, _held) = (rig.engine.listener(), rig.press());
    for bad in [f32::NAN, f32::INFINITY, -1e30] {
        assert!(rig.engine.add_emitter([bad, 0.0, 0.0]).is_err());
        assert!(rig.emitter.move_to([0.0, bad, 0.0]).is_err());
        assert!(listener.place([0.0; 3], [bad, 0.0, 0.0, 1.0]).is_err());
        assert!(listener.set_rolloff(bad).is_err() && listener.set_floor(bad).is_err());
        assert!(listener.set_doppler_scale(bad).is_err());
        assert!(listener.set_distance_scale(bad).is_err());
    }
    assert!(listener.place([0.0; 3], [0.0; 4]).is_err());
    listener.set_distance_scale(1e6).and(listener.set_doppler_scale(1e3)).unwrap();
    for corner in [1e9, -1e9, 0.0, 1e9] {
        rig.emitter.move_to([corner; 3]).and(listener.move_to([-corner; 3], AHEAD)).unwrap();
        assert!(rig.run(0.02).concat().iter().all(|frame| frame.is_finite()));
    }
}

#[test]
fn a_move_of_no_time_and_a_halt_in_a_glide_leave_no_shift() {
    let mut rig = Rig::with_tone();
    let _held = rig.press();
    let move_to = |rig: &Rig, z, seconds| {
        rig.engine.perform(Action::MoveListener([0.0, 0.0, z], AHEAD, seconds)).unwrap();
    };
    move_to(&rig, 100.0, 0.0);
    assert!((hertz(&rig.run(0.1)[0]) - 1000.0).abs() < 0.01);

    move_to(&rig, 66.0, 1.0);
    rig.run(0.8);
    move_to(&rig, 72.8, 0.1);
    assert!((999.0..1010.0).contains(&hertz(between(&rig.run(0.2)[0], 0.1, 0.12))));
}
