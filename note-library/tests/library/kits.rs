use note_library::{Preset, PresetKind};

use crate::{Folder, assert_says, files, key, zone};

const HATS: &str = r#"sounds: [
    (name: "hat-closed", file: "1.wav"),
    (name: "hat-pedal", file: "2.wav"),
    (name: "hat-open", file: "3.wav"),
    (name: "kick", file: "4.wav"),
]"#;

fn chokes(kit: &Preset, struck: u8, ringing: u8) -> bool {
    let group = zone(kit, struck, 100).chokes;
    group.is_some() && group == zone(kit, ringing, 100).choked_by
}

#[test]
fn a_general_midi_name_gives_a_sound_its_key() {
    let folder = Folder::new();
    let kit = folder.preset(HATS).unwrap();
    let kick = zone(&kit, 36, 100);
    assert_eq!((files(kick), kick.root, kick.one_shot), (vec![4], None, true));
    assert_eq!((kit.kind(), kit.sound_name(key(36))), (PresetKind::Kit, Some("kick")));
    assert_eq!(kit.sound_name(key(38)), None);
}

#[test]
fn closed_and_pedal_hats_choke_only_the_open_one() {
    for kit in [Folder::new().preset(HATS).unwrap(), Preset::builtin("kit").unwrap()] {
        for struck in [22, 26, 36, 42, 44, 46] {
            for ringing in [22, 26, 36, 42, 44, 46] {
                let expected = matches!((struck, ringing), (22 | 42 | 44, 26 | 46));
                assert_eq!(chokes(&kit, struck, ringing), expected, "{struck} over {ringing}");
            }
        }
    }
}

#[test]
fn named_choke_groups_are_separate() {
    let kit = Folder::new().preset(
        r#"sounds: [
            (name: "a", key: 1, file: "1.wav", choke_group: "one", chokes: "one"),
            (name: "b", key: 2, file: "1.wav", choke_group: "two"),
            (name: "c", key: 3, file: "1.wav", chokes: "Two"),
        ]"#,
    );
    let kit = kit.unwrap();
    let found = [(1, 1), (1, 2), (3, 1), (3, 2)].map(|(a, b)| chokes(&kit, a, b));
    assert_eq!(found, [true, false, false, true]);
}

#[test]
fn edge_keys_play_the_hats_unless_the_kit_has_its_own() {
    let folder = Folder::new();
    let kit = folder.preset(&HATS.replace("\"kick\"", "\"edge\", key: 26")).unwrap();
    assert_eq!((files(zone(&kit, 22, 1)), files(zone(&kit, 26, 1))), (vec![1], vec![4]));
    assert_eq!(kit.key("hat-closed"), Ok(key(42)));

    let in_code =
        Preset::from_zones("mine", PresetKind::Kit, vec![zone(&kit, 46, 1).clone()]).unwrap();
    assert_eq!(files(zone(&in_code, 26, 1)), [3]);
    assert!(!in_code.has(key(22)));
}

#[test]
fn a_kits_own_names_come_before_general_midi_and_pitch_names() {
    let kit = Folder::new().preset(
        r#"sounds: [
            (name: "snare", keys: [40, "side-stick"], file: "1.wav"),
            (name: "D2", key: 3, file: "1.wav"),
            (name: "Große Trommel", key: 36, file: "1.wav"),
        ]"#,
    );
    let kit = kit.unwrap();
    let names = ["SNARE", "side-stick", "d2", "große trommel", "kick", "C2"];
    assert_eq!(names.map(|name| kit.key(name).unwrap().get()), [40, 37, 3, 36, 36, 36]);
}

#[test]
fn a_faulty_sound_is_refused_at_its_line() {
    let folder = Folder::new();
    for (sound, cause) in [
        (r#"name: "snar""#, "needs a `key`, or a General MIDI name such as \"snare\""),
        (r#"name: "Kick", key: 1"#, "\"Kick\" is listed twice"),
        (r#"name: "boom", key: 36"#, "key 36 already plays \"kick\""),
        (r#"name: "clap", chokes: "hats""#, "no sound has `choke_group: \"hats\"`"),
    ] {
        let fields =
            format!("sounds: [(name: \"kick\", file: \"1.wav\"),\n({sound}, file: \"1.wav\")]");
        let problem = folder.preset(&fields).unwrap_err();
        assert_says(&problem, "test.ron:3:1: ");
        assert_says(&problem, cause);
    }
}

#[test]
fn a_preset_is_either_a_keyboard_or_a_kit() {
    let folder = Folder::new();
    assert_says(folder.preset("").unwrap_err(), "needs `notes` (a keyboard) or `sounds` (a kit)");
    assert_says(folder.preset(&format!("notes: [()], {HATS}")).unwrap_err(), "not both");
}

#[test]
fn a_kit_may_use_the_names_and_keys_of_general_midi_2_for_other_sounds() {
    let kit = Folder::new().preset(
        r#"sounds: [
            (name: "shaker", key: 70, file: "1.wav"),
            (name: "gong", key: 82, file: "2.wav"),
            (name: "castanets", file: "3.wav"),
        ]"#,
    );
    let kit = kit.unwrap();
    let keys = ["shaker", "gong", "castanets"].map(|name| kit.key(name).unwrap().get());
    assert_eq!((keys, kit.sound_name(key(82))), ([70, 82, 85], Some("gong")));
}
