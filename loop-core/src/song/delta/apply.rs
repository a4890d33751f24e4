//! Applies a delta, to the song that it was made from or to one that has changed since.

use std::{collections::BTreeSet, sync::Arc};

use super::{Delta, Presence, SectionDelta, SharedArrangement};
use crate::{
    SectionId,
    param::Unsaved,
    song::{Arrangement, Audio, Section, SharedSectionId, Song, recording::Copies},
    time::Cycle,
};

impl Delta {
    /// Makes the changes. The result may exceed the song's [`limits`](crate::limits).
    pub fn apply(&self, song: &mut Song) {
        let arrangement = self.arrangement.clone().unwrap_or_else(|| SharedArrangement::of(song));
        song.set_all(&self.settings);
        self.meter.into_iter().for_each(|meter| song.set_meter(meter));
        for section in &self.sections {
            section.apply(song, &self.audio);
        }
        for removed in self.sections.iter().filter(|it| it.presence == Presence::Removed) {
            if song.sections.len() > 1 {
                song.sections
                    .retain(|it| it.shared_id() != removed.id || !it.recordings.is_empty());
            }
        }
        self.sections.iter().for_each(|section| song.make_name_unique(section.id));
        if let Some(order) = &self.order {
            let place = |id| order.iter().position(|&it| it == id).unwrap_or(usize::MAX);
            song.sections.sort_by_cached_key(|section| place(section.shared_id()));
        }
        let name = |id| Some(song.section_by_shared_id(id)?.name.clone());
        let steps = arrangement.steps.iter().filter_map(|&(id, cycles)| Some((name(id)?, cycles)));
        song.arrangement = Arrangement { steps: steps.collect(), repeat: arrangement.repeat };
    }
}

impl SectionDelta {
    fn apply(&self, song: &mut Song, audio: &[Audio]) {
        let Some(index) = self.find_or_add(song) else { return };
        // Only a broken peer gives one id to recordings in two sections.
        let elsewhere = song.sections.iter().filter(|it| it.shared_id() != self.id);
        let taken = match self.recordings.iter().any(|it| it.adds()) {
            true => BTreeSet::from_iter(elsewhere.flat_map(Section::recordings).map(|it| it.id)),
            false => BTreeSet::new(),
        };
        let section = &mut song.sections[index];
        let was_resized = self.bars.is_changed && section.cycle.bars == self.bars.value;
        let mut cycle = section.cycle;
        self.name.apply(&mut section.name, false);
        self.bars.apply(&mut cycle.bars, false);
        section.set_cycle(cycle);

        // If some music has gone already, another player may have merged it into any recording.
        let was_moved = self.recordings.iter().any(|it| it.misses_notes_in(section));
        self.recordings.iter().for_each(|it| it.remove_and_change(section));
        let in_section = was_moved.then(|| Copies::of(&section.recordings));
        for recording in self.recordings.iter().filter(|it| !taken.contains(&it.id)) {
            let own = section.recording(recording.id).filter(|_| was_resized && !was_moved);
            let in_recording = Copies::of(own);
            recording.add(section, audio, in_section.as_ref().unwrap_or(&in_recording));
        }
        self.recordings.iter().for_each(|it| song.count_note_id(it.last_own_note(song.player())));
    }

    /// Returns the section's index. A section that is missing is added, unless the delta has
    /// nothing to put in it.
    fn find_or_add(&self, song: &mut Song) -> Option<usize> {
        let index = song.sections.iter().position(|it| it.shared_id() == self.id);
        let is_needed =
            self.presence == Presence::Added || self.recordings.iter().any(|it| it.adds());
        if index.is_some() || !is_needed {
            return index;
        }
        song.sections.push(Section {
            id: SectionId(song.next_section.0),
            shared_id: Unsaved(self.id),
            name: self.name.value.clone(),
            cycle: Cycle { meter: song.meter(), bars: self.bars.value },
            recordings: vec![],
        });
        song.next_section.0 += 1;
        Some(song.sections.len() - 1)
    }
}

impl Song {
    /// Makes the changes that lead from `from` to `to`, which are other versions of this song.
    pub(crate) fn merge(&mut self, from: &Self, to: &Self) {
        Delta::between(from, to).apply(self);
        // The take logs must follow too, or a note that arrives late would miss its recording.
        for recording in self.recordings_mut() {
            if let Ok(later) = to.recording(recording.id)
                && !from.recording(later.id).is_ok_and(|it| it.take_log() == later.take_log())
            {
                recording.copy_take_log(later);
            }
        }
    }

    /// Returns `name`, followed by a number if a section has that name.
    pub(crate) fn free_section_name(&self, name: &Arc<str>) -> Arc<str> {
        let numbered = (2..).map(|number| format!("{name} {number}").into());
        let mut names = [name.clone()].into_iter().chain(numbered);
        names.find(|name| self.index_of(name).is_err()).unwrap_or_default()
    }

    fn make_name_unique(&mut self, id: SharedSectionId) {
        let Some(index) = self.sections.iter().position(|it| it.shared_id() == id) else { return };
        let name = &self.sections[index].name;
        if self.sections.iter().filter(|it| it.name == *name).count() > 1 {
            self.sections[index].name = self.free_section_name(name);
        }
    }
}
