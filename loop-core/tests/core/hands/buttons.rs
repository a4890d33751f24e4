use loop_core::hands::{StickId, Touch, TouchKind};

use crate::hands::{
    STICK, assert_close, frames, heights, key, scene, step_through, track, track_exactly,
};

/// Returns true for each press and false for each release.
fn presses(touches: &[Touch]) -> Vec<bool> {
    touches.iter().map(|touch| touch.kind != TouchKind::Release).collect()
}

#[test]
fn a_key_goes_down_near_the_end_of_its_travel_and_comes_up_near_the_top() {
    let (mut surfaces, _) = scene(key());
    let touches = track(&mut surfaces, 0.4, |time| [0.0, 0.5 * (time - 0.2).abs() - 0.05, 0.0]);
    assert_eq!(presses(&touches), [true, false]);
    assert!((touches[0].time - 0.114).abs() < 2e-3 && (touches[1].time - 0.295).abs() < 2e-3);
}

#[test]
fn a_finger_that_trembles_at_either_threshold_does_not_chatter() {
    let (mut surfaces, _) = scene(key());
    let path = [
        (0.0, 0.02),
        (1.0, -0.007),
        (60.0, -0.007),
        (61.0, -0.0025),
        (120.0, -0.0025),
        (121.0, 0.02),
    ];
    assert_eq!(presses(&track(&mut surfaces, 122.0, heights(&path))), [true, false]);
}

#[test]
fn a_push_from_behind_or_the_side_does_nothing() {
    let (mut surfaces, _) = scene(key());
    let from_behind = [(0.0, -0.05), (0.5, -0.001), (1.0, -0.05), (1.5, 0.05)];
    assert_eq!(track(&mut surfaces, 2.0, heights(&from_behind)), []);

    let (mut surfaces, _) = scene(key());
    assert_eq!(
        track(&mut surfaces, 1.0, |time| [(0.05 - 0.2 * time).max(0.0), 0.005 - 0.04 * time, 0.0]),
        []
    );
}

#[test]
fn sliding_off_or_losing_the_stick_releases_the_key() {
    let (mut surfaces, _) = scene(key());
    let slide = |time: f64| [(time - 0.5).max(0.0) * 0.1, (0.02 - 0.1 * time).max(-0.01), 0.0];
    assert_eq!(presses(&track(&mut surfaces, 1.0, slide)), [true, false]);

    let (mut surfaces, id) = scene(key());
    track(&mut surfaces, 1.0, heights(&[(0.0, 0.02), (0.2, -0.03)]));
    assert_eq!(surfaces.depth(id), 0.01);
    assert_eq!(surfaces.drawn_tip(STICK).unwrap().y, -0.01);
    assert_eq!(presses(surfaces.lose_stick(STICK, 1.0)), [false]);
    assert_eq!(surfaces.depth(id), 0.0);
}

#[test]
fn two_fingers_hold_a_key_down_until_both_have_left() {
    let (mut surfaces, _) = scene(key());
    let mut touches = vec![];
    for (frame, (first, second)) in
        (0..).zip([(0.01, 0.01), (-0.01, 0.01), (-0.01, -0.01), (0.01, -0.01), (0.01, 0.01)])
    {
        for (stick, height) in [(0, first), (1, second)] {
            touches.extend(
                surfaces
                    .move_stick(StickId(stick), [0.0, height, 0.0], f64::from(frame) * 0.05)
                    .unwrap(),
            );
        }
    }
    assert_eq!(presses(&touches), [true, false]);
    assert_eq!(touches[1].stick, StickId(1));
}

#[test]
fn a_teleport_into_a_key_presses_nothing_and_a_hitch_does_not_let_one_go() {
    let (mut surfaces, _) = scene(key());
    let mut step =
        |height: f32, time| presses(surfaces.move_stick(STICK, [0.0, height, 0.0], time).unwrap());
    let steps =
        [(1.0, 0.0), (-0.001, 0.01), (-0.01, 0.02), (0.01, 0.07), (-0.01, 0.12), (-0.01, 0.9)];
    let seen = steps.map(|(height, time)| step(height, time));
    assert_eq!(seen, [vec![], vec![], vec![], vec![], vec![true], vec![]]);
}

