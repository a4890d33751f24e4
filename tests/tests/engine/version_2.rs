//! Files of format version 2 must keep their meaning. If a test here fails, fix the reader, never
//! the fixture.

use loop_audio::{Config, Curve, Expression, Offline, RecordingId, SongFile, Ticks};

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
