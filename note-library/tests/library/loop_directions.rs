//! Tests stored loops that play backwards, or back and forth.

use note_library::{Sample, SampleSource};

use crate::{
    Folder,
    containers::{container, format, sampler},
};

const ALTERNATING: u8 = 1;
const BACKWARD: u8 = 2;

/// Creates a folder whose `loop.wav` has frames that count up from 0, with a loop from `first` to
/// `last`.
fn counting(frames: u32, kind: u8, first: u32, last: u32) -> Folder {
    let data = (0..frames).flat_map(|frame| (frame as f32).to_le_bytes()).collect();
    let mut sampler = sampler(0, 0, first, last);
    sampler.1[40] = kind;
    let folder = Folder::new();
    folder.write("loop.wav", container("WAVE", &[format(3, 4, 32), ("data", data), sampler]));
    folder
}

fn source(folder: &Folder, settings: &str) -> SampleSource {
    let preset = folder.preset(&format!("notes: [(note: 60, file: \"loop.wav\", {settings})]"));
    preset.unwrap().zones()[0].samples[0].clone()
}

/// Returns the first `count` frames that a held key plays.
fn held(source: &SampleSource, count: usize) -> Vec<u32> {
    let Sample { channels, sustain_loop, .. } = source.load().unwrap();
    let looped = sustain_loop.unwrap();
    let played = channels[0][..looped.end].iter().chain(channels[0][looped].iter().cycle());
    played.take(count).map(|frame| *frame as u32).collect()
}

#[test]
fn a_stored_loop_plays_in_its_own_direction() {
    let alternating = counting(6, ALTERNATING, 1, 4);
    assert_eq!(held(&source(&alternating, ""), 12), [0, 1, 2, 3, 4, 3, 2, 1, 2, 3, 4, 3]);
    assert_eq!(held(&source(&alternating, "offset: 1"), 8), [1, 2, 3, 4, 3, 2, 1, 2]);
    let backward = counting(6, BACKWARD, 2, 4);
    assert_eq!(held(&source(&backward, ""), 12), [0, 1, 2, 3, 4, 4, 3, 2, 4, 3, 2, 4]);
    assert_eq!(held(&source(&counting(3, ALTERNATING, 1, 1), ""), 4), [0, 1, 1, 1]);

    let bank = alternating.bank(r#"cues: [(name: "hum", file: "loop.wav", looping: true)]"#);
    let cue = bank.unwrap().cues()[0].zones()[0].samples[0].clone();
    assert_eq!(held(&cue, 8), [0, 1, 2, 3, 4, 3, 2, 1]);
}

#[test]
fn a_long_way_back_streams_from_any_frame() {
    let mut reader = source(&counting(100_000, ALTERNATING, 0, 99_999), "").open().unwrap();
    let mut channels = [Vec::new()];
    reader.seek(120_000).unwrap();
    reader.read(usize::MAX, &mut channels).unwrap();
    assert!(channels[0].iter().map(|frame| *frame as u32).eq((1..=79_998).rev()));
}

#[test]
fn a_zone_that_does_not_play_the_stored_loop_has_no_way_back() {
    let folder = counting(6, ALTERNATING, 1, 4);
    for settings in ["looping: Off", "looping: Frames(1, 3)", "one_shot: true"] {
        let plain = source(&folder, settings);
        assert_eq!(plain.load().unwrap().channels, [[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]]);
        assert_ne!(plain, source(&folder, ""), "a cache would take one for the other");
    }
}
