use std::collections::HashSet;

use note_library::{Looping, Origin, Preset, PresetKind, Sample};

use crate::{Folder, assert_says, files, key, zone};

#[test]
fn any_sufficient_fields_name_a_note() {
    let folder = Folder::new();
    for fields in [
        r#"octave: 3, index: 1, name: "C#""#,
        "octave: 3, index: 1",
        r#"octave: 3, name: "db""#,
        r#"note: "Cs3""#,
        r#"note: 49, octave: 3, index: 1, name: "C#""#,
    ] {
        let preset = folder.preset(&format!(r#"notes: [({fields}, file: "1.wav")]"#)).unwrap();
        assert_eq!(zone(&preset, 49, 100).root, Some(key(49)), "{fields}");
    }
}

#[test]
fn gaps_take_the_nearest_sample_and_a_tie_pitches_down() {
    let folder = Folder::new();
    let preset = folder.preset(r#"notes: [(note: 64, file: "2.wav"), (note: 60, file: "1.wav")]"#);
    let preset = preset.unwrap();
    let spans: Vec<_> =
        preset.zones().iter().map(|zone| (zone.keys.clone(), files(zone))).collect();
    assert_eq!(spans, [(key(48)..=key(61), vec![1]), (key(62)..=key(76), vec![2])]);
}

#[test]
fn a_range_replaces_the_reach_of_an_octave() {
    let folder = Folder::new();
    let preset = folder.preset(r#"range: ("A0", 62), notes: [(note: 60, file: "1.wav")]"#).unwrap();
    assert_eq!([20, 21, 62, 63].map(|number| preset.has(key(number))), [false, true, true, false]);
}

#[test]
fn layers_cover_every_velocity_once_and_files_are_round_robins() {
    let folder = Folder::new();
    let layers = r#"(up_to: 27, file: "1.wav"), (file: "2.wav"), (files: ["3.wav", "4.wav"])"#;
    let preset = folder.preset(&format!("notes: [(note: 60, layers: [{layers}])]")).unwrap();
    for velocity in 1..=127 {
        let expected: &[usize] = match velocity {
            ..=27 => &[1],
            28..=77 => &[2],
            _ => &[3, 4],
        };
        assert_eq!(files(zone(&preset, 60, velocity)), expected);
    }
}

#[test]
fn gains_multiply_tunings_add_and_other_settings_replace_the_outer_one() {
    let folder = Folder::new();
    let preset = folder.preset(
        r#"gain: 0.5, tune: 10, pan: -1, release: 2, attack: 0.5, looping: Whole,
        notes: [(note: 60, gain: 0.5, pan: 0.25, layers: [
            (file: "4.wav", tune: -4, attack: 0.25, looping: Frames(1, 3)),
        ])]"#,
    );
    let z = preset.unwrap().zones()[0].clone();
    assert_eq!((z.gain, z.tune, z.pan.get(), z.release, z.attack), (0.25, 6.0, 0.25, 2.0, 0.25));
    assert_eq!(z.looping, Looping::Frames(1..3));
}

#[test]
fn a_bare_preset_has_the_documented_defaults() {
    let folder = Folder::new();
    let preset = folder.preset(r#"author: "Zoë", notes: [(note: 60, file: "1.wav")]"#).unwrap();
    assert_eq!((preset.name(), preset.author(), preset.licence()), ("test", Some("Zoë"), None));
    assert_eq!(preset.kind(), PresetKind::Keyboard);
    assert_eq!(*preset.origin(), Origin::File(folder.path("test.ron")));
    let z = &preset.zones()[0];
    assert_eq!((z.gain, z.attack, z.release, z.velocity_tracking), (1.0, 0.0, 0.15, 0.85));
    assert!(!z.one_shot);
}

#[test]
fn a_faulty_note_is_refused_at_its_line() {
    let folder = Folder::new();
    for (note, cause) in [
        (r#"octave: 3, index: 2, name: "C#", file: "1.wav""#, "index 2 contradicts name \"C#\""),
        (r#"note: "C3", octave: 4, file: "1.wav""#, "note C3 contradicts"),
        (r#"octave: 3, index: 12, file: "1.wav""#, "index must be from 0 to 11"),
        (r#"octave: 10, index: 0, file: "1.wav""#, "outside MIDI's range"),
        (r#"octave: 3, file: "1.wav""#, "say which note"),
        (r#"file: "1.wav""#, "say which note"),
        (r#"note: 128, file: "1.wav""#, "from 0 to 127"),
        (r#"note: "C4", file: "1.wav""#, "C4 is listed twice"),
        (r#"note: 1, file: "gone.wav""#, "sample \"gone.wav\": no such file"),
        (r#"note: 1, file: ".""#, "not a file"),
        (r#"note: 1, file: "keys\tom.wav""#, "a backslash starts an escape"),
        (r#"note: 1, file: "keys\c.wav""#, "a backslash starts an escape"),
        (r#"note: 1, flie: "1.wav""#, "flie"),
        ("note: 1", "exactly one of"),
        (r#"note: 1, file: "1.wav", gain: NaN"#, "gain must be from 0 to 16, not NaN"),
        (r#"note: 1, file: "1.wav", looping: Frames(3, 3)"#, "a loop must end after it starts"),
        (r#"note: 1, layers: [(up_to: 90, file: "1.wav")]"#, "above velocity 90"),
        (r#"note: 1, layers: [(up_to: 255, file: "1.wav")]"#, "at most 127"),
        (r#"note: 1, layers: [(up_to: 9, file: "1.wav"), (up_to: 9)]"#, "from soft to hard"),
    ] {
        let fields = format!("notes: [(note: 60, file: \"1.wav\"),\n// A comment.\n({note})]");
        let problem = folder.preset(&fields).unwrap_err();
        assert_says(&problem, "test.ron:4:");
        assert_says(&problem, cause);
    }
}

#[test]
fn a_preset_saved_on_windows_loads_like_a_clean_one() {
    let folder = Folder::new();
    folder.wav("Flûte douce/C4.wav", 1, &[0.5; 7]);
    let text =
        "\u{feff}(\r\nversion: 1,\r\nnotes: [(note: 60, file: \"FLÛTE DOUCE\\\\c4.WAV\")],\r\n)";
    folder.write("Flute.ron", text);
    let preset = Preset::named(r".\flute.RON", folder.path("")).unwrap();
    assert_eq!(files(zone(&preset, 60, 1)), [7]);
}

#[test]
fn sources_are_equal_when_they_name_one_file() {
    let folder = Folder::new();
    let notes = r#"notes: [(note: 60, files: ["1.wav", "./1.WAV", "2.wav"])]"#;
    let presets = [folder.preset(notes).unwrap(), folder.preset(notes).unwrap()];
    let sources: HashSet<_> =
        presets.iter().flat_map(|preset| &preset.zones()[0].samples).collect();
    assert_eq!(sources.len(), 2);
}

#[test]
fn zones_made_in_code_are_checked() {
    let good =
        Folder::new().preset(r#"notes: [(note: 60, file: "1.wav")]"#).unwrap().zones()[0].clone();
    let playing = |rate, channels| {
        let sample = Sample { rate, channels, sustain_loop: None, root_key: None };
        good.clone().with(|it| it.samples = vec![sample.into()])
    };
    let make = |zone| Preset::from_zones("mine", PresetKind::Keyboard, vec![zone]);
    let good = playing(8000.0, vec![vec![0.5]]);
    assert_eq!(*make(good.clone()).unwrap().origin(), Origin::Memory);
    for (zone, cause) in [
        (good.clone().with(|it| it.tune = f32::NAN), "tune must be"),
        (good.clone().with(|it| it.release = f32::INFINITY), "release must be"),
        (good.clone().with(|it| it.samples = vec![]), "there is no sample"),
        (good.clone().with(|it| it.looping = Looping::Frames(0..2)), "the loop from 0 to 2"),
        (playing(f64::NAN, vec![vec![0.5]]), "the sample rate"),
        (playing(8000.0, vec![vec![0.5, f32::NAN]]), "frame 1 is not a finite number"),
        (playing(8000.0, vec![vec![0.5], vec![]]), "the sample's channels differ"),
    ] {
        assert_says(make(zone).unwrap_err(), &format!("mine: zone 0: {cause}"));
    }
}
