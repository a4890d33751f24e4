//! An emitter's occlusion, cone, size, falloff and range, and the air.

use loop_audio::{Action, Cone, Config, Engine, Error, Falloff, PresetKind, Room};
use loopwood_tests::{assert_near, render};

use super::rig::*;

/// Returns the decibels at each frequency for a click from `position`, against an ordinary click.
fn levels<const N: usize>(rig: &mut Rig, position: [f32; 3], hertz: [f64; N]) -> [f64; N] {
    let plain = on_speakers().response([0.0, 0.0, -2.0]);
    let ears = rig.response(position);
    let power = |ears: &[Vec<f32>; 2], hertz| {
        ears.iter().map(|it| at_frequency(it, hertz, RATE).0).sum::<f64>()
    };
    hertz.map(|hertz| decibels(power(&ears, hertz) / power(&plain, hertz)))
}

fn gain(rig: &mut Rig, position: [f32; 3]) -> f64 {
    10_f64.powf(levels(rig, position, [200.0])[0] / 20.0)
}

fn on_speakers() -> Rig {
    let rig = Rig::with_click(RATE);
    rig.engine.listener().set_headphones(false).unwrap();
    rig
}

#[test]
fn occlusion_lowers_a_sound_and_its_treble_more() {
    let mut rig = on_speakers();
    for (occlusion, expected) in
        [(0.5, [-6.0, -7.0, -15.4]), (1.0, [-15.2, -24.8, -45.6]), (0.0, [0.0; 3])]
    {
        rig.emitter.set_occlusion(occlusion).unwrap();
        let measured = levels(&mut rig, [0.0, 0.0, -2.0], [100.0, 1000.0, 4000.0]);
        measured
            .into_iter()
            .zip(expected)
            .for_each(|(it, expected)| assert_near(it, expected, 0.3));
    }
}

#[test]
fn air_dulls_far_sounds_as_iso_9613_says_and_leaves_near_ones_alone() {
    let mut rig = on_speakers();
    rig.engine.listener().set_air(1.0).unwrap();
    assert_eq!(levels(&mut rig, [0.0, 0.0, -10.0], [16_000.0]), [0.0]);
    // At 20 °C and 50% humidity, a hundred metres take these decibels.
    let measured = levels(&mut rig, [0.0, 0.0, -110.0], [1000.0, 4000.0, 8000.0]);
    for (it, (expected, tolerance)) in
        measured.into_iter().zip([(-0.47, 0.3), (-2.97, 0.3), (-10.5, 3.0)])
    {
        assert_near(it, expected, tolerance);
    }
}

#[test]
fn occlusion_and_aim_that_jump_in_every_frame_make_no_zipper_noise() {
    let mut rig = Rig::with_tone();
    rig.emitter.set_cone(Some(Cone { inner: 30.0, outer: 240.0, gain: 0.2 })).unwrap();
    let (_held, mut left) = (rig.press(), vec![]);
    for (time, seconds) in jittery_frames(72) {
        rig.emitter.set_occlusion(if (0.3..0.6).contains(&time) { 1.0 } else { 0.0 }).unwrap();
        rig.emitter.aim([(3.0 * time).sin(), 0.0, (3.0 * time).cos()]).unwrap();
        left.extend_from_slice(&rig.run(seconds)[0]);
    }
    let db = splatter_db(between(&left, 0.1, 0.9));
    println!("zipper from occlusion and aim: {db:.0} dB");
    assert!(db < -80.0);
}

#[test]
fn a_cone_is_full_inside_and_at_its_gain_outside() {
    let mut rig = on_speakers();
    rig.emitter.set_cone(Some(Cone { inner: 60.0, outer: 180.0, gain: 0.25 })).unwrap();
    let mut gain_at = |degrees: f32| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        rig.emitter.aim([3.0 * sin, 0.0, 3.0 * cos]).unwrap();
        gain(&mut rig, [0.0, 0.0, -2.0])
    };
    for (degrees, expected) in [(0.0, 1.0), (29.0, 1.0), (64.3, 0.625), (91.0, 0.25), (180.0, 0.25)]
    {
        assert_near(gain_at(degrees), expected, 0.005);
    }
}

