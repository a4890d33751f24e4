//! Bends and other expressions: live, recorded, replayed, undone, saved and logged.

use loop_audio::{
    Action, Config, Expression, RecordingId, ScriptRender, SongFile, TakePlan, When,
    hands::{Axis, Face, Region, StickId},
    midi::{self, MidiFile},
};
use loopwood_tests::greatest_difference;

use crate::rig::*;

const FIRST: RecordingId = RecordingId(1);

/// Returns the cents above A4 of a sine, over the 20 ms from `second`, by its zero crossings.
pub fn cents_at(audio: &[f32], second: f64) -> f64 {
    let first = (second * RATE) as usize;
    let crossing = |frame: usize| {
        let (this, next) = (f64::from(audio[2 * frame]), f64::from(audio[2 * frame + 2]));
        (this < 0.0 && next >= 0.0).then(|| frame as f64 + this / (this - next))
    };
    let crossings: Vec<_> = (first..first + 960).filter_map(crossing).collect();
    let period = (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f64;
    1200.0 * (RATE / period / 440.0).log2()
}

/// Records a theremin whose hand sweeps and trembles, tracked at 72 Hz, and plays one more cycle.
fn theremin(config: Config) -> Rig {
    let mut rig = Rig::with(config);
    let pitch = Action::ExpressNote("keys".into(), "A4".into(), Expression::Pitch, None);
    let (hands, axes) = (rig.engine.hands(), [Some(Axis::new(pitch, -12.0, 12.0)), None, None]);
    let field = Region::new(Face::rectangle(1.0, 1.0), 1.0);
    hands.add_region(field, Some((&rig.keys, "A4".into())), axes).unwrap();
    rig.looper.record(When::Now).unwrap();
    for frame in 7..137 {
        let second = f64::from(frame) / 72.0;
        let x = 0.45 * (second - 1.0) + 0.02 * (std::f64::consts::TAU * 6.0 * second).sin();
        let now = rig.until(second).offline.now();
        hands.move_stick(StickId(0), [x as f32, 0.5, 0.0], now).unwrap();
    }
    hands.lose_stick(StickId(0));
    rig.until(4.0);
    rig
}

/// Returns the most cents by which two glides differ. Each starts at its given second.
fn worst_cents((one, start): (&[f32], f64), (other, other_start): (&[f32], f64)) -> f64 {
    let error = |at: f64| (cents_at(one, start + at) - cents_at(other, other_start + at)).abs();
    (12..185).map(|step| error(f64::from(step) / 100.0)).fold(0.0, f64::max)
}

#[test]
fn a_glide_from_poses_at_72_hz_replays_within_5_cents() {
    let rig = theremin(Config::default());
    assert!(cents_at(&rig.audio, 1.8) - cents_at(&rig.audio, 0.2) > 1500.0);
    let worst = worst_cents((&rig.audio, 0.0), (&rig.audio, 2.0));
    println!("the replay is within {worst:.2} cents");
    assert!(worst < 5.0, "{worst}");
}

#[test]
fn a_glide_survives_saving_and_a_midi_file() {
    let live = theremin(Config::default());
    let dir = tempfile::tempdir().unwrap();
    live.looper.save(dir.path().join("song.ron")).unwrap();
    let saved = SongFile::load(dir.path().join("song.ron")).unwrap();
    assert_eq!(*saved.song(), *live.looper.song_file().song());

    let bytes = midi::export(&saved, &Default::default()).unwrap().bytes;
    let options = midi::RecordOptions { instrument: Some(keys()), ..Default::default() };
    let imported = MidiFile::parse(&bytes, "song.mid").unwrap().record(&options).unwrap().song;
    // A MIDI file's values come 5 ms apart, and each glides for that long again.
    for (song, late, cents) in [(saved, 0.0, 5.0), (imported, 0.005, 8.0)] {
        let mut rig = Rig::new();
        rig.looper.open(song).unwrap();
        rig.looper.play().unwrap();
        let worst = worst_cents((&live.audio, 0.0), (&rig.until(2.0).audio, late));
        assert!(worst < cents, "{worst}");
    }
}

#[test]
fn a_logged_glide_renders_the_same_samples() {
    let rig = theremin(Config { log_performance: true, ..Config::default() });
    let (mut render, mut audio) =
        (ScriptRender::new(rig.engine.performance().unwrap()).unwrap(), vec![]);
    while let Some(piece) = render.next_piece().unwrap().filter(|_| audio.len() < rig.audio.len()) {
        audio.extend_from_slice(piece);
    }
    assert_eq!(greatest_difference(&audio[..rig.audio.len()], &rig.audio), 0.0);
}

#[test]
fn a_bend_moves_only_the_notes_of_whoever_made_it() {
    let mut rig = Rig::new();
    rig.looper.record(When::Now).unwrap();
    rig.keys.bend(2.0).unwrap();
    rig.hold(0.1, 1.5, 69);
    rig.until(2.0).keys.bend(-1.0).unwrap();
    rig.hold(2.1, 3.5, 60);
    let [recorded, live] = [71, 59].map(|key| rig.level(key, 2.3, 3.3));
    assert_near(recorded, KEY_LEVEL, 1e-3);
    assert_near(live, KEY_LEVEL, 1e-3);
}

#[test]
fn an_overdubbed_curve_moves_the_earlier_notes_until_it_is_undone() {
    let mut rig = Rig::playing(&[r#""keys": [(0, "A4", 1, 3.9)]"#]);
    rig.looper
        .record(TakePlan { overdub: Some(FIRST), when: When::Now, ..TakePlan::default() })
        .unwrap();
    rig.until(1.0).keys.bend(3.0).unwrap();
    rig.until(1.5).keys.bend(0.0).unwrap();
    rig.until(4.0).looper.undo().unwrap();
    rig.until(6.0);
    let cents = [2.5, 3.2, 3.7, 5.2].map(|second| cents_at(&rig.audio, second).round());
    assert_eq!(cents, [0.0, 300.0, 0.0, 0.0]);
}

#[test]
fn a_seek_lands_on_the_curves_value() {
    let mut rig = Rig::playing(&[r#""keys": [(0, "A4", 1, 4)]"#]);
    let rise = vec![(Expression::Pitch, vec![(0.0, Some(0.0)), (4.0, Some(4.0))])];
    rig.looper.set_curves(FIRST, &rig.keys, rise).unwrap();
    rig.until(0.1).looper.seek(0.5).unwrap();
    assert_near(cents_at(&rig.until(0.3).audio, 0.19), 220.0, 1.0);
}

#[test]
fn gain_and_pressure_glide_without_a_step() {
    for (expression, value, factor) in
        [(Expression::Gain, 0.25, 0.25), (Expression::Pressure, 1.0, 2.0)]
    {
        let mut rig = Rig::new();
        let held = rig.keys.press("A4", 1.0).unwrap();
        rig.until(0.5006);
        held.express(expression, value).unwrap();
        assert_near(rig.until(1.0).level(69, 0.6, 1.0), KEY_LEVEL * factor, 1e-3);
        let steps = rig.audio[9600..].windows(3).map(|it| f64::from((it[2] - it[0]).abs()));
        let steepest_sine =
            KEY_LEVEL * f64::max(factor, 1.0) * std::f64::consts::TAU * 440.0 / RATE;
        assert!(steps.fold(0.0, f64::max) < 1.05 * steepest_sine);
    }
}

#[test]
fn brightness_changes_the_treble_and_leaves_the_bass() {
    let mut rig = Rig::new();
    rig.keys.express(Expression::Brightness, 0.0).unwrap();
    let _held = [24, 117].map(|key| rig.keys.press(key, 1.0).unwrap());
    let [bass, treble] = [24, 117].map(|key| rig.until(1.0).level(key, 0.2, 1.0) / KEY_LEVEL);
    assert!(bass > 0.95 && treble < 0.2, "{bass} {treble}");
}

#[test]
fn values_out_of_range_are_refused() {
    let rig = Rig::new();
    let held = rig.keys.press(60, 1.0).unwrap();
    for value in [97.0, f32::NAN] {
        assert!(rig.keys.bend(value).is_err() && held.express(Expression::Pitch, value).is_err());
    }
    assert!(held.express(Expression::Controller(1), 0.5).is_err());
    assert!(rig.keys.express(Expression::Controller(128), 0.5).is_err());
    assert_eq!(rig.keys.expression(Expression::Pitch), Ok(None));
}

#[test]
fn a_bend_over_four_octaves_and_back_has_no_click() {
    let mut rig = Rig::playing(&[r#""keys": [(0, "A4", 1, 4)]"#]);
    let sweep = [(0.0, -12.0), (2.0, 36.0), (4.0, -12.0)].map(|(beat, it)| (beat, Some(it)));
    rig.looper.set_curves(FIRST, &rig.keys, vec![(Expression::Pitch, sweep.into())]).unwrap();
    let left = Vec::from_iter(rig.until(1.9).audio.iter().step_by(2).map(|&it| f64::from(it)));
    // For a sine, the sum of a sample's neighbours is that sample times twice the cosine of the
    // step.
    let error = |(frame, it): (usize, &[f64])| {
        let semitones = 36.0 - 48.0 * ((frame + 1) as f64 / RATE - 1.0).abs();
        let step = std::f64::consts::TAU * 440.0 * (semitones / 12.0).exp2() / RATE;
        (it[0] + it[2] - 2.0 * step.cos() * it[1]).abs()
    };
    let worst = left.windows(3).enumerate().skip(4800).map(error).fold(0.0, f64::max);
    assert!(worst < 0.005 * KEY_LEVEL, "{worst}");
}

#[test]
fn a_pause_between_two_bends_leaves_the_start_of_the_curve_alone() {
    let mut rig = Rig::new();
    rig.looper.record(When::Now).unwrap();
    rig.hold(0.1, 0.4, 69);
    rig.until(0.5).keys.bend(2.0).unwrap();
    rig.until(1.0).looper.pause();
    rig.until(6.0).looper.play().unwrap();
    rig.until(6.5).keys.bend(3.0).unwrap();
    assert_near(cents_at(&rig.until(7.5).audio, 7.2), 0.0, 1.0);
}

#[test]
fn a_note_for_the_future_starts_with_its_own_bend_and_is_recorded_with_it() {
    let mut rig = Rig::new();
    rig.looper.record(When::Now).unwrap();
    let time = rig.offline.now() + std::time::Duration::from_millis(100);
    let held = rig.keys.press_at("A4", 1.0, time).unwrap();
    held.express_at(Expression::Pitch, 1.0, time).unwrap();
    rig.until(0.5);
    held.release();
    rig.until(2.5);
    assert_eq!([0.11, 2.11].map(|second| cents_at(&rig.audio, second).round()), [100.0; 2]);
}

#[test]
fn each_note_keeps_its_own_curve_through_two_merges() {
    let note = |it| format!(r#""keys": [({it}, "A4", 1, 0.5, None, 1, [(Pitch, [(0, {it})])])]"#);
    let mut rig = Rig::playing(&[&note(1), &note(2), &note(3)]);
    [2, 3].into_iter().for_each(|id| rig.looper.merge(FIRST, RecordingId(id)).unwrap());
    rig.until(2.0);
    assert_eq!([0.6, 1.1, 1.6].map(|it| cents_at(&rig.audio, it).round()), [100.0, 200.0, 300.0]);
}

#[test]
fn an_overdubbed_bend_that_lasts_to_the_end_leaves_the_start_unbent() {
    let mut rig = Rig::playing(&[r#""keys": [(0, "A4", 1, 3.9)]"#]);
    rig.looper.record(TakePlan { overdub: Some(FIRST), ..When::Now.into() }).unwrap();
    rig.until(1.0).keys.bend(2.0).unwrap();
    rig.until(6.0);
    assert_eq!([2.5, 3.5, 4.5].map(|it| cents_at(&rig.audio, it).round()), [0.0, 200.0, 0.0]);
}
