use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::dsp::testing::{Tone, sine};

/// The left side of a looped sine of `hertz`, played `semitones` up.
fn pitched_sine(hertz: f64, source_rate: u32, rate: u32, semitones: i8) -> Vec<f32> {
    let frames = sine(hertz, 1.0, source_rate, source_rate as usize / 50);
    let samples = vec![sample(source_rate, vec![frames.clone(), frames])];
    let zone = Zone { root: Some(key(60)), samples, ..steady(0.0) };
    let mut rig = Rig::with(Sampler::new(rate, 1, 0), &[zone]);
    rig.start(5, note(0, 60u8.strict_add_signed(semitones))).run(8192);
    rig.left.split_off(2048)
}

fn raised(hertz: f64, semitones: i8) -> f64 {
    hertz * (f64::from(semitones) / 12.0).exp2()
}

#[test]
fn a_sample_at_its_own_rate_comes_out_as_it_went_in_from_its_exact_frame() {
    let noise = |seed: u32| -> Vec<f32> {
        (0..5000).map(|i| ((f64::from(i + seed).powi(2)).sin() * 0.5) as f32).collect()
    };
    let (left, right) = (noise(1), noise(9000));
    let samples = vec![sample(RATE, vec![left.clone(), right.clone(), noise(5)])];
    for start in [0, 1, 17, 63, 64, 100] {
        let mut rig = Rig::new(&[Zone { samples: samples.clone(), ..zone(vec![]) }]);
        rig.start(start, note(0, 60)).run(5300);
        for (played, source) in [(&rig.left, &left), (&rig.right, &right)] {
            assert!(played[..start].iter().all(|&frame| frame == 0.0));
            played[start..].iter().zip(source).for_each(|(&a, &b)| assert_near(a, b));
        }
        assert!(rig.last_sounding_frame() < start + 5020 && rig.sampler.voices() == 0);
    }
}

#[test]
fn a_click_peaks_on_its_notes_frame_at_any_pitch() {
    let mut click = vec![0.0; 500];
    click[0] = 1.0;
    for number in [48, 60, 65, 72, 79] {
        let mut rig = Rig::new(&[Zone { root: Some(key(60)), ..zone(click.clone()) }]);
        rig.start(100, note(0, number)).run(1000);
        assert!(rig.left[100] > 0.3 && rig.left[101..].iter().all(|&frame| frame < rig.left[100]));
    }
}

#[test]
fn a_looped_sine_keeps_its_pitch_level_and_purity_between_any_two_rates() {
    let rates =
        [(22_050, 48_000), (44_100, 48_000), (48_000, 44_100), (96_000, 48_000), (48_000, 192_000)];
    for (source_rate, rate) in rates {
        for semitones in [-24, -3, 0, 5, 7, 12] {
            let played = pitched_sine(8_050.0, source_rate, rate, semitones);
            let tone = Tone::measure(&played, raised(8_050.0, semitones), rate);
            let good = (tone.level - 1.0).abs() < 0.002 && tone.purity_db > 85.0;
            assert!(good, "{source_rate} to {rate} Hz, {semitones} semitones: {tone:?}");
        }
    }
}

#[test]
fn pitching_up_leaves_no_alias_below_20_kilohertz() {
    for rate in [44_100, 48_000] {
        for semitones in [4, 5, 6, 7, 9, 12, 19] {
            for hertz in (10_000..22_000).step_by(650).map(f64::from) {
                let (rate_hertz, high) = (f64::from(rate), raised(hertz, semitones));
                let alias = (high - rate_hertz * (high / rate_hertz).round()).abs();
                if high > rate_hertz / 2.0 && alias < 20_000.0 {
                    let played = pitched_sine(hertz, 48_000, rate, semitones);
                    let level = Tone::measure(&played, alias, rate).level;
                    assert!(level < 1e-4, "{hertz} Hz up {semitones} at {rate}: {level}");
                }
            }
        }
    }
}

#[test]
fn a_loop_follows_its_lead_in_and_never_reaches_the_frames_after_it() {
    let frames: Vec<f32> = (0..900).map(|i| (i as f32).powi(2).sin() * 0.5).collect();
    for repeat in [300..700, 10..13, 899..900] {
        let mut rig =
            Rig::new(&[Zone { looping: Looping::Frames(repeat.clone()), ..zone(frames.clone()) }]);
        rig.start(0, note(0, 60)).run(4000);
        let expected = frames[..repeat.start].iter().chain(frames[repeat].iter().cycle());
        rig.left.iter().zip(expected).for_each(|(&a, &b)| assert_near(a, b));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 128, ..Default::default() })]

    #[test]
    fn any_rate_pitch_and_loop_plays_within_bounds_and_ends(
        frames in prop::collection::vec(-1.0f32..1.0, 1..40),
        source_rate in prop_oneof![1..768_000u32, 1..50_000u32],
        rate in prop_oneof![1..768_000u32, 1..50_000u32],
        (root, number) in (0..128u8, 0..128u8),
        looping in prop_oneof![Just(Looping::Off), Just(Looping::Whole)],
        start in 0..BLOCK,
    ) {
        let samples = vec![sample(source_rate, vec![frames])];
        let zone = Zone { root: Some(key(root)), samples, looping, ..zone(vec![]) };
        let mut rig = Rig::with(Sampler::new(rate, 1, 0), &[zone]);
        rig.start(start, note(0, number)).release(1000 + start, 0).run(5000);
        prop_assert!(rig.left.iter().all(|frame| frame.abs() < 3.0));
        prop_assert_eq!(rig.sampler.voices(), 0);
    }
}
