//! What `PresetCheck` makes of conditions and modulations.

use std::f32::consts::TAU;

use note_library::{Preset, PresetCheck, Severity};

use crate::{Folder, assert_says};

/// Checks a preset that has a zone on A4 for each item. The zones start on line 3.
fn check(shared: &str, zones: &[&str]) -> PresetCheck {
    let folder = Folder::new();
    for (name, hertz) in [("a.wav", 440.0), ("b.wav", 493.88)] {
        let sine = (0..4000).map(|frame| (TAU * hertz * frame as f32 / 22_050.0).sin());
        folder.wav(name, 1, &Vec::from_iter(sine));
    }
    let zones = zones.iter().map(|own| {
        let unless = |field, text| if own.contains(field) { "" } else { text };
        let (key, file) = (unless("key:", "key: 69,"), unless("file:", "file: \"a.wav\","));
        format!("({key} root: 69, {file} {own}),\n")
    });
    let text = format!("(version: 1, {shared}\nzones: [\n{}])", String::from_iter(zones));
    PresetCheck::of(folder.write("p.ron", text)).unwrap()
}

#[track_caller]
fn assert_finds(shared: &str, zones: &[&str], expected: &[&str]) {
    let found = check(shared, zones).findings;
    assert_eq!(found.len(), expected.len(), "{zones:?}: {found:#?}");
    found.iter().zip(expected).for_each(|(found, expected)| assert_says(found, expected));
}

#[test]
fn zones_that_a_condition_or_a_crossfade_tells_apart_do_not_overlap() {
    let fade = |curve| format!("modulations: [(from: Velocity, curve: {curve}(60, 90), to: Gain)]");
    for zones in [
        ["", "trigger: Release"],
        ["trigger: First", "trigger: Legato"],
        ["sequence: (1, 2)", "sequence: (2, 2)"],
        ["chance: (0, 0.4)", "chance: (0.4, 1)"],
        ["when: {4: (0, 63)}", "when: {4: (64, 127)}"],
        ["switch: 12", "switches: (13, 15)"],
        [&fade("FadeOut"), &fade("FadeIn")],
    ] {
        assert_finds("default_switch: 12,", &zones, &[]);
        assert!(!check("", &zones).key_map.contains('+'), "{zones:?}");
    }
}

#[test]
fn zones_whose_conditions_can_both_hold_overlap() {
    for zones in [
        ["trigger: Legato", "trigger: Legato"],
        ["chance: (0, 0.5)", "chance: (0.4, 1)"],
        ["when: {4: (0, 64)}", "when: {4: (64, 127)}"],
        ["when: {4: (0, 63)}", "when: {5: (64, 127)}"],
        ["switch: 12", "switches: (10, 15)"],
        ["switch: 12", ""],
    ] {
        assert_finds("default_switch: 12,", &zones, &["4:1: overlap: this and line 3"]);
    }
    let turns = ["sequence: (1, 2)", "sequence: (2, 2)", "sequence: (2, 2)"];
    assert_finds("", &turns, &["5:1: overlap: this and line 4"]);
}

#[test]
fn a_release_zone_covers_no_key_and_is_not_a_note() {
    let release = r#"key: 70, file: "b.wav", trigger: Release"#;
    assert_finds("", &["", release, "key: 71"], &["nothing sounds on A#4"]);
    let zones = ["velocities: (1, 99)", "trigger: Release"];
    assert_finds("", &zones, &["nothing sounds on A4 at velocities 100 to 127"]);
}

#[test]
fn a_missing_turn_a_gap_in_chance_and_an_unset_switch_are_warned_of() {
    let turns = ["sequence: (1, 3)", "sequence: (3, 3)"];
    assert_finds("", &turns, &["3:1: gap: no zone has turn 2 of this `sequence` of 3"]);
    let turns = ["sequence: (1, 2)", "sequence: (2, 2), velocities: (1, 80)"];
    assert_finds("", &turns, &["turn 2 of this `sequence` of 2, on A4 at velocity 81"]);
    assert_finds("", &["chance: (0, 0.3)", "chance: (0.5, 1)"], &["`chance` from 0.3 to 0.5"]);
    assert_finds("", &["chance: (0, 0.9)"], &["`chance` from 0.9 to 1"]);

    let switches = ["switch: 12", "switch: 13"];
    assert_finds("", &switches, &["there is no `default_switch`"]);
    assert_finds("default_switch: 14,", &switches, &["no zone has the `default_switch`, D0"]);
}