#[test]
fn a_press_and_a_release_have_the_exact_times_of_70_and_25_percent_of_the_travel() {
    let (mut surfaces, _) = scene(key());
    // The tip turns at 0.102 seconds. It is 7 mm deep 0.01 seconds before that, and 2.5 mm deep
    // 0.02 seconds after.
    let path = |time: f64| [0.0, 15.0 * (time - 0.102).powi(2) - 0.0085, 0.0];
    let touches = track_exactly(&mut surfaces, frames(0.2), path);
    assert_close(touches.iter().map(|touch| touch.time), &[0.092, 0.122]);
}

#[test]
fn a_finger_plays_at_full_velocity_from_a_metre_and_a_half_a_second() {
    let velocities = [0.15, 0.75, 1.5].map(|speed| {
        let (mut surfaces, _) = scene(key());
        let touches =
            track_exactly(&mut surfaces, frames(0.2), |time| [0.0, 0.01 - speed * time, 0.0]);
        let TouchKind::Press { velocity } = touches[0].kind else { panic!("{touches:?}") };
        velocity.get()
    });
    assert_close(velocities, &[0.1, 0.5, 1.0].map(|share: f64| 0.2 + 0.8 * share.powf(0.7)));
}

#[test]
fn a_key_can_be_played_again_without_leaving_it() {
    let (mut surfaces, _) = scene(key());
    let path = [(0.0, 0.01), (0.2, -0.009), (0.4, -0.001), (0.6, -0.009)];
    let touches = track_exactly(&mut surfaces, frames(0.6), heights(&path));
    assert_eq!(presses(&touches), [true, false, true]);
}

#[test]
fn a_finger_may_stray_four_millimetres_past_the_edge_but_cannot_press_there() {
    // The edge is at 12 mm.
    for (pressed_at, strays_to, expected) in
        [(0.011, 0.0155, &[true][..]), (0.011, 0.0165, &[true, false]), (0.013, 0.013, &[])]
    {
        let (mut surfaces, _) = scene(key());
        let touches = track_exactly(&mut surfaces, frames(0.5), |time| {
            [if time < 0.4 { pressed_at } else { strays_to }, (0.01 - 0.1 * time).max(-0.01), 0.0]
        });
        assert_eq!(presses(&touches), expected);
    }
}

#[test]
fn losing_one_of_two_fingers_leaves_the_key_down() {
    let (mut surfaces, _) = scene(key());
    for stick in [0, 1] {
        step_through(&mut surfaces, StickId(stick), &[(0.0, 0.01), (0.05, -0.01)]);
    }
    assert_eq!(surfaces.lose_stick(StickId(0), 0.06), []);
    assert_eq!(presses(surfaces.lose_stick(StickId(1), 0.07)), [false]);
}

#[test]
fn removing_a_key_says_whether_it_was_down() {
    let (mut surfaces, under_the_finger) = scene(key());
    let mut neighbour = key();
    neighbour.face = neighbour.face.at([0.03, 0.0, 0.0]);
    let neighbour = surfaces.add(neighbour).unwrap();
    step_through(&mut surfaces, STICK, &[(0.0, 0.01), (0.05, -0.01)]);
    let removed = [neighbour, under_the_finger, under_the_finger].map(|id| surfaces.remove(id));
    assert_eq!(removed, [false, true, false]);
}

#[test]
fn after_a_gap_in_the_tracking_a_finger_must_come_from_the_front_again() {
    // The finger reappears where it was last seen: just short of the key, or partly into it.
    for height in [0.001, -0.003] {
        let (mut surfaces, _) = scene(key());
        let path = [(0.0, 0.01), (0.05, height), (1.0, height), (1.05, -0.01)];
        assert_eq!(step_through(&mut surfaces, STICK, &path), []);
        let again = step_through(&mut surfaces, STICK, &[(1.1, 0.003), (1.15, -0.01)]);
        assert_eq!(presses(&again), [true]);
    }
}
