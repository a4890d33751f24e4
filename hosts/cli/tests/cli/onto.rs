use crate::{
    Folder, SECTIONS, SONG, assert_says,
    record::{Track, midi},
};

/// Writes a MIDI file at 60 BPM. It has a key on channel 1 at beat 1, a clap on channel 10 at beat
/// 2.4, and a key on channel 2 at beat 5.
fn folder() -> Folder {
    let track: Track = &[
        (0, &[0xff, 0x51, 3, 0x0f, 0x42, 0x40]),
        (100, &[0x90, 60, 90]),
        (200, &[0x80, 60, 0]),
        (240, &[0x99, 39, 90]),
        (500, &[0x91, 64, 90]),
        (600, &[0x81, 64, 0]),
    ];
    let folder = Folder::new();
    folder.write("in.mid", midi(0, [0, 100], &[track]));
    folder
}

#[test]
fn takes_land_on_the_songs_beats_unless_seconds_are_kept() {
    let folder = folder();
    folder.run("record in.mid --onto song.ron -o seconds.ron --keep-seconds");
    assert_eq!(folder.text("song.ron"), SONG);
    assert_eq!(folder.starts("seconds.ron"), [(36, 250.0), (38, 1000.0), (60, 1000.0)]);

    assert_says(&folder.run("record in.mid --onto song.ron"), &["1 note left out", "2 notes in"]);
    assert_eq!(folder.starts("song.ron"), [(36, 250.0), (60, 500.0), (38, 1000.0), (39, 1200.0)]);
    folder.exits(1, "record in.mid --onto song.ron --bars 2");
    folder.exits(2, "record in.mid --onto song.ron --bpm 90");
}

#[test]
fn a_new_section_is_made_and_no_instrument_is_replaced() {
    let folder = folder();
    folder.write("song.ron", SECTIONS.replace("triangle", "noise").replace("keys", "triangle"));
    folder.run("record in.mid --onto song.ron --section bridge --channel 2");
    let parts = [r#""triangle": "noise""#, r#""triangle-2": "triangle""#, r#""bridge", bars: 2"#];
    assert_says(&folder.text("song.ron"), &parts);
    assert_eq!(folder.starts("song.ron --section bridge --cycles 2"), [(64, 2500.0), (64, 6500.0)]);
    assert_eq!(folder.starts("song.ron --section chorus"), [(60, 500.0)]);
}

#[test]
fn only_the_chosen_channels_are_recorded() {
    let folder = folder();
    assert_says(&folder.run("record in.mid -o a.ron --channel 2,3 --channel 10"), &["channel 3"]);
    assert_eq!(folder.starts("a.ron"), [(39, 2400.0), (64, 5000.0)]);
    assert_says(&folder.exits(1, "record in.mid -o a.ron --channel 4"), &["uses 1, 2, 10"]);
    folder.exits(2, "record in.mid -o a.ron --channel 0");
}

#[test]
fn strength_and_swing_shape_the_quantising() {
    let folder = folder();
    folder.run("record in.mid -o a.ron --channel 10 --quantize 1/8 --swing 0.2 --strength 0.5");
    assert_eq!(folder.starts("a.ron"), [(39, 2500.0)]);
    folder.exits(2, "record in.mid -o a.ron --swing 0.2");
}

#[test]
fn a_section_is_found_in_any_case_and_a_new_or_unarranged_one_is_told_of() {
    let folder = folder();
    let arranged = r#"arrangement: (steps: [("chorus", 1)]), sections:"#;
    folder.write("song.ron", SECTIONS.replace("sections:", arranged));
    let said = folder.run("record in.mid --onto song.ron --section Chorus");
    assert!(said.contains("in section \"chorus\"") && !said.contains("arrangement"), "{said}");
    let said = folder.run("record in.mid --onto song.ron --section bridge");
    assert_says(&said, &["the new section \"bridge\"", "not in the arrangement"]);
}
