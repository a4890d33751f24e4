//! Finding a voice after it has started, and changing it.

use super::*;

const FIRST: Voices = Voices::OfNote(NoteId(1));

fn volume(gain: f32) -> VoiceChange {
    VoiceChange::Mix(Volume::new(gain).unwrap(), Pan::default())
}

#[test]
fn a_note_can_be_changed_many_times_and_still_be_released() {
    let mut rig = Rig::new(&[steady(0.25)]);
    rig.start(0, note(1, 60)).start(0, note(2, 60));
    rig.change(100, FIRST, volume(2.0)).change(1000, FIRST, volume(0.5)).release(2000, 1).run(3000);
    // The second note stays at 0.25 throughout.
    assert_near(rig.left[900], 0.75);
    assert_near(rig.left[1900], 0.375);
    assert_near(rig.left[2900], 0.25);
    assert_eq!(rig.chain.sampler.voices(), 1);
}

#[test]
fn a_released_note_can_still_be_cut_short() {
    let mut rig = Rig::new(&[steady(0.25).with(|it| it.release = 10.0)]);
    rig.start(0, note(1, 60)).release(100, 1);
    rig.change(1000, FIRST, VoiceChange::FadeOut { seconds: 0.01 }).run(3000);
    assert_eq!(rig.last_sounding_frame(), 1479);
}

#[test]
fn a_paused_voice_resumes_at_the_same_sample_and_at_its_latest_volume() {
    let rising = zone((0..48_000).map(|frame| frame as f32 / 48_000.0).collect());
    let [pause, resume] =
        [VoiceChange::Pause { seconds: 0.0 }, VoiceChange::Resume { seconds: 0.0 }];
    for changed_at in [100, 30_000] {
        let mut rig = Rig::new(std::slice::from_ref(&rising));
        let mut changes = [(24_000, pause), (36_000, resume), (changed_at, volume(0.5))];
        changes.sort_by_key(|&(frame, _)| frame);
        rig.start(0, note(1, 60));
        changes.into_iter().for_each(|(frame, change)| _ = rig.change(frame, FIRST, change));
        rig.run(40_000);
        assert!(rig.left[24_000..36_000].iter().all(|&frame| frame == 0.0));
        assert_near(rig.left[36_000], 0.5 * 0.5);
    }
}
