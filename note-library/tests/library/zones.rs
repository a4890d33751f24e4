use note_library::PresetKind;

use crate::{Folder, assert_says, files, key, zone};

#[test]
fn zones_keep_their_ranges_roots_and_overlaps() {
    let folder = Folder::new();
    let preset = folder.preset(
        r#"gain: 0.5, zones: [
            (keys: ("C3", 59), root: "F3", velocities: (0, 80), files: ["1.wav", "2.wav"], tune: 7),
            (keys: (59, 70), stacked: true, file: "3.wav", gain: 0.5),
        ]"#,
    );
    let preset = preset.unwrap();
    let [low, high] = preset.zones() else { panic!("two zones") };
    assert_eq!((&low.keys, &low.velocities), (&(key(48)..=key(59)), &(1..=80)));
    assert_eq!((low.root, low.tune, files(low)), (Some(key(53)), 7.0, vec![1, 2]));
    assert_eq!((&high.keys, high.root, high.gain), (&(key(59)..=key(70)), None, 0.25));
    assert_eq!(preset.kind(), PresetKind::Keyboard);
}

#[test]
fn unpitched_zones_make_a_kit_with_names_and_choke_groups() {
    let folder = Folder::new();
    let kit = folder.preset(
        r#"zones: [
            (key: 42, file: "1.wav", chokes: "1"),
            (key: 46, name: "sizzle", file: "2.wav", choke_group: "1"),
        ]"#,
    );
    let kit = kit.unwrap();
    assert_eq!((kit.key("sizzle"), kit.sound_name(key(42))), (Ok(key(46)), Some("hat-closed")));
    let group = zone(&kit, 42, 1).chokes;
    assert!(group.is_some() && group == zone(&kit, 46, 1).choked_by);
}

#[test]
fn a_faulty_zone_is_refused_at_its_line() {
    let folder = Folder::new();
    for (fields, cause) in [
        ("root: 60", "a zone has `key`, or `keys"),
        ("keys: (61, 60)", "from its lowest note to its highest"),
        ("key: 60, velocities: (90, 128)", "within 1 to 127"),
        ("key: 60, rot: 60", "unknown field `rot`; did you mean `root`?"),
        ("key: 60, key: 61", "`key` is given twice"),
    ] {
        let problem =
            folder.preset(&format!("zones: [\n({fields}, file: \"1.wav\")]")).unwrap_err();
        assert_says(&problem, "test.ron:3:");
        assert_says(&problem, cause);
    }
}

#[test]
fn a_wave_plays_each_key_of_a_zone_at_its_own_pitch() {
    let folder = Folder::new();
    let preset = |fields| {
        let zones = format!(r#"zones: [(keys: (60, 69), recipe: "saw", {fields})]"#);
        folder.preset(&format!(r#"recipes: {{"saw": Wave(Saw)}}, {zones}"#))
    };
    let saw = preset("").unwrap();
    let roots = [60, 64, 69].map(|number| zone(&saw, number, 1).root);
    assert_eq!(roots, [62, 65, 69].map(|number| Some(key(number))));
    assert_eq!((saw.kind(), saw.has(key(70))), (PresetKind::Keyboard, false));
    assert_says(preset("root: 60").unwrap_err(), "so it has no `root`");
}

#[test]
fn waves_can_be_stacked_and_are_synthesised_every_three_keys() {
    let preset = |fields| {
        Folder::new().preset(&format!(
            r#"recipes: {{ "saw": Wave(Saw) }}, zones: [
                (keys: (60, 64), recipe: "saw"), (key: 61, recipe: "saw", {fields})]"#
        ))
    };
    let stacked = preset("stacked: true").unwrap();
    let layout = stacked.zones().iter().map(|zone| (zone.keys.clone(), zone.root));
    let expected = [(60, 62), (63, 64), (61, 61)];
    assert!(layout.eq(expected.map(|(low, high)| (key(low)..=key(high), Some(key(high))))));
    assert_eq!(stacked.kind(), PresetKind::Keyboard);
    assert_says(preset("root: 60").unwrap_err(), "test.ron:3:");
}
