//! A room's late reverb: its decay, its level and its smoothness.

use std::f64::consts::{PI, TAU};

use loop_audio::{Absorption, Room};
use loopwood_tests::{assert_near, echo_density};

use super::rig::*;

const BAND_CENTRES: [f64; 3] = [125.0, 1000.0, 8000.0];

/// Returns the octave around a frequency, by six band-pass filters in a row. They run backwards
/// in time, so that their own ringing does not lengthen a decay.
fn octave(signal: &[f32], hertz: f64) -> Vec<f64> {
    let (sin, cos) = (TAU * hertz / f64::from(RATE)).sin_cos();
    let (alpha, mut band) = (sin / 2.0, Vec::from_iter(signal.iter().map(|&x| f64::from(x))));
    for _ in 0..6 {
        let [mut x1, mut x2, mut y1, mut y2] = [0.0; 4];
        for frame in band.iter_mut().rev() {
            let y = (alpha * (*frame - x2) + 2.0 * cos * y1 - (1.0 - alpha) * y2) / (1.0 + alpha);
            (x2, x1, y2, y1, *frame) = (x1, *frame, y1, y, y);
        }
    }
    band
}

/// Returns the time for a fall of 60 dB, from a line fitted between -5 and -35 dB of the energy that
/// is still to come. This is T30, as ISO 3382 defines it.
fn decay_seconds(responses: &[Vec<f32>], hertz: f64) -> f64 {
    let mut to_come = vec![0.0; responses[0].len()];
    for band in responses.iter().map(|it| octave(it, hertz)) {
        let mut sum = 0.0;
        for (total, frame) in to_come.iter_mut().zip(band).rev() {
            sum += frame * frame;
            *total += sum;
        }
    }
    let curve = to_come.iter().enumerate().map(|(i, it)| (i as f64, decibels(it / to_come[0])));
    let points: Vec<_> = curve.filter(|(_, db)| (-35.0..-5.0).contains(db)).collect();
    let middle = points.iter().map(|it| it.0).sum::<f64>() / points.len() as f64;
    let moment = |value: fn(&(f64, f64)) -> f64| {
        points.iter().map(|it| (it.0 - middle) * value(it)).sum::<f64>()
    };
    -60.0 * moment(|it| it.0) / moment(|it| it.1) / f64::from(RATE)
}

fn eyring_seconds([width, height, depth]: [f32; 3], absorption: f32) -> f64 {
    let surface = 2.0 * (width * height + width * depth + height * depth);
    (0.161 * width * height * depth / (-surface * (1.0 - absorption).ln())).into()
}

/// Returns the responses to a click, without the direct sound, on speakers and on headphones.
fn tails(room: Room, seconds: f64) -> Vec<Vec<f32>> {
    let on = |headphones| {
        let mut rig = click_in(room, RATE);
        rig.engine.listener().set_headphones(headphones).unwrap();
        let wet = rig.long_response([0.3, 0.1, -0.2], seconds);
        let mut rig = click_in(Room::new(room.size, Absorption::OPEN), RATE);
        rig.engine.listener().set_headphones(headphones).unwrap();
        let dry = rig.long_response([0.3, 0.1, -0.2], seconds);
        [0, 1].map(|ear| wet[ear].iter().zip(&dry[ear]).map(|(wet, dry)| wet - dry).collect())
    };
    [false, true].into_iter().flat_map(on).collect()
}

#[test]
fn the_decay_follows_eyrings_formula_in_each_band_from_a_closet_to_a_hall() {
    let mut worst = 0.0_f64;
    for (size, absorption) in [
        ([1.0, 2.2, 1.5], [0.2; 3]),
        ([1.0, 2.2, 1.5], Absorption::WOOD.0),
        ([3.0, 2.5, 4.0], Absorption::STONE.0),
        ([8.0, 3.0, 6.0], [0.2; 3]),
        ([8.0, 3.0, 6.0], [0.1, 0.3, 0.5]),
        ([8.0, 3.0, 6.0], [0.4, 0.1, 0.25]),
        ([24.0, 14.0, 40.0], [0.15, 0.25, 0.45]),
        ([24.0, 14.0, 40.0], [0.1; 3]),
    ] {
        let expected = absorption.map(|it| eyring_seconds(size, it));
        let longest = expected.into_iter().fold(0.0, f64::max);
        let tails = tails(Room::new(size, Absorption(absorption)), 0.2 + longest);
        let ratios =
            [0, 1, 2].map(|band| decay_seconds(&tails, BAND_CENTRES[band]) / expected[band]);
        println!("{size:?} {absorption:?}: {expected:.2?} s, measured {ratios:.3?} times that");
        worst = ratios.into_iter().fold(worst, |worst, it| worst.max((it - 1.0).abs()));
    }
    println!("decay: within {:.1}%", 100.0 * worst);
    assert!(worst < 0.1);
}

