use note_library::Trigger;

use super::*;

/// Plays the notes one after another, and returns the level of each.
fn levels(rig: &mut Rig, notes: impl IntoIterator<Item = VoiceStart>) -> Vec<u32> {
    let play = |(start, id): (VoiceStart, u64)| {
        let frame = rig.left.len();
        rig.start(frame, VoiceStart { note: NoteId(id), ..start }).release(frame + 320, id);
        rig.run(frame + 640).left[frame + 300].round() as u32
    };
    notes.into_iter().zip(1..).map(play).collect()
}

#[test]
fn sequences_stay_in_step_across_microphones_and_velocity_layers() {
    let take = |level, turn, velocities| {
        steady(level).with(|it| (it.sequence, it.velocities) = ((turn, 2), velocities))
    };
    let zones = [
        take(1.0, 1, 1..=127),
        take(2.0, 2, 1..=127),
        take(10.0, 1, 100..=127),
        take(20.0, 2, 100..=127),
    ];
    let notes = [127, 50, 50, 127].map(|velocity| at_velocity(velocity, note(0, 60)));
    assert_eq!(levels(&mut Rig::new(&zones), notes), [11, 2, 1, 22]);
}

#[test]
fn stacked_zones_play_the_same_round_robin_whatever_the_seed() {
    let microphone = |scale: f32| {
        let take = |level: f32| sample(RATE, vec![vec![scale * level; 100]; 2]);
        steady(0.0).with(|it| it.samples = vec![take(1.0), take(2.0), take(3.0)])
    };
    for seed in 0..8 {
        let mut rig = Rig::with(chain(RATE, 16, seed), &[microphone(1.0), microphone(10.0)]);
        assert!(levels(&mut rig, [note(0, 60); 3]).iter().all(|level| level % 11 == 0));
    }
}

#[test]
fn all_the_zones_of_a_note_share_one_random_number() {
    let take = |level, chance| steady(level).with(|it| it.chance = chance);
    let zones = [
        take(1.0, (0.0, 0.25)),
        take(2.0, (0.25, 1.0)),
        take(10.0, (0.0, 0.25)),
        take(20.0, (0.25, 1.0)),
    ];
    let levels = levels(&mut Rig::new(&zones), [note(0, 60); 400]);
    assert!(levels.iter().all(|level| [11, 22].contains(level)));
    assert!((75..125).contains(&levels.iter().filter(|&&level| level == 11).count()));
}

#[test]
fn a_note_plays_the_zones_of_its_key_switch_or_of_the_default() {
    let articulation = |level, keys: [u8; 2]| {
        steady(level).with(|it| {
            (it.switches, it.default_switch) = (Some(key(keys[0])..=key(keys[1])), Some(key(14)))
        })
    };
    let zones = [articulation(1.0, [12, 12]), articulation(2.0, [13, 15]), steady(10.0)];
    let notes =
        [None, Some(12), Some(15)].map(|it| VoiceStart { switch: it.map(key), ..note(0, 60) });
    assert_eq!(levels(&mut Rig::new(&zones), notes), [12, 11, 12]);
}

#[test]
fn a_controller_chooses_between_zones_with_no_gap() {
    let when =
        |level, range| steady(level).with(|it| it.when = std::sync::Arc::new([(4, range)].into()));
    let mut rig = Rig::new(&[when(1.0, (0.0, 63.0)), when(2.0, (64.0, 127.0))]);
    for (value, level) in [(0.499, 1), (0.501, 2)] {
        let now = rig.left.len();
        assert_eq!(levels(rig.control(now, 4, value), [note(0, 60)]), [level]);
    }
}

#[test]
fn a_note_is_legato_only_while_its_own_player_holds_another() {
    let on = |level, trigger| zone(vec![level; 500]).with(|it| it.trigger = trigger);
    let mut rig = Rig::new(&[on(1.0, Trigger::First), on(2.0, Trigger::Legato)]);
    let replayed = VoiceStart { owner: Some(RecordingId(1)), ..note(3, 67) };
    rig.start(0, note(1, 60)).start(1000, note(2, 64)).start(2000, replayed);
    rig.release(2900, 1).release(2900, 2).start(3000, note(4, 60));
    assert_eq!(
        [250, 1250, 2250, 3250].map(|frame| rig.left_at(frame).round()),
        [1.0, 2.0, 1.0, 1.0]
    );
}

