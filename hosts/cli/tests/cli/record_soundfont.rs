//! `record --soundfont`, and the presets that it writes.

use std::fs;

use crate::{
    Folder, assert_says,
    general_midi::{MIXED, assert_is_mixed, folder_with, levels, presets, voiced},
    record::Track,
    soundfont::{
        tone,
        writer::{Font, Gen::SampleId, zone},
    },
};

const RECORD: &str = "record in.mid -o out.ron --soundfont font.sf2";

/// Makes a folder with a MIDI file and a font. The font has "Test" as program 0, and `more`.
fn folder(track: Track, more: &[(u16, u16, &'static [u8])]) -> Folder {
    let mut font = Font::of(vec![zone(&[(SampleId, 0)])], vec![tone(&[0.5], 500)]);
    for &(bank, number, name) in more {
        font.programs.push((bank, number, name, font.programs[0].3.clone()));
    }
    let folder = folder_with(track);
    folder.write("font.sf2", font.bytes());
    folder
}

fn preset_files(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("out-presets")).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_missing_program_falls_back_on_bank_0_and_then_on_program_0() {
    let track: Track = &[
        (0, &[0xb0, 0, 8, 0, 0xc0, 24, 0, 0x90, 60, 90]),
        (10, &[0xb1, 0, 9, 0, 0xc1, 24, 0, 0x91, 60, 90]),
        (20, &[0xc2, 25, 0, 0x92, 60, 90]),
        (30, &[0xc9, 16, 0, 0x99, 36, 90]),
    ];
    let more: [(_, _, &[u8]); 3] =
        [(0, 24, b"Guitar"), (8, 24, b"../Uke \"2\""), (128, 0, b"Test")];
    let with_drums = folder(track, &more);
    assert_says(&with_drums.run(RECORD), &["no program 24 of bank 9, so program 24 of bank 0"]);
    assert_eq!(
        presets(&voiced(&with_drums, "out.ron")),
        ["../Uke \"2\"", "Guitar", "Test", "Test"]
    );
    let files = ["000-000-test.ron", "000-024-guitar.ron", "008-024-uke-2.ron", "128-000-test.ron"];
    assert_eq!(preset_files(&with_drums), files);
    assert_says(&with_drums.text("out.ron"), &files);

    let without = folder(track, &[]);
    assert_says(&without.run(RECORD), &["no program 16 of bank 128, so a built-in preset"]);
    assert_eq!(presets(&voiced(&without, "out.ron")), ["Test", "Test", "Test", "kit"]);
}

#[test]
fn volume_and_pan_are_applied_once_even_with_no_program_change() {
    let folder = folder(&MIXED[1..], &[]);
    folder.run(RECORD);
    folder.run("render out.ron -o out.wav");
    let (_, audio) = folder.audio("out.wav");
    assert_is_mixed(&audio);

    let steps = r#"[(at: 0.0, do: Press("a", 69, 0.7874))]"#;
    let instruments = r#"{ "a": "out-presets/000-000-test.ron" }"#;
    folder.write("a.ron", format!("(version: 1, instruments: {instruments}, steps: {steps})"));
    folder.run("render a.ron -o a.wav");
    assert!((levels(&audio, 0)[0] - levels(&folder.audio("a.wav").1, 0)[0]).abs() < 0.1);
}

#[test]
fn an_identical_preset_is_used_again_and_an_edited_one_is_left_alone() {
    let folder = folder(MIXED, &[]);
    folder.run(RECORD);
    folder.run(RECORD);
    assert_eq!(preset_files(&folder), ["000-000-test.ron"]);

    let edited = folder.text("out-presets/000-000-test.ron").replacen('(', "(width: 0.5,", 1);
    folder.write("out-presets/000-000-test.ron", &edited);
    folder.run("record in.mid --onto out.ron --soundfont font.sf2");
    assert_eq!(folder.text("out-presets/000-000-test.ron"), edited);
    assert_says(&folder.text("out.ron"), &["000-000-test.ron", "000-000-test-2.ron"]);
}

#[test]
fn a_failed_recording_leaves_no_presets() {
    let folder = folder(&[(3000, &[0x90, 60, 90])], &[]);
    let before = folder.names();
    for (code, arguments, cause) in [
        (1, "-o out.ron --soundfont font.sf2 --bars 1", "no notes to record"),
        (1, "-o out.ron --soundfont in.mid", "not an SF2 or SF3"),
        (1, "-o font.sf2 --soundfont font.sf2", "must be a .ron file"),
        (2, "-o out.ron --soundfont font.sf2 --instrument kit", "cannot be used with"),
    ] {
        assert_says(&folder.exits(code, &format!("record in.mid {arguments}")), &[cause]);
        assert_eq!(folder.names(), before);
    }
}

#[test]
fn an_unplayable_program_falls_back_too() {
    let folder = folder(&[(0, &[0xc0, 24, 0, 0x90, 60, 90])], &[]);
    let mut font = Font::of(vec![zone(&[(SampleId, 0)])], vec![tone(&[0.5], 500)]);
    font.programs.push((0, 24, b"Empty", Vec::new()));
    folder.write("font.sf2", font.bytes());
    assert_says(&folder.run(RECORD), &["cannot play program 24 of bank 0, so program 0 of bank 0"]);
    assert_says(&folder.text("out.ron"), &["000-000-test.ron"]);
}

#[test]
fn a_song_that_is_saved_elsewhere_keeps_the_instruments_that_it_has() {
    let folder = folder(MIXED, &[]);
    folder.run(RECORD);
    folder.run("record in.mid --onto out.ron --soundfont font.sf2 -o new.ron");
    assert_eq!(folder.text("new.ron").matches("000-000-test").count(), 1);
    assert!(!folder.path("new-presets").exists());
}
