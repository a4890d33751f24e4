use std::sync::Arc;

use loop_core::{InstrumentId, NoteId, Velocity, When};
use note_library::{NoteName, Preset};

use super::{
    emitter::Emitter,
    engine::Engine,
    event::{Event, Events, NoteEvent},
};
use crate::{
    Error,
    action::{Action, NoteRef},
    control::{Channel, InstrumentTable, Stamp},
    link::HostTime,
};

/// A handle on one of an engine's instruments. Clones share it.
///
/// Its notes sound at once, and go into the take in progress. A note is named `"C#3"`, `"snare"`,
/// `49`, `(3, 1)` or `(3, "C#")`, and a velocity is from 0 to 1.
///
/// Each `_at` method takes the time at which the player acted, on the game's clock. The note is
/// recorded where the player heard the loop to be at that time.
#[derive(Clone, Debug)]
pub struct Instrument {
    engine: Engine,
    name: Arc<str>,
    /// What it played when the handle was made, to answer with once it has been removed.
    first_sound: (InstrumentId, Preset),
}

/// A key that is down. Dropping it releases the key.
#[derive(Debug)]
#[must_use = "dropping this releases the note"]
pub struct HeldNote {
    engine: Engine,
    id: NoteId,
    released: Stamp,
}

impl Instrument {
    pub(super) fn find(
        engine: &Engine,
        instruments: &InstrumentTable,
        name: &str,
    ) -> Result<Self, Error> {
        let (id, preset) = instruments.present_sound(name)?;
        let name = instruments.sound(id).name.clone();
        Ok(Self { engine: engine.clone(), name, first_sound: (id, preset.clone()) })
    }

    /// What its next notes carry in a [`Song`](crate::Song). Another preset may have another id.
    pub fn id(&self) -> InstrumentId {
        self.sound().0
    }

    /// What songs, scripts and events call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it plays.
    pub fn preset(&self) -> Preset {
        self.sound().1
    }

    /// Loads another preset, on this thread, and plays it from the next live note on.
    ///
    /// Recordings keep the sound that they were played with. Only a new version of the same preset
    /// changes them: one from the same file or asset, or made in code under the same name.
    pub fn set_preset(&self, preset: Preset) -> Result<(), Error> {
        self.engine.perform(Action::Instrument(self.name.clone(), preset))
    }

    /// Lets go of its keys and takes it out of the engine. Its recordings play on, and are saved.
    ///
    /// Other handles on it are refused from now on, until an instrument of its name is added.
    pub fn remove(self) -> Result<(), Error> {
        self.engine.perform(Action::RemoveInstrument(self.name))
    }

    /// A new reader of this instrument's channel: starts and releases, live and replayed.
    pub fn events(&self) -> Events<NoteEvent> {
        let pick = |event| if let Event::Note(note) = event { Some(note) } else { None };
        Events::new(&self.engine, Some(Channel::Instrument(self.name.clone())), pick)
    }

    /// Plays an impact note.
    pub fn strike<'a>(&self, note: impl Into<NoteName<'a>>, velocity: f32) -> Result<(), Error> {
        self.start(Action::Strike, note.into(), velocity, Stamp::Now).map(drop)
    }

    /// Plays an impact note that was struck at `time`.
    pub fn strike_at<'a>(
        &self,
        note: impl Into<NoteName<'a>>,
        velocity: f32,
        time: impl Into<HostTime>,
    ) -> Result<(), Error> {
        self.start(Action::Strike, note.into(), velocity, Stamp::At(time.into())).map(drop)
    }

    /// Starts a sustained note.
    pub fn press<'a>(
        &self,
        note: impl Into<NoteName<'a>>,
        velocity: f32,
    ) -> Result<HeldNote, Error> {
        self.hold(note.into(), velocity, Stamp::Now)
    }

    /// Starts a sustained note that was pressed at `time`.
    pub fn press_at<'a>(
        &self,
        note: impl Into<NoteName<'a>>,
        velocity: f32,
        time: impl Into<HostTime>,
    ) -> Result<HeldNote, Error> {
        self.hold(note.into(), velocity, Stamp::At(time.into()))
    }

    /// Presses or lifts the sustain pedal. A take records it as the length of notes.
    pub fn set_pedal(&self, down: bool) -> Result<(), Error> {
        self.engine.perform(Action::Pedal(self.name.clone(), down))
    }

    /// Presses or lifts the sustain pedal, as the player did at `time`.
    pub fn set_pedal_at(&self, down: bool, time: impl Into<HostTime>) -> Result<(), Error> {
        self.engine.perform_at(Action::Pedal(self.name.clone(), down), time)
    }

    /// Lets go of every key and lifts the pedal. Recordings play on.
    pub fn release_all(&self) {
        // Releases always get through, and a removed instrument has nothing to let go of.
        let _ = self.engine.perform(Action::ReleaseAll(self.name.clone()));
    }

    /// Sets how many seconds late this instrument's player is, in place of the engine's offset.
    pub fn set_player_offset(&self, seconds: Option<f64>) -> Result<(), Error> {
        self.engine.perform(Action::InstrumentOffset(self.name.clone(), seconds))
    }

    /// Sounds it from an emitter, or with `None` in plain stereo, from the next note on. That goes
    /// for its replayed notes too.
    pub fn set_emitter(&self, emitter: Option<&Emitter>) -> Result<(), Error> {
        let emitter = emitter.map(|emitter| emitter.name_in(&self.engine)).transpose()?;
        self.engine.perform(Action::InstrumentEmitter(self.name.clone(), emitter))
    }

    /// Sets whether its next notes follow the doppler shift. By default a kit's do, and a
    /// keyboard's do not, so that moving one's head leaves the music in tune.
    pub fn set_doppler(&self, on: bool) -> Result<(), Error> {
        self.engine.perform(Action::Doppler(self.name.clone(), on))
    }

    fn hold(&self, note: NoteName, velocity: f32, stamp: Stamp) -> Result<HeldNote, Error> {
        let id = self.start(Action::Press, note, velocity, stamp)?;
        Ok(HeldNote { engine: self.engine.clone(), id, released: Stamp::Now })
    }

    fn sound(&self) -> (InstrumentId, Preset) {
        let control = self.engine.lock();
        let present = control.instruments.present_sound(&self.name);
        present.map_or_else(|_| self.first_sound.clone(), |(id, preset)| (id, preset.clone()))
    }

    fn start(
        &self,
        action: fn(Arc<str>, NoteRef, Velocity) -> Action,
        note: NoteName,
        velocity: f32,
        stamp: Stamp,
    ) -> Result<NoteId, Error> {
        let mut control = self.engine.control();
        let key = control.instruments.present_sound(&self.name)?.1.key(note)?;
        let action = action(self.name.clone(), key.into(), Velocity::new(velocity)?);
        control.perform(action, When::Now, stamp)?;
        Ok(control.instruments.keys.last_note())
    }
}

impl HeldNote {
    /// Lets go of the key. This gets through even when the queue is full.
    pub fn release(self) {}

    /// Lets go of the key, as the player did at `time`.
    pub fn release_at(mut self, time: impl Into<HostTime>) {
        self.released = Stamp::At(time.into());
    }
}

impl Drop for HeldNote {
    fn drop(&mut self) {
        self.engine.control().release_press(self.id, self.released);
    }
}
