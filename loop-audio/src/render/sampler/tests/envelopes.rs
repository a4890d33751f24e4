use note_library::{EnvelopeCurve, Stage};

use super::*;

fn with_stages(curve: EnvelopeCurve) -> Zone {
    steady(1.0).with(|it| {
        (it.delay, it.attack, it.hold, it.decay, it.sustain) = (0.1, 0.1, 0.1, 0.6, 0.1);
        (it.release, it.curve) = (0.3, curve);
    })
}

#[test]
fn each_curve_passes_through_the_stages_at_the_times_that_it_defines() {
    // The decay starts on frame 14,400 and the release on 60,000. Each is read 0.1 s and 0.01 s in.
    let smooth = [0.1 + 0.9 * (5.0_f32 / 6.0).powi(2), 0.1 * (29.0_f32 / 30.0).powi(2)];
    let exponential = [10_f32.powf(-10.0 / 20.0), 0.1 * 10_f32.powf(-2.0 / 20.0)];
    let linear = [1.0 - 1.0 / 6.0, 0.1 - 1.0 / 30.0];
    let curves = [EnvelopeCurve::Smooth, EnvelopeCurve::Exponential, EnvelopeCurve::Linear];
    for (curve, [decayed, released]) in curves.into_iter().zip([smooth, exponential, linear]) {
        let mut rig = Rig::new(&[with_stages(curve)]);
        rig.start(0, note(1, 60)).release(60_000, 1);
        let expected = [
            (4799, 0.0),
            (7200, 0.5),
            (12_000, 1.0),
            (19_200, decayed),
            (59_000, 0.1),
            (60_480, released),
        ];
        expected.into_iter().for_each(|(frame, level)| assert_near(rig.left_at(frame), level));
        assert_eq!(rig.run(80_000).chain.sampler.voices(), 0, "{curve:?}");
    }
}

#[test]
fn a_delay_holds_the_sample_back_to_the_frame_and_keeps_its_onset_sharp() {
    let mut click = vec![0.0; 500];
    click[100] = 1.0;
    let mut plain = Rig::new(&[zone(click.clone())]);
    let mut delayed = Rig::new(&[zone(click).with(|it| it.delay = 0.01)]);
    plain.start(487, note(1, 60)).run(1200);
    delayed.start(7, note(1, 60)).run(1200);
    plain.left.iter().zip(&delayed.left).for_each(|(&plain, &delayed)| assert_near(delayed, plain));
}

#[test]
fn a_voice_that_decays_to_nothing_ends_while_its_key_is_down() {
    let dying = steady(1.0)
        .with(|it| (it.decay, it.sustain, it.curve) = (0.1, 0.0, EnvelopeCurve::Exponential));
    let mut rig = Rig::new(&[dying]);
    assert_eq!(rig.start(0, note(1, 60)).run(7000).chain.sampler.voices(), 1);
    assert_eq!(rig.run(7400).chain.sampler.voices(), 0);
}

#[test]
fn modulations_add_to_a_time_and_then_double_it() {
    let slow = modulated(
        steady(1.0).with(|it| it.attack = 0.1),
        [
            Modulation::new(ModSource::Velocity, ModTarget::Time(Stage::Attack), 0.15),
            Modulation::new(
                ModSource::KeysAbove(60),
                ModTarget::Stretch(Stage::Attack),
                1.0 / 12.0,
            ),
        ],
    );
    assert_near(Rig::new(&[slow]).start(0, note(1, 72)).left_at(12_000), 0.5);
}

#[test]
fn a_choked_voice_falls_in_its_choke_time_even_if_it_ignores_a_release() {
    let open = on_key(1, zone(vec![1.0; 48_000])).with(|it| {
        (it.one_shot, it.choked_by, it.choke_time) = (true, Some(7), Some(1.0));
        it.curve = EnvelopeCurve::Exponential;
    });
    let mut rig = Rig::new(&[open, on_key(2, steady(0.0)).with(|it| it.chokes = Some(7))]);
    rig.start(0, note(1, 1)).release(500, 1).start(1000, note(2, 2));
    assert_within(decibels(rig.left_at(13_000)), -15.0, 0.05);
}

#[test]
fn a_release_ends_a_loop_without_a_click_and_plays_the_rest_of_the_sample() {
    let tone = |frame: usize| (frame as f32 * std::f32::consts::TAU / 480.0).sin();
    let frames = (0..19_200).map(|frame| tone(frame) * if frame < 9600 { 0.25 } else { 1.0 });
    let looped = zone(frames.collect()).with(|it| {
        (it.looping, it.loop_until_release, it.release) = (Looping::Frames(480..4800), true, 100.0);
    });
    let mut rig = Rig::new(&[looped]);
    // Frame 30,000 is frame 4,080 of the sample, so its louder half begins 5,520 frames later.
    rig.start(0, note(1, 60)).release(30_000, 1);
    assert_within(rig.level_at(30_500), -12.04, 0.1);
    assert_within(rig.level_at(35_600), 0.0, 0.1);
    assert!(rig.greatest_jump(100) < 0.014);
    assert_eq!(rig.run(45_400).chain.sampler.voices(), 0);
}

#[test]
fn a_change_of_rate_keeps_the_envelope_to_its_seconds() {
    let mut rig = Rig::new(&[with_stages(EnvelopeCurve::Exponential)]);
    rig.start(0, note(1, 60)).run(6400).chain.set_rate(2 * RATE);
    assert_near(rig.left_at(6400 + 2 * (19_200 - 6400)), 10_f32.powf(-0.5));
}

#[test]
fn a_note_that_is_released_as_it_starts_is_heard() {
    let soft = steady(1.0)
        .with(|it| (it.attack, it.release, it.curve) = (0.01, 1.0, EnvelopeCurve::Linear));
    let mut rig = Rig::new(&[soft]);
    assert_near(rig.start(10, note(1, 60)).release(10, 1).left_at(250), 0.5);
    assert_near(rig.left_at(12_250), 0.25);
}
