//! Files of format version 2 must keep their meaning. If a test here fails, fix the reader, never
//! the fixture.

use loop_audio::{Config, Curve, Expression, Offline, RecordingId, SongFile, Ticks};
use loopwood_tests::Tone;

#[test]
fn the_song_opens_whole_and_saves_as_it_was() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/version-2/song.ron");
    let offline = Offline::new(Config::default()).unwrap();
    let (engine, looper) = (offline.engine(), offline.engine().looper());
    looper.load(path).unwrap();
    for text in [
        r#"InstrumentVolume("lead", 0.5)"#,
        r#"InstrumentPan("lead", -0.25)"#,
        r#"InstrumentLowPass("lead", 3000)"#,
        r#"InstrumentReverb("lead", 0.2)"#,
        r#"InstrumentDelay("lead", 0.1)"#,
        r#"InstrumentMute("kit", true)"#,
        "BusVolume(Instruments, 0.75)",
        "LowPass(Master, 9000)",
        "EchoTime(0.5)",
        "EchoFeedback(0.25)",
    ] {
        let action = text.parse().unwrap();
        let value = engine.setting(&action).unwrap().unwrap();
        assert_eq!(action.with_value(value), Ok(action), "{text}");
    }

    let [beat, tune] = [1, 2].map(|id| looper.recording(RecordingId(id)).unwrap());
    assert_eq!((beat.own_length(), beat.notes()[1].chance), (Some(Ticks::QUARTER * 3), 0.25));
    let bend = vec![(Ticks::ZERO, Some(0.0)), (Ticks::QUARTER, Some(2.0))];
    let bend = Curve { expression: Expression::Pitch, points: bend };
    assert_eq!(tune.curves_of_note(&tune.notes()[0]), [bend]);
    let wheel = tune.curves(engine.instrument("lead").unwrap().id());
    assert_eq!((wheel[0].expression, wheel[0].points[0].1), (Expression::Controller(1), Some(0.5)));
    assert_eq!(wheel.last().unwrap().points.last(), Some(&(Ticks::QUARTER * 2, None)));

    let dir = tempfile::tempdir().unwrap();
    looper.save(dir.path().join("song.ron")).unwrap();
    assert_eq!(
        SongFile::load(dir.path().join("song.ron")).unwrap().song(),
        SongFile::load(path).unwrap().song()
    );
}

#[test]
fn the_song_with_audio_opens_whole() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/version-2/sung.ron");
    let mut offline = Offline::new(Config { rate: 8000, ..Config::default() }).unwrap();
    let engine = offline.engine().clone();
    engine.looper().load(path).unwrap();
    engine.looper().play().unwrap();
    let mut tone_of_the_next = |seconds, hertz| {
        let left = Vec::from_iter(offline.render(seconds).unwrap().into_iter().step_by(2));
        Tone::measure(&left, hertz, 8000).level
    };
    // The take is reversed, so its silent end comes first.
    let [silence, _, tone] = [0.07, 0.02, 0.1].map(|seconds| tone_of_the_next(seconds, 220.0));
    assert!(silence == 0.0 && (tone - 0.3 * 0.5_f64.sqrt()).abs() < 0.002, "{silence} {tone}");
    engine.looper().stop();
    let _held = engine.instrument("voice").unwrap().press("A4", 1.0).unwrap();
    assert!(tone_of_the_next(0.08, 440.0) > 0.05);
    assert!(engine.instrument("slices").unwrap().strike(36, 1.0).is_ok());
}
