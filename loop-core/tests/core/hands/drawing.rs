//! Where to draw tips and buttons.

use loop_core::hands::{Face, Pad, StickId, Surfaces};

use crate::hands::{
    STICK, assert_close, frames, heights, key, scene, snare, step_through, track_exactly,
};

fn tip(surfaces: &Surfaces) -> [f32; 3] {
    surfaces.drawn_tip(STICK).unwrap().into()
}

#[test]
fn a_tip_that_has_sunk_into_a_turned_pad_is_drawn_on_its_face() {
    // A quarter turn about X, so that it faces +Z.
    let face = Face::disc(0.3).at([1.0, 2.0, 3.0]).turned([1.0, 0.0, 0.0, 1.0]);
    let (mut surfaces, _) = scene(Pad::new(face));
    track_exactly(&mut surfaces, frames(0.2), |time| [1.1, 2.2, 3.1 - time]);
    assert_close(tip(&surfaces), &[1.1, 2.2, 3.0]);
}

#[test]
fn a_tip_that_has_sunk_through_several_pads_is_drawn_on_the_first() {
    let (mut surfaces, _) = scene(snare());
    for height in [0.04, 0.02] {
        surfaces.add(Pad::new(Face::disc(0.1).at([0.0, height, 0.0]))).unwrap();
    }
    step_through(&mut surfaces, STICK, &[(0.0, 0.05), (0.02, -0.01)]);
    assert_close(tip(&surfaces), &[0.0, 0.04, 0.0]);
}

#[test]
fn a_tip_that_came_from_behind_is_drawn_where_it_is_and_a_lost_one_nowhere() {
    for (mut surfaces, id) in [scene(snare()), scene(key())] {
        step_through(&mut surfaces, STICK, &[(0.0, -0.05), (0.02, -0.03)]);
        assert_eq!((tip(&surfaces), surfaces.depth(id)), ([0.0, -0.03, 0.0], 0.0));
        surfaces.lose_stick(STICK, 0.03);
        assert_eq!(surfaces.drawn_tip(STICK), None);
    }
}

#[test]
fn a_bouncing_tip_flies_as_a_thrown_ball_does() {
    // The tip leaves the pad at 0.1 seconds and 3 m/s, and hits it again 0.08 seconds later.
    let heights = [0.12, 0.14, 0.16].map(|time| {
        let (mut surfaces, _) = scene(snare().with_rebound());
        track_exactly(&mut surfaces, frames(time), |time| {
            [0.0, (0.4 - 4.0 * time).max(-0.03), 0.0]
        });
        tip(&surfaces)[1]
    });
    assert_close(heights, &[0.045, 0.06, 0.045]);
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

#[test]
fn a_key_follows_the_finger_to_the_end_of_its_travel_and_back() {
    let (mut surfaces, id) = scene(key());
    for (frame, (height, depth, drawn)) in (0..).zip([
        (0.01, 0.0, 0.01),
        (-0.004, 0.004, -0.004),
        (-0.03, 0.01, -0.01),
        (-0.002, 0.002, -0.002),
        (0.001, 0.0, 0.001),
    ]) {
        step_through(&mut surfaces, STICK, &[(f64::from(frame) * 0.05, height)]);
        assert_close([surfaces.depth(id), tip(&surfaces)[1]], &[depth, drawn]);
    }
}

#[test]
fn a_key_under_two_fingers_is_as_deep_as_the_deeper() {
    let (mut surfaces, id) = scene(key());
    step_through(&mut surfaces, StickId(0), &[(0.0, 0.01), (0.05, -0.006)]);
    step_through(&mut surfaces, StickId(1), &[(0.0, 0.01), (0.05, -0.003)]);
    assert_eq!(surfaces.depth(id), 0.006);
}