#[test]
fn an_emitter_has_its_own_falloff_size_and_range() {
    let mut rig = on_speakers();
    let emitter = rig.emitter.clone();
    emitter.set_falloff(Some(Falloff::Inverse)).and(emitter.set_rolloff(Some(1.0))).unwrap();
    assert_near(gain(&mut rig, [0.0, 0.0, -8.0]), 1.0 / 8.0, 1e-4);
    emitter.set_size(3.0).unwrap();
    assert_near(gain(&mut rig, [0.0, 0.0, -8.0]), 1.0 / 5.0, 1e-4);
    emitter.set_rolloff(None).and(emitter.set_range(Some(20.0))).unwrap();
    for (metres, expected) in [(18.0, 1.0), (20.5, 0.5), (23.0, 0.0)] {
        assert_near(gain(&mut rig, [0.0, 0.0, -metres]), expected, 1e-4);
    }
    assert_eq!((emitter.size(), emitter.range(), emitter.rolloff()), (3.0, Some(20.0), None));
}

#[test]
fn a_large_emitter_loses_its_direction_as_it_comes_near_and_keeps_its_level() {
    for headphones in [false, true] {
        let mut rig = Rig::with_click(RATE);
        rig.engine.listener().set_headphones(headphones).and(rig.emitter.set_size(2.0)).unwrap();
        let levels = [30.0, 1.6, 0.7, 0.0]
            .map(|x| rig.response([x, 0.0, -x]).map(|it| octave_db(&it, 2000.0, RATE)));
        let leads = levels.map(|[left, right]| right - left);
        assert!(leads[0] > leads[2] + 2.0 && leads[2] > 1.0 && leads[3] == 0.0, "{leads:?}");
        let totals =
            levels.map(|ears| decibels(ears.iter().map(|db| 10_f64.powf(db / 10.0)).sum()));
        println!("a wide emitter: {totals:.1?} dB");
        totals
            .iter()
            .for_each(|&total| assert_near(total, totals[0], if headphones { 3.0 } else { 0.01 }));
    }
}

#[test]
fn a_new_emitter_has_none_of_the_settings_of_the_last_with_its_name() {
    let mut rig = on_speakers();
    let name = rig.emitter.name().to_string();
    rig.emitter.set_occlusion(1.0).unwrap();
    rig.instrument.set_emitter(None).unwrap();
    rig.engine.perform(Action::Emitter(name.as_str().into(), [0.0; 3])).unwrap();
    rig.instrument.set_emitter(Some(&rig.emitter)).unwrap();
    assert_eq!(rig.engine.setting(&Action::Occlusion(name.into(), 0.0)), Ok(Some(0.0)));
    assert_near(gain(&mut rig, [0.0, 0.0, -2.0]), 1.0, 1e-6);
}

#[test]
fn occlusion_and_rooms_in_every_frame_never_block_a_note_while_the_output_is_paused() {
    let (engine, mut renderer) = Engine::new(Config::default()).unwrap();
    let keys = engine.add_instrument(tone(1000.0, PresetKind::Keyboard)).unwrap();
    let emitter = engine.add_emitter([0.0; 3]).unwrap();
    keys.set_emitter(Some(&emitter)).unwrap();
    for frame in 0..=10_000 {
        emitter.set_occlusion(frame as f32 / 10_000.0).and(emitter.aim([1.0, 0.0, 0.0])).unwrap();
        let lift = Room { position: [0.0, frame as f32, 0.0], ..Room::default() };
        engine.listener().set_room(Some(lift)).unwrap();
        // C and C# set a room by its action, which is refused once poses have their share of the queue.
        let outcome = engine.perform(Action::Room(Some(lift.into())));
        assert!(matches!(outcome, Ok(()) | Err(Error::QueueFull)));
    }
    assert!(emitter.set_occlusion(1.1).is_err() && emitter.aim([0.0; 3]).is_err());
    let _held = keys.press(60, 1.0).unwrap();
    render(&mut renderer, 480);
    assert_eq!(emitter.occlusion(), 1.0);
    render(&mut renderer, 24_000);
    assert_near(decibels(rms(&render(&mut renderer, 4800)).powi(2) * 16.0), -24.8, 0.3);
}
