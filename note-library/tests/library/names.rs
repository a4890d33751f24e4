use note_library::{NoteName, Preset, drum_name, parse_key, pitch_name};

use crate::{assert_says, key};

#[test]
fn every_key_reads_back_from_each_of_its_names() {
    assert_eq!([0, 49, 60, 127].map(|number| pitch_name(key(number))), ["C-1", "C#3", "C4", "G9"]);
    for number in 0..=127 {
        let key = key(number);
        assert_eq!(parse_key(&pitch_name(key)), Some(key));
        assert_eq!(parse_key(&number.to_string()), Some(key));
        let is_drum = matches!(number, 22 | 26..=87);
        assert_eq!(drum_name(key).map(parse_key), is_drum.then_some(Some(key)));
    }
}

#[test]
fn drum_names_follow_general_midi() {
    let names = ["kick", "Snare", "HAT-CLOSED", "hat_open", "crash", "ride", "cowbell", "claves"];
    assert_eq!(names.map(|name| parse_key(name).unwrap().get()), [36, 38, 42, 46, 49, 51, 56, 75]);
}

#[test]
fn flats_and_sharps_may_cross_an_octave() {
    let keys = ["Cb4", "B#3", "bb3", "BB3", "b3", "E♭4"].map(|name| parse_key(name).unwrap().get());
    assert_eq!(keys, [59, 60, 58, 58, 59, 63]);
}

#[test]
fn text_that_is_no_key_is_refused() {
    for text in ["", "C", "H3", "G#9", "Cb-1", "128", "-1", "C##3", "é3", "C2147483647", "3C"] {
        assert_eq!(parse_key(text), None, "{text}");
    }
}

#[test]
fn every_way_of_naming_a_note_finds_the_same_key() {
    let keys = Preset::builtin("triangle").unwrap();
    let found = [
        keys.key("C#3"),
        keys.key("Cs3"),
        keys.key("db3"),
        keys.key("49"),
        keys.key(49),
        keys.key(key(49)),
        keys.key((3, 1)),
        keys.key((3, "C#")),
    ];
    assert_eq!(found.map(Result::unwrap), [key(49); 8]);
}

#[test]
fn a_missing_note_names_the_range_or_the_nearest_names() {
    let (keys, kit) = (Preset::builtin("triangle").unwrap(), Preset::builtin("kit").unwrap());
    for note in [NoteName::from("C9"), 200.into(), "snare".into(), (i32::MAX, 0).into()] {
        assert_says(keys.key(note).unwrap_err(), "its keys are C0 (12) to B8 (119)");
    }
    assert_says(keys.key((3, 12)).unwrap_err(), "an index is from 0 to 11");
    assert_says(kit.key("snair").unwrap_err(), "the nearest names are \"snare\"");
    assert_says(kit.key(90).unwrap_err(), "kit has no note 90; its keys are 22, 26 to 87");
}

#[test]
fn a_successful_look_up_does_not_allocate() {
    use assert_no_alloc::{AllocDisabler, assert_no_alloc};
    #[global_allocator]
    static ALLOCATOR: AllocDisabler = AllocDisabler;

    let kit = Preset::builtin("kit").unwrap();
    let found = assert_no_alloc(|| {
        [kit.key("Snare"), kit.key("D2"), kit.key(38), kit.key((2, "d")), kit.key("hat-open-edge")]
    });
    assert_eq!(found.map(|key| key.unwrap().get()), [38, 38, 38, 38, 26]);
}
