use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

#[test]
fn stealing_fades_released_voices_then_the_quietest() {
    let mut decayed = vec![0.01; 48_000];
    decayed[..100].fill(1.0);
    let zones = [
        on_key(0, steady(0.2)),
        on_key(1, steady(0.4).with(|it| it.release = 60.0)),
        on_key(2, zone(decayed)),
        on_key(3, steady(0.05)),
        on_key(4, steady(0.1).with(|it| it.attack = 0.005)),
    ];
    let mut rig = Rig::with(chain(RATE, 4, 0), &zones);
    (0..4).for_each(|number| _ = rig.start(0, note(number.into(), number)));
    rig.release(10, 1);
    for (frame, expected) in [(5000, 0.36), (6000, 0.45), (7000, 0.5)] {
        rig.start(frame, note(frame as u64, 4)).run(frame + 500);
        assert_near(rig.left[frame + 499], expected);
        assert_eq!(rig.chain.sampler.voices(), 4);
    }
    assert!(rig.greatest_jump(4000) < 0.004);
}

#[test]
fn a_burst_as_great_as_the_limit_fades_every_old_voice() {
    let zones = [on_key(0, steady(1.0 / 256.0)), on_key(1, steady(0.0))];
    let mut rig = Rig::with(chain(RATE, 256, 0), &zones);
    (0..256).for_each(|id| _ = rig.start(0, note(id, 0)));
    (256..512).for_each(|id| _ = rig.start(100, note(id, 1)));
    rig.run(1000);
    assert_near(rig.left[100], 1.0);
    assert!(rig.greatest_jump(0) < 0.01 && rig.last_sounding_frame() < 400);
    assert_eq!(rig.chain.sampler.voices(), 256);
}

#[test]
fn a_flood_of_notes_leaves_the_newest_sounding() {
    let mut rig = Rig::with(chain(RATE, 2, 0), &[steady(0.25)]);
    (0..1000).for_each(|id| _ = rig.start(7, note(id, 60)));
    assert_near(rig.run(1000).left[999], 0.5);
    assert_eq!(rig.release(1100, 998).release(1100, 999).run(2000).chain.sampler.voices(), 0);
}

#[test]
fn a_replaced_patch_plays_on_and_comes_back_after_its_last_voice() {
    let mut rig = Rig::new(&[steady(0.5)]);
    let new = patch(&[steady(0.25)]);
    rig.start(0, note(0, 60)).at(100, |chain, _| chain.sampler.set_patch(INSTRUMENT, new));
    assert_near(rig.start(100, note(1, 60)).run(500).left[499], 0.75);
    assert!(rig.release(600, 0).run(700).chain.sampler.take_retired().is_none());
    assert!(rig.run(1000).chain.sampler.take_retired().is_some());
    assert!(rig.chain.sampler.take_retired().is_none());
    assert_near(rig.left[999], 0.25);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

    #[test]
    fn random_notes_keep_to_the_limit_and_leave_no_voice_or_slot_behind(
        limit in 1..20usize,
        events in prop::collection::vec((prop_oneof![9 => 0..2usize, 1 => 0..150usize], 0..4u8, 0..30u64), 1..600),
    ) {
        let hat = steady(1.0).with(|it| (it.chokes, it.choked_by) = (Some(1), Some(1)));
        let zones = [on_key(0, hat), on_key(1, zone(vec![1.0; 90])), on_key(2, steady(1.0))];
        let mut rig = Rig::with(chain(RATE, limit, 0), &zones);
        let (mut frame, count) = (0, events.len() as u64);
        for (id, (wait, number, back)) in (0u64..).zip(events) {
            frame += wait;
            rig.start(frame, note(id, number)).release(frame, id.wrapping_sub(3 * back));
        }
        prop_assert!(rig.run(frame + 400).chain.sampler.voices() <= limit);

        (0..count).for_each(|id| _ = rig.release(frame + 500, id));
        prop_assert_eq!(rig.run(frame + 1000).chain.sampler.voices(), 0);
        (0..limit as u64).for_each(|id| _ = rig.start(frame + 1100, note(count + id, 2)));
        prop_assert_eq!(rig.run(frame + 2000).chain.sampler.voices(), limit);
    }
}
