use std::{f32::consts::TAU, fs};

use note_library::{Draft, Preset, PresetCheck, Problem, Scan, parse_key, pitch_name};

use crate::{Folder, assert_says, corpus, key, plays, zone};

/// Writes a sine at a pitch on MIDI's scale into the folder `in`.
fn note(folder: &Folder, name: &str, pitch: f32) {
    let step = TAU * 440.0 * ((pitch - 69.0) / 12.0).exp2() / 22_050.0;
    let length = if pitch < 48.0 { 14_000 } else { 4000 };
    let frames: Vec<f32> = (0..length).map(|frame| 0.5 * (frame as f32 * step).sin()).collect();
    folder.wav(&format!("in/{name}"), 1, &frames);
}

fn with_notes(notes: &[(&str, f32)]) -> Folder {
    let folder = Folder::new();
    notes.iter().for_each(|(name, pitch)| note(&folder, name, *pitch));
    folder
}

fn with_clicks(names: &[&str]) -> Folder {
    let folder = Folder::new();
    names.iter().for_each(|name| _ = folder.wav(&format!("in/{name}"), 1, &[0.5, -0.5]));
    folder
}

fn scan_with(folder: &Folder, scan: Scan) -> Result<(Preset, Draft), Problem> {
    let draft = scan.run(folder.path("in"), folder.path("out.ron"))?;
    Ok((Preset::load(folder.write("out.ron", &draft.text)).unwrap(), draft))
}

fn scan(folder: &Folder) -> (Preset, Draft) {
    scan_with(folder, Scan::default()).unwrap()
}

#[test]
fn every_convention_gives_the_key_that_the_sample_sounds() {
    for [first, second] in [
        ["triangle-3-1-C#.wav", "triangle-3-10-A#.wav"],
        ["pulse_25_3_1_Cs.wav", "pulse_25_3_10_As.wav"],
        ["C#3v16.wav", "A#3v16.wav"],
        ["Cs3.wav", "AS3.WAV"],
        ["AltRecorder_SusVib_C#2_rr1_Main.wav", "AltRecorder_SusVib_A#2_rr1_Main.wav"],
        ["KSHarp_C#3_f1.wav", "KSHarp_A#3_f1.wav"],
        ["db2_f_rr2_cnd.wav", "bb2_f_rr2_cnd.wav"],
        ["B3 Orgue é D♭4.wav", "B3 Orgue é B♭4.wav"],
        ["DX7_049.wav", "DX7_058.wav"],
        ["01 GrandC#3.wav", "02 GrandA#3.wav"],
        ["C#3/{a}.wav", "A#3/{a}.wav"],
    ] {
        let (preset, _) = scan(&with_notes(&[(first, 49.0), (second, 58.0)]));
        for (number, name) in [(49, first), (58, second)] {
            let zone = zone(&preset, number, 100);
            assert_eq!((zone.root, zone.tune), (Some(key(number)), 0.0), "{name}");
            assert!(zone.samples[0].path().unwrap().ends_with(name), "{name}");
        }
    }
}

#[test]
fn a_regular_keyboard_is_one_line_and_a_flat_note_is_tuned() {
    let folder = Folder::new();
    let names = ["C", "Cs", "D", "Ds", "E", "F", "Fs", "G", "Gs", "A", "As", "B"];
    for number in 48..72_u8 {
        let (octave, index) = (number / 12 - 2, usize::from(number % 12));
        let pitch = f32::from(number) - if number == 50 { 0.3 } else { 0.0 };
        note(&folder, &format!("p_12_{octave}_{index}_{}.wav", names[index]), pitch);
    }
    let (preset, draft) = scan(&folder);
    assert_says(
        &draft.text,
        r#"to: "B4", middle_c: "C3", pattern: "in/p_12_{octave}_{index}_{name_s}"#,
    );
    assert_eq!(draft.text.lines().count(), 9, "{}", draft.text);
    assert_eq!(plays(&preset, 61, 64), ["p_12_3_1_Cs.wav"]);
    assert_eq!([49, 50].map(|number| zone(&preset, number, 64).tune), [0.0, 30.0]);
}

