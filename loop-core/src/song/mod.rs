//! The music as data: a song holds sections, which hold recordings, which hold notes and audio.
//!
//! Thread: any. The audio thread only reads a song and sets its parameters. Imports: `time`.

mod arrangement;
mod audio;
mod clip;
mod controllers;
mod curves;
mod delta;
mod expression;
mod field;
mod input_history;
mod instrument_set;
mod lane;
mod material;
mod mix;
mod mix_settings;
mod musical_key;
mod note;
mod note_list;
mod player;
mod quantize;
mod recording;
mod scale;
mod section;
mod segment;
mod sharing;
mod take_log;
mod timing;
mod transform;
mod usage;

use std::{mem::replace, sync::Arc};

pub use self::{
    arrangement::Arrangement,
    audio::{Audio, PAGE_FRAMES},
    clip::{Clip, Placement},
    controllers::ControllerValues,
    curves::Curve,
    delta::Delta,
    expression::Expression,
    input_history::{InputHistory, InputPage, InputRange},
    instrument_set::InstrumentSet,
    lane::{Lane, NoteGroup},
    mix::{Mix, Pan, Semitones, Volume},
    mix_settings::MixSettings,
    musical_key::{MusicalKey, UnknownKey},
    note::{Key, Note, NoteKind, Velocity},
    player::{Player, PlayerNumber, Rights},
    quantize::{Grid, Quantize, Strength, Swing},
    recording::Recording,
    scale::Scale,
    section::{Section, SharedSectionId},
    segment::Segment,
    usage::Usage,
};
pub(crate) use self::{
    curves::Curves,
    lane::{LaneId, Role},
    material::Material,
    note_list::NoteList,
    recording::Content,
    segment::{Claim, CurveLink, Line, Scope},
    take_log::Steps,
    timing::Timing,
    transform::Transform,
};
use crate::{
    ClipNoteId, Error, InstrumentId, RecordingId, SectionId, limits,
    param::{Param, ParamChange, Target, Unsaved},
    time::{Bars, Bpm, Cycle, Meter, Ticks},
};

/// Everything the loop machine plays. It always has at least one section.
#[derive(Clone, Debug, PartialEq)]
pub struct Song {
    /// The tempo.
    pub tempo: Bpm,
    pub(crate) sections: Vec<Section>,
    arrangement: Arrangement,
    controllers: ControllerValues,
    mix: MixSettings,
    /// The id of the next section to be added.
    pub(crate) next_section: Unsaved<u64>,
    /// The highest note id that has been given out. Undo does not lower it, so no id is used twice.
    pub(crate) last_note_id: Unsaved<ClipNoteId>,
}

impl Default for Song {
    /// Returns a song with one empty section, `main`, of two bars of 4/4 at 120 BPM.
    fn default() -> Self {
        Self::new(Bpm::default(), "main", Cycle::default())
    }
}

impl Song {
    /// Creates a song with one empty section.
    pub fn new(tempo: Bpm, section: &str, cycle: Cycle) -> Self {
        let (id, shared_id) = (SectionId(0), Unsaved(SharedSectionId(0)));
        let first = Section { id, shared_id, name: section.into(), cycle, recordings: vec![] };
        Self {
            tempo,
            sections: vec![first],
            arrangement: Arrangement::default(),
            controllers: ControllerValues::default(),
            mix: MixSettings::default(),
            next_section: Unsaved(1),
            last_note_id: Unsaved::default(),
        }
    }

    /// Returns the metre, which all sections share.
    pub fn meter(&self) -> Meter {
        self.sections[0].cycle.meter
    }

    /// Returns the sections in order.
    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// Returns the section with this name.
    pub fn section(&self, name: &str) -> Result<&Section, Error> {
        Ok(&self.sections[self.index_of(name)?])
    }

    /// Returns the section with this id, or `None` if it has been deleted.
    pub fn section_by_id(&self, id: SectionId) -> Option<&Section> {
        self.sections.iter().find(|section| section.id == id)
    }

    /// Returns the recordings of all sections.
    pub fn recordings(&self) -> impl Iterator<Item = &Recording> {
        self.sections.iter().flat_map(Section::recordings)
    }

    /// Returns the recording with this number.
    pub fn recording(&self, id: RecordingId) -> Result<&Recording, Error> {
        self.sections.iter().find_map(|section| section.recording(id)).ok_or(Error::NoRecording(id))
    }

