use crate::{Folder, assert_says, files, key, zone};

#[test]
fn placeholders_spell_each_librarys_names() {
    for (fields, names) in [
        (r#"pattern: "t-{octave}-{index}-{name}""#, ["t-3-10-A#", "t-4-1-C#"]),
        (r#"pattern: "p_25_{octave}_{index:02}_{name_s}""#, ["p_25_3_10_As", "p_25_4_01_Cs"]),
        (r#"pattern: "{name_b:lower}{octave}", middle_c: "C3""#, ["bb2", "db3"]),
        (r#"pattern: "{name}{octave}", middle_c: "C5""#, ["A#4", "C#5"]),
        (r#"pattern: "{{x} {midi:03}""#, ["{x} 058", "{x} 061"]),
        (r#"pattern: "NAME-{number:03}""#, ["NAME-001", "NAME-002"]),
    ] {
        let folder = Folder::new();
        folder.wav(names[0], 1, &[0.5; 5]);
        folder.wav(names[1], 1, &[0.5; 6]);
        let notes = format!(r#"notes: [({fields}, from: "A#3", to: "D4", step: 3)]"#);
        let preset = folder.preset(&notes).unwrap();
        let found = [58, 61].map(|at| (files(zone(&preset, at, 1)), zone(&preset, at, 1).root));
        assert_eq!(found, [(vec![5], Some(key(58))), (vec![6], Some(key(61)))], "{fields}");
    }
}

#[test]
fn a_notes_own_entry_overrides_the_pattern_even_where_its_file_is_missing() {
    let folder = Folder::new();
    let preset = folder.preset(
        r#"notes: [
            (note: 5, file: "1.wav"),
            (pattern: "{midi}.wav", from: 2, to: 5, tune: 3, gain: 0.5),
            (note: 3, tune: -20),
        ]"#,
    );
    let preset = preset.unwrap();
    let found = [2, 3, 5].map(|at| zone(&preset, at, 1)).map(|z| (files(z), z.tune, z.gain));
    assert_eq!(found, [(vec![2], 3.0, 0.5), (vec![3], -17.0, 0.5), (vec![1], 0.0, 1.0)]);
}

#[test]
fn patterns_make_layers_and_round_robins() {
    let folder = Folder::new();
    let preset = folder.preset(
        r#"notes: [(from: 3, to: 4, layers: [
            (up_to: 50, pattern: "{midi}.wav"), (patterns: ["{number}.wav", "{midi}.wav"]),
        ])]"#,
    );
    let preset = preset.unwrap();
    assert_eq!([50, 51].map(|at| files(zone(&preset, 4, at))), [vec![4], vec![2, 4]]);
}

#[test]
fn a_faulty_pattern_is_refused_at_its_line() {
    let folder = Folder::new();
    for (fields, cause) in [
        (r#"pattern: "{midi}.wav", from: 4, to: 5"#, "sample \"5.wav\": no such file"),
        (r#"pattern: "{nmae}.wav", from: 3, to: 4"#, "unknown placeholder {nmae}"),
        (r#"pattern: "{midi.wav", from: 3, to: 4"#, "not closed"),
        (r#"pattern: "{midi}.wav", from: 3"#, "needs `from` and `to`"),
        (r#"pattern: "{midi}.wav", from: 4, to: 3"#, "`from` is above `to`"),
        (r#"pattern: "{midi}.wav", from: 3, to: 4, step: 0"#, "at least 1"),
        (r#"pattern: "{midi}.wav", from: 2, to: 4"#, "D-1 is in two patterns"),
        (r#"file: "1.wav", from: 3, to: 4"#, "exactly one of `pattern`"),
    ] {
        let notes = format!("notes: [(pattern: \"{{midi}}.wav\", from: 1, to: 2),\n({fields})]");
        let problem = folder.preset(&notes).unwrap_err();
        assert_says(&problem, "test.ron:3:");
        assert_says(&problem, cause);
    }
}
