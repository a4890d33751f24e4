use super::*;

#[test]
fn a_note_sounds_every_zone_of_its_key_and_rounded_velocity() {
    let layer = |velocities, level| steady(level).with(|it| it.velocities = velocities);
    let zones = [layer(1..=63, 0.1), layer(64..=127, 0.2), on_key(61, steady(0.4))];
    for (number, velocity, expected) in
        [(60, 0.0, 0.1), (60, 63.4, 0.1), (60, 63.6, 0.2), (61, 127.0, 0.6)]
    {
        let velocity = Velocity::new(velocity / 127.0).unwrap();
        let mut rig = Rig::new(&zones);
        rig.start(0, VoiceStart { velocity, ..note(0, number) }).release(100, 0).run(500);
        assert_near(rig.left[50], expected);
        assert_eq!(rig.chain.sampler.voices(), 0);
    }
}

#[test]
fn round_robins_go_in_turn_from_a_start_that_the_seed_picks() {
    let samples = (1..=3).map(|level| sample(RATE, vec![vec![level as f32; 100]; 2])).collect();
    let zones = [zone(vec![]).with(|it| it.samples = samples)];
    let order = |seed| {
        let mut rig = Rig::with(chain(RATE, 4, seed), &zones);
        let mut hit =
            |i| rig.start(i * 256, note(i as u64, 60)).run(i * 256 + 64).left[i * 256 + 50];
        std::array::from_fn::<_, 7, _>(|i| hit(i).round() as u8)
    };
    let orders: Vec<_> = (0..12).map(order).collect();
    assert!(orders.iter().all(|order| order.windows(2).all(|pair| pair[1] == pair[0] % 3 + 1)));
    assert!((1..=3).all(|first| orders.iter().any(|order| order[0] == first)));
    assert_eq!(order(5), orders[5]);
}

#[test]
fn a_choke_fades_only_the_other_notes_of_its_group_and_instrument() {
    let hat = |level| steady(level).with(|it| (it.chokes, it.choked_by) = (Some(1), Some(1)));
    let other_group = steady(0.02).with(|it| it.choked_by = Some(2));
    let zones = [
        on_key(46, hat(0.4)),
        on_key(42, hat(0.1)),
        on_key(42, hat(0.05)),
        on_key(49, other_group),
    ];
    let mut rig = Rig::new(&zones);
    rig.chain.sampler.set_patch(InstrumentId(4), patch(&[hat(0.01)]));
    rig.start(0, VoiceStart { instrument: InstrumentId(4), ..note(0, 46) });
    rig.start(0, note(1, 46)).start(0, note(2, 49)).start(100, note(3, 42)).run(1000);
    assert_near(rig.left[100], 0.58);
    assert_near(rig.left[600], 0.18);
    assert!(rig.greatest_jump(100) < 0.002);
}

#[test]
fn one_shots_and_impacts_that_do_not_loop_play_to_their_end() {
    let cases = [
        (true, Looping::Whole, true, 2000),
        (false, Looping::Off, false, 2000),
        (false, Looping::Whole, false, 340),
        (false, Looping::Off, true, 340),
    ];
    for (one_shot, looping, sustained, end) in cases {
        let mut rig = Rig::new(&[
            zone(vec![0.5; 2000]).with(|it| (it.one_shot, it.looping) = (one_shot, looping))
        ]);
        rig.start(0, VoiceStart { sustained, ..note(0, 60) }).release(100, 0).run(3000);
        assert!((end - 1..end + 20).contains(&rig.last_sounding_frame()));
    }
}