#[test]
fn the_direct_sound_falls_with_distance_and_the_reverb_keeps_a_real_rooms_level() {
    let room = Room { reflections: 0.0, ..Room::new([20.0, 5.0, 20.0], 0.2) };
    let [near, far] = [1.0, 8.0].map(|metres| {
        let ears = click_in(room, RATE).long_response([0.0, 0.0, -metres], 2.0);
        [energy(&ears, 0.0, 0.01), energy(&ears, 0.01, 2.0)].map(decibels)
    });
    assert_near(near[0] - far[0], 18.06, 0.1);
    assert_near(near[1] - far[1], 0.0, 0.1);
    // The room's surface is 1,200 m². Each of the first two reflections leaves 80% of the energy.
    assert_near(near[1] - near[0], decibels(16.0 * PI * 0.8 * 0.8 / (1200.0 * 0.2)), 1.0);
}

#[test]
fn the_tail_is_dense_and_surrounds_the_listener() {
    let tails = tails(Room::new([12.0, 5.0, 9.0], 0.12), 1.0);
    for tail in &tails {
        for milliseconds in [80, 160, 400] {
            assert_near(echo_density(tail, milliseconds, RATE).into(), 1.0, 0.15);
        }
    }
    let compare = |left: &[f32], right: &[f32], hertz| {
        let [left, right] = [left, right].map(|ear| octave(between(ear, 0.08, 1.0), hertz));
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let (of_left, of_right) = (dot(&left, &left), dot(&right, &right));
        assert_near(decibels(of_left / of_right), 0.0, 2.0);
        dot(&left, &right) / (of_left * of_right).sqrt()
    };
    assert_near(compare(&tails[0], &tails[1], 2000.0), 0.0, 0.15);
    // In a diffuse field, two ears hear nearly the same bass and unrelated treble.
    assert!(compare(&tails[2], &tails[3], 125.0) > 0.7);
    assert_near(compare(&tails[2], &tails[3], 2000.0), 0.0, 0.2);
}

#[test]
fn no_tone_rings_in_the_tail() {
    for (size, absorption) in
        [([1.0, 2.2, 1.5], 0.1), ([8.0, 3.0, 6.0], 0.1), ([24.0, 14.0, 40.0], 0.15)]
    {
        let decay = eyring_seconds(size, absorption);
        let [left, _] = click_in(Room::new(size, absorption), RATE).long_response([0.3; 3], decay);
        // Undoing the decay leaves what should be steady noise. Its spectrum is taken over a tenth
        // of the decay at a time, at frequencies as close as that can tell apart.
        let rise = |i: usize| 1e3_f32.powf(i as f32 / (decay as f32 * RATE as f32));
        let steady: Vec<_> = left.iter().enumerate().map(|(i, x)| x * rise(i)).collect();
        let (length, step) = (steady.len() / 10, 10.0 / decay);
        let power = |bin: usize| {
            let pieces = steady.chunks_exact(length).skip(2);
            pieces.map(|it| at_frequency(it, 300.0 + step * bin as f64, RATE).0).sum::<f64>()
        };
        let powers: Vec<_> = (0..300).map(power).collect();
        let mean = powers.iter().sum::<f64>() / 300.0;
        let peak = decibels(powers.iter().fold(0.0, |peak, it| it.max(peak)) / mean);
        println!("ringing in {size:?}: the strongest frequency is {peak:.1} dB over the mean");
        // White noise gives about 4 dB.
        assert!(peak < 7.0);
    }
}