#[test]
fn an_lfo_or_an_envelope_that_no_zone_uses_is_warned_of_once() {
    let shared = "lfos: [(rate: 5), (rate: 1)], mod_envelope: (decay: 1),";
    let zones = ["key: 68", "modulations: [(from: Lfo(2), to: Pan)]"];
    assert_finds(shared, &zones, &["`from: Lfo(1)`", "`from: Envelope(1)`"]);
}

#[test]
fn a_pitch_check_allows_for_fixed_modulations() {
    let bent =
        |from| format!("file: \"b.wav\", modulations: [(from: {from}, to: Pitch, depth: -200)]");
    assert_finds("controllers: {20: 127},", &[&bent("Controller(20)")], &[]);
    assert_finds("", &[&bent("KeysAbove(68)")], &[]);
    assert_finds("", &[&bent("Controller(20)")], &["it is B4, not A4"]);
    assert_finds("lfo: (rate: 5),", &[&bent("Lfo(1)")], &["it is B4, not A4"]);
}

#[test]
fn the_summary_counts_like_problems_and_puts_errors_first() {
    let mut zones = vec![""; 1200];
    zones.push(r#"file: "none.wav", stacked: true"#);
    let check = check("", &zones);
    assert_eq!((check.count(Severity::Error), check.count(Severity::Warning)), (1, 1199));
    assert_eq!(check.findings.len(), PresetCheck::MAX_FINDINGS);
    let [error, overlaps] = &check.summary[..] else { panic!("{:#?}", check.summary) };
    assert_says(error, "none.wav");
    assert_says(overlaps, "(and 1198 more like it: line 5, line 6, line 7, line 8, line 9, ...)");
}

#[test]
fn a_midi_value_that_is_written_from_0_to_1_is_a_warning() {
    for (setting, written) in [
        ("controllers: {1: 1.0},", "controller 1"),
        ("velocity_curve: Points([(0, 0), (0.5, 0.8), (1, 1)]),", "curve"),
        ("modulations: [(from: Key, curve: Reversed(FadeIn(0.2, 0.8)), to: Gain)],", "curve"),
    ] {
        assert_finds(setting, &["switch: 1, default_switch: 1", "switch: 2"], &[written]);
    }
    let right = "controllers: {1: 0, 2: 2}, velocity_curve: Points([(0, 1)]),";
    assert_finds(right, &[""], &[]);
}

#[test]
fn a_preset_whose_notes_make_no_sound_is_a_warning() {
    assert_finds("sustain: 0,", &[""], &["silent: `sustain` is 0"]);
    assert_finds("trigger: Release,", &[""], &["every zone has `trigger: Release`"]);
    for stage in ["decay: 1", "hold: 1", "modulations: [(from: Velocity, to: Time(Decay))]"] {
        assert_finds("sustain: 0,", &[stage], &[]);
    }
}

#[test]
fn one_mistake_gives_one_finding() {
    let bend = "modulations: [(from: Envelope(1), to: Pitch)]";
    assert_finds("mod_envelope: (sustain_point: 3),", &[bend], &["sustain_point must be"]);
    assert_finds("envelope: (attack: 0.1),", &[""], &["write `attack`"]);
}

#[test]
fn a_built_in_is_checked_by_its_name() {
    assert_eq!(PresetCheck::of("pad").unwrap().count(Severity::Error), 0);
}

#[test]
fn a_file_that_must_be_imported_says_so() {
    let folder = Folder::new();
    for name in ["a.sfz", "a.SF2", "a.sf3", "a.h2drumkit"] {
        let path = folder.write(name, "<region>");
        assert_says(PresetCheck::of(&path).unwrap_err(), "`loopwood preset import`");
        assert_says(Preset::load(&path).unwrap_err(), "`loopwood preset import`");
    }
}
