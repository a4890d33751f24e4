//! How a tip's path between two frames is interpolated.

use loop_core::hands::{Face, Pad, Touch};

use crate::hands::{STICK, assert_close, scene, snare, step_through, strike, track_exactly};

fn times(touches: &[Touch]) -> impl Iterator<Item = f64> {
    touches.iter().map(|touch| touch.time)
}

fn strikes(frames: &[(f64, f32)]) -> usize {
    step_through(&mut scene(snare()).0, STICK, frames).len()
}

#[test]
fn a_stroke_that_speeds_up_or_brakes_has_its_exact_time_speed_and_place() {
    for acceleration in [40.0, 0.0, -40.0] {
        let (mut surfaces, _) = scene(Pad { face: Face::rectangle(0.4, 0.2), ..snare() });
        // The tip meets the pad at 5 seconds and 3 m/s, curving sideways, between uneven frames.
        let touches =
            track_exactly(&mut surfaces, [4.95, 4.97, 4.98, 4.993, 5.012, 5.02], |time| {
                let t = time - 5.0;
                [0.05 + t + 30.0 * t * t, -3.0 * t - acceleration * t * t / 2.0, -0.07 - 2.0 * t]
            });
        assert_close(times(&touches), &[5.0]);
        let (velocity, [x, z], _) = strike(&touches[0]);
        assert_close([velocity, x, z], &[0.3, 0.25, -0.7]);
    }
}

/// Returns the strikes of a swing that turns at 0.05 seconds, `depth` below the pad.
fn swing(depth: f64, frames: [f64; 3]) -> Vec<Touch> {
    let path = |time: f64| [0.0, 20.0 * (time - 0.05).powi(2) - depth, 0.0];
    track_exactly(&mut scene(snare()).0, frames, path)
}

#[test]
fn a_stroke_that_is_in_and_out_between_two_frames_counts_from_a_millimetre_deep() {
    for frames in [[0.0, 0.02, 0.07], [0.0, 0.01, 0.06], [0.0, 0.035, 0.08]] {
        assert_close(times(&swing(0.00128, frames)), &[0.042]);
        assert_eq!(swing(0.0008, frames), []);
    }
}

#[test]
fn a_hard_stroke_counts_though_a_hitch_hides_all_of_its_way_down() {
    let touches = swing(0.018, [0.0, 0.01, 0.1]);
    assert_close(times(&touches), &[0.02]);
    assert_close([strike(&touches[0]).0], &[0.12]);
}

#[test]
fn a_stroke_does_not_strike_before_it_arrives() {
    assert_eq!(swing(0.002, [0.0, 0.01, 0.035]), []);
}

#[test]
fn a_gap_of_over_a_tenth_of_a_second_strikes_nothing() {
    assert_eq!(strikes(&[(5.0, 0.1), (5.09, -0.1)]), 1);
    assert_eq!(strikes(&[(5.0, 0.1), (5.11, -0.1)]), 0);
}

#[test]
fn a_speed_of_over_25_metres_a_second_strikes_nothing() {
    assert_eq!(strikes(&[(0.0, 0.1), (0.01, -0.14)]), 1);
    assert_eq!(strikes(&[(0.0, 0.1), (0.01, -0.16)]), 0);
    assert_eq!(strikes(&[(0.0, 0.3), (0.01, 0.1), (0.02, -0.16)]), 0);
}

#[test]
fn a_gain_of_over_10_metres_a_second_in_one_frame_strikes_nothing() {
    assert_eq!(strikes(&[(0.0, 0.13), (0.01, 0.1), (0.02, -0.025)]), 1);
    assert_eq!(strikes(&[(0.0, 0.13), (0.01, 0.1), (0.02, -0.035)]), 0);
}

#[test]
fn a_stroke_may_begin_where_a_teleport_ends() {
    let (mut surfaces, _) = scene(snare());
    let path = [(0.0, 9.0), (0.01, 9.0), (0.02, 0.01), (0.03, -0.03)];
    assert_close(times(&step_through(&mut surfaces, STICK, &path)), &[0.0225]);
}

#[test]
fn a_stick_that_is_lost_above_the_pad_and_found_below_it_strikes_nothing() {
    let (mut surfaces, _) = scene(snare());
    step_through(&mut surfaces, STICK, &[(0.01, 0.02), (0.02, 0.02)]);
    assert_eq!(surfaces.lose_stick(STICK, 0.025), []);
    assert_eq!(step_through(&mut surfaces, STICK, &[(0.03, -0.01)]), []);
}

#[test]
fn a_repeated_or_older_sample_is_ignored() {
    let (mut surfaces, _) = scene(snare());
    let path = [(1.0, 0.01), (1.0, -0.5), (0.99, -0.5), (1.01, -0.03), (1.01, -0.03)];
    assert_close(times(&step_through(&mut surfaces, STICK, &path)), &[1.0025]);
}
