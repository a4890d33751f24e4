//! The [`Looper`] methods that edit a recording's notes and curves.

use loop_core::{ClipNoteId, RecordingId, Ticks, When};

use super::Looper;
use crate::{
    Error,
    action::{Action, NewCurve, NewNote},
    control::Stamp,
    handles::instrument::Instrument,
};

impl Looper {
    /// Adds a recording of these notes to the current section, and returns its number.
    ///
    /// ```
    /// use loop_audio::{Config, NewNote, Offline, Preset};
    ///
    /// let mut offline = Offline::new(Config::default())?;
    /// offline.engine().add_instrument(Preset::builtin("kit")?)?;
    /// let looper = offline.engine().looper();
    /// let beat = looper.insert([NewNote::new("kit", "kick", 0.0, 1.0)])?;
    /// let snare = looper.add_note(beat, NewNote::new("kit", "snare", 1.0, 0.8))?;
    /// looper.move_note(beat, snare, 2.5)?;
    ///
    /// looper.play()?;
    /// assert_eq!(offline.play_cycles(1.0)?.notes(), [(0.0, "kit", 36), (2.5, "kit", 38)]);
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn insert(&self, notes: impl IntoIterator<Item = NewNote>) -> Result<RecordingId, Error> {
        self.insert_in(&self.section(), notes)
    }

    /// Adds a recording of these notes to a section, and returns its number.
    pub fn insert_in(
        &self,
        section: &str,
        notes: impl IntoIterator<Item = NewNote>,
    ) -> Result<RecordingId, Error> {
        self.begin_recording(Action::Insert(section.into(), notes.into_iter().collect()))
    }

    /// Adds a note to a recording, and returns the note's id.
    pub fn add_note(&self, recording: RecordingId, note: NewNote) -> Result<ClipNoteId, Error> {
        let mut control = self.engine.control();
        control.perform(Action::AddNote(recording, note), When::Now, Stamp::Now)?;
        Ok(control.song.last_note)
    }

    /// Returns one of a recording's notes, in the form that [`change_note`](Self::change_note)
    /// takes.
    pub fn note(&self, recording: RecordingId, id: ClipNoteId) -> Result<NewNote, Error> {
        let control = self.engine.control();
        let note = control.stored_note(recording, id)?;
        Ok(NewNote {
            instrument: control.instruments.sound(note.instrument).name.clone(),
            note: note.key.into(),
            beat: note.at.quarters(),
            velocity: note.velocity.get(),
            length: note.kind.length().map(Ticks::quarters),
            chance: note.chance,
        })
    }

    /// Replaces a note. It keeps its id and its own curves.
    pub fn change_note(
        &self,
        recording: RecordingId,
        id: ClipNoteId,
        note: NewNote,
    ) -> Result<(), Error> {
        self.engine.perform(Action::ChangeNote(recording, id, note))
    }

    /// Moves a note to this many quarter notes from the recording's start.
    pub fn move_note(
        &self,
        recording: RecordingId,
        id: ClipNoteId,
        beat: f64,
    ) -> Result<(), Error> {
        self.engine.perform(Action::MoveNote(recording, id, beat))
    }

    /// Sets a note's length in quarter notes. `None` makes it an impact note.
    pub fn resize_note(
        &self,
        recording: RecordingId,
        id: ClipNoteId,
        length: Option<f64>,
    ) -> Result<(), Error> {
        self.engine.perform(Action::ResizeNote(recording, id, length))
    }

    /// Deletes a note.
    pub fn delete_note(&self, recording: RecordingId, id: ClipNoteId) -> Result<(), Error> {
        self.engine.perform(Action::DeleteNote(recording, id))
    }

    /// Replaces the curves that move a recording's notes on an instrument. An empty list erases
    /// them.
    pub fn set_curves(
        &self,
        recording: RecordingId,
        instrument: &Instrument,
        curves: Vec<NewCurve>,
    ) -> Result<(), Error> {
        self.engine.perform(Action::Curves(recording, instrument.name().into(), curves))
    }
}
