use std::collections::HashMap;

use crate::{
    Bars, Bpm, Cycle, InstrumentSet, Note, Recording, Song, TakeInfo, limits, lineage::Step,
    recording::Content,
};

/// Adds the same notes to several versions of a song. Recordings that shared their notes before
/// share them afterwards too.
#[derive(Default)]
pub(super) struct Merger {
    /// The merges so far, by the address of the original and the number of notes added. Each holds
    /// the original too, so that its address is not used again.
    results: HashMap<(usize, usize), (Content, Content)>,
    /// The take's recording before it has notes, for the versions that lack it.
    blank: Option<Recording>,
    /// The instruments of the recordings that have been added to.
    pub instruments: InstrumentSet,
    /// The most notes that any version had no room for.
    pub left_out: usize,
}

impl Merger {
    /// Says whether the song had a place for the take.
    pub fn add_take(
        &mut self,
        song: &mut Song,
        take: &TakeInfo,
        notes: &[Note],
        resize: Option<(Bpm, Bars)>,
    ) -> bool {
        let room = song.room_for_notes();
        let is_full = song.recordings().count() >= limits::RECORDINGS;
        let Some(section) = song.section_by_id_mut(take.section) else { return false };
        let is_new = section.recording(take.recording).is_none();
        if room == 0 || is_new && is_full {
            return false;
        }
        if let Some((_, bars)) = resize {
            section.set_cycle(Cycle { bars, ..section.cycle });
        }
        if is_new {
            let blank = self.blank.get_or_insert_with(|| take.blank_recording());
            blank.fit(section.cycle);
            section.insert(blank.clone());
        }
        if let Some(recording) = section.recording_mut(take.recording) {
            self.add_notes(recording, notes, room, Some(Step::Took(take.id)));
        }
        song.tempo = resize.map_or(song.tempo, |(tempo, _)| tempo);
        true
    }

    /// Adds as many as there is `room` for, since a song past its limits would not load again.
    /// Returns how many that is.
    pub fn add_notes(
        &mut self,
        recording: &mut Recording,
        notes: &[Note],
        room: usize,
        origin: Option<Step>,
    ) -> usize {
        let count = notes.len().min(room);
        self.left_out = self.left_out.max(notes.len() - count);
        let key = (recording.content.address(), count);
        let (_, result) = self.results.entry(key).or_insert_with(|| {
            let before = recording.content.clone();
            recording.add_notes(&notes[..count], origin);
            (before, recording.content.clone())
        });
        recording.content = result.clone();
        self.instruments = self.instruments | recording.instruments();
        count
    }
}