#[test]
fn layers_go_from_soft_to_hard_and_a_missing_one_still_sounds() {
    for [soft, middle, hard] in
        [["v2", "v9", "v10"], ["_pp", "_mf", "_ff"], ["vL", "vM", "vH"], ["_040", "_080", "_127"]]
    {
        let folder = Folder::new();
        for name in [soft, middle, hard] {
            (1..=2).for_each(|take| note(&folder, &format!("C4{name}_rr{take}.wav"), 60.0));
        }
        note(&folder, &format!("G4{hard}.wav"), 67.0);
        let (preset, _) = scan(&folder);
        for (velocity, name) in [(30, soft), (70, middle), (100, hard)] {
            assert_eq!(plays(&preset, 60, velocity), [1, 2].map(|n| format!("C4{name}_rr{n}.wav")));
            assert_eq!(plays(&preset, 67, velocity), [format!("G4{hard}.wav")]);
        }
    }
}

#[test]
fn a_misnamed_sample_plays_on_the_key_that_it_sounds() {
    let (preset, draft) = scan(&with_notes(&[("C4", 60.0), ("E4", 64.0), ("G4", 69.0)]));
    assert_eq!(zone(&preset, 69, 64).root, Some(key(69)));
    assert_says(draft.decisions.join("\n"), "G4 sounds A4");
}

#[test]
fn instruments_are_never_mixed() {
    let folder = with_notes(&[("pulse_12_C4", 60.0), ("pulse_12_D4", 62.0), ("pulse_25_C4", 60.0)]);
    note(&folder, "pulse_25_D4", 62.0);
    folder.wav("in/kick.wav", 1, &[0.5]);
    let problem = scan_with(&folder, Scan::default()).unwrap_err();
    assert_says(problem, "--only NAME from pulse-12 (2), pulse-25 (2), kit (1)");

    let only = |name: &str| scan_with(&folder, Scan { only: Some(name.into()), ..Scan::default() });
    let (preset, draft) = only("Pulse_25").unwrap();
    assert_eq!((plays(&preset, 60, 64), draft.left_out.len()), (vec!["pulse_25_C4".into()], 3));
    assert_eq!(plays(&only("kit").unwrap().0, 36, 64), ["kick.wav"]);

    let one_note_each = with_notes(&[("pulse_12_C4", 60.0), ("pulse_25_C4", 60.0)]);
    assert_says(scan_with(&one_note_each, Scan::default()).unwrap_err(), "several instruments");
}

#[test]
fn a_stored_root_key_and_loop_place_a_file_with_no_note_in_its_name() {
    let folder = with_notes(&[("deep.wav", 50.0), ("bright.wav", 74.0)]);
    for (name, root) in [("in/deep.wav", 50), ("in/bright.wav", 74)] {
        let mut bytes = fs::read(folder.path(name)).unwrap();
        bytes.extend(b"smpl");
        let fields = [60, 0, 0, 0, root, 0, 0, 0, 1, 0, 0, 0, 0, 3978, 0, 0];
        bytes.extend(fields.into_iter().flat_map(u32::to_le_bytes));
        let length = bytes.len() as u32 - 8;
        bytes[4..8].copy_from_slice(&length.to_le_bytes());
        folder.write(name, bytes);
    }
    let (preset, draft) = scan(&folder);
    assert_eq!([48, 72].map(|at| zone(&preset, at, 64).root), [Some(key(50)), Some(key(74))]);
    assert_says(draft.decisions.join("\n"), "a loop stored in them: 2");
}

#[test]
fn hidden_files_are_skipped_and_other_strays_are_reported() {
    let folder = with_notes(&[("C4.wav", 60.0), ("D4.wav", 62.0), ("._E4.wav", 64.0)]);
    folder.write("in/notes.txt", "recorded in one take");
    let (preset, draft) = scan(&folder);
    assert_eq!(plays(&preset, 64, 64), ["D4.wav"]);
    assert_eq!(draft.left_out.len(), 1);
    assert_says(&draft.left_out[0], "notes.txt");
}

