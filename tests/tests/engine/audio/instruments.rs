use loop_audio::{Error, SongFile};

use super::*;
use crate::rig::hertz;

/// Returns a sung note that slides up to 30 cents above A3, after a second of breath.
fn sung() -> Audio {
    let (mut phase, mut random) = (0.0, loopwood_tests::Random(2));
    let sample = |frame: usize| {
        let age = frame as f64 / RATE - 0.6;
        phase += 220.0 * 2f64.powf((30.0 - 150.0 * (-age.max(0.0) / 0.04).exp()) / 1200.0) / RATE;
        let wave = (std::f64::consts::TAU * phase).sin();
        (0.002 * random.fraction()
            + if (0.0..1.2).contains(&age) { 0.4 * wave + 0.05 * wave * wave - 0.025 } else { 0.0 })
            as f32
    };
    mono((0..frames(2.0)).map(sample).collect())
}

#[test]
fn a_sung_note_becomes_a_keyboard_that_is_in_tune_and_starts_at_once() {
    let (mut rig, id) = Rig::recording_audio(sung());
    rig.until(2.1).looper.stop();
    let voice = rig.looper.make_keyboard(id, "voice").unwrap();
    for (key, start) in [(57, 3.0), (64, 4.0), (45, 5.0)] {
        rig.until(start);
        let held = voice.press(key, 1.0).unwrap();
        let audio = rig.until(start + 0.8).left(start, start + 0.7);
        held.release();
        assert!(cents(hertz_of(&audio[frames(0.45)..]), hertz(key)).abs() < 2.0, "key {key}");
        assert!(onsets(&audio)[0] < 0.005);
    }
}

#[test]
fn a_beat_is_sliced_onto_pads_that_each_play_one_stroke() {
    let (mut rig, id) = Rig::recording_audio(strokes(&[0.1, 0.5, 0.625, 1.5], 2.0));
    rig.until(2.1).looper.stop();
    let pads = rig.looper.make_kit(id, "pads").unwrap();
    assert_eq!(pads.preset().zones().len(), 4);
    for (key, start) in (36..40).zip([3.0, 4.0, 5.0, 6.0]) {
        rig.until(start);
        pads.strike(key, 1.0).unwrap();
        assert_times(&onsets(&rig.until(start + 0.99).left(start, start + 0.9)), &[0.0], 0.001);
    }
}

#[test]
fn a_recording_with_no_pitch_or_no_audio_makes_no_instrument() {
    let (mut rig, id) = Rig::recording_audio(strokes(&[0.5], 2.0));
    let error = rig.until(2.1).looper.make_keyboard(id, "voice").unwrap_err();
    assert_eq!(error.to_string(), "recording 1 has no note with a steady pitch");
    let notes = Rig::playing(&[r#""drums": [(0.0, 36, 1.0)]"#]);
    assert_eq!(notes.looper.make_kit(id, "pads").unwrap_err(), Error::NotSampled(id, "audio"));
}

#[test]
fn a_sampled_instrument_is_saved_with_the_song_and_outlives_its_take_and_its_successor() {
    let folder = tempfile::tempdir().unwrap();
    let (mut rig, id) = Rig::recording_audio(sung());
    let voice = rig.until(2.1).looper.make_keyboard(id, "voice").unwrap();
    rig.looper.record(When::NextCycle).unwrap();
    rig.until(4.5);
    voice.strike(60, 1.0).unwrap();
    rig.until(6.1).looper.make_kit(id, "voice").unwrap();
    rig.looper.delete(id).unwrap();
    rig.looper.save(folder.path().join("song.ron")).unwrap();
    rig.until(8.0);

    let mut reopened = Rig::new();
    reopened.looper.open(SongFile::load(folder.path().join("song.ron")).unwrap()).unwrap();
    reopened.looper.play().unwrap();
    assert!(reopened.until(2.0).left(0.5, 1.9) == rig.left(6.5, 7.9));
    assert!(cents(hertz_of(&rig.left(6.9, 7.3)), hertz(60)).abs() < 2.0);
    assert!(reopened.engine.instrument("voice").unwrap().preset().sampling().is_some());
}
