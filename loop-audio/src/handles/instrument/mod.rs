//! The handles on an instrument and on its notes.

mod expression;
mod mix;
mod patterns;

use std::sync::Arc;

use loop_core::{InstrumentId, NoteId, Param, Target, Velocity};
use note_library::{NoteName, Preset};

pub use self::patterns::ScheduledNote;
use super::{
    emitter::Emitter,
    engine::Engine,
    event::{Event, Events, NoteEvent},
};
use crate::{
    Error,
    action::{Action, NoteRef},
    control::{Channel, InstrumentTable, Stamp},
    error::check,
    link::HostTime,
};

/// A handle that plays live notes on one of an engine's instruments.
///
/// ```
/// use loop_audio::{Config, Offline, Preset};
///
/// let mut offline = Offline::new(Config::default())?;
/// let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
/// let mut notes = kit.events();
///
/// offline.render(0.5)?;
/// kit.strike("snare", 0.8)?;
/// offline.render(0.5)?;
///
/// // The snare is MIDI key 38, and half a second is 24,000 frames.
/// let start = notes.drain().next().unwrap();
/// assert_eq!((start.key.get(), start.frame.0), (38, 24_000));
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// Notes sound at once, and are recorded into the take in progress. A note can be given as `"C#3"`,
/// `"snare"`, `49`, `(3, 1)` or `(3, "C#")`, and a velocity is from 0 to 1. Clones refer to the
/// same instrument.
///
/// Playing a [key switch](Preset::is_switch) chooses the articulation of the notes that follow. It
/// is not a note: it has no events, and is recorded only as part of those notes.
///
/// Each `_at` method takes the time at which the player acted, on the game's clock. The note is
/// recorded at the position in the loop that the player was hearing at that time.
#[derive(Clone, Debug)]
pub struct Instrument {
    engine: Engine,
    name: Arc<str>,
    /// The instrument's id and preset when the handle was created. `id` and `preset` return these
    /// once the instrument has been removed.
    fallback_sound: (InstrumentId, Preset),
}

