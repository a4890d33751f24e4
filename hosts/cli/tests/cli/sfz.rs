//! The sound of imported SFZ files, against levels that were measured in sfizz.
//!
//! In each text, `P`, `Q` and `R` stand for a region with a sine of 400, 1,000 and 2,500 Hz. `PQ`
//! is a second of P and then Q, `S` has P on the left and Q on the right, and `W` has a sine in
//! each octave.

use std::f64::consts::TAU;

use crate::Folder;

const RATE: f64 = 48_000.0;
const LEVEL: f64 = 0.1;
const P: f64 = 400.0;
const Q: f64 = 1000.0;
const R: f64 = 2500.0;
/// Any level from here down counts as silence.
const SILENT: f64 = -60.0;

/// A key, its MIDI velocity, and the seconds at which it is pressed and released.
pub type Note = (u8, u8, f64, f64);

/// Makes a folder with the samples that the texts name.
pub fn samples() -> Folder {
    let folder = Folder::new();
    let sine = |hertz: f64, at: f64| (LEVEL * (TAU * hertz * at).sin()) as f32;
    let times = || (0..144_000).map(|frame| f64::from(frame) / RATE);
    for (name, hertz) in [("P.wav", P), ("Q.wav", Q), ("R.wav", R)] {
        folder.wav(name, 48_000, times().map(|at| sine(hertz, at)));
    }
    folder.wav("PQ.wav", 48_000, times().map(|at| sine(if at < 1.0 { P } else { Q }, at)));
    let octaves = |at| (0..8).map(|octave| sine(f64::from(70 << octave), at) / 2.0).sum();
    folder.wav("W.wav", 48_000, times().map(octaves));
    let sample_format = hound::SampleFormat::Float;
    let spec =
        hound::WavSpec { channels: 2, sample_rate: 48_000, bits_per_sample: 32, sample_format };
    let mut stereo = hound::WavWriter::create(folder.path("S.wav"), spec).unwrap();
    let sides = times().flat_map(|at| [sine(P, at), 0.7 * sine(Q, at)]);
    sides.for_each(|value| stereo.write_sample(value).unwrap());
    stereo.finalize().unwrap();
    folder
}

/// Returns the SFZ that a text stands for.
pub fn expand(text: &str) -> String {
    let words = text.split_whitespace().map(|word| match word {
        "P" | "Q" | "R" | "PQ" | "S" | "W" => format!("<region> sample={word}.wav"),
        _ => word.into(),
    });
    words.collect::<Vec<_>>().join(" ")
}