#[test]
fn drum_names_become_a_general_midi_kit() {
    let (preset, _) = scan(&with_clicks(&[
        "BD_01.wav",
        "BD_02.wav",
        "noise-snare_01.wav",
        "noise-snare_02.wav",
        "hi-hat-closed_1.wav",
        "hihat_opened01.wav",
        "Tom1.wav",
        "Tom2.wav",
        "Clap-Softest.wav",
        "Clap-Hard.wav",
        "Laser Zap.wav",
    ]));
    assert_eq!(plays(&preset, 36, 64), ["BD_01.wav", "BD_02.wav"]);
    assert_eq!(plays(&preset, 40, 64), ["noise-snare_01.wav", "noise-snare_02.wav"]);
    assert_eq!([48, 43].map(|number| plays(&preset, number, 64)), [["Tom1.wav"], ["Tom2.wav"]]);
    assert_eq!([9, 99].map(|at| plays(&preset, 39, at)), [["Clap-Softest.wav"], ["Clap-Hard.wav"]]);
    assert_eq!(plays(&preset, preset.key("laser zap").unwrap().get(), 64), ["Laser Zap.wav"]);
    assert!(zone(&preset, 46, 64).choked_by.is_some());
    assert_eq!(zone(&preset, 42, 64).chokes, zone(&preset, 46, 64).choked_by);
}

#[test]
fn files_that_are_named_alike_and_differ_in_pitch_are_a_keyboard() {
    for names in [["Lead-001", "Lead-002", "Lead-003"], ["Flûte Do3", "Flûte Mi3", "Flûte Sol3"]]
    {
        let folder = with_notes(&[(names[0], 60.0), (names[1], 64.0), (names[2], 67.0)]);
        let (preset, _) = scan(&folder);
        for (number, name) in [60, 64, 67].into_iter().zip(names) {
            assert_eq!(plays(&preset, number, 64), [name]);
            assert_eq!(zone(&preset, number, 64).root, Some(key(number)));
        }
        folder.wav("in/kick.wav", 1, &[0.5]);
        assert!(scan(&folder).1.left_out.is_empty(), "beside a drum they are in its kit");
    }
    for effects in [
        [("sfx_coin", 72.0), ("sfx_jump", 60.0), ("sfx_hurt", 55.0)],
        [("blip_1", 70.6), ("blip_2", 69.4), ("blip_3", 70.0)],
    ] {
        assert_eq!(zone(&scan(&with_notes(&effects)).0, 82, 64).root, None);
    }
}

#[test]
fn general_midis_second_drums_are_sounds_and_other_numbers_are_takes() {
    let (preset, _) = scan(&with_clicks(&[
        "kick-v1",
        "kick-v2",
        "kick-2",
        "ride",
        "ride-2",
        "snare",
        "snare-2-rr1",
        "snare-2-rr2",
    ]));
    assert_eq!([1, 127].map(|at| plays(&preset, 36, at)), [["kick-v1"], ["kick-v2"]]);
    assert_eq!([35, 51, 59].map(|at| plays(&preset, at, 64)), [["kick-2"], ["ride"], ["ride-2"]]);
    assert_eq!(plays(&preset, 40, 64), ["snare-2-rr1", "snare-2-rr2"]);

    let hats = ["hi-hat-closed_1", "hi-hat-closed_2", "hi-hat-closed_3"];
    for (number, takes) in [(36, &["kick-1", "kick-2"][..]), (42, &hats)] {
        assert_eq!(plays(&scan(&with_clicks(takes)).0, number, 64), takes);
    }
}

#[test]
fn a_scan_leaves_the_keys_of_general_midi_2_free_for_any_sound() {
    let (preset, _) = scan(&with_clicks(&["kick.wav", "laser.wav", "shaker.wav"]));
    assert_eq!([70, 82].map(|at| plays(&preset, at, 64)), [["shaker.wav"], ["laser.wav"]]);
    assert_eq!(preset.sound_name(key(82)), Some("laser"));
}

