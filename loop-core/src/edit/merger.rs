//! Adds a take's notes to the song and to the music that the undo history stores.

use std::{collections::HashMap, sync::Arc};

use super::edits::Edit;
use crate::{
    id::TakeId,
    machine::TakeInfo,
    song::{Content, Material, Recording, Section},
    time::{Bars, Cycle},
};

/// Adds the same notes to several versions of a recording. Versions that shared their notes before
/// still share them afterwards, so the history does not grow by a copy for each version.
#[derive(Default)]
pub(super) struct Merger {
    /// The content before and after each merge so far. The key is the original's address and the
    /// number of notes added. Holding the original stops its address from being reused.
    results: HashMap<(usize, usize), (Content, Content)>,
    /// An empty recording for the take, used in the versions that lack the take's recording.
    blank: Option<Recording>,
}

/// A take that has ended, with its notes and curves.
pub(super) struct EndedTake<'a> {
    pub info: &'a TakeInfo,
    pub author: Arc<str>,
    pub material: &'a Material,
    /// The length that a free take gives its section.
    pub bars: Option<Bars>,
}

impl Merger {
    /// Adds a take to its section, in a new recording unless it is an overdub.
    pub fn add_to_section(&mut self, section: &mut Section, take: &EndedTake) {
        if let Some(bars) = take.bars {
            section.set_cycle(Cycle { bars, ..section.cycle });
        }
        let mut recording = section.remove(take.info.recording).unwrap_or_else(|| {
            let blank = self.blank(take);
            blank.set_cycle(section.cycle);
            blank.clone()
        });
        self.add_material(&mut recording, take.material, Some(take.info.id));
        section.insert(recording);
    }

    /// Adds a take wherever an edit stores its section or its recording. Returns whether the edit
    /// stores the section.
    pub fn add_to_edit(&mut self, edit: &mut Edit, take: &EndedTake) -> bool {
        for part in edit.parts_mut() {
            if let Edit::PutRecording(section, id, recording) = part
                && (*section, *id) == (take.info.section, take.info.recording)
            {
                let recording = recording.get_or_insert_with(|| self.blank(take).clone());
                self.add_material(recording, take.material, Some(take.info.id));
            }
        }
        let sections = edit.sections_mut().filter(|section| section.id == take.info.section);
        sections.map(|section| self.add_to_section(section, take)).count() > 0
    }

    /// Adds notes and segments to a recording. `take` is their take, or `None` if that is already
    /// logged.
    pub fn add_material(
        &mut self,
        recording: &mut Recording,
        material: &Material,
        take: Option<TakeId>,
    ) {
        let key = (recording.content.address(), material.notes.len());
        let (_, result) = self.results.entry(key).or_insert_with(|| {
            let before = recording.content.clone();
            recording.add_material(material, take);
            (before, recording.content.clone())
        });
        recording.content = result.clone();
    }

    fn blank(&mut self, take: &EndedTake) -> &mut Recording {
        let blank = || Recording { author: take.author.clone(), ..take.info.blank_recording() };
        self.blank.get_or_insert_with(blank)
    }
}