/// Imports an SFZ file, and renders `seconds` of some notes on it.
pub fn render(folder: &Folder, sfz: &str, notes: &[Note], seconds: f64) -> Vec<[f32; 2]> {
    folder.run(&format!("preset import {sfz} -o {sfz}.ron"));
    let steps = notes.iter().flat_map(|&(key, velocity, start, end)| {
        let press = format!(r#"Press("it", {key}, {:?})"#, f64::from(velocity) / 127.0);
        [(start, press), (end, format!(r#"Release("it", {key})"#))]
    });
    let mut steps: Vec<_> = steps.filter(|(at, _)| *at < seconds).collect();
    steps.sort_by(|a, b| a.0.total_cmp(&b.0));
    let steps: String = steps.iter().map(|(at, it)| format!("(at: {at:?}, do: {it}),")).collect();
    let instruments = format!(r#"{{"it": "{sfz}.ron"}}"#);
    let script =
        format!("(version: 1, instruments: {instruments}, steps: [{steps}], end: {seconds:?})");
    folder.write("script.ron", script);
    folder.run("render script.ron -o out.wav");
    let mut frames = folder.audio("out.wav").1;
    frames.resize((seconds * RATE) as usize, [0.0; 2]);
    frames
}

/// Returns the level of a frequency on the left in the 20 ms around a time. A plain region is 0 dB.
fn decibels(frames: &[[f32; 2]], at: f64, hertz: f64) -> f64 {
    let window = frames[(at * RATE) as usize - 480..][..960].iter().zip(0..);
    let (sine, cosine) = window.fold((0.0, 0.0), |(sine, cosine), (frame, index)| {
        let value = f64::from(frame[0]) * (1.0 - (TAU * f64::from(index) / 960.0).cos());
        let angle = TAU * hertz * f64::from(index) / RATE;
        (sine + value * angle.sin(), cosine + value * angle.cos())
    });
    (20.0 * (f64::hypot(sine, cosine) / 480.0 / (LEVEL * 0.5_f64.sqrt())).log10()).max(SILENT)
}

fn play(folder: &Folder, text: &str, notes: &[Note], seconds: f64) -> Vec<[f32; 2]> {
    folder.write("in.sfz", expand(text));
    render(folder, "in.sfz", notes, seconds)
}

/// A text, some notes, and the decibels that are heard at some seconds and frequencies.
type Case = (&'static str, &'static [Note], &'static [(f64, f64, f64)]);

const HELD: &[Note] = &[(60, 127, 0.0, 1.0)];
const TWICE: &[Note] = &[(60, 127, 0.0, 0.2), (60, 127, 0.3, 0.5)];
const TWO_KEYS: &[Note] = &[(60, 127, 0.0, 1.0), (61, 127, 0.25, 1.0)];

#[rustfmt::skip]
const CASES: &[Case] = &[
    ("P ampeg_release=2", HELD, &[(0.5, P, 0.0), (1.5, P, -20.0), (2.0, P, -39.0)]),
    (
        "P ampeg_hold=0.2 ampeg_decay=2 ampeg_sustain=10",
        HELD, &[(0.45, P, -10.0), (0.98, P, -20.0)],
    ),
    (
        "P amp_velcurve_40=1",
        &[(60, 20, 0.0, 0.2), (60, 40, 0.3, 0.5)], &[(0.1, P, -6.0), (0.4, P, 0.0)],
    ),
    ("<control> set_cc30=32 P amplitude_oncc30=100", HELD, &[(0.1, P, -12.0)]),
    ("<control> set_cc10=64 P pan=-100 pan_oncc10=200", HELD, &[(0.1, P, 0.0)]),
    (
        "<control> set_hdcc30=1 P amp_veltrack=0 amp_veltrack_oncc30=100",
        &[(60, 40, 0.0, 1.0)], &[(0.1, P, -20.0)],
    ),
    ("<control> set_cc30=127 P ampeg_release_oncc30=3", HELD, &[(1.5, P, -13.0)]),
    ("<control> set_cc30=127 PQ offset_oncc30=48000", HELD, &[(0.1, Q, 0.0), (0.1, P, SILENT)]),
    ("R cutoff=800", HELD, &[(0.1, R, -20.0)]),
    ("P xfin_lovel=60 xfin_hivel=120 amp_veltrack=0", &[(60, 75, 0.0, 1.0)], &[(0.1, P, -6.0)]),
    ("P delay=0.25", HELD, &[(0.1, P, SILENT), (0.3, P, 0.0)]),
    (
        "<group> seq_length=3 P seq_position=1 Q seq_position=2 R seq_position=3
         <group> seq_length=3 P seq_position=1 Q seq_position=2 R seq_position=3",
        TWICE, &[(0.1, P, 6.0), (0.1, Q, SILENT), (0.4, Q, 6.0), (0.4, R, SILENT)],
    ),
    (
        "<group> seq_length=2 P seq_position=1 Q seq_position=2 volume=-12 tune=100",
        TWICE, &[(0.1, P, 0.0), (0.4, 1059.5, -12.0), (0.4, P, SILENT)],
    ),
    (
        "<group> seq_length=2 PQ seq_position=1 end=47999 PQ seq_position=2 offset=48000",
        &[(60, 127, 0.0, 1.2), (60, 127, 1.3, 1.5)],
        &[(0.1, P, 0.0), (1.1, Q, SILENT), (1.4, Q, 0.0)],
    ),
    (
        "P key=60 group=5 off_by=6 <region> sample=*silence key=61 group=6",
        TWO_KEYS, &[(0.2, P, 0.0), (0.3, P, SILENT)],
    ),
    (
        "P key=60 group=5 off_by=6 off_mode=time off_time=2 Q key=61 group=6",
        TWO_KEYS, &[(0.5, P, -10.0)],
    ),
    (
        "PQ loop_mode=loop_sustain loop_start=0 loop_end=23999 ampeg_release=40",
        &[(60, 127, 0.0, 1.4)], &[(1.3, P, 0.0), (2.1, Q, -1.4), (2.1, P, SILENT)],
    ),
    ("P Q trigger=release rt_decay=6", HELD, &[(0.5, Q, SILENT), (1.2, Q, -6.0)]),
    (
        "<global> sw_lokey=12 sw_hikey=15 sw_default=14 P sw_lolast=13 sw_hilast=15",
        HELD, &[(0.1, P, 0.0)],
    ),
    (
        "<global> sw_lokey=12 sw_hikey=15 sw_default=13 lokey=20 P sw_last=12 Q sw_last=13",
        HELD, &[(0.1, P, SILENT), (0.1, Q, 0.0)],
    ),
    ("<control> default_path=no/ <control> P", HELD, &[(0.1, P, 0.0)]),
    ("<control> note_offset=12 P", &[(72, 127, 0.0, 1.0)], &[(0.1, P, 0.0)]),
    ("P hikey=70offset=9", HELD, &[(0.1, P, 0.0)]),
];

#[test]
fn each_family_of_opcodes_has_the_levels_that_sfizz_gives_it() {
    let folder = samples();
    for (text, notes, expected) in CASES {
        let frames =
            play(&folder, text, notes, expected.iter().fold(0.0, |last, it| it.0.max(last)) + 0.1);
        for &(at, hertz, level) in *expected {
            let heard = decibels(&frames, at, hertz);
            assert!((heard - level).abs() <= 0.7, "{text}: {hertz} Hz at {at} s is {heard} dB");
        }
    }
}

#[test]
fn chance_and_a_sequence_each_choose_one_take_for_every_strike() {
    let text = "P hirand=0.4 Q lorand=0.4 <group> seq_length=2 R seq_position=1 R seq_position=2";
    let starts = || (0..100).map(|strike| 0.1 * f64::from(strike));
    let notes: Vec<_> = starts().map(|at| (60, 127, at, at + 0.06)).collect();
    let frames = play(&samples(), text, &notes, 10.0);
    let heard = starts().map(|at| [P, Q, R].map(|it| decibels(&frames, at + 0.03, it).abs() < 0.5));
    let heard: Vec<_> = heard.collect();
    assert!(heard.iter().all(|[p, q, r]| p != q && *r), "{heard:?}");
    assert!((25..=55).contains(&heard.iter().filter(|[p, ..]| *p).count()));
}

#[test]
fn a_random_level_spreads_from_the_written_level_upwards() {
    let starts = || (0..50).map(|strike| 0.1 * f64::from(strike));
    let notes: Vec<_> = starts().map(|at| (60, 127, at, at + 0.06)).collect();
    let frames = play(&samples(), "P amp_random=6", &notes, 5.0);
    let mut levels: Vec<_> = starts().map(|at| decibels(&frames, at + 0.03, P)).collect();
    levels.sort_by(f64::total_cmp);
    assert!((-0.1..1.0).contains(&levels[0]) && (5.0..6.1).contains(&levels[49]), "{levels:?}");
}
