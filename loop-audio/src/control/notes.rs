//! The edits of a recording's notes and curves.

use loop_core::{Clip, ClipNoteId, Edit, Note, NoteKind, Recording, RecordingId, Ticks, Velocity};

use super::Control;
use crate::{
    Error,
    action::{NewCurve, NewNote, curve_of, kind_of},
};

impl Control {
    pub(super) fn add_note(&mut self, recording: RecordingId, new: &NewNote) -> Result<(), Error> {
        let note = self.note_of(new, None)?;
        self.song.last_note =
            self.song.with_editor(2, &mut self.link, |it| it.add_note(recording, note))?;
        Ok(())
    }

    pub(super) fn insert_recording(
        &mut self,
        section: &str,
        notes: &[NewNote],
    ) -> Result<(), Error> {
        let notes = notes.iter().map(|new| self.note_of(new, None)).collect::<Result<_, _>>()?;
        self.insert(section, Recording::new(RecordingId(0), notes, None))
    }

    /// Adds a recording that is as long as its one clip.
    pub(super) fn insert_clip(&mut self, section: &str, clip: Clip) -> Result<(), Error> {
        let cycle = self.song.editor.song().section(section)?.cycle().length();
        let mut recording = Recording::new(RecordingId(0), vec![], None);
        recording.set_own_length(Some(clip.placement.length).filter(|&it| it != cycle))?;
        recording.set_clips(vec![clip])?;
        self.insert(section, recording)
    }

    fn insert(&mut self, section: &str, recording: Recording) -> Result<(), Error> {
        self.song.reserved = self
            .song
            .with_editor(2, &mut self.link, |it| it.insert_recording(section, recording))?;
        Ok(())
    }

    pub(super) fn set_curves(
        &mut self,
        id: RecordingId,
        name: &str,
        curves: &[NewCurve],
    ) -> Result<(), Error> {
        let curves: Vec<_> = curves.iter().map(curve_of).collect::<Result<_, _>>()?;
        // The recording may play an earlier sound of the instrument, or none of its sounds yet.
        let (own, used) = (
            self.instruments.known_sounds_of(name)?,
            self.song.editor.song().recording(id)?.instruments(),
        );
        let mut sounds: Vec<_> = own.iter().filter(|&sound| used.contains(sound)).collect();
        if sounds.is_empty() {
            sounds.push(self.instruments.find(name)?.sound);
        }
        let edits = sounds.into_iter().map(|sound| Edit::SetCurves(id, sound, curves.clone()));
        self.song.edit(edits.collect(), &mut self.link)
    }

    /// Replaces a note by what `change` makes of it, or deletes it if that is `None`.
    pub(super) fn edit_note(
        &mut self,
        (recording, id): (RecordingId, ClipNoteId),
        change: impl FnOnce(&Self, Note) -> Result<Option<Note>, Error>,
    ) -> Result<(), Error> {
        let note = change(self, self.stored_note(recording, id)?)?;
        self.song.edit(Edit::PutNote(recording, id, note), &mut self.link)
    }

    pub(crate) fn stored_note(
        &self,
        recording: RecordingId,
        id: ClipNoteId,
    ) -> Result<Note, Error> {
        let note = self.song.editor.song().recording(recording)?.note(id);
        Ok(*note.ok_or(loop_core::Error::NoNote(recording, id))?)
    }

    /// Makes a note, or changes an `earlier` one. A changed note keeps its sound unless its
    /// instrument changes.
    pub(super) fn note_of(&self, new: &NewNote, earlier: Option<Note>) -> Result<Note, Error> {
        let kept =
            earlier.filter(|it| self.instruments.sound(it.instrument).name == new.instrument);
        let sound = match kept {
            Some(note) => note.instrument,
            None => self.instruments.find(&new.instrument)?.sound,
        };
        // A stored key that the preset has lost may stay, so that the rest of its note can change.
        let key = match kept.filter(|it| new.note == it.key.into()) {
            Some(note) => note.key,
            None => self.instruments.preset_of(sound)?.key(&new.note)?,
        };
        let (at, velocity) =
            (Ticks::checked("a note's beat", new.beat)?, Velocity::new(new.velocity)?);
        let mut note = earlier.unwrap_or(Note::new(at, sound, key, velocity, NoteKind::Impact));
        (note.at, note.instrument, note.key, note.velocity) = (at, sound, key, velocity);
        (note.kind, note.chance) = (kind_of(new.length)?, new.chance);
        Ok(note.check().map(|()| note)?)
    }
}
