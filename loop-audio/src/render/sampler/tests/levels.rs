use super::*;

const OWNER: RecordingId = RecordingId(7);

#[test]
fn mono_pans_at_constant_power_and_stereo_balances() {
    let half = 0.5f32.sqrt();
    let cases = [
        (1, 0.0, [half, half]),
        (1, -1.0, [1.0, 0.0]),
        (1, 0.28, [0.6, 0.8]),
        (2, 0.0, [1.0, 1.0]),
        (2, 0.25, [0.75, 1.0]),
    ];
    for (channels, pan, [left, right]) in cases {
        // The zone and the note each give half of the pan.
        let pan = Pan::new(pan / 2.0).unwrap();
        let samples = vec![sample(RATE, vec![vec![1.0; 100]; channels])];
        let mut rig = Rig::new(&[steady(0.0).with(|it| (it.samples, it.pan) = (samples, pan))]);
        rig.start(0, VoiceStart { pan, ..note(0, 60) }).run(64);
        assert_near(rig.left[50], left);
        assert_near(rig.right[50], right);
    }
}

#[test]
fn gain_volume_and_the_square_of_velocity_multiply() {
    for (velocity_tracking, expected) in [(0.0, 0.8), (0.5, 0.5), (1.0, 0.2)] {
        let mut rig = Rig::new(&[
            steady(1.0).with(|it| (it.gain, it.velocity_tracking) = (0.4, velocity_tracking))
        ]);
        let (velocity, volume) = (Velocity::new(0.5).unwrap(), Volume::new(2.0).unwrap());
        rig.start(0, VoiceStart { velocity, volume, ..note(0, 60) }).run(64);
        assert_near(rig.left[50], expected);
    }
}

#[test]
fn an_attack_is_a_straight_line_from_the_notes_frame() {
    let mut rig = Rig::new(&[steady(1.0).with(|it| it.attack = 100.0 / RATE as f32)]);
    rig.start(10, note(0, 60)).run(300);
    (0..200).for_each(|i| assert_near(rig.left[10 + i], (i as f32 / 100.0).min(1.0)));
}

#[test]
fn a_release_starts_on_its_frame_and_falls_smoothly_to_silence() {
    let mut rig = Rig::new(&[steady(1.0).with(|it| it.release = 0.1)]);
    rig.start(0, note(0, 60)).release(1000, 0).run(7000);
    (0..4800).for_each(|i| assert_near(rig.left[1000 + i], (1.0 - i as f32 / 4800.0).powi(2)));
    assert_eq!((rig.last_sounding_frame(), rig.chain.sampler.voices()), (5799, 0));
}

#[test]
fn a_note_released_as_it_starts_is_still_heard() {
    for attack in [0.0, 0.002, 0.01] {
        let mut rig = Rig::new(&[steady(1.0).with(|it| it.attack = attack)]);
        rig.start(30, note(0, 60)).release(30, 0).run(400);
        assert!(rig.left.iter().any(|&frame| frame > 0.05), "attack of {attack} s");
        assert!(rig.greatest_jump(30) < 0.01 && rig.chain.sampler.voices() == 0);
    }
}

#[test]
fn a_release_stops_a_slow_attack_from_swelling() {
    let mut rig = Rig::new(&[steady(1.0).with(|it| (it.attack, it.release) = (1.0, 1.0))]);
    rig.start(0, note(0, 60)).release(4800, 0).run(48_000);
    assert!(rig.left.iter().all(|&frame| frame < 0.106));
}

#[test]
fn a_new_mix_glides_only_its_owners_voices() {
    let mut rig = Rig::new(&[steady(0.25)]);
    rig.start(0, note(0, 60)).start(0, VoiceStart { owner: Some(OWNER), ..note(1, 60) });
    let (volume, pan) = (Volume::new(2.0).unwrap(), Pan::new(-1.0).unwrap());
    rig.change(100, Voices::OfRecording(OWNER), VoiceChange::Mix(volume, pan)).run(1000);
    for (frame, left, right) in [(100, 0.5, 0.5), (340, 0.625, 0.375), (640, 0.75, 0.25)] {
        assert_near(rig.left[frame], left);
        assert_near(rig.right[frame], right);
    }
}

#[test]
fn silencing_a_recording_fades_its_one_shots_and_long_releases_and_no_other_voice() {
    let one_shot = on_key(1, zone(vec![0.25; 9000]).with(|it| it.one_shot = true));
    let mut rig = Rig::new(&[one_shot, on_key(2, steady(0.125).with(|it| it.release = 5.0))]);
    let owners = [(1, Some(OWNER)), (2, Some(OWNER)), (2, Some(RecordingId(8))), (1, None)];
    for (id, (number, owner)) in (0..).zip(owners) {
        rig.start(0, VoiceStart { owner, ..note(id, number) });
    }
    let fade = VoiceChange::FadeOut { seconds: 0.03 };
    rig.release(10, 1).change(100, Voices::OfRecording(OWNER), fade).run(2500);
    assert_near(rig.left[2499], 0.375);
    assert!(rig.greatest_jump(0) < 0.001 && rig.chain.sampler.voices() == 2);
}