#[test]
fn a_count_of_channels_is_no_hi_hat() {
    let (preset, _) = scan(&with_clicks(&["boom_2ch.wav", "808CH.wav"]));
    assert_eq!([42, 82].map(|at| plays(&preset, at, 64)), [["808CH.wav"], ["boom_2ch.wav"]]);
}

#[test]
fn each_instrument_that_was_not_taken_has_a_line() {
    let (_, draft) = scan(&with_clicks(&["kick.wav", "snare.wav", "mp3/C4.wav"]));
    let lines = ["took \"kit\", a kit of 2 files", "--only mp3 would take a keyboard of 1 file"];
    assert_eq!(draft.decisions[..2], lines);
}

#[test]
fn combining_accents_are_written_as_they_are() {
    let (preset, draft) = scan(&with_clicks(&["l'flu\u{302}te C4.wav"]));
    assert_says(&draft.text, "\"in/l'flu\u{302}te C4.wav\"");
    assert_eq!(plays(&preset, 60, 64).len(), 1);
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS"]
fn the_names_of_real_libraries_give_the_keys_in_their_own_sfz_files() {
    let table = fs::read_to_string(corpus("names/name-to-key.tsv")).unwrap();
    let rows: Vec<Vec<_>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    let mut checked = 0;
    for (ending, middle_c, only) in
        [(".flac", 60, None), ("cnd.wav", 48, Some("cnd")), ("dnm.wav", 48, Some("dnm"))]
    {
        let library = rows.iter().filter(|row| row[2].ends_with(&ending[ending.len() - 4..]));
        let folder = with_clicks(&library.map(|row| row[2]).collect::<Vec<_>>());
        let options =
            Scan { middle_c: Some(key(middle_c)), only: only.map(Into::into), copy_to: None };
        let (preset, _) = scan_with(&folder, options).unwrap();
        for row in rows.iter().filter(|row| row[2].ends_with(ending)) {
            let is_soft = row[2].contains("vL") || row[2].contains("_p_");
            let (number, velocity) = (row[3].parse().unwrap(), if is_soft { 20 } else { 120 });
            assert!(plays(&preset, number, velocity).contains(&row[2].into()), "{row:?}");
            assert_eq!(zone(&preset, number, velocity).root, Some(key(number)), "{row:?}");
            checked += 1;
        }
    }
    assert_eq!(checked, 314);
}

#[test]
fn loud_samples_get_a_gain_that_leaves_room_for_a_chord_and_quiet_ones_get_none() {
    let keys = with_notes(&[("C4.wav", 60.0), ("E4.wav", 64.0)]);
    assert!(scan(&keys).0.zones().iter().all(|zone| zone.gain == 0.39));
    for (peak, gain) in [(1.0, 0.19), (0.15, 1.0)] {
        let kit = Folder::new();
        kit.wav("in/kick.wav", 1, &[0.1, -peak]);
        kit.wav("in/snare.wav", 1, &[0.1, -0.1]);
        assert!(scan(&kit).0.zones().iter().all(|zone| zone.gain == gain), "{peak}");
    }
}

fn hertz(pitch: f32) -> f32 {
    440.0 * ((pitch - 69.0) / 12.0).exp2()
}

/// Writes a piano's note: a string of some level and sharpness, and a hammer's knock at 185 Hz.
fn hammered(folder: &Folder, name: &str, level: f32, cents: f32) {
    let pitch = f32::from(parse_key(name).unwrap().get());
    let seconds = if pitch >= 96.0 { 0.06 } else { 1.0 };
    let frames = (0..22_050).map(|frame| {
        let time = frame as f32 / 22_050.0;
        let fading =
            |hertz: f32, seconds: f32| (TAU * hertz * time).sin() * (-time / seconds).exp();
        level * fading(hertz(pitch + cents / 100.0), seconds) + 0.1 * fading(185.0, 0.3)
    });
    folder.wav(&format!("in/{name}.wav"), 1, &Vec::from_iter(frames));
}

#[track_caller]
fn assert_on_its_key(preset: &Preset, name: &str, tune: f32) {
    let key = parse_key(name).unwrap();
    assert_eq!(plays(preset, key.get(), 64), [format!("{name}.wav")]);
    let zone = zone(preset, key.get(), 64);
    assert_eq!(zone.root, Some(key), "{name}");
    assert!((zone.tune - tune).abs() <= 1.0, "{name} is tuned by {}", zone.tune);
}

#[test]
fn a_hammers_knock_moves_no_note_and_raises_no_warning() {
    let all = ["C4", "F#4", "C5", "F#5", "C6", "F#6", "C7", "F#7"];
    for (names, level) in [(&all[..], 0.4), (&all[..], 0.04), (&all[6..], 0.4), (&all[6..7], 0.4)] {
        let folder = Folder::new();
        names.iter().for_each(|name| hammered(&folder, name, level, 0.0));
        let (preset, _) = scan(&folder);
        names.iter().for_each(|name| assert_on_its_key(&preset, name, 0.0));
        assert_eq!(PresetCheck::of(folder.path("out.ron")).unwrap().findings, []);
    }
}

#[test]
fn a_sharp_top_note_is_tuned_by_its_string_and_not_by_its_knock() {
    let folder = Folder::new();
    ["C5", "C6", "F#6"].iter().for_each(|name| hammered(&folder, name, 0.4, 0.0));
    hammered(&folder, "C7", 0.4, 55.0);
    // This note has no string, and its knock is 100 cents from a whole number of octaves.
    hammered(&folder, "G7", 0.0, 0.0);
    let (preset, _) = scan(&folder);
    assert_on_its_key(&preset, "C7", -55.0);
    assert_on_its_key(&preset, "G7", 0.0);
}

#[test]
fn a_loop_of_noise_keeps_the_octave_of_its_name() {
    let folder = Folder::new();
    let name = |number: u8| {
        let note = pitch_name(key(number)).replace(char::is_numeric, "").replace('#', "s");
        format!("hiss_{}_{}_{note}.wav", number / 12 - 1, number % 12)
    };
    let value = |index: u64| (loop_core::Random::hash(index % 64) >> 56) as f32 / 256.0 - 0.5;
    for number in 48..72 {
        let step = 8.0 * hertz(number.into()) / 22_050.0;
        let frames = (0..16_000).map(|frame| value((frame as f32 * step) as u64));
        folder.wav(&format!("in/{}", name(number)), 1, &Vec::from_iter(frames));
    }
    let (preset, _) = scan(&folder);
    for number in 48..72 {
        let zone = zone(&preset, number, 64);
        assert_eq!(plays(&preset, number, 64), [name(number)]);
        assert_eq!((zone.root, zone.tune), (Some(key(number)), 0.0));
    }
}

#[test]
fn a_note_moves_only_if_all_of_its_layers_disagree_with_their_name() {
    let notes = [("C4", 60.0), ("D4", 62.0), ("E4", 64.0), ("G4v1", 67.0), ("G4v2", 69.0)];
    assert_eq!(zone(&scan(&with_notes(&notes)).0, 69, 1).root, Some(key(67)));
}

#[test]
fn joined_and_shortened_words_name_drums() {
    for (name, number) in [
        ("hhopen.wav", 46),
        ("openhihat.wav", 46),
        ("hhcl.wav", 42),
        ("closedhihat.wav", 42),
        ("HHP.wav", 44),
        ("PdHat.wav", 44),
        ("floortom.wav", 43),
        ("ridebell.wav", 53),
        ("chop.wav", 82),
        ("phat.wav", 82),
    ] {
        let (preset, _) = scan(&with_clicks(&["kick.wav", "snare.wav", name]));
        let own = preset.zones().iter().find(|it| it.samples[0].path().unwrap().ends_with(name));
        assert_eq!(*own.unwrap().keys.start(), key(number), "{name}");
    }
}
