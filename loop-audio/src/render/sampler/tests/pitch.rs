use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

#[test]
fn a_sample_at_its_own_rate_comes_out_as_it_went_in_from_its_exact_frame() {
    let noise = |seed: u32| -> Vec<f32> {
        (0..5000).map(|i| ((f64::from(i + seed).powi(2)).sin() * 0.5) as f32).collect()
    };
    let (left, right) = (noise(1), noise(9000));
    let samples = vec![sample(RATE, vec![left.clone(), right.clone(), noise(5)])];
    for start in [0, 1, 17, 63, 64, 100] {
        let mut rig = Rig::new(&[zone(vec![]).with(|it| it.samples = samples.clone())]);
        rig.start(start, note(0, 60)).run(5300);
        for (played, source) in [(&rig.left, &left), (&rig.right, &right)] {
            assert!(played[..start].iter().all(|&frame| frame == 0.0));
            played[start..].iter().zip(source).for_each(|(&a, &b)| assert_near(a, b));
        }
        assert!(rig.last_sounding_frame() < start + 5020 && rig.chain.sampler.voices() == 0);
    }
}

#[test]
fn a_click_peaks_on_its_notes_frame_at_any_pitch() {
    let mut click = vec![0.0; 500];
    click[0] = 1.0;
    for number in [48, 60, 65, 72, 79] {
        let mut rig = Rig::new(&[zone(click.clone()).with(|it| it.root = Some(key(60)))]);
        rig.start(100, note(0, number)).run(1000);
        assert!(rig.left[100] > 0.2 && rig.left[101..].iter().all(|&frame| frame < rig.left[100]));
    }
}

#[test]
fn a_loop_follows_its_lead_in_and_never_reaches_the_frames_after_it() {
    let frames: Vec<f32> = (0..900).map(|i| (i as f32).powi(2).sin() * 0.5).collect();
    for repeat in [300..700, 10..13, 899..900] {
        let mut rig = Rig::new(&[
            zone(frames.clone()).with(|it| it.looping = Looping::Frames(repeat.clone()))
        ]);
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
        let zone = zone(vec![]).with(|it| {it.root = Some(key(root));it.samples = samples;it.looping = looping;});
        let mut rig = Rig::with(chain(rate, 1, 0), &[zone]);
        rig.start(start, note(0, number)).release(1000 + start, 0).run(5000);
        prop_assert!(rig.left.iter().all(|frame| frame.abs() < 3.0));
        prop_assert_eq!(rig.chain.sampler.voices(), 0);
    }
}