fn release_zone() -> Zone {
    let fading = Modulation::new(ModSource::SecondsHeld, ModTarget::Volume, -6.0);
    modulated(zone(vec![1.0; 1000]), [fading])
        .with(|it| (it.trigger, it.looping) = (Trigger::Release, Looping::Whole))
}

#[test]
fn a_release_zone_sounds_once_at_the_release_and_is_softer_after_a_long_note() {
    let mut rig = Rig::new(&[zone(vec![0.5; 100]), release_zone()]);
    rig.start(10, note(1, 60)).release(48_010, 1).run(60_000);
    assert_eq!(rig.left[48_009], 0.0);
    assert_within(decibels(rig.left[48_500]), -6.0, 0.01);
    assert!(rig.last_sounding_frame() < 49_100);
}

#[test]
fn a_release_zone_follows_its_recordings_volume_and_is_silent_once_that_is_muted() {
    let of = |id: u32| VoiceStart { owner: Some(RecordingId(id)), ..note(id.into(), 60) };
    let mut rig = Rig::new(&[release_zone()]);
    rig.start(0, of(1)).start(0, of(2)).start(0, VoiceStart { sustained: false, ..of(3) });
    let quieter = VoiceChange::Mix(Volume::new(0.25).unwrap(), Pan::default());
    rig.change(0, Voices::OfRecording(RecordingId(1)), quieter);
    rig.change(0, Voices::OfRecording(RecordingId(2)), VoiceChange::FadeOut { seconds: 0.0 });
    assert_near(rig.release(1, 1).release(1, 2).release(1, 3).left_at(500), 0.25);
}

#[test]
fn polyphony_stops_the_same_players_oldest_note() {
    let voice = |number, level| on_key(number, steady(level)).with(|it| it.polyphony = Some(2));
    let mut rig = Rig::new(&[voice(1, 1.0), voice(2, 2.0), voice(3, 4.0), voice(4, 8.0)]);
    rig.start(0, VoiceStart { owner: Some(RecordingId(1)), ..note(9, 4) });
    rig.start(0, note(1, 1)).start(100, note(2, 2)).start(200, note(3, 3));
    assert_within(rig.left_at(1000), 14.0, 0.01);
}

#[test]
fn key_polyphony_stops_a_ringing_note_only_on_its_own_key() {
    let mut rig =
        Rig::new(&[steady(1.0).with(|it| (it.key_polyphony, it.release) = (Some(1), 100.0))]);
    rig.start(0, note(1, 60)).start(0, note(2, 62)).release(50, 1).start(100, note(3, 60));
    assert_near(rig.left_at(1000), 2.0);
}

#[test]
fn release_voices_count_only_against_each_other() {
    for (polyphony, key_polyphony) in [(Some(1), None), (None, Some(1))] {
        let zones = [steady(1.0), zone(vec![2.0; 9000]).with(|it| it.trigger = Trigger::Release)];
        let limit = |it: &mut Zone| (it.polyphony, it.key_polyphony) = (polyphony, key_polyphony);
        let mut rig = Rig::new(&zones.map(|it| it.with(limit).with(|it| it.release = 0.0)));
        rig.start(0, note(1, 60)).start(100, note(2, 60)).release(200, 1);
        assert_near(rig.left_at(1000), 3.0);
        assert_near(rig.start(1100, note(3, 60)).left_at(2000), 3.0);
        assert_near(rig.release(2100, 3).left_at(3000), 2.0);
    }
}

#[test]
fn a_plain_zone_counts_towards_its_groups_polyphony() {
    let mut rig = Rig::new(&[
        on_key(1, steady(1.0)),
        on_key(2, steady(2.0)).with(|it| it.polyphony = Some(1)),
    ]);
    assert_near(rig.start(0, note(1, 1)).start(100, note(2, 2)).left_at(1000), 2.0);
}

#[test]
fn a_note_that_is_paused_and_resumed_still_plays_its_release_zone() {
    let (mut rig, voices) = (Rig::new(&[release_zone()]), Voices::OfNote(NoteId(1)));
    rig.start(0, note(1, 60)).change(0, voices, VoiceChange::Pause { seconds: 0.0 });
    assert_near(
        rig.change(0, voices, VoiceChange::Resume { seconds: 0.0 }).release(0, 1).left_at(500),
        1.0,
    );
}
