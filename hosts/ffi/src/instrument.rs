//! Instruments and their live notes.

use std::{ffi::c_char, sync::Arc};

use loop_audio::{HeldNote, Instrument, Preset};
use parking_lot::Mutex;

use crate::{
    engine::{HostedEngine, hosted, owner_of},
    handles::{self, LwEngine, LwInstrument, LwName, LwNote},
    pointers::{Out, text},
    status::{LwStatus, Outcome, guard},
    values::{LwSource, flag, instant, narrow, source_of},
};

pub type Held = Mutex<Option<HeldNote>>;

impl HostedEngine {
    pub fn instrument(&self, name: &str) -> Outcome<LwInstrument> {
        let mut instruments = self.instruments.lock();
        if let Some(&handle) = instruments.get(name) {
            return Ok(handle);
        }
        let instrument = self.engine.instrument(name)?;
        let handle = handles::add(self.handle, instrument)?;
        instruments.insert(name.into(), handle);
        Ok(handle)
    }
}

pub fn instrument_at(instrument: LwInstrument) -> Outcome<Arc<Instrument>> {
    handles::get(instrument)
}

/// Loads a preset on the calling thread, and adds it as the instrument `name`. If that instrument
/// exists, its next notes use the new preset. Its recordings keep their old sound, unless the same
/// preset is being reloaded. `source` is an `LwSource`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_instrument_add(
    engine: LwEngine,
    name: *const c_char,
    source: i32,
    preset: *const c_char,
    instrument: *mut LwInstrument,
) -> LwStatus {
    guard(|| {
        let (hosted, name, out) = (hosted(engine)?, text(name)?, Out::new(instrument)?);
        let preset = match source_of(source)? {
            LwSource::Builtin => Preset::builtin(text(preset)?)?,
            LwSource::File => Preset::load(text(preset)?)?,
            LwSource::Asset => Preset::load_from(hosted.assets(), text(preset)?)?,
        };
        out.set(hosted.instrument(hosted.engine.add_instrument_as(name, preset)?.name())?)
    })
}

/// Finds an instrument by name, such as one that a song or a bank added.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_instrument_find(
    engine: LwEngine,
    name: *const c_char,
    instrument: *mut LwInstrument,
) -> LwStatus {
    guard(|| Out::new(instrument)?.set(hosted(engine)?.instrument(text(name)?)?))
}

/// Releases an instrument's held notes and removes it from the engine. Its recordings keep playing.
/// Calls with its handle are refused until an instrument of the same name is added.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_instrument_remove(instrument: LwInstrument) -> LwStatus {
    guard(|| Ok(Instrument::clone(&*instrument_at(instrument)?).remove()?))
}

/// Gets the name by which songs and actions refer to an instrument.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_instrument_name(
    instrument: LwInstrument,
    name: *mut LwName,
) -> LwStatus {
    guard(|| {
        let hosted = owner_of(instrument)?;
        Out::new(name)?.set(hosted.name(&instrument_at(instrument)?.name().into())?)
    })
}

/// Plays an impact note, such as "snare", "C#3" or "49", at a velocity from 0 to 1.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_instrument_strike(
    instrument: LwInstrument,
    note: *const c_char,
    velocity: f32,
    time: f64,
) -> LwStatus {
    guard(|| {
        let (instrument, note) = (instrument_at(instrument)?, text(note)?);
        Ok(match instant(time)? {
            Some(time) => instrument.strike_at(note, velocity, time),
            None => instrument.strike(note, velocity),
        }?)
    })
}

/// Starts a sustained note, which lasts until `lw_note_release`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_instrument_press(
    instrument: LwInstrument,
    note: *const c_char,
    velocity: f32,
    time: f64,
    held: *mut LwNote,
) -> LwStatus {
    guard(|| {
        let (player, note, out) = (instrument_at(instrument)?, text(note)?, Out::new(held)?);
        let held = match instant(time)? {
            Some(time) => player.press_at(note, velocity, time),
            None => player.press(note, velocity),
        }?;
        out.set(handles::add(instrument, Held::new(Some(held)))?)
    })
}

/// Releases a sustained note and frees its handle. This succeeds even when the command queue is
/// full.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_note_release(held: LwNote, time: f64) -> LwStatus {
    guard(|| {
        let time = instant(time)?;
        let held = handles::take::<Held>(held)?.lock().take().ok_or_else(handles::stale)?;
        match time {
            Some(time) => held.release_at(time),
            None => held.release(),
        }
        Ok(())
    })
}

/// Presses (1) or lifts (0) the sustain pedal.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_instrument_set_pedal(
    instrument: LwInstrument,
    down: i32,
    time: f64,
) -> LwStatus {
    guard(|| {
        let (instrument, down) = (instrument_at(instrument)?, flag(down)?);
        Ok(match instant(time)? {
            Some(time) => instrument.set_pedal_at(down, time),
            None => instrument.set_pedal(down),
        }?)
    })
}

/// Sets the controller `number`, from 0 to 127, to a value from 0 to 1. It moves all the notes of
/// the instrument's current preset, both live and replayed. The value is part of the song, so it is
/// saved and can be undone.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_instrument_set_controller(
    instrument: LwInstrument,
    number: u32,
    value: f32,
) -> LwStatus {
    guard(|| Ok(instrument_at(instrument)?.set_controller(controller(number)?, Some(value))?))
}

/// Returns a controller to the preset's default.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_instrument_reset_controller(
    instrument: LwInstrument,
    number: u32,
) -> LwStatus {
    guard(|| Ok(instrument_at(instrument)?.set_controller(controller(number)?, None)?))
}

/// Gets a controller's value from 0 to 1, which is the preset's default until it is set.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_instrument_controller(
    instrument: LwInstrument,
    number: u32,
    value: *mut f32,
) -> LwStatus {
    guard(|| Out::new(value)?.set(instrument_at(instrument)?.controller(controller(number)?)?))
}

fn controller(number: u32) -> Outcome<u8> {
    narrow("a controller's number", number)
}
