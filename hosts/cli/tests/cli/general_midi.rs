//! Records files that have program changes, volumes and pans.

use loop_audio::{Preset, PresetKind, SongFile, midi::Program};

use crate::{
    Folder, assert_says,
    record::{MILLISECONDS, Track, midi},
};

const GM_ON: &[u8] = &[0xf0, 5, 0x7e, 0x7f, 9, 1, 0xf7];

/// A recorded note, with the settings of its recording.
#[derive(Debug)]
pub struct Voiced {
    pub preset: String,
    key: u8,
    volume: f32,
    pan: f32,
}

/// Returns a song's notes, in the order of their starts and then of their keys.
pub fn voiced(folder: &Folder, song: &str) -> Vec<Voiced> {
    let file = SongFile::load(folder.path(song)).unwrap();
    let presets: Vec<_> = file.instruments().map(|(_, preset)| preset.unwrap().name()).collect();
    let recordings = file.song().recordings();
    let mut notes: Vec<_> =
        recordings.flat_map(|it| it.notes().iter().map(|note| (note, it.mix))).collect();
    notes.sort_by_key(|(note, _)| (note.at, note.key));
    let notes = notes.into_iter().map(|(note, mix)| Voiced {
        preset: presets[usize::from(note.instrument.0)].into(),
        key: note.key.get(),
        volume: mix.volume.get(),
        pan: mix.pan.get(),
    });
    notes.collect()
}

pub fn folder_with(track: Track) -> Folder {
    let folder = Folder::new();
    folder.write("in.mid", midi(0, MILLISECONDS, &[track]));
    folder
}

fn record(track: Track, options: &str) -> Vec<Voiced> {
    let folder = folder_with(track);
    folder.run(&format!("record in.mid -o out.ron {options}"));
    voiced(&folder, "out.ron")
}

pub fn presets(notes: &[Voiced]) -> Vec<&str> {
    notes.iter().map(|note| note.preset.as_str()).collect()
}

/// Returns the level in decibels of the left and right channel, in half a second from `second`.
pub fn levels(audio: &[[f32; 2]], second: usize) -> [f32; 2] {
    let frames = &audio[48_000 * second..][..24_000];
    [0, 1].map(|side| 10.0 * frames.iter().map(|it| it[side].powi(2)).sum::<f32>().log10())
}

const BAND: Track = &[
    (0, &[0xc0, 33]),
    (0, &[0xb0, 7, 50]),
    (0, &[0x90, 40, 90]),
    (100, &[0x91, 60, 90]),
    (200, &[0x99, 82, 90]),
    (300, &[0xc0, 12]),
    (400, &[0x90, 72, 90]),
    (500, &[0x80, 40, 0]),
    (500, &[0x80, 72, 0]),
    (600, GM_ON),
    (700, &[0x90, 74, 90]),
    (800, &[0x80, 74, 0]),
];

#[test]
fn each_note_plays_the_program_that_its_channel_has_when_it_starts() {
    let folder = folder_with(BAND);
    folder.run("record in.mid -o out.ron");
    let notes = voiced(&folder, "out.ron");
    assert_eq!(presets(&notes), ["bass", "electric-piano", "kit", "marimba", "electric-piano"]);
    assert_eq!([0, 1, 4].map(|index| notes[index].volume), [0.25, 1.0, 1.0]);
    assert_eq!(folder.heard("out.ron")[0], (40, 0.0, 500.0));
    assert_says(&folder.text("out.ron"), &["\"channel 1\"", "\"channel 10\""]);

    folder.run("record in.mid --onto song.ron --channel 1 --quantize 1/4");
    assert_eq!(voiced(&folder, "song.ron")[0].volume, 0.25);
    assert_eq!(folder.starts("song.ron")[..3], [(40, 0.0), (36, 250.0), (72, 500.0)]);
}

#[test]
fn the_volume_counts_with_one_instrument_and_with_no_program_change() {
    let plain =
        [(record(BAND, "--instrument noise"), "noise"), (record(&BAND[1..4], ""), "triangle")];
    for (notes, preset) in plain {
        assert!(notes.iter().all(|it| it.preset == preset), "{notes:?}");
        assert_eq!([notes[0].volume, notes[1].volume], [0.25, 1.0]);
    }
}

/// Four notes a second apart: at the defaults, at half the volume, at about half the expression
/// too, and a third of the way from the centre to the right.
pub const MIXED: Track = &[
    (0, &[0xc0, 79]),
    (0, &[0x90, 69, 100]),
    (600, &[0x80, 69, 0]),
    (1000, &[0x90, 69, 100]),
    (1000, &[0xb0, 7, 50]),
    (1600, &[0x80, 69, 0]),
    (2000, &[0xb0, 11, 64]),
    (2000, &[0x90, 69, 100]),
    (2600, &[0x80, 69, 0]),
    (3000, &[0xb0, 121, 0]),
    (3000, &[0xb0, 10, 85]),
    (3000, &[0x90, 69, 100]),
    (3600, &[0x80, 69, 0]),
];

