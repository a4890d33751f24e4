//! Songs and the values in them, without a machine to play them.

mod arrangements;
mod edits;
mod keys;
mod meters;
mod mixes;
mod quantizing;
mod recordings;
mod sections;
mod soundtrack;
mod taps;
mod time;

use loop_core::{
    Bars, InstrumentId, Key, Note, NoteKind, Recording, RecordingId, Song, Ticks, Velocity,
};

fn bars(count: u32) -> Bars {
    Bars::new(count).unwrap()
}

/// Returns an impact note on instrument 0, `quarters` quarter notes into the cycle.
fn hit(quarters: f64, key: u8) -> Note {
    let (key, velocity) = (Key::new(key).unwrap(), Velocity::new(0.8).unwrap());
    Note::new(Ticks::from_quarters(quarters), InstrumentId(0), key, velocity, NoteKind::Impact)
}

fn recording(id: u32, quarters: &[f64]) -> Recording {
    Recording::new(RecordingId(id), quarters.iter().map(|&at| hit(at, 36)).collect(), None)
}

/// Returns a song in which `main` has two bars of 4/4 and recording 1, and `chorus` has three bars
/// and recording 2.
fn song() -> Song {
    let mut song = Song::default();
    song.add_section("chorus", bars(3)).unwrap();
    song.add_recording("main", recording(1, &[0.0, 4.0, 7.0])).unwrap();
    song.add_recording("chorus", recording(2, &[1.0, 11.0])).unwrap();
    song
}

/// Returns the positions at which a recording's notes sound, in quarter notes.
fn sounding(song: &Song, id: u32) -> Vec<f64> {
    song.recording(RecordingId(id)).unwrap().schedule().map(|(at, _)| at.quarters()).collect()
}
