//! Every change to a song, as data.

use std::{mem::replace, sync::Arc};

use crate::{
    ClipNoteId, Error, InstrumentId, RecordingId, SectionId,
    param::ParamChange,
    song::{Arrangement, Curve, InstrumentSet, Note, Quantize, Recording, Section, Song},
    time::{Bars, Meter, Ticks},
};

/// A change to a song. Applying an edit returns its inverse, which is how undo and redo work.
///
/// An edit that discards music, or moves many notes, has an inverse that holds the recordings as
/// they were. Recordings share their notes, so that inverse is small and quick to apply.
///
/// ```
/// use loop_core::{Bars, Edit, Song};
///
/// let mut song = Song::default();
/// let undo = Edit::AddSection("chorus".into(), Bars::new(4)?).apply(&mut song)?;
/// let redo = undo.apply(&mut song)?;
/// assert_eq!(song, Song::default());
/// redo.apply(&mut song)?;
/// assert_eq!(song.section("chorus")?.cycle().bars.get(), 4);
/// # Ok::<(), loop_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Edit {
    /// Sets the tempo, a controller, or a parameter of a recording or of the mix.
    Set(ParamChange),
    /// Sets the metre of every section.
    SetMeter(Meter),
    /// Sets the arrangement.
    SetArrangement(Arrangement),
    /// Replaces the whole song.
    ReplaceSong(Song),

    /// Adds an empty section at the end.
    AddSection(Arc<str>, Bars),
    /// Adds a copy of the first section under the second name. The copy's recordings are numbered
    /// from the id that is given.
    CopySection(Arc<str>, Arc<str>, RecordingId),
    /// Gives the section of the first name the second name.
    RenameSection(Arc<str>, Arc<str>),
    /// Moves a section to this index.
    MoveSection(Arc<str>, usize),
    /// Sets a section's length.
    SetBars(Arc<str>, Bars),
    /// Doubles a section's length and repeats its music.
    Double(Arc<str>),
    /// Deletes all of a section's recordings.
    ClearSection(Arc<str>),
    /// Deletes a section, and its steps in the arrangement.
    DeleteSection(Arc<str>),
    /// Puts a deleted section back at this index.
    InsertSection(usize, Section),
    /// Replaces the section of the same name.
    ReplaceSection(Section),

    /// Labels a recording.
    RenameRecording(RecordingId, Arc<str>),
    /// Quantises a recording, or with `None` restores its timing as played.
    Quantize(RecordingId, Option<Quantize>),
    /// Moves a recording's notes from any of these instruments to another.
    SwapInstruments(RecordingId, InstrumentSet, InstrumentId),
    /// Gives a recording a length of its own, or with `None` makes it follow its section's.
    SetLength(RecordingId, Option<Ticks>),
    /// Moves a recording's notes and curves later, or earlier if the time is negative.
    Shift(RecordingId, Ticks),
    /// Makes a recording play backwards.
    Reverse(RecordingId),
    /// Multiplies a recording's length and all its times, so 2 gives half speed.
    Stretch(RecordingId, f64),
    /// Moves the second recording's notes and curves into the first, and deletes the second.
    /// Transposing applies to the instruments in the set.
    Merge(RecordingId, RecordingId, InstrumentSet),
    /// Replaces the curves that move a recording's notes on one instrument.
    SetCurves(RecordingId, InstrumentId, Vec<Curve>),
    /// Adds or replaces the note with this id in a recording, or with `None` removes it.
    PutNote(RecordingId, ClipNoteId, Option<Note>),
    /// Deletes a recording.
    DeleteRecording(RecordingId),
    /// Adds or replaces the recording with this id in a section, or with `None` removes it.
    PutRecording(SectionId, RecordingId, Option<Recording>),

    /// Makes several edits in order, as one. If any of them fails, none is made.
    Group(Vec<Edit>),
}