/// Checks a render of [`MIXED`] against General MIDI's formulas: 40 log(value) for the level, and
/// the cosine and sine of 60 degrees for the pan.
#[track_caller]
pub fn assert_is_mixed(audio: &[[f32; 2]]) {
    let expected = [[-12.04, -12.04], [-23.94, -23.94], [-15.05, -10.28]];
    for (second, expected) in (1..).zip(expected) {
        for side in [0, 1] {
            let level = levels(audio, second)[side] - levels(audio, 0)[side];
            assert!((level - expected[side]).abs() < 0.2, "note {second}, side {side}: {level}");
        }
    }
}

#[test]
fn volume_expression_and_pan_follow_general_midi() {
    let folder = folder_with(MIXED);
    folder.run("record in.mid -o out.ron");
    folder.run("render out.ron -o out.wav");
    assert_is_mixed(&folder.audio("out.wav").1);
}

#[test]
fn a_note_swells_from_silence() {
    let folder = folder_with(&[
        (0, &[0xc0, 79]),
        (0, &[0xb0, 11, 0]),
        (0, &[0x90, 69, 90]),
        (900, &[0xb0, 11, 64]),
        (1900, &[0xb0, 11, 127]),
        (2900, &[0x80, 69, 0]),
    ]);
    folder.run("record in.mid -o out.ron");
    folder.run("render out.ron -o out.wav");
    let [first, second, third] = [0, 1, 2].map(|it| levels(&folder.audio("out.wav").1, it)[0]);
    assert!(first < -100.0 && (third - second - 11.9).abs() < 0.2, "{first} {second} {third}");
}

#[test]
fn a_mix_that_never_rests_loses_no_note_and_stays_near_its_course() {
    let mut events = vec![(0, vec![0xc0, 79])];
    let mixes = (0..1000).map(|step| (27 + step % 100, step * 7 % 128));
    for ((volume, pan), tick) in mixes.clone().zip((0..).step_by(4)) {
        let messages = [[0xb0, 7, volume as u8], [0xb0, 10, pan as u8], [0x90, 60, 90]];
        events.extend(messages.map(|message| (tick, message.to_vec())));
        events.push((tick + 2, vec![0x80, 60, 0]));
    }
    let track: Vec<_> = events.iter().map(|(tick, bytes)| (*tick, &bytes[..])).collect();
    let notes = record(&track, "");
    assert_eq!(notes.len(), 1000);
    for (note, (volume, pan)) in notes.iter().zip(mixes) {
        let error = 20.0 * note.volume.log10() - 40.0 * (volume as f32 / 100.0).log10();
        let is_on_its_side = (pan - 64_i32).abs() < 8 || (note.pan > 0.0) == (pan > 64);
        assert!(error.abs() <= 2.0 && is_on_its_side, "{note:?} for {volume}, {pan}");
    }
}

#[test]
fn every_program_has_a_keyboard_and_no_key_is_lost() {
    for number in 0..128 {
        let name = Program { bank: 0, number }.nearest_builtin();
        assert!(
            !matches!(name, "kit" | "metronome") && Preset::builtin_names().any(|it| it == name)
        );
    }
    let track: Track =
        &[(0, &[0xc0, 80]), (0, &[0x90, 0, 90]), (1, &[0x90, 60, 90]), (2, &[0x90, 127, 90])];
    let notes = record(track, "");
    assert_eq!(presets(&notes), ["pad", "pulse-50", "pad"]);
    assert_eq!(Vec::from_iter(notes.iter().map(|note| note.key)), [0, 60, 127]);
}

#[test]
fn built_ins_survive_an_export_even_past_the_first_port() {
    let is_keyboard = |name: &&str| Preset::builtin(name).unwrap().kind() == PresetKind::Keyboard;
    let keyboards: Vec<_> = Preset::builtin_names().filter(is_keyboard).collect();
    let names = [&keyboards[..], &keyboards[..7]].concat();
    let (mut instruments, mut notes) = (String::new(), String::new());
    for (index, name) in names.iter().enumerate() {
        instruments += &format!(r#""{index}": "{name}", "#);
        notes += &format!(r#""{index}": [(0.0, {}, 0.5, 1.0)], "#, 40 + index);
    }
    let folder = Folder::new();
    let sections = format!(r#"[(name: "a", bars: 1, recordings: [(notes: {{ {notes} }})])]"#);
    let song = format!("(version: 1, instruments: {{ {instruments} }}, sections: {sections})");
    folder.write("song.ron", song);
    folder.run("export song.ron -o out.mid");
    folder.run("record out.mid -o back.ron");
    assert_eq!(presets(&voiced(&folder, "back.ron")), names);
}
