//! Tests with real performances on real samples. The expected times come from midly, which is
//! independent of the product's MIDI reader.

use std::{collections::BTreeMap, fs};

use loop_audio::Preset;
use midly::{MetaMessage, MidiMessage, Smf, Timing, TrackEventKind};

use crate::{
    Folder, corpus,
    mix::{self, Voice},
    record::midi,
};

/// The samples' own rate, at which a plain mix needs no resampling.
const RATE: f64 = 44_100.0;
const CYCLES: usize = 3;
/// A gain that is low enough to leave the limiter idle.
const GAIN: f32 = 0.1;

const DRUMS: [(&str, &[u8]); 12] = [
    ("drum_bass_hard", &[36]),
    ("drum_snare_soft", &[37]),
    ("drum_snare_hard", &[38, 40]),
    ("drum_cymbal_closed", &[22, 42]),
    ("drum_cymbal_pedal", &[44]),
    ("drum_cymbal_open", &[26, 46]),
    ("drum_tom_lo_hard", &[43, 58]),
    ("drum_tom_mid_hard", &[45]),
    ("drum_tom_hi_hard", &[48]),
    ("drum_cymbal_soft", &[51, 59]),
    ("drum_cowbell", &[53]),
    ("drum_splash_hard", &[52, 55]),
];
const PIANO: [(&str, &[u8]); 5] =
    [("A3vH", &[57]), ("D#4vH", &[63]), ("A4vH", &[69]), ("C5vH", &[72]), ("F#5vH", &[78])];

/// The notes of a MIDI file. All times are in seconds.
struct Performance {
    /// Each note's start, key and velocity.
    notes: Vec<(f64, u8, u8)>,
    /// The length of the whole bars that contain every note's start.
    cycle: f64,
}

/// Reads a file of one track and one tempo.
fn performance(file: &[u8]) -> Performance {
    let smf = Smf::parse(file).unwrap();
    let (Timing::Metrical(division), [track]) = (smf.header.timing, &smf.tracks[..]) else {
        panic!("one track in beats is expected");
    };
    let (mut ticks, mut quarter, mut bar, mut notes) = (0, 0.5, 4.0, vec![]);
    for event in track {
        ticks += event.delta.as_int();
        match event.kind {
            TrackEventKind::Meta(MetaMessage::Tempo(micros)) => {
                assert_eq!(ticks, 0);
                quarter = f64::from(micros.as_int()) / 1e6;
            }
            TrackEventKind::Meta(MetaMessage::TimeSignature(beats, power, ..)) => {
                bar = f64::from(beats) * 4.0 / f64::from(1 << power);
            }
            TrackEventKind::Midi { message: MidiMessage::NoteOn { key, vel }, .. } if vel > 0 => {
                notes.push((
                    f64::from(ticks) / f64::from(division.as_int()),
                    key.into(),
                    vel.into(),
                ));
            }
            _ => {}
        }
    }
    let cycle = ((notes.last().unwrap().0 / bar).floor() + 1.0) * bar * quarter;
    let notes = notes.into_iter().map(|(at, key, velocity)| (at * quarter, key, velocity));
    Performance { notes: notes.collect(), cycle }
}

