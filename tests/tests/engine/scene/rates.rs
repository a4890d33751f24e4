//! Sounds and takes must continue when the output's rate changes, as it may when a device reopens.

use loop_audio::{Bars, Config, MusicalKey, Preset, SongFile, TakePlan, When};
use loopwood_tests::Tone;

use crate::scene::rig::*;

impl Rig {
    /// Renders `seconds` at the renderer's current rate, and returns the left channel.
    fn left(&mut self, seconds: f64) -> Vec<f32> {
        let frames = (seconds * f64::from(self.renderer.rate())).round() as usize;
        let mut audio = vec![0.0; 2 * frames];
        self.renderer.render_offline(&mut audio).unwrap();
        channel(&audio, 0).0
    }
}

#[test]
fn looping_cues_ambient_loops_and_streams_keep_their_pitch_and_level() {
    let folder = tempfile::tempdir().unwrap();
    write_tone(&folder.path().join("long.wav"), 900.0, 70.0);
    let fields = r#"
        cues: [(name: "hum", file: "500.wav", looping: true), (name: "long", file: "long.wav")],
        schemes: [(name: "pond", lines: [(file: "700.wav", role: Loop)])]"#;
    let mut rig = Rig::with(fields, Config::default(), folder);
    rig.scene.set_schemes(["pond"]).unwrap();
    let _playing = ["hum", "long"].map(|cue| rig.scene.play(cue, 1.0).unwrap());
    rig.left(2.0);
    let levels = [RATE, 96_000, 8000, 44_100].map(|rate| {
        rig.renderer.set_rate(rate).unwrap();
        let left = rig.left(3.0);
        [500.0, 700.0, 900.0].map(|hertz| Tone::measure(&left[256..], hertz, rate).level)
    });
    for (level, first) in levels.as_flattened().iter().zip(levels[0].iter().cycle()) {
        assert!(*first > 0.05 && (level / first - 1.0).abs() < 0.01, "{levels:?}");
    }
    assert_eq!((rig.started().len(), rig.engine.stats().late_reads), (3, 0));
}

#[test]
fn the_soundtrack_keeps_its_place() {
    let [steady, changed] = [48_000, RATE].map(|first_rate| {
        let mut rig = Rig::new("");
        rig.renderer.set_rate(first_rate).unwrap();
        rig.scene.play_soundtrack(SongFile::soundtrack(0, MusicalKey::default()).unwrap()).unwrap();
        rig.left(3.0);
        rig.renderer.set_rate(48_000).unwrap();
        rig.left(1.0);
        Heard(rig.left(2.0))
    });
    assert_near(changed.share_of(&steady), 1.0, 0.05);
}

#[test]
fn a_cooldown_keeps_its_seconds() {
    for rate in [8000, 96_000] {
        let mut rig = Rig::new(r#"cues: [(name: "horn", file: "500.wav", cooldown: 2.0)]"#);
        let mut starts = vec![];
        for (wait, rate) in [(1.0, RATE), (0.9, rate), (0.2, rate), (0.1, rate)] {
            rig.renderer.set_rate(rate).unwrap();
            rig.scene.play("horn", 1.0).unwrap();
            rig.left(wait);
            starts.push(rig.started().len());
        }
        assert_eq!(starts, [1, 0, 0, 1], "at {rate} Hz");
    }
}

/// Plays two seconds, with a key held while the rate changes. Returns the seconds at which the
/// notes of the song start, and the seconds that the key lasts.
fn played_across_a_change(before: impl Fn(&Rig), after: impl Fn(&Rig)) -> (Vec<f64>, f64) {
    let mut rig = Rig::new("");
    let keys = rig.engine.add_instrument(Preset::builtin("triangle").unwrap()).unwrap();
    let looper = rig.engine.looper();
    looper.set_bars(&looper.section(), Bars::new(1).unwrap()).unwrap();
    before(&rig);
    keys.strike("C4", 0.5).unwrap();
    rig.left(0.5);
    let held = keys.press("E4", 0.5).unwrap();
    rig.left(0.5);
    rig.renderer.set_rate(48_000).unwrap();
    rig.left(0.25);
    held.release();
    rig.left(0.25);
    keys.strike("G4", 0.5).unwrap();
    rig.left(0.5);
    after(&rig);
    rig.left(0.5);

    let song = looper.song();
    let notes: Vec<_> = song.recordings().flat_map(|recording| recording.notes()).collect();
    let loop_audio::NoteKind::Sustained(length) = notes[1].kind else { panic!("{notes:?}") };
    (notes.iter().map(|it| song.tempo.seconds_in(it.at)).collect(), song.tempo.seconds_in(length))
}

#[track_caller]
fn assert_as_played((starts, length): (Vec<f64>, f64)) {
    assert_eq!(starts.len(), 3);
    for (found, played) in starts.into_iter().chain([length]).zip([0.0, 0.5, 1.5, 0.75]) {
        assert_near(found, played, 0.01);
    }
}

#[test]
fn a_take_keeps_its_times() {
    let record = |rig: &Rig| _ = rig.engine.looper().record(When::NextCycle).unwrap();
    assert_as_played(played_across_a_change(record, |_| {}));
}

#[test]
fn a_free_take_keeps_its_times() {
    let plan = TakePlan { free: true, ..TakePlan::default() };
    let record = |rig: &Rig| _ = rig.engine.looper().record(plan).unwrap();
    let finish = |rig: &Rig| rig.engine.looper().finish_take().unwrap();
    assert_as_played(played_across_a_change(record, finish));
}

#[test]
fn a_capture_keeps_its_times() {
    let play = |rig: &Rig| rig.engine.looper().play().unwrap();
    let capture = |rig: &Rig| _ = rig.engine.looper().capture().unwrap();
    assert_as_played(played_across_a_change(play, capture));
}