impl Edit {
    /// Applies the edit, and returns its inverse. If the edit fails, the song is unchanged.
    pub fn apply(self, song: &mut Song) -> Result<Self, Error> {
        Ok(match self {
            Self::Set(change) => song.set(change).map(Self::Set).unwrap_or_default(),
            Self::SetMeter(meter) => {
                let inverse = song.sections.iter().cloned().map(Self::ReplaceSection).collect();
                song.set_meter(meter);
                inverse
            }
            Self::SetArrangement(arrangement) => {
                let previous = song.arrangement().clone();
                song.set_arrangement(arrangement)?;
                Self::SetArrangement(previous)
            }
            Self::ReplaceSong(mut other) => {
                // The counters of ids only ever rise, so that no id is used twice.
                other.next_section.0 = other.next_section.0.max(song.next_section.0);
                other.last_note_id.0 = other.last_note_id.0.max(song.last_note_id.0);
                Self::ReplaceSong(replace(song, other))
            }

            Self::AddSection(name, bars) => {
                song.add_section(&name, bars)?;
                Self::DeleteSection(name)
            }
            Self::CopySection(from, to, first) => {
                let Section { cycle, mut recordings, .. } = song.section(&from)?.clone();
                let ids = (0..).map(|index| RecordingId(first.0.saturating_add(index)));
                recordings.iter_mut().zip(ids).for_each(|(it, id)| it.id = id);
                song.add_section(&to, cycle.bars)?;
                song.section_mut(&to)?.recordings = recordings;
                Self::DeleteSection(to)
            }
            Self::RenameSection(from, to) => {
                song.rename_section(&from, &to)?;
                Self::RenameSection(to, from)
            }
            Self::MoveSection(name, index) => {
                let previous = song.index_of(&name)?;
                song.move_section(&name, index)?;
                Self::MoveSection(name, previous)
            }
            Self::SetBars(name, bars) => edit_section(song, &name, |it| it.set_bars(&name, bars))?,
            Self::Double(name) => edit_section(song, &name, |it| it.double(&name))?,
            Self::ClearSection(name) => edit_section(song, &name, |it| it.clear_section(&name))?,
            Self::DeleteSection(name) => {
                let (index, arrangement) = (song.index_of(&name)?, song.arrangement().clone());
                let insert = Self::InsertSection(index, song.sections[index].clone());
                song.delete_section(&name)?;
                let was_arranged = arrangement != *song.arrangement();
                let rearrange = was_arranged.then_some(Self::SetArrangement(arrangement));
                [insert].into_iter().chain(rearrange).collect()
            }
            Self::InsertSection(index, section) => {
                song.check_name_is_free(&section.name)?;
                let inverse = Self::DeleteSection(section.name.clone());
                song.sections.insert(index.min(song.sections.len()), section);
                inverse
            }
            Self::ReplaceSection(section) => {
                Self::ReplaceSection(replace(song.section_mut(&section.name)?, section))
            }

            Self::RenameRecording(id, name) => {
                Self::RenameRecording(id, replace(&mut song.recording_mut(id)?.name, name))
            }
            Self::Quantize(id, quantize) => edit_recording(song, id, |it| {
                it.set_quantize(quantize);
                Ok(())
            })?,
            Self::SwapInstruments(id, from, to) => edit_recording(song, id, |it| {
                from.iter().for_each(|from| it.swap_instrument(from, to));
                Ok(())
            })?,
            Self::SetLength(id, length) => {
                edit_recording(song, id, |it| it.set_own_length(length))?
            }
            Self::Shift(id, by) => edit_recording(song, id, |it| {
                it.shift(by);
                Ok(())
            })?,
            Self::Reverse(id) => edit_recording(song, id, |it| {
                it.reverse();
                Ok(())
            })?,
            Self::Stretch(id, factor) => edit_recording(song, id, |it| it.stretch(factor))?,
            Self::Merge(into, from, pitched) => merge(song, into, from, pitched)?,
            Self::SetCurves(id, instrument, curves) => {
                edit_recording(song, id, |it| it.set_curves(instrument, &curves))?
            }
            Self::PutNote(recording, id, note) => {
                note.as_ref().map_or(Ok(()), Note::check)?;
                Self::PutNote(recording, id, song.recording_mut(recording)?.put_note(id, note))
            }
            Self::DeleteRecording(id) => {
                let inverse = Self::restoring_recording(song, id)?;
                song.delete_recording(id)?;
                inverse
            }
            Self::PutRecording(section_id, id, recording) => {
                let section = song.section_by_id_mut(section_id).ok_or(Error::NoRecording(id))?;
                let previous = section.remove(id);
                recording.into_iter().for_each(|it| section.insert(Recording { id, ..it }));
                Self::PutRecording(section_id, id, previous)
            }

            Self::Group(edits) => apply_all(edits, song)?,
        })
    }

