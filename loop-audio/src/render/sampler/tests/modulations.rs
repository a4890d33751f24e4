use note_library::{Envelope, Lfo, LfoShape};

use super::*;

#[test]
fn a_velocity_curve_and_its_tracking_set_the_level() {
    let curve = Curve::Points([(0.0, 0.0), (40.0, 1.0)].into());
    for (tracking, velocity, level) in
        [(1.0, 20, 0.5), (1.0, 90, 1.0), (0.5, 10, 0.625), (-1.0, 10, 0.75)]
    {
        let zone = steady(1.0)
            .with(|it| (it.velocity_curve, it.velocity_tracking) = (curve.clone(), tracking));
        assert_near(
            Rig::new(&[zone]).start(0, at_velocity(velocity, note(1, 60))).left_at(500),
            level,
        );
    }
}

#[test]
fn two_crossfading_zones_keep_their_power() {
    let fading = |curve, pan| {
        let fade = Modulation::new(ModSource::Velocity, ModTarget::Gain, 1.0).with_curve(curve);
        modulated(steady(1.0), [fade]).with(|it| it.pan = Pan::new(pan).unwrap())
    };
    let zones =
        [fading(Curve::FadeOut(60.0, 120.0), -1.0), fading(Curve::FadeIn(60.0, 120.0), 1.0)];
    for (velocity, right) in [(30, 0.0), (75, 0.5), (127, 1.0)] {
        let mut rig = Rig::new(&zones);
        let left = rig.start(0, at_velocity(velocity, note(1, 60))).left_at(500);
        assert_near(rig.right[500], right);
        assert_near(left.hypot(right), 1.0);
    }
}

#[test]
fn a_controller_starts_at_its_default_and_glides_a_sounding_voice() {
    let zone =
        modulated(steady(1.0), [Modulation::new(ModSource::Controller(30), ModTarget::Gain, 1.0)]);
    let mut rig =
        Rig::new(&[zone.with(|it| it.controllers = std::sync::Arc::new([(30, 31.75)].into()))]);
    assert_near(rig.start(0, note(1, 60)).left_at(500), 0.25);
    assert_near(rig.control(1000, 30, 0.75).left_at(1240), 0.5);
    assert_near(rig.start(2000, note(2, 60)).left_at(2500), 1.5);
}

#[test]
fn the_wheel_brings_in_a_vibrato_after_its_delay() {
    let mut vibrato = Modulation::new(ModSource::Lfo(1), ModTarget::Pitch, 200.0);
    vibrato.via = Some(ModSource::Controller(1));
    let mut lfo = Lfo::new(1.0);
    lfo.delay = 0.5;
    let mut rig = Rig::new(&[modulated(sine(1000), [vibrato]).with(|it| it.lfos = vec![lfo])]);
    rig.start(0, note(1, 60)).control(100, 1, 0.5);
    let cents = |rig: &mut Rig, frame| 1200.0 * (rig.hertz_at(frame) / 1000.0).log2();
    for (frame, expected) in [(12_000, 0.0), (28_000, 50.0), (36_000, 100.0), (60_000, -100.0)] {
        assert_within(cents(&mut rig, frame), expected, 1.5);
    }
    assert_within(cents(rig.control(80_000, 1, 0.0), 84_000), 0.0, 0.1);
}

#[test]
fn each_lfo_has_its_shape_and_grows_through_its_fade() {
    let half_root = 0.5_f32.sqrt();
    let cases = [
        (LfoShape::Sine, [half_root, -half_root]),
        (LfoShape::Triangle, [0.5, -0.5]),
        (LfoShape::Square, [1.0, -1.0]),
        (LfoShape::Saw, [-0.75, 0.25]),
    ];
    for (shape, [early, late]) in cases {
        let mut lfo = Lfo::new(1.0);
        (lfo.shape, lfo.fade) = (shape, 0.25);
        let zone =
            modulated(steady(1.0), [Modulation::new(ModSource::Lfo(1), ModTarget::Volume, 6.0)]);
        let mut rig = Rig::new(&[zone.with(|it| it.lfos = vec![lfo])]);
        assert_within(decibels(rig.start(0, note(1, 60)).left_at(6000)), 3.0 * early, 0.01);
        assert_within(decibels(rig.left_at(30_000)), 6.0 * late, 0.01);
    }
}

#[test]
fn an_envelope_of_points_waits_at_its_sustain_point() {
    let mut envelope = Envelope::default();
    (envelope.points, envelope.sustain_point) =
        (vec![(0.1, 1.0), (0.1, -0.5), (0.1, 0.25)], Some(2));
    let zone =
        modulated(steady(1.0), [Modulation::new(ModSource::Envelope(1), ModTarget::Gain, 1.0)]);
    let mut rig =
        Rig::new(&[zone.with(|it| (it.mod_envelopes, it.release) = (vec![envelope], 120.0))]);
    rig.start(0, note(1, 60)).release(24_000, 1);
    for (frame, level) in [(2400, 0.5), (7200, 0.25), (20_000, -0.5), (30_000, 0.25)] {
        assert_within(rig.left_at(frame), level, 0.002);
    }
}

#[test]
fn an_offset_starts_further_into_the_sample() {
    let ramp = zone((0..20_000).map(|frame| frame as f32 / 20_000.0).collect());
    let zone = modulated(ramp, [Modulation::new(ModSource::Velocity, ModTarget::Offset, 10_000.0)]);
    assert_near(Rig::new(&[zone]).start(0, note(1, 60)).left_at(2000), 0.6);
}

#[test]
fn chance_differs_from_note_to_note_and_repeats_with_the_seed() {
    let zones =
        [modulated(steady(1.0), [Modulation::new(ModSource::Chance, ModTarget::Gain, 1.0)])];
    let levels = |seed| -> Vec<f32> {
        let mut rig = Rig::with(chain(RATE, 16, seed), &zones);
        let mut play = |id: usize| {
            rig.start(1000 * id, note(id as u64, 60)).release(1000 * id + 500, id as u64).left
                [1000 * id + 300]
        };
        (0..200).map(&mut play).collect()
    };
    assert_within(levels(1).iter().sum::<f32>() / 200.0, 0.5, 0.06);
    assert!(levels(1) == levels(1) && levels(1) != levels(2));
}

#[test]
fn a_moving_pan_is_added_to_the_zones_own() {
    let mut rise = Envelope::default();
    rise.attack = 0.1;
    let zone =
        modulated(steady(1.0), [Modulation::new(ModSource::Envelope(1), ModTarget::Pan, 2.0)]);
    let mut rig = Rig::new(&[
        zone.with(|it| (it.mod_envelopes, it.pan) = (vec![rise], Pan::new(-1.0).unwrap()))
    ]);
    rig.start(0, note(1, 60)).run(6000);
    for (frame, left, right) in [(1200, 1.0, 0.5), (3600, 0.5, 1.0), (5900, 0.0, 1.0)] {
        assert_near(rig.left[frame], left);
        assert_near(rig.right[frame], right);
    }
}

#[test]
fn an_offset_past_the_end_of_a_long_sample_is_silent() {
    let skip = Modulation::new(ModSource::Velocity, ModTarget::Offset, 100_000.0);
    let mut rig = Rig::new(&[modulated(zone(vec![0.5; 48_000]), [skip])]);
    assert!(rig.start(0, note(0, 60)).run(256).left.iter().all(|&frame| frame == 0.0));
}
