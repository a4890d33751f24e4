//! The music that is stored inside the edits of the undo history.
//!
//! The inverse of a deletion, for example, stores the deleted recording. A take's notes can arrive
//! after later edits have been made, and must then be added to these stored recordings too.

use std::{collections::BTreeMap, slice};

use super::edits::Edit;
use crate::{
    InstrumentId,
    param::{ParamChange, Target},
    song::{Clip, InstrumentSet, Recording, Section, Song},
};

impl Edit {
    /// Returns the edits of a group, or else this edit alone.
    pub(super) fn parts(&self) -> &[Self] {
        match self {
            Self::Group(parts) => parts,
            edit => slice::from_ref(edit),
        }
    }

    pub(super) fn parts_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Group(parts) => parts,
            edit => slice::from_mut(edit),
        }
    }

    pub(super) fn sections(&self) -> impl Iterator<Item = &Section> {
        self.parts().iter().flat_map(|part| match part {
            Self::ReplaceSong(song) => &song.sections[..],
            Self::InsertSection(_, section) | Self::ReplaceSection(section) => {
                slice::from_ref(section)
            }
            _ => &[],
        })
    }

    pub(super) fn sections_mut(&mut self) -> impl Iterator<Item = &mut Section> {
        self.parts_mut().iter_mut().flat_map(Self::own_sections_mut)
    }

    pub(super) fn recordings(&self) -> impl Iterator<Item = &Recording> {
        let alone = self.parts().iter().filter_map(|part| match part {
            Self::PutRecording(_, _, recording) => recording.as_ref(),
            _ => None,
        });
        self.sections().flat_map(Section::recordings).chain(alone)
    }

    pub(super) fn recordings_mut(&mut self) -> impl Iterator<Item = &mut Recording> {
        self.parts_mut().iter_mut().flat_map(|part| {
            let (alone, sections) = match part {
                Self::PutRecording(_, _, recording) => (recording.as_mut(), &mut [][..]),
                part => (None, part.own_sections_mut()),
            };
            sections.iter_mut().flat_map(|section| &mut section.recordings).chain(alone)
        })
    }

    /// Sets a parameter wherever the edit stores a value for it, so that applying the edit does not
    /// bring the earlier value back.
    pub(super) fn overwrite(&mut self, change: ParamChange) {
        for part in self.parts_mut() {
            match part {
                Self::Set(stored) if change.overrides(*stored) => *stored = change,
                Self::ReplaceSong(song) => _ = song.set(change),
                _ => {}
            }
        }
        for recording in self.recordings_mut() {
            if change.target() == Target::Recording(recording.id) {
                recording.mix.set(change.param(), change.value());
            }
        }
    }

    /// Returns the instruments of the notes and curves that the edit stores.
    pub(super) fn instruments(&self) -> InstrumentSet {
        let notes = self.parts().iter().filter_map(|part| match part {
            Self::PutNote(.., note) => note.map(|note| note.instrument),
            _ => None,
        });
        self.recordings().fold(notes.collect(), |set, it| set | it.instruments())
    }

    /// Removes every value that the edit stores for a controller of the instruments that are
    /// `gone`, and gives each instrument's mix to its `heirs`. Returns true if that leaves the edit
    /// empty.
    pub(super) fn hand_on_settings(
        &mut self,
        gone: InstrumentSet,
        heirs: &impl Fn(InstrumentId) -> InstrumentSet,
    ) -> bool {
        for part in self.parts_mut() {
            if let Self::ReplaceSong(song) = part {
                song.hand_on_settings(gone, heirs);
            }
        }
        if !self.parts().iter().any(|part| matches!(part, Self::Set(_))) {
            return false;
        }
        let handed_on = |part: &Self| match *part {
            Self::Set(change) => match change.target() {
                Target::Controller(id, _) if gone.contains(id) => Self::default(),
                _ => change.handed_on(heirs).into_iter().map(Self::Set).collect(),
            },
            _ => part.clone(),
        };
        *self = self.parts().iter().map(handed_on).collect();
        self.parts().is_empty()
    }

    /// Estimates the bytes that dropping the edit would free while `song` is alive.
    pub(super) fn bytes_apart_from(&self, song: &Song) -> usize {
        // Most stored recordings are still in the song under the same id. Only the others need to
        // be compared with every recording.
        let differs = |stored: &&Recording| {
            !song.recording(stored.id).is_ok_and(|it| it.shared_memory() == stored.shared_memory())
        };
        let differing = self.recordings().filter(differs);
        let mut blocks: BTreeMap<_, _> = differing.flat_map(Recording::shared_memory).collect();
        if !blocks.is_empty() {
            for (address, _) in song.recordings().flat_map(Recording::shared_memory) {
                blocks.remove(&address);
            }
        }
        let lists = self.sections().map(|it| size_of_val(&*it.recordings) + it.name.len());
        let own = self.parts().iter().map(|part| match part {
            Self::SetArrangement(arrangement) => size_of_val(&*arrangement.steps),
            Self::RenameRecording(_, name) | Self::RenameSection(_, name) => name.len(),
            _ => 0,
        });
        size_of_val(self.parts()) + blocks.into_values().chain(lists).chain(own).sum::<usize>()
    }

    /// Returns the bytes of the audio that the edit stores and `song` does not.
    pub(super) fn audio_bytes_apart_from(&self, song: &Song) -> usize {
        let memory = |clip: &Clip| clip.audio.shared_memory();
        let mut blocks: BTreeMap<_, _> =
            self.recordings().flat_map(Recording::clips).map(memory).collect();
        if !blocks.is_empty() {
            for (address, _) in song.recordings().flat_map(Recording::clips).map(memory) {
                blocks.remove(&address);
            }
        }
        blocks.into_values().sum()
    }

    fn own_sections_mut(&mut self) -> &mut [Section] {
        match self {
            Self::ReplaceSong(song) => &mut song.sections,
            Self::InsertSection(_, section) | Self::ReplaceSection(section) => {
                slice::from_mut(section)
            }
            _ => &mut [],
        }
    }
}