    /// Does the slow part of an edit that touches many notes in advance. Returns an edit that is
    /// quick to apply and has the same effect, but is valid only for `song` as it is.
    pub fn precompute(self, song: &Song) -> Result<Self, Error> {
        let mut copy = song.clone();
        // The inverse of the inverse stores the finished result.
        self.apply(&mut copy)?.apply(&mut copy)
    }

    /// Returns the edit that puts a recording back as it is now.
    fn restoring_recording(song: &Song, id: RecordingId) -> Result<Self, Error> {
        let restore = |section: &Section| {
            Some(Self::PutRecording(section.id, id, Some(section.recording(id)?.clone())))
        };
        song.sections.iter().find_map(restore).ok_or(Error::NoRecording(id))
    }
}

/// The default edit changes nothing.
impl Default for Edit {
    fn default() -> Self {
        Self::Group(vec![])
    }
}

/// Joins edits into one. Groups among them are flattened, so groups never nest.
impl FromIterator<Self> for Edit {
    fn from_iter<I: IntoIterator<Item = Self>>(edits: I) -> Self {
        let mut parts = vec![];
        for edit in edits {
            match edit {
                Self::Group(more) => parts.extend(more),
                edit => parts.push(edit),
            }
        }
        Self::Group(parts)
    }
}

/// Makes an edit within one section, and returns the edit that restores that section.
fn edit_section(
    song: &mut Song,
    name: &str,
    edit: impl FnOnce(&mut Song) -> Result<(), Error>,
) -> Result<Edit, Error> {
    let previous = song.section(name)?.clone();
    edit(song).map(|()| Edit::ReplaceSection(previous))
}

/// Makes an edit within one recording, and returns the edit that restores that recording.
fn edit_recording(
    song: &mut Song,
    id: RecordingId,
    edit: impl FnOnce(&mut Recording) -> Result<(), Error>,
) -> Result<Edit, Error> {
    let inverse = Edit::restoring_recording(song, id)?;
    // An edit may be refused part of the way through, so it works on a copy.
    let mut edited = song.recording(id)?.clone();
    edit(&mut edited)?;
    *song.recording_mut(id)? = edited;
    Ok(inverse)
}

fn merge(
    song: &mut Song,
    into: RecordingId,
    from: RecordingId,
    pitched: InstrumentSet,
) -> Result<Edit, Error> {
    let other = song.recording(from)?.clone();
    song.recording(into)?;
    let has_both = |it: &Section| it.recording(into).and(it.recording(from)).is_some();
    if into == from || !song.sections.iter().any(has_both) {
        return Err(Error::NotMergeable);
    }
    song.count_note_ids();
    let mut last_id = song.last_note_id.0;
    let unmerge = edit_recording(song, into, |it| it.merge(other, pitched, &mut last_id))?;
    Ok([unmerge, Edit::DeleteRecording(from).apply(song)?].into_iter().collect())
}

fn apply_all(edits: Vec<Edit>, song: &mut Song) -> Result<Edit, Error> {
    let mut inverses = vec![];
    let outcome = edits.into_iter().try_for_each(|it| it.apply(song).map(|it| inverses.push(it)));
    let inverse: Edit = inverses.into_iter().rev().collect();
    match outcome {
        Ok(()) => Ok(inverse),
        Err(error) => inverse.apply(song).and(Err(error)),
    }
}