/// A sustained note whose key stays down until this handle is released or dropped.
///
/// ```
/// use loop_audio::{Config, Offline, Preset};
///
/// let mut offline = Offline::new(Config::default())?;
/// let keys = offline.engine().add_instrument(Preset::builtin("triangle")?)?;
/// let mut notes = keys.events();
///
/// let held = keys.press("C3", 0.7)?;
/// offline.render(0.5)?;
/// held.release();
/// offline.render(0.5)?;
///
/// // The note starts on frame 0, and is released half a second later.
/// let frames: Vec<u64> = notes.drain().map(|note| note.frame.0).collect();
/// assert_eq!(frames, [0, 24_000]);
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// [`Instrument::press`] returns this handle. Store it for as long as the player holds the key.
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
        table: &InstrumentTable,
        name: &str,
    ) -> Result<Self, Error> {
        let (id, preset) = table.current_sound(name)?;
        let name = table.sound(id).name.clone();
        Ok(Self { engine: engine.clone(), name, fallback_sound: (id, preset.clone()) })
    }

    /// Returns the id that the instrument's next notes will have in a [`Song`](crate::Song). The id
    /// may change when the preset changes.
    pub fn id(&self) -> InstrumentId {
        self.sound().0
    }

    /// Returns the name that songs, scripts and events use for the instrument.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the instrument's current preset.
    pub fn preset(&self) -> Preset {
        self.sound().1
    }

    /// Loads another preset on the calling thread, and plays it from the next live note on.
    ///
    /// Recordings keep the preset that they were played with, and stay on the instrument's event
    /// channel and emitter. They change only if this is a new version of the same preset: one from
    /// the same file or asset, or one made in code under the same name. If a reloaded kit has moved
    /// a sound to another key, its recordings keep the earlier version until the song is opened
    /// again.
    pub fn set_preset(&self, preset: Preset) -> Result<(), Error> {
        self.engine.perform(Action::Instrument(self.name.clone(), preset))
    }

    /// Releases the instrument's keys and removes it from the engine. Its recordings keep playing,
    /// and are still saved.
    ///
    /// Calls on the instrument's other handles are refused, and so are strokes on its pads, until
    /// an instrument with the same name is added.
    pub fn remove(self) -> Result<(), Error> {
        self.engine.perform(Action::RemoveInstrument(self.name))
    }

    /// Returns a new reader of the starts and releases of this instrument's notes, both live and
    /// replayed.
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
        self.press_stamped(note.into(), velocity, Stamp::Now)
    }

    /// Starts a sustained note that was pressed at `time`.
    pub fn press_at<'a>(
        &self,
        note: impl Into<NoteName<'a>>,
        velocity: f32,
        time: impl Into<HostTime>,
    ) -> Result<HeldNote, Error> {
        self.press_stamped(note.into(), velocity, Stamp::At(time.into()))
    }

    /// Presses or lifts the sustain pedal. A take records the pedal by making notes longer.
    ///
    /// Each instrument has its own pedal. If a released key still sounds because of the pedal,
    /// pressing the key again ends that earlier note. Lifting the pedal never ends the note of a
    /// key that is down.
    pub fn set_pedal(&self, down: bool) -> Result<(), Error> {
        self.engine.perform(Action::Pedal(self.name.clone(), down))
    }

    /// Presses or lifts the sustain pedal, as the player did at `time`.
    pub fn set_pedal_at(&self, down: bool, time: impl Into<HostTime>) -> Result<(), Error> {
        self.engine.perform_at(Action::Pedal(self.name.clone(), down), time)
    }

    /// Sets the controller with this number, from 0 to 127, to a value from 0 to 1. `None` restores
    /// the preset's default.
    ///
    /// ```
    /// use loop_audio::{Config, Offline, Preset};
    ///
    /// let offline = Offline::new(Config::default())?;
    /// let keys = offline.engine().add_instrument(Preset::builtin("triangle")?)?;
    /// keys.set_controller(11, Some(0.25))?;
    /// assert_eq!(keys.controller(11)?, 0.25);
    ///
    /// // Controller 11 is expression, which starts at its top.
    /// offline.engine().looper().undo()?;
    /// assert_eq!(keys.controller(11)?, 1.0);
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    ///
    /// The controller belongs to the current preset, and moves all its notes, both live and
    /// replayed. The value is part of the song, and a dragged slider is one step of undo.
    pub fn set_controller(&self, number: u8, value: Option<f32>) -> Result<(), Error> {
        self.engine.perform(Action::Controller(self.name.clone(), number, value))
    }

    /// Returns a controller's value from 0 to 1, which is the preset's default until it is set.
    pub fn controller(&self, number: u8) -> Result<f32, Error> {
        check("a controller's number", number, 0, 127)?;
        let control = self.engine.lock();
        let (id, preset) = control.instruments.current_sound(&self.name)?;
        let set = control.song.editor.song().controllers().get(id, number);
        Ok(set.unwrap_or_else(|| preset.default_controller(number) / 127.0))
    }

    /// Releases every key and lifts the pedal. Recordings keep playing.
    pub fn release_all(&self) {
        // The error can be ignored. A full queue never refuses a release, and a removed instrument
        // has no keys down.
        let _ = self.engine.perform(Action::ReleaseAll(self.name.clone()));
    }

    /// Sets how many seconds late this instrument's player is. With `None`, the engine's offset
    /// applies.
    pub fn set_player_offset(&self, seconds: Option<f64>) -> Result<(), Error> {
        self.engine.perform(Action::InstrumentOffset(self.name.clone(), seconds))
    }

    /// Plays the instrument from an emitter, or in plain stereo with `None`, from its next note on.
    /// This applies to its replayed notes too.
    pub fn set_emitter(&self, emitter: Option<&Emitter>) -> Result<(), Error> {
        let emitter = emitter.map(|emitter| emitter.name_in(&self.engine)).transpose()?;
        self.engine.perform(Action::InstrumentEmitter(self.name.clone(), emitter))
    }

    /// Sets whether the instrument's next notes follow the doppler shift. By default a kit's notes
    /// do. A keyboard's notes do not, so that the music stays in tune when the player's head moves.
    pub fn set_doppler(&self, on: bool) -> Result<(), Error> {
        self.engine.perform(Action::Doppler(self.name.clone(), on))
    }

    /// Returns whether the sustain pedal is down.
    pub fn pedal(&self) -> Result<bool, Error> {
        Ok(self.engine.lock().instruments.find(&self.name)?.pedal)
    }

    /// Returns the seconds by which this instrument's player is late, if that has been set.
    pub fn player_offset(&self) -> Result<Option<f64>, Error> {
        self.param(Param::InstrumentOffset)
    }

    /// Returns the [name](Emitter::name) of the emitter that the instrument plays from, if any.
    pub fn emitter(&self) -> Result<Option<Arc<str>>, Error> {
        let control = self.engine.lock();
        Ok(control
            .instruments
            .find(&self.name)?
            .emitter
            .and_then(|id| control.space.emitters.name_of(id)))
    }

    /// Returns whether the instrument's next notes follow the doppler shift.
    pub fn doppler(&self) -> Result<bool, Error> {
        Ok(self.param(Param::Doppler)? == Some(1.0))
    }

    fn param(&self, param: Param) -> Result<Option<f64>, Error> {
        let control = self.engine.lock();
        Ok(control.param(Target::Instrument(control.instruments.find(&self.name)?.sound), param))
    }

    fn press_stamped(
        &self,
        note: NoteName,
        velocity: f32,
        stamp: Stamp,
    ) -> Result<HeldNote, Error> {
        let id = self.start(Action::Press, note, velocity, stamp)?;
        Ok(HeldNote { engine: self.engine.clone(), id, released: Stamp::Now })
    }

    fn sound(&self) -> (InstrumentId, Preset) {
        let control = self.engine.lock();
        let current = control.instruments.current_sound(&self.name);
        current.map_or_else(|_| self.fallback_sound.clone(), |(id, preset)| (id, preset.clone()))
    }

    fn start(
        &self,
        action: fn(Arc<str>, NoteRef, Velocity) -> Action,
        note: NoteName,
        velocity: f32,
        stamp: Stamp,
    ) -> Result<NoteId, Error> {
        let mut control = self.engine.control();
        let key = control.instruments.current_sound(&self.name)?.1.key(note)?;
        let action = action(self.name.clone(), key.into(), Velocity::new(velocity)?);
        control.perform_note(action, stamp)?;
        Ok(control.instruments.keys.last_note())
    }
}

impl HeldNote {
    /// Releases the key. This works even when the queue is full.
    pub fn release(self) {}

    /// Releases the key, as the player did at `time`.
    pub fn release_at(mut self, time: impl Into<HostTime>) {
        self.released = Stamp::At(time.into());
    }
}

impl Drop for HeldNote {
    fn drop(&mut self) {
        self.engine.control().release_press(self.id, self.released);
    }
}
