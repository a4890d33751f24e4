use std::f64::consts::TAU;

use loop_core::hands::{Face, Pad, StickId, VelocityCurve};

use crate::hands::{
    STICK, UNTURNED, assert_close, frames, heights, scene, snare, step_through, strike, track,
    track_exactly,
};

#[test]
fn a_fast_slanting_stroke_strikes_where_it_crosses_though_no_frame_is_over_the_pad() {
    let (mut surfaces, _) = scene(Pad::new(Face::rectangle(0.04, 0.2).at([1.0, 1.0, 0.0])));
    let touches = track(&mut surfaces, 0.2, |time| {
        [1.01 + 9.0 * (time - 0.105), 1.0 - 6.0 * (time - 0.105), -0.05]
    });
    let [touch] = touches[..] else { panic!("{touches:?}") };
    let (_, [x, z], _) = strike(&touch);
    assert!((touch.time - 0.105).abs() < 2e-4 && (x - 0.5).abs() < 0.06 && (z + 0.5).abs() < 0.02);
}

#[test]
fn a_stroke_past_the_corner_of_a_discs_square_misses() {
    let (mut surfaces, _) = scene(snare());
    assert_eq!(track(&mut surfaces, 0.2, |time| [0.13, 0.2 - 2.0 * time, 0.13]), []);
}

#[test]
fn only_the_speed_into_a_turned_pad_counts() {
    let curve = VelocityCurve { full_speed: 8.0, exponent: 0.5, floor: 0.2 };
    // A quarter turn about X, so that it faces +Z.
    let face = Face::disc(0.3).turned([0.5f32.sqrt(), 0.0, 0.0, 0.5f32.sqrt()]);
    let (mut surfaces, _) = scene(Pad { curve, ..Pad::new(face) });
    let touches =
        track(&mut surfaces, 0.2, |time| [0.0, 5.0 * (0.105 - time), 2.0 * (0.105 - time)]);
    assert!((strike(&touches[0]).0 - (0.2 + 0.8 * 0.5)).abs() < 0.01);
}

#[test]
fn a_pad_that_moves_into_a_still_stick_is_struck_and_one_carried_with_it_is_not() {
    for (stick_speed, strikes) in [(0.0, 1), (2.0, 0)] {
        let (mut surfaces, pad) = scene(snare());
        let mut count = 0;
        for time in (0..20u8).map(|frame| f32::from(frame) / 90.0) {
            surfaces.move_surface(pad, [0.0, 2.0 * time, 0.0], UNTURNED).unwrap();
            count += surfaces
                .move_stick(STICK, [0.0, 0.1 + stick_speed * time, 0.0], time.into())
                .unwrap()
                .len();
        }
        assert_eq!(count, strikes);
    }
}

#[test]
fn a_roll_of_fourteen_strokes_a_second_loses_none() {
    let (mut surfaces, _) = scene(snare());
    let touches =
        track(&mut surfaces, 10.0, |time| [0.0, 0.005 + 0.012 * (14.0 * TAU * time).cos(), 0.0]);
    assert_eq!(touches.len(), 140);
}

#[test]
fn each_stick_rearms_by_itself() {
    let (mut surfaces, _) = scene(snare());
    track(&mut surfaces, 0.3, heights(&[(0.0, 0.2), (0.1, -0.02)]));
    surfaces.move_stick(StickId(1), [0.0, 0.02, 0.0], 0.3).unwrap();
    assert_eq!(surfaces.move_stick(StickId(1), [0.0, -0.02, 0.0], 0.31).unwrap().len(), 1);
}

#[test]
fn a_stick_rearms_four_millimetres_above_the_pad() {
    for (lift, strikes) in [(0.0035, 1), (0.0045, 2)] {
        let (mut surfaces, _) = scene(snare());
        let path = [(0.0, 0.02), (0.01, -0.005), (0.02, lift), (0.03, -0.005)];
        assert_eq!(step_through(&mut surfaces, STICK, &path).len(), strikes);
    }
}

#[test]
fn a_rectangle_is_struck_up_to_each_of_its_edges() {
    let struck = |[x, z]: [f64; 2]| {
        let (mut surfaces, _) = scene(Pad::new(Face::rectangle(0.4, 0.1)));
        track_exactly(&mut surfaces, frames(0.1), |time| [x, 0.05 - time, z]).len()
    };
    assert_eq!([[0.199, 0.049], [-0.199, -0.049]].map(struck), [1, 1]);
    assert_eq!([[0.201, 0.0], [-0.201, 0.0], [0.0, 0.051], [0.0, -0.051]].map(struck), [0; 4]);
}

#[test]
fn a_stick_laid_down_at_under_a_fifth_of_a_metre_a_second_is_silent() {
    for (speed, strikes) in [(0.19, 0), (0.21, 1)] {
        let (mut surfaces, _) = scene(snare());
        let touches =
            track_exactly(&mut surfaces, frames(0.2), |time| [0.0, 0.02 - speed * time, 0.0]);
        assert_eq!(touches.len(), strikes);
    }
}

#[test]
fn velocity_rises_along_the_curve_from_its_floor_to_one() {
    let curve = VelocityCurve { full_speed: 8.0, exponent: 0.5, floor: 0.2 };
    let velocities = [-1.0, 0.0, 0.5, 2.0, 8.0, 20.0].map(|speed| curve.velocity(speed).get());
    assert_close(velocities, &[0.2, 0.2, 0.4, 0.6, 1.0, 1.0]);
    assert_eq!(curve.velocity(f32::NAN).get(), 0.0);
}

#[test]
fn one_stroke_through_two_pads_strikes_the_upper_first() {
    let (mut surfaces, lower) = scene(snare());
    let upper = surfaces.add(Pad::new(Face::disc(0.1).at([0.0, 0.02, 0.0]))).unwrap();
    let touches = step_through(&mut surfaces, STICK, &[(0.0, 0.03), (0.02, -0.01)]);
    assert!(touches.iter().map(|touch| touch.surface).eq([upper, lower]));
    assert_close(touches.iter().map(|touch| touch.time), &[0.005, 0.015]);
}

fn rest_for(seconds: f64) {
    let (mut surfaces, _) = scene(snare().with_rebound());
    let laid_down = [(0.0, 0.03), (2.0, 0.0)];
    assert_eq!(track(&mut surfaces, seconds, heights(&laid_down)), []);

    let (mut surfaces, _) = scene(snare());
    let after_a_stroke = [(0.0, 0.2), (0.1, -0.02), (0.2, 0.0)];
    assert_eq!(track(&mut surfaces, seconds, heights(&after_a_stroke)).len(), 1);
}

#[test]
fn a_stick_that_rests_on_the_pad_is_silent() {
    rest_for(20.0);
}

#[test]
#[ignore = "slow"]
fn a_stick_that_rests_on_the_pad_for_ten_minutes_is_silent() {
    rest_for(600.0);
}