/// Records `in.mid` on `preset.ron`, and finds each note of each cycle in the log and the audio.
/// `held` is the length in frames of each note, if the notes are sustained.
fn assert_loops(folder: &Folder, held: Option<usize>) {
    let Performance { notes, cycle } = performance(&folder.read("in.mid"));
    let stderr = folder.run("record in.mid -o song.ron --instrument preset.ron");
    assert!(!stderr.contains("warning"), "{stderr}");
    folder
        .run(&format!("render song.ron -o a.wav --events a.jsonl --cycles {CYCLES} --rate {RATE}"));

    let mut sounds = BTreeMap::new();
    for zone in Preset::load(folder.path("preset.ron")).unwrap().zones() {
        let key = zone.root.unwrap_or(*zone.keys.start()).get();
        let channels = zone.samples[0].load().unwrap().channels;
        // A mono sample shares its power between the two speakers.
        let share = if channels.len() == 1 { 0.5f32.sqrt() } else { 1.0 };
        sounds.insert(key, channels[0].iter().map(|sample| sample * share).collect::<Vec<_>>());
    }
    let (mut logged, mut voices) = (folder.notes("a.jsonl"), vec![]);
    for pass in 0..CYCLES {
        for &(seconds, key, velocity) in &notes {
            let start = (pass as f64 * cycle + seconds) * RATE;
            let velocity = f64::from(velocity) / 127.0;
            let found = logged.iter().position(|note| {
                note.key == key
                    && (note.start - start).abs() <= 1.0
                    && (note.velocity - velocity).abs() < 1e-3
            });
            let note = logged.remove(found.unwrap_or_else(|| panic!("no {key} at {start}")));
            assert!(held.is_none_or(|held| (note.end - start - held as f64).abs() <= 1.0));

            let sound = sounds[&key].iter().take(held.unwrap_or(usize::MAX));
            let gain = GAIN * (velocity * velocity) as f32;
            voices.push(Voice { start, sound: sound.map(|sample| sample * gain).collect() });
        }
    }
    assert!(logged.is_empty(), "notes that nobody played: {logged:?}");
    mix::assert_holds(&folder.audio("a.wav").1, &voices);
}

/// Creates a folder whose `preset.ron` has an entry for each key, in the field named `list`.
fn with_preset(
    source: &str,
    samples: &[(&str, &[u8])],
    list: &str,
    entry: fn(u8) -> String,
) -> Folder {
    let (folder, mut entries) = (Folder::new(), String::new());
    for (name, keys) in samples {
        let file = format!("{name}.flac");
        folder.copy_in(&corpus(source).join(&file), &file);
        entries.extend(keys.iter().map(|&key| format!("({}, file: \"{file}\"),", entry(key))));
    }
    let settings = format!("gain: {GAIN}, velocity_tracking: 1, release: 0");
    folder.write("preset.ron", format!("(version: 1, {settings}, {list}: [{entries}])"));
    folder
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS"]
fn every_hit_of_every_groove_is_in_every_cycle() {
    // Custom names keep the hi-hats from choking each other.
    let folder =
        with_preset("drums", &DRUMS, "sounds", |key| format!("name: \"pad {key}\", key: {key}"));
    let paths = fs::read_dir(corpus("midi/groove")).unwrap().map(|entry| entry.unwrap().path());
    let grooves: Vec<_> = paths.filter(|path| path.extension() == Some("mid".as_ref())).collect();
    assert!(!grooves.is_empty());
    for groove in grooves {
        println!("{}", groove.display());
        folder.copy_in(&groove, "in.mid");
        assert_loops(&folder, None);
    }
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS"]
fn every_note_of_a_chord_part_is_in_every_cycle() {
    let folder = with_preset("piano", &PIANO, "notes", |key| format!("note: {key}"));
    let chords = [[57, 63, 72], [63, 69, 78], [57, 69, 72], [63, 72, 78]];
    let mut events = vec![];
    for (chord, keys) in (0..).zip(chords) {
        // Each chord is rolled, and each key held for 0.8 s.
        for (finger, key) in (0..).zip(keys) {
            let start = chord * 971 + finger * 7;
            events.extend([
                (start, [0x90, key, 70 + 20 * finger as u8]),
                (start + 768, [0x80, key, 0]),
            ]);
        }
    }
    events.sort_unstable();
    let track: Vec<_> = events.iter().map(|(tick, bytes)| (*tick, &bytes[..])).collect();
    folder.write("in.mid", midi(0, 480u16.to_be_bytes(), &[&track]));
    assert_loops(&folder, Some(35_280));
}
