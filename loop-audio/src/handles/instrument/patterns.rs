//! The methods that decide when and on which keys an instrument's notes sound.

use loop_core::{Arpeggio, Scale, Velocity, When};
use note_library::NoteName;

use super::Instrument;
use crate::{
    Error,
    action::{Action, NoteTime},
    control::Stamp,
    handles::Engine,
    link::HostTime,
};

/// A note that waits for its time. Dropping this handle leaves the note scheduled.
#[derive(Clone, Debug)]
pub struct ScheduledNote {
    engine: Engine,
    number: u64,
}

impl ScheduledNote {
    /// Returns the number by which [`Action::Unschedule`] names the note.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Cancels the note. This does nothing if it has already started.
    pub fn cancel(&self) -> Result<(), Error> {
        self.engine.perform(Action::Unschedule(Some(self.number)))
    }
}

impl Engine {
    /// Returns the time for a note that is to be heard at a time on the engine's clock.
    pub fn note_time(&self, heard_at: impl Into<HostTime>) -> NoteTime {
        let control = self.control();
        NoteTime::Second(control.timing.second_heard_at(heard_at.into(), control.status()))
    }

    /// Cancels every scheduled note that has yet to start.
    pub fn cancel_scheduled(&self) -> Result<(), Error> {
        self.perform(Action::Unschedule(None))
    }
}

impl Instrument {
    /// Plays a note later, on its exact frame. It is held for `length` quarter notes, or with
    /// `None` it is struck. A take records it like any live note.
    ///
    /// ```
    /// use loop_audio::{Config, NoteTime, Offline, Preset};
    ///
    /// let mut offline = Offline::new(Config::default())?;
    /// let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
    /// offline.engine().looper().play()?;
    /// kit.schedule("snare", 0.8, None, NoteTime::Beat(1.5))?;
    /// kit.schedule("crash", 0.8, None, NoteTime::Beat(2.0))?.cancel()?;
    ///
    /// let played = offline.play_cycles(1.0)?;
    /// assert_eq!(played.notes(), [(1.5, "kit", 38)]);
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn schedule<'a>(
        &self,
        note: impl Into<NoteName<'a>>,
        velocity: f32,
        length: Option<f64>,
        time: NoteTime,
    ) -> Result<ScheduledNote, Error> {
        let mut control = self.engine.control();
        let key = control.instruments.current_sound(&self.name)?.1.key(note)?.into();
        let (name, velocity) = (self.name.clone(), Velocity::new(velocity)?);
        let action = match length {
            Some(beats) => Action::Hold(name, key, velocity, beats),
            None => Action::Strike(name, key, velocity),
        };
        control.perform(Action::Schedule(time, action.into()), When::Now, Stamp::Now)?;
        Ok(ScheduledNote {
            engine: self.engine.clone(),
            number: control.instruments.keys.scheduled,
        })
    }

    /// Makes the keys that are pressed from now on play as a pattern on the loop's grid, or with
    /// `None` as they are. A take records the pattern's notes.
    pub fn set_arpeggio(&self, arpeggio: Option<Arpeggio>) -> Result<(), Error> {
        self.engine.perform(Action::Arpeggio(self.name.clone(), arpeggio))
    }

    /// Returns the instrument's arpeggio, if it has one.
    pub fn arpeggio(&self) -> Result<Option<Arpeggio>, Error> {
        Ok(self.engine.lock().instruments.find(&self.name)?.arpeggio)
    }

    /// Makes each live note play the nearest key of a scale, or with `None` its own. A kit ignores
    /// it.
    pub fn set_scale(&self, scale: Option<Scale>) -> Result<(), Error> {
        self.engine.perform(Action::Scale(self.name.clone(), scale))
    }

    /// Returns the scale that the instrument's keys snap to, if any.
    pub fn scale(&self) -> Result<Option<Scale>, Error> {
        Ok(self.engine.lock().instruments.find(&self.name)?.scale)
    }
}
