use loop_core::{MusicalKey, Song};

fn key(text: &str) -> MusicalKey {
    text.parse().unwrap()
}

/// Returns the pitch classes that the key's soundtrack uses, with C as 0, and the pitch class of
/// its first bass note.
fn scale_and_tonic(text: &str) -> (Vec<u8>, u8) {
    let song = Song::soundtrack(1, key(text)).unwrap();
    let notes = song.recordings().flat_map(|recording| recording.notes());
    let pitched: Vec<_> = notes.filter(|note| note.instrument.0 > 0).collect();
    let scale = (0..12).filter(|&class| pitched.iter().any(|note| note.key.get() % 12 == class));
    (scale.collect(), pitched[0].key.get() % 12)
}

#[test]
fn a_key_has_its_tonic_and_the_notes_of_its_signature() {
    assert_eq!(scale_and_tonic("C"), (vec![0, 2, 4, 5, 7, 9, 11], 0));
    assert_eq!(scale_and_tonic("Am"), (vec![0, 2, 4, 5, 7, 9, 11], 9));
    assert_eq!(scale_and_tonic("Bb"), (vec![0, 2, 3, 5, 7, 9, 10], 10));
    assert_eq!(scale_and_tonic("F#m"), (vec![1, 2, 4, 6, 8, 9, 11], 6));
}

#[test]
fn a_key_has_many_spellings() {
    for spellings in [
        &["F#", "Gb", "f♯", "G♭ major", "fs-maj"][..],
        &["Bbm", "bbm", "A# minor", " Bb_min "],
        &["C", "B#"],
        &["B", "b", "Cb"],
    ] {
        assert!(spellings.iter().all(|text| key(text) == key(spellings[0])), "{spellings:?}");
    }
    assert_eq!(key("Em"), MusicalKey::default());
}

#[test]
fn what_is_not_a_key_is_refused_and_quoted() {
    for text in ["", "H", "C##", "D dorian", "é"] {
        let refusal = text.parse::<MusicalKey>().unwrap_err().to_string();
        assert_eq!(refusal, format!("{text:?} is not a key such as Em, C, F#m or Bb"));
    }
}
