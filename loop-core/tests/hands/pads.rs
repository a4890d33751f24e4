use std::f64::consts::TAU;

use loop_core::hands::{Face, Pad, StickId, Touch, TouchKind, VelocityCurve};

use crate::{STICK, UNTURNED, heights, scene, track};

fn snare() -> Pad {
    Pad::new(Face::disc(0.17))
}

fn strike(touch: &Touch) -> (f32, [f32; 2], u32) {
    let TouchKind::Strike { velocity, place, bounce } = touch.kind else { panic!("{touch:?}") };
    (velocity.get(), place, bounce)
}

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
fn a_stick_that_rests_on_the_pad_is_silent() {
    let (mut surfaces, _) = scene(snare().with_rebound());
    assert_eq!(track(&mut surfaces, 600.0, heights(&[(0.0, 0.03), (2.0, 0.0)])), []);

    let (mut surfaces, _) = scene(snare());
    assert_eq!(
        track(&mut surfaces, 600.0, heights(&[(0.0, 0.2), (0.1, -0.02), (0.2, 0.0)])).len(),
        1
    );
}

#[test]
fn lost_tracking_gaps_and_teleports_strike_nothing() {
    for (lost, time, height) in
        [(true, 0.03, -0.01), (false, 0.5, -0.1), (false, 0.03, -0.15), (false, 0.03, -9.0)]
    {
        let (mut surfaces, _) = scene(snare());
        surfaces.move_stick(STICK, [0.0, 0.02, 0.0], 0.01).unwrap();
        surfaces.move_stick(STICK, [0.0, 0.02, 0.0], 0.02).unwrap();
        if lost {
            surfaces.lose_stick(STICK, 0.025);
        }
        assert_eq!(surfaces.move_stick(STICK, [0.0, height, 0.0], time).unwrap(), []);
    }
}

#[test]
fn each_stick_rearms_by_itself() {
    let (mut surfaces, _) = scene(snare());
    track(&mut surfaces, 0.3, heights(&[(0.0, 0.2), (0.1, -0.02)]));
    surfaces.move_stick(StickId(1), [0.0, 0.02, 0.0], 0.3).unwrap();
    assert_eq!(surfaces.move_stick(StickId(1), [0.0, -0.02, 0.0], 0.31).unwrap().len(), 1);
}

#[test]
fn a_pressed_stick_buzzes_with_shrinking_gaps_and_strengths() {
    let buzz = |depth: f64| {
        let (mut surfaces, _) = scene(snare().with_rebound());
        track(&mut surfaces, 2.0, heights(&[(0.0, 0.25), (0.07, -depth)]))
    };
    let (light, deep) = (buzz(0.01), buzz(0.05));
    for touches in [&light, &deep] {
        assert!(touches.len() >= 5, "{touches:?}");
        assert!(touches.windows(2).all(|pair| strike(&pair[1]).0 < strike(&pair[0]).0));
        assert!(touches.windows(3).all(|it| it[2].time - it[1].time < it[1].time - it[0].time));
        assert!((0..).zip(touches).all(|(bounce, touch)| strike(touch).2 == bounce));
    }
    assert!(deep[3].time - deep[2].time < 0.8 * (light[3].time - light[2].time));
}

#[test]
fn a_short_press_is_a_drag_and_a_plain_stroke_stays_single() {
    for (held_until, strikes) in [(0.07, 1), (0.16, 2)] {
        let (mut surfaces, _) = scene(snare().with_rebound());
        let path = [(0.0, 0.25), (0.0699, -0.03), (held_until, -0.03), (held_until + 0.2, 0.25)];
        assert_eq!(track(&mut surfaces, 1.0, heights(&path)).len(), strikes);
    }
}

#[test]
fn the_drawn_tip_bounces_above_the_pad_and_settles_on_it() {
    let (mut surfaces, _) = scene(snare().with_rebound());
    let path = heights(&[(0.0, 0.25), (0.07, -0.03)]);
    let mut drawn = vec![];
    for time in (0..1000).map(|frame| f64::from(frame) / 1000.0) {
        surfaces.move_stick(STICK, path(time).map(|it| it as f32), time).unwrap();
        drawn.push(surfaces.drawn_tip(STICK).unwrap().y);
    }
    let crests: Vec<f32> =
        drawn.windows(3).filter(|it| it[0] < it[1] && it[1] >= it[2]).map(|it| it[1]).collect();
    assert!(
        crests.len() >= 4 && crests[0] > 0.03 && crests.is_sorted_by(|a, b| a > b),
        "{crests:?}"
    );
    assert!(drawn.iter().all(|&height| height >= 0.0) && drawn[0] == 0.25 && drawn[999] == 0.0);
}