    /// Returns the recording with this number, mutably.
    pub fn recording_mut(&mut self, id: RecordingId) -> Result<&mut Recording, Error> {
        let found = self.sections.iter_mut().find_map(|section| section.recording_mut(id));
        found.ok_or(Error::NoRecording(id))
    }

    /// Returns the instruments that the song's notes use.
    pub fn instruments(&self) -> InstrumentSet {
        self.recordings().fold(InstrumentSet::default(), |set, it| set | it.instruments())
    }

    /// Returns whether any recording holds audio.
    pub fn has_audio(&self) -> bool {
        self.recordings().any(|recording| !recording.clips().is_empty())
    }

    /// Returns the values of the instruments' controllers.
    pub fn controllers(&self) -> &ControllerValues {
        &self.controllers
    }

    /// Returns the settings of the instruments, the buses and the effects.
    pub fn mix(&self) -> &MixSettings {
        &self.mix
    }

    /// Returns the instruments that have a controller or a mix setting.
    pub fn instruments_with_settings(&self) -> InstrumentSet {
        self.controllers.instruments() | self.mix.instruments()
    }

    /// Unsets every controller and every mix setting of these instruments.
    pub fn reset_settings(&mut self, instruments: InstrumentSet) {
        let heirs = |id| [id].into_iter().filter(|&it| !instruments.contains(it)).collect();
        self.hand_on_settings(instruments, heirs);
    }

    /// Unsets the controllers of the instruments that are `gone`, and gives each instrument's mix
    /// settings to the instruments that `heirs` returns for it.
    pub(crate) fn hand_on_settings(
        &mut self,
        gone: InstrumentSet,
        heirs: impl Fn(InstrumentId) -> InstrumentSet,
    ) {
        self.controllers.remove(gone);
        self.mix.hand_on(heirs);
    }

    /// Returns the order in which sections play automatically.
    pub fn arrangement(&self) -> &Arrangement {
        &self.arrangement
    }

    /// Returns an endless iterator over the section that plays in each cycle. It repeats the
    /// arrangement, or the first section if there is no arrangement.
    pub fn running_order(&self) -> impl Iterator<Item = &Section> {
        let steps = self.arrangement.steps.iter().cycle();
        let arranged = steps.flat_map(|(name, cycles)| {
            self.section(name).into_iter().cycle().take(*cycles as usize)
        });
        arranged.chain(std::iter::repeat(&self.sections[0]))
    }

    /// Returns the total length of the first `cycles` cycles of the [running
    /// order](Self::running_order).
    pub fn length_of(&self, cycles: u32) -> Ticks {
        let sum = |count: u32| -> i64 {
            self.running_order().take(count as usize).map(|section| section.cycle.length().0).sum()
        };
        let pass = self.arrangement.cycles().max(1);
        let passes = sum(pass).saturating_mul((cycles / pass).into());
        Ticks(passes.saturating_add(sum(cycles % pass)))
    }

    /// Sets a parameter of the song, of a recording or of the mix, or a controller, and returns the
    /// change that sets it back. Returns `None` if the song has no such target or parameter.
    /// Setting the tempo or a recording's parameter never allocates.
    pub fn set(&mut self, change: ParamChange) -> Option<ParamChange> {
        let (target, param, value) = (change.target(), change.param(), change.value());
        let previous = match (target, param) {
            (Target::Song, Param::Tempo) => replace(&mut self.tempo, Bpm::of_value(value)).into(),
            (Target::Recording(id), _) => self.recording_mut(id).ok()?.mix.set(param, value)?,
            (Target::Controller(id, number), Param::Controller) => {
                let value = value.optional().map(|it| it as f32);
                let previous = self.controllers.set(id, number, value);
                return ParamChange::optional(target, param, previous).ok();
            }
            _ => return change.is_of_the_mix().then(|| self.mix.set(change)),
        };
        Some(ParamChange::of_checked(target, param, previous))
    }

    /// Returns a parameter's value, or `None` if it is unset or its recording does not exist.
    pub fn get(&self, target: Target, param: Param) -> Option<f64> {
        match target {
            Target::Song => Some(self.tempo.into()),
            // Setting a copy of the mix returns the value that it had.
            Target::Recording(id) => {
                { self.recording(id).ok()?.mix }.set(param, param.default_value())
            }
            Target::Controller(id, number) => self.controllers.get(id, number).map(f64::from),
            _ => self.mix.get(target, param).optional(),
        }
    }

    /// Sets the metre. Notes keep their times, counted from the start of the cycle.
    pub fn set_meter(&mut self, meter: Meter) {
        for section in &mut self.sections {
            section.set_cycle(Cycle { meter, ..section.cycle });
        }
    }

