use loop_audio::{Action, Config, Script, ScriptRender, SeamlessLoop, StemSource};
use loopwood_tests::{greatest_difference, peak};

use super::*;
use crate::rig::bars;

/// Returns a rig that is about to begin the third cycle of a take with clicks at 0.25 and 1.5.
fn looping() -> (Rig, RecordingId) {
    let (mut rig, id) = Rig::recording_audio(clicks(&[0.25, 1.5]));
    rig.until(3.9);
    (rig, id)
}

#[test]
fn shifting_reversing_and_a_length_of_its_own_move_the_audio_as_they_move_notes() {
    let after = |action: &str| {
        let (mut rig, _) = looping();
        rig.engine.perform(action.parse().unwrap()).unwrap();
        rig.until(8.0).clicks().split_off(2)
    };
    assert_eq!(after("Shift(1, 1.5)"), [4.25, 5.0, 6.25, 7.0]);
    assert_eq!(after("Reverse(1)"), [4.5, 5.75, 6.5, 7.75]);
    assert_eq!(after("Length(1, 2.0)"), [4.25, 5.25, 6.25, 7.25]);
    assert_eq!(after("Double(\"main\")"), [4.25, 5.5, 6.25, 7.5]);
    assert_eq!(after("Bars(\"main\", 2)"), [6.25, 7.5]);
    assert_eq!(after("Seek(0.7)"), [4.0, 4.75, 6.0, 6.75]);
    assert_eq!(after("Queue(NextCycle, Mute(1, true))"), [0.0; 0]);
}

#[test]
fn audio_past_the_end_of_a_shortened_recording_survives_its_edits() {
    for edits in [["Reverse(1)", "Reverse(1)"], ["Shift(1, 1.25)", "Shift(1, 0.75)"]] {
        let (mut rig, _) = looping();
        for action in ["Length(1, 2.0)", edits[0], edits[1], "Length(1, 4.0)"] {
            rig.engine.perform(action.parse().unwrap()).unwrap();
        }
        assert_eq!(rig.until(6.0).clicks()[2..], [4.25, 5.5], "{edits:?}");
    }
}

#[test]
fn an_edit_made_before_a_takes_last_frames_have_arrived_applies_to_its_audio() {
    let (mut rig, id) = Rig::recording_audio(clicks(&[0.75]));
    rig.engine.input().set_round_trip(Some(0.5)).unwrap();
    assert_eq!(rig.until(2.01).looper.recording(id).unwrap().clips(), []);
    rig.looper.shift(id, 0.2).unwrap();
    assert_eq!(rig.until(5.0).clicks(), [2.35, 4.35]);
}

#[test]
fn a_take_belongs_to_its_section_and_a_copy_or_a_merge_sounds_the_same() {
    let (mut rig, id) = looping();
    rig.looper.add_section("empty", bars(1)).unwrap();
    rig.looper.copy_section("main", "copy").unwrap();
    rig.looper.switch_to("empty", When::NextCycle).unwrap();
    rig.until(5.0).looper.switch_to("copy", When::NextCycle).unwrap();
    rig.until(7.0).looper.switch_to("main", When::NextCycle).unwrap();
    let other =
        rig.until(7.9).looper.add_audio("main", clicks(&[1.0, 2.0 - 1.0 / RATE]), 4.0).unwrap();
    rig.until(9.9).looper.merge(id, other).unwrap();
    assert_eq!(rig.until(11.9).clicks()[2..], [6.25, 7.5, 8.25, 9.0, 9.5, 10.0, 10.25, 11.0, 11.5]);
}

#[test]
fn a_take_follows_its_volume_its_pan_and_its_emitter() {
    let (mut rig, id) = Rig::recording_audio(tone(1000.0, 2.1));
    let sides = |rig: &mut Rig, time: f64| {
        let audio = &rig.until(time).audio;
        [0, 1].map(|side| {
            peak(&Vec::from_iter(audio[audio.len() - 2000 + side..].iter().step_by(2).copied()))
        })
    };
    rig.until(2.5).looper.set_volume(id, 0.5).unwrap();
    rig.looper.set_pan(id, -1.0).unwrap();
    assert_eq!(sides(&mut rig, 2.7).map(|it| (it * 1e3).round()), [250.0, 0.0]);
    let emitter = rig.engine.add_emitter([1.0, 0.0, 0.0]).unwrap();
    rig.looper.set_emitter(id, Some(&emitter)).unwrap();
    let [left, right] = sides(&mut rig, 2.8);
    assert!(left < 0.01 && right > 0.2, "{left} {right}");
}

#[test]
fn a_take_has_a_stem_and_the_stems_add_up_to_the_mix() {
    let (rig, id) = looping();
    let mut render =
        ScriptRender::new(Script::of_song(rig.looper.song_file(), Some(1)).unwrap()).unwrap();
    render.keep_stems();
    let (mut mix, mut stem) = (vec![], vec![]);
    while let Some(piece) = render.next_piece().unwrap() {
        mix.extend(piece);
        for it in render.stems() {
            assert_eq!(it.source, StemSource::Recording(id, "audio".into()));
            stem.extend(it.audio);
        }
    }
    assert!(mix == stem && mix.len() == 2 * frames(2.0) && peak(&mix) > 0.3);
}

#[test]
fn a_soundtrack_plays_its_audio_at_its_own_tempo_and_resumes_after_a_pause() {
    let (mut source, _) = Rig::recording_audio(strokes(&[0.25, 1.5], 2.0));
    source.until(2.1).looper.set_tempo(crate::rig::bpm(96.0)).unwrap();
    let mut rig = Rig::new();
    rig.engine.perform(Action::Soundtrack(source.looper.song_file().into())).unwrap();
    rig.until(1.0).engine.perform(Action::PauseMusic(true)).unwrap();
    rig.until(2.0).engine.perform(Action::PauseMusic(false)).unwrap();
    rig.until(3.1).engine.perform(Action::StopSoundtrack).unwrap();
    assert_times(&onsets(&rig.until(7.0).left(0.0, 6.9)), &[0.3125, 2.875], 0.003);
    assert_eq!(rig.engine.stats().voices, 0);
}

#[test]
fn a_seamless_render_is_one_pass_of_the_running_loop() {
    let (mut rig, _) = Rig::recording_audio(tone(330.3, 3.0));
    let looped =
        SeamlessLoop::render(rig.until(6.1).looper.song_file(), None, Config::default(), false)
            .unwrap();
    assert!(
        greatest_difference(&looped.audio, &rig.audio[2 * frames(4.0)..2 * frames(6.0)]) < 1e-6
    );
}
