//! Measures what a song asks of a machine, so that a peer's music can be refused before it plays.

use std::collections::BTreeMap;

use super::{InstrumentSet, Recording, Song};
use crate::{Error, time::Bpm};

/// The memory and the work that some of a song's recordings take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Usage {
    /// The number of recordings.
    pub recordings: usize,
    /// The number of notes, and of segments of curves.
    pub notes: usize,
    /// The number of instruments that have notes.
    pub instruments: usize,
    /// The megabytes of audio.
    pub audio_megabytes: usize,
    /// The notes that would start in a second, if the busiest beat of every recording in a section
    /// came at once. Curves and clips count as notes. The tempo counts as at least 120, because a
    /// slow beat may have all its notes on one tick.
    pub notes_a_second: usize,
}

impl Usage {
    /// Measures the recordings by one author, or with `None` all of them.
    pub fn of(song: &Song, author: Option<&str>) -> Self {
        let counts = |it: &&Recording| author.is_none_or(|author| *it.author == *author);
        let recordings = || song.recordings().filter(counts);
        let clips = recordings().flat_map(Recording::clips);
        let audio: BTreeMap<_, _> = clips.map(|clip| clip.audio.shared_memory()).collect();
        let instruments =
            recordings().fold(InstrumentSet::default(), |set, it| set | it.instruments());
        let in_sections = song.sections.iter().map(|section| {
            section.recordings.iter().filter(counts).map(Recording::busiest_beat).sum::<usize>()
        });
        let beats_a_second = song.tempo.get().max(Bpm::default().get()) / 60.0;
        Self {
            recordings: recordings().count(),
            notes: recordings().map(|it| it.note_count() + it.all_curves().len()).sum(),
            instruments: instruments.iter().count(),
            audio_megabytes: audio.into_values().sum::<usize>() >> 20,
            notes_a_second: (in_sections.max().unwrap_or(0) as f64 * beats_a_second) as usize,
        }
    }

    /// Refuses any amount that is above `limits` and has grown since `before`.
    pub fn check(self, before: Self, limits: Self) -> Result<(), Error> {
        let amounts = |it: Self| {
            [it.recordings, it.notes, it.instruments, it.audio_megabytes, it.notes_a_second]
        };
        let names = ["recordings", "notes", "instruments", "megabytes of audio", "notes a second"];
        let [now, before, limits] = [self, before, limits].map(amounts);
        match (0..names.len()).find(|&it| now[it] > before[it].max(limits[it])) {
            Some(it) => Err(Error::TooMuchToShare { what: names[it], limit: limits[it] }),
            None => Ok(()),
        }
    }
}