    /// Sets a section's length. Notes past the new end are kept, but are silent until the section
    /// is lengthened again.
    pub fn set_bars(&mut self, section: &str, bars: Bars) -> Result<(), Error> {
        let section = self.section_mut(section)?;
        section.set_cycle(Cycle { bars, ..section.cycle });
        Ok(())
    }

    /// Doubles a section's length and repeats its music.
    pub fn double(&mut self, section: &str) -> Result<(), Error> {
        self.count_note_ids();
        let index = self.index_of(section)?;
        self.sections[index].double(&mut self.last_note_id.0)
    }

    /// Adds an empty section at the end.
    pub fn add_section(&mut self, name: &str, bars: Bars) -> Result<(), Error> {
        self.check_name_is_free(name)?;
        check_count("sections", self.sections.len() + 1, limits::SECTIONS)?;
        let (id, shared_id) = (SectionId(self.next_section.0), self.new_shared_id());
        let cycle = Cycle { meter: self.meter(), bars };
        self.sections.push(Section { id, shared_id, name: name.into(), cycle, recordings: vec![] });
        Ok(())
    }

    /// Renames a section, in the arrangement too.
    pub fn rename_section(&mut self, from: &str, to: &str) -> Result<(), Error> {
        if from != to {
            self.check_name_is_free(to)?;
        }
        let to: Arc<str> = to.into();
        self.section_mut(from)?.name = to.clone();
        let steps = self.arrangement.steps.iter_mut();
        steps.filter(|(name, _)| **name == *from).for_each(|(name, _)| *name = to.clone());
        Ok(())
    }

    /// Moves a section to `index`, or to the end if `index` is too large.
    pub fn move_section(&mut self, name: &str, index: usize) -> Result<(), Error> {
        let section = self.sections.remove(self.index_of(name)?);
        self.sections.insert(index.min(self.sections.len()), section);
        Ok(())
    }

    /// Deletes a section and its steps in the arrangement.
    pub fn delete_section(&mut self, name: &str) -> Result<(), Error> {
        let index = self.index_of(name)?;
        if self.sections.len() == 1 {
            return Err(Error::LastSection);
        }
        self.sections.remove(index);
        self.arrangement.steps.retain(|(step, _)| **step != *name);
        Ok(())
    }

    /// Deletes all of a section's recordings.
    pub fn clear_section(&mut self, name: &str) -> Result<(), Error> {
        self.section_mut(name)?.recordings.clear();
        Ok(())
    }

    /// Sets the arrangement.
    pub fn set_arrangement(&mut self, arrangement: Arrangement) -> Result<(), Error> {
        let limit = limits::ARRANGEMENT_STEPS;
        check_count("steps in its arrangement", arrangement.steps.len(), limit)?;
        for (name, cycles) in &arrangement.steps {
            self.index_of(name)?;
            Error::check_range("a step's number of cycles", *cycles, 1, limit as u32)?;
        }
        self.arrangement = arrangement;
        Ok(())
    }

    /// Adds a recording to a section.
    pub fn add_recording(&mut self, section: &str, recording: Recording) -> Result<(), Error> {
        if self.recording(recording.id).is_ok() {
            return Err(Error::RecordingExists(recording.id));
        }
        self.check_room_for(1, recording.note_count())?;
        self.section_mut(section)?.insert(recording);
        Ok(())
    }

    /// Deletes a recording.
    pub fn delete_recording(&mut self, id: RecordingId) -> Result<(), Error> {
        self.recording(id)?;
        for section in &mut self.sections {
            section.recordings.retain(|recording| recording.id != id);
        }
        Ok(())
    }

    /// Renumbers the instruments of every note, curve and setting.
    pub fn map_instruments(&mut self, map: impl Fn(InstrumentId) -> InstrumentId) {
        self.recordings_mut().for_each(|recording| recording.map_instruments(&map));
        self.controllers.map_instruments(&map);
        self.mix.hand_on(|id| [map(id)].into_iter().collect());
    }

    /// Removes the log of which takes the notes came from. Only the machine that recorded the notes
    /// can use that log. Opening a song removes the log too, so calling this beforehand makes
    /// opening quicker.
    pub fn forget_takes(&mut self) {
        self.recordings_mut().for_each(Recording::forget_takes);
    }

    /// Numbers each recording's notes from 1 in the order of their times, as reading a file does.
    pub fn renumber_notes(&mut self) {
        self.recordings_mut().for_each(Recording::renumber_notes);
        self.last_note_id = Unsaved::default();
    }

