//! `preset import` of a SoundFont, and the other commands on the preset that it writes.

#[path = "../../../../note-library/tests/library/soundfont/writer.rs"]
pub mod writer;

use std::f32::consts::TAU;

use self::writer::{Font, FontSample, Gen::*, zone};
use crate::{Folder, assert_says};

/// Returns a sample of 441 Hz, which is 4 cents above A4, with harmonics at these levels. All but
/// its first ten periods loop.
pub fn tone(harmonics: &[f32], periods: u32) -> FontSample {
    let value = |frame: u32| {
        let phase = TAU * frame as f32 / 100.0;
        harmonics.iter().zip(1..).map(|(level, n)| level * (n as f32 * phase).sin()).sum::<f32>()
    };
    let period: Vec<_> = (0..100).map(value).collect();
    let (frames, looped) = (period.repeat(periods as usize), 1000..100 * (periods - 1));
    FontSample { frames, ogg: None, looped, root: 69, correction: -4 }
}

fn folder_with(name: &str, periods: u32) -> Folder {
    let instrument = vec![zone(&[(InitialFilterFc, 9000), (SampleId, 0)])];
    let mut font = Font::of(instrument, vec![tone(&[0.5], periods)]);
    font.programs.push((128, 8, b"Room", font.programs[0].3.clone()));
    let folder = Folder::new();
    folder.write(name, font.bytes());
    folder
}

/// Renders A4 at full velocity, and returns the left channel's RMS level in each second.
fn levels(folder: &Folder, preset: &str, seconds: usize) -> Vec<f32> {
    let steps = r#"[(at: 0.0, do: Press("a", 69, 1.0))]"#;
    let script = format!(
        r#"(version: 1, instruments: {{"a": "{preset}"}}, steps: {steps}, end: {seconds})"#
    );
    folder.write("script.ron", script);
    folder.run("render script.ron -o out.wav");
    let level =
        |frames: &[[f32; 2]]| (frames.iter().map(|it| it[0] * it[0]).sum::<f32>() / 48e3).sqrt();
    folder.audio("out.wav").1.chunks(48_000).take(seconds).map(level).collect()
}

#[test]
fn without_a_program_the_programs_are_listed_and_nothing_is_written() {
    let folder = folder_with("font.bin", 20);
    let before = folder.names();
    for (options, rows) in [
        ("", "   0       0  Test\n 128       8  Room\n"),
        ("--bank 128", " 128       8  Room\n"),
        ("--bank 128 -o out.ron", " 128       8  Room\n"),
    ] {
        let output = folder.command(&format!("preset import font.bin {options}")).output().unwrap();
        assert_eq!(output.status.code(), Some(options.contains("-o").into()));
        assert_eq!(
            String::from_utf8(output.stdout).unwrap(),
            format!("bank program  name\n{rows}")
        );
    }
    assert_eq!(folder.names(), before);
}

#[test]
fn a_wrong_choice_or_a_wrong_file_is_named() {
    let folder = folder_with("a.sf2", 20);
    folder.write("B.SF3", "<region>");
    for (code, arguments, cause) in [
        (1, "a.sf2 --program 8 -o out.ron", "a.sf2: bank 0 has no program 8"),
        (1, "a.sf2 --program 0 -o a.sf2", "a.sf2"),
        (1, "B.SF3", "B.SF3: not an SF2 or SF3 SoundFont"),
        (2, "a.sf2 --program 0", "--output"),
        (2, "c.sfz", "--output"),
    ] {
        assert_says(&folder.exits(code, &format!("preset import {arguments}")), &[cause]);
    }
    assert_eq!(folder.names(), ["B.SF3", "a.sf2", "song.ron"]);
}

/// The level of a sine of 0.5, at the master gain of 0.5, the starting volume of 100, and centred.
const LEVEL: f32 = 0.5 * 0.5 * (100.0 * 100.0 / (127.0 * 127.0)) / 2.0;

#[test]
fn an_imported_program_passes_its_check_and_bakes() {
    let folder = folder_with("a.sf2", 500);
    folder.run("preset import a.sf2 --program 0 -o a.ron");
    assert_says(&folder.run("preset check a.ron"), &["no problems"]);
    folder.run("preset bake a.ron -o baked --from A4 --to A4");
    for preset in ["a.ron", "baked/Test.ron"] {
        let level = levels(&folder, preset, 1)[0];
        assert!((level / LEVEL - 1.0).abs() < 0.01, "{preset}: {level}");
    }
}

#[test]
fn a_sample_that_is_long_enough_to_stream_plays_to_its_end() {
    let folder = folder_with("a.sf2", 441 * 30);
    folder.run("preset import a.sf2 --program 0 -o a.ron");
    let levels = levels(&folder, "a.ron", 32);
    assert!(levels[..30].iter().all(|it| (it / LEVEL - 1.0).abs() < 0.01), "{levels:?}");
    assert!(levels[31] < 0.01 * LEVEL, "{levels:?}");
}
