//! Generates each instrument's part for one section. Times and lengths are in eighth notes.
//!
//! Every note is released before its bar ends, so a change of section never cuts a note short.

use super::BARS;
use crate::{
    Error, InstrumentId, Random,
    song::{Key, MusicalKey, Note, NoteKind, Velocity},
    time::Ticks,
};

const DRUMS: InstrumentId = InstrumentId(0);
const BASS_AND_CHORDS: InstrumentId = InstrumentId(1);
const OSTINATO: InstrumentId = InstrumentId(2);
const STABS: InstrumentId = InstrumentId(3);

const KICK: u8 = 36;
const SNARE: u8 = 38;
const CLOSED_HAT: u8 = 42;
const OPEN_HAT: u8 = 46;
const CRASH: u8 = 49;
const RIDE: u8 = 51;
const FILLS: [[u8; 4]; 3] = [[SNARE; 4], [50, 48, 45, 43], [SNARE, SNARE, 47, 43]];

/// These intervals are in scale degrees above a chord's root.
const THIRD: u8 = 2;
const FIFTH: u8 = 4;
const OCTAVE: u8 = 7;

/// The bass's lowest note, E1. Each root is in the octave above this note.
const LOWEST: u8 = 28;

type Notes = Result<Vec<Note>, Error>;

pub(super) struct Passage {
    pub key: MusicalKey,
    pub ostinato: [u8; 8],
    pub roots: [u8; BARS as usize],
    pub energy: u8,
}

impl Passage {
    pub fn ostinato(&self) -> Notes {
        let notes = eighths().map(|(bar, step)| {
            let degree = self.ostinato[usize::from(step)];
            let (velocity, length) =
                if step == 0 || degree > 0 { (0.85, 0.75) } else { (0.68, 0.55) };
            held(OSTINATO, at(bar, step), self.pitch(bar, degree, 1), velocity, length)
        });
        notes.collect()
    }

    /// Returns the bass line. It holds each root for a bar at energy 0, and otherwise plays the
    /// root in a rhythm of three, three and two eighths.
    pub fn bass(&self) -> Notes {
        let rhythm: &[_] =
            if self.energy == 0 { &[(0, 7.5)] } else { &[(0, 2.6), (3, 2.6), (6, 1.6)] };
        let notes = bars().flat_map(|bar| {
            rhythm.iter().map(move |&(step, length)| {
                held(BASS_AND_CHORDS, at(bar, step), self.pitch(bar, 0, 0), 0.85, length)
            })
        });
        notes.collect()
    }

    /// Returns the chords. Each triad is voiced within the octave above G3, so that the voices move
    /// only a little.
    pub fn chords(&self) -> Notes {
        let notes = bars().filter(|_| self.energy != 1).flat_map(|bar| {
            [0, THIRD, FIFTH].map(|degree| {
                let pitch = in_octave_from(55, self.pitch(bar, degree, 0));
                held(BASS_AND_CHORDS, at(bar, 0), pitch, 0.62, 7.5)
            })
        });
        notes.collect()
    }

    /// Returns the stabs. The four bars are a call, an answer, the call again and an ending.
    pub fn stabs(&self, random: &mut Random) -> Notes {
        let [call, answer, ending] = [(); 3].map(|()| self.figure(random));
        let mut notes = Vec::new();
        for (bar, figure) in bars().zip([&call, &answer, &call, &ending]) {
            let ends = figure.iter().skip(1).map(|(step, _)| *step).chain([8]);
            for (&(step, degree), end) in figure.iter().zip(ends) {
                let length = f64::from((end - step).min(2)) - 0.4;
                let velocity = if self.energy < 2 { 0.7 } else { 0.8 };
                let pitch = self.pitch(bar, degree, if self.energy < 2 { 2 } else { 3 });
                notes.push(held(STABS, at(bar, step), pitch, velocity, length)?);
            }
        }
        Ok(notes)
    }

    pub fn drums(&self, random: &mut Random) -> Notes {
        let pushed_kick = random.pick(&[3, 5, 7]);
        let mut hits = Vec::new();
        let fills = |bar, step| self.energy > 0 && u32::from(bar) == BARS - 1 && step >= 6;
        for (bar, step) in eighths().filter(|&(bar, step)| !fills(bar, step)) {
            let cymbal = match (self.energy, bar, step) {
                (2.., 0, 0) => CRASH,
                (3, ..) => RIDE,
                (1.., 1, 7) => OPEN_HAT,
                _ => CLOSED_HAT,
            };
            hits.push((at(bar, step), cymbal, if step % 2 == 0 { 0.8 } else { 0.55 }));
            let drum = match (self.energy, step) {
                (_, 0) | (1.., 4) => Some(KICK),
                (1.., 2 | 6) => Some(SNARE),
                (2.., _) if step == pushed_kick => Some(KICK),
                _ => None,
            };
            hits.extend(drum.map(|drum| (at(bar, step), drum, 0.85)));
        }
        if self.energy > 0 {
            let times = [2.0, 1.5, 1.0, 0.5].map(|before| f64::from(BARS * 8) - before);
            hits.extend(
                times.into_iter().zip(random.pick(&FILLS)).map(|(at, key)| (at, key, 0.75)),
            );
        }
        let strike = |(at, key, velocity)| note(DRUMS, at, key, velocity, NoteKind::Impact);
        hits.into_iter().map(strike).collect()
    }

    /// Returns the steps and the degrees of one bar's stabs. A bar always has at least one stab.
    fn figure(&self, random: &mut Random) -> Vec<(u8, u8)> {
        let roots: Vec<u8> = (0..8).filter(|&step| self.ostinato[usize::from(step)] == 0).collect();
        let certain = random.pick(&roots);
        let mut figure = Vec::new();
        for step in roots {
            if step == certain || random.chance(10 + 20 * self.energy) {
                figure.push((step, random.pick(&[THIRD, FIFTH, OCTAVE])));
            }
        }
        figure
    }

    /// Returns the MIDI note for a degree of a bar's chord, `octaves` octaves above the bass.
    fn pitch(&self, bar: u8, degree: u8, octaves: u8) -> u8 {
        let (key, root) = (self.key, self.roots[usize::from(bar)]);
        let interval = key.semitones(root + degree) - key.semitones(root);
        in_octave_from(LOWEST, key.tonic + key.semitones(root)) + interval + 12 * octaves
    }
}

fn bars() -> impl Iterator<Item = u8> {
    0..BARS as u8
}

fn eighths() -> impl Iterator<Item = (u8, u8)> {
    bars().flat_map(|bar| (0..8).map(move |step| (bar, step)))
}

fn at(bar: u8, step: u8) -> f64 {
    f64::from(bar * 8 + step)
}

fn in_octave_from(lowest: u8, pitch: u8) -> u8 {
    lowest + (pitch + 120 - lowest) % 12
}

fn held(on: InstrumentId, at: f64, key: u8, velocity: f32, length: f64) -> Result<Note, Error> {
    note(on, at, key, velocity, NoteKind::Sustained(Ticks::from_quarters(length / 2.0)))
}

fn note(on: InstrumentId, at: f64, key: u8, velocity: f32, kind: NoteKind) -> Result<Note, Error> {
    Ok(Note::new(
        Ticks::from_quarters(at / 2.0),
        on,
        Key::new(key)?,
        Velocity::new(velocity)?,
        kind,
    ))
}