    /// Returns whether this song is a clone of `other`, and neither has changed since. This is
    /// stricter than equality, because the two must share their notes in memory.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        let addresses = |recording: &Recording| recording.content.address();
        self.recordings().map(addresses).eq(other.recordings().map(addresses))
            && self.sections.iter().map(Section::id).eq(other.sections.iter().map(Section::id))
            && self.last_note_id.0 == other.last_note_id.0
            && self == other
    }

    pub(crate) fn recordings_mut(&mut self) -> impl Iterator<Item = &mut Recording> {
        self.sections.iter_mut().flat_map(|section| &mut section.recordings)
    }

    /// Raises the counter of note ids above the notes that the song holds. A recording that was
    /// made elsewhere comes with ids of its own. Other players' ranges of ids do not count.
    pub(crate) fn count_note_ids(&mut self) {
        let ids = self.recordings().filter_map(|it| it.last_note_id_of(self.player()));
        self.count_note_id(ids.max().unwrap_or_default());
    }

    fn count_note_id(&mut self, id: ClipNoteId) {
        self.last_note_id.0 = self.last_note_id.0.max(id);
    }

    pub(crate) fn check_size(&self) -> Result<(), Error> {
        self.check_room_for(0, 0)
    }

    /// Refuses a song that a hand-made [`Edit`](crate::Edit) has left unfit to be saved.
    pub(crate) fn check_consistency(&self) -> Result<(), Error> {
        fn has_duplicates<T: Ord>(ids: impl Iterator<Item = T>) -> bool {
            let mut ids: Vec<_> = ids.collect();
            ids.sort_unstable();
            ids.windows(2).any(|pair| pair[0] == pair[1])
        }
        check_count("sections", self.sections.len(), limits::SECTIONS)?;
        let faults = [
            (has_duplicates(self.recordings().map(|it| it.id)), "two recordings with one number"),
            (has_duplicates(self.sections.iter().map(|it| it.id.0)), "two sections with one id"),
            (self.sections.iter().any(|it| it.cycle.meter != self.meter()), "two metres"),
        ];
        let fault = faults.into_iter().find(|(is_present, _)| *is_present);
        fault.map_or(Ok(()), |(_, what)| Err(Error::Inconsistent(what)))
    }

    pub(crate) fn note_count(&self) -> usize {
        self.recordings().map(Recording::note_count).sum()
    }

    pub(crate) fn clip_count(&self) -> usize {
        self.recordings().map(|recording| recording.clips().len()).sum()
    }

    pub(crate) fn room_for_notes(&self) -> usize {
        limits::NOTES.saturating_sub(self.note_count())
    }

    pub(crate) fn section_by_id_mut(&mut self, id: SectionId) -> Option<&mut Section> {
        self.sections.iter_mut().find(|section| section.id == id)
    }

    fn check_room_for(&self, recordings: usize, notes: usize) -> Result<(), Error> {
        check_count("recordings", self.recordings().count() + recordings, limits::RECORDINGS)?;
        check_count("clips", self.clip_count(), limits::CLIPS)?;
        check_count("notes", self.note_count() + notes, limits::NOTES)
    }

    pub(crate) fn section_mut(&mut self, name: &str) -> Result<&mut Section, Error> {
        let index = self.index_of(name)?;
        Ok(&mut self.sections[index])
    }

    pub(crate) fn index_of(&self, name: &str) -> Result<usize, Error> {
        let index = self.sections.iter().position(|section| *section.name == *name);
        index.ok_or_else(|| Error::NoSection(name.into()))
    }

    pub(crate) fn check_name_is_free(&self, name: &str) -> Result<(), Error> {
        match self.index_of(name) {
            Ok(_) => Err(Error::SectionExists(name.into())),
            Err(_) => Ok(()),
        }
    }
}

pub(crate) fn check_count(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count <= limit { Ok(()) } else { Err(Error::TooMany { what, limit }) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_recording_after_the_last_that_fits_is_refused_and_left_out() {
        let empty = |id: usize| Recording::new(RecordingId(id as u32), vec![], None);
        let mut song = Song::default();
        // `add_recording` counts every recording on each call, so it would be slow here.
        song.sections[0].recordings = (1..4096).map(empty).collect();
        song.add_recording("main", empty(4096)).unwrap();
        let too_many = Error::TooMany { what: "recordings", limit: 4096 };
        assert_eq!(song.add_recording("main", empty(4097)), Err(too_many));
        assert_eq!(song.recordings().count(), 4096);
    }
}
