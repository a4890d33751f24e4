use loop_core::hands::Touch;

use crate::hands::{assert_close, frames, heights, scene, snare, strike, track, track_exactly};

/// Returns the path of a stick that meets the pad at 0.1 seconds, and stays pressed in.
fn press(speed: f64, depth: f64) -> impl Fn(f64) -> [f64; 3] {
    move |time| [0.0, (speed * (0.1 - time)).max(-depth), 0.0]
}

fn buzz(path: impl Fn(f64) -> [f64; 3]) -> Vec<Touch> {
    track_exactly(&mut scene(snare().with_rebound()).0, frames(0.5), path)
}

fn gaps(touches: &[Touch]) -> impl Iterator<Item = f64> {
    touches.windows(2).map(|pair| pair[1].time - pair[0].time)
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
fn each_bounce_keeps_three_quarters_of_the_speed_until_the_stick_comes_to_rest() {
    // The next bounce would be at 0.127 m/s, which is too slow.
    let velocities = buzz(press(0.4, 0.01)).into_iter().map(|touch| strike(&touch).0);
    assert_close(velocities, &[0.04, 0.03, 0.0225, 0.016875]);
}

#[test]
fn pressing_up_to_five_centimetres_deep_shortens_the_gaps_until_they_would_blur() {
    // Each gap is 3/4 of the previous gap, times 7/8 at half pressure or 3/4 at full pressure.
    assert_close(gaps(&buzz(press(4.0, 0.025))), &[0.08, 0.0525, 0.03445, 0.02261, 0.01484]);
    for depth in [0.05, 0.2] {
        assert_close(gaps(&buzz(press(4.0, depth))), &[0.08, 0.045, 0.02531, 0.01424]);
    }
}

#[test]
fn a_stick_that_is_rising_does_not_bounce_though_it_is_still_in_the_pad() {
    for (rising, bounces) in [(0.1, true), (0.2, false)] {
        let path = |time: f64| [0.0, (4.0 * (0.1 - time)).max(rising * (time - 0.1) - 0.05), 0.0];
        assert_eq!(buzz(path).len() > 1, bounces);
    }
}

#[test]
fn sliding_off_the_pad_ends_the_bounces_even_if_the_stick_slides_back() {
    let off_for_a_while = |time| {
        let x = if (0.13..0.15).contains(&time) { 0.18 } else { 0.16 };
        [x, press(4.0, 0.025)(time)[1], 0.0]
    };
    assert_eq!(buzz(off_for_a_while).len(), 1);
}
