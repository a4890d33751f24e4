//! Banks, schemes, the soundtrack and the buses.

use std::ffi::c_char;

use loop_audio::{Bank, Bus, MusicalKey, Scene, SongFile, note_library::RonFile};

use crate::{
    engine::{engine_at, hosted},
    handles::LwEngine,
    pointers::{Out, bytes, optional_text, text},
    status::{LwStatus, Outcome, guard},
    values::{LwSource, choose, flag, narrow, source_of},
};

/// A bus of the mixer.
#[repr(i32)]
#[expect(dead_code, reason = "only the host makes these")]
pub enum LwBus {
    /// The bus that all the other buses feed.
    Master = 0,
    /// The loop machine and live notes.
    Instruments = 1,
    /// Cues, unless they name another bus.
    Effects = 2,
    /// A scheme's ambient sounds.
    Ambience = 3,
    /// A scheme's music, and the soundtrack.
    Music = 4,
}

fn bus_of(number: i32) -> Outcome<Bus> {
    let buses = [Bus::Master, Bus::Instruments, Bus::Effects, Bus::Ambience, Bus::Music];
    choose("an LwBus", number, &buses)
}

fn scene_at(engine: LwEngine) -> Outcome<Scene> {
    Ok(engine_at(engine)?.scene())
}

/// Loads a bank on the calling thread, replacing the current bank. `source` is an `LwSource`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_bank_load(
    engine: LwEngine,
    source: i32,
    bank: *const c_char,
) -> LwStatus {
    guard(|| {
        let hosted = hosted(engine)?;
        let bank = match source_of(source)? {
            LwSource::Builtin => Bank::builtin(text(bank)?)?,
            LwSource::File => Bank::load(text(bank)?)?,
            LwSource::Asset => Bank::load_from(hosted.assets(), text(bank)?)?,
        };
        Ok(hosted.engine.load_bank(&bank).map(drop)?)
    })
}

/// Loads a bank as `lw_bank_load` does, but from the bytes of a pack. The bytes are copied.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_bank_load_pack(
    engine: LwEngine,
    pack: *const u8,
    size: u32,
) -> LwStatus {
    guard(|| {
        Ok(engine_at(engine)?
            .load_bank(&Bank::from_pack(bytes(pack, size)?.to_vec())?)
            .map(drop)?)
    })
}

/// Changes to one or two schemes. Either name may be null. If both are null, the current schemes
/// fade out.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_scene_set_schemes(
    engine: LwEngine,
    first: *const c_char,
    second: *const c_char,
) -> LwStatus {
    guard(|| {
        let schemes = [optional_text(first)?, optional_text(second)?];
        Ok(scene_at(engine)?.set_schemes(schemes.into_iter().flatten())?)
    })
}

/// Sets the hour of the game's day, from 0 to 23.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_scene_set_hour(engine: LwEngine, hour: u32) -> LwStatus {
    guard(|| Ok(scene_at(engine)?.set_hour(narrow("an hour", hour)?)?))
}

/// Fades from the schemes to their combat music (1), or back (0).
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_scene_set_combat(engine: LwEngine, on: i32) -> LwStatus {
    guard(|| Ok(scene_at(engine)?.set_combat(flag(on)?)?))
}

/// Pauses (1) or resumes (0) the cues, the schemes, the soundtrack and the loop machine.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_scene_set_paused(engine: LwEngine, paused: i32) -> LwStatus {
    guard(|| Ok(scene_at(engine)?.set_paused(flag(paused)?)?))
}

/// Loops a song file on the music bus, independently of the loop machine.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_soundtrack_load(engine: LwEngine, path: *const c_char) -> LwStatus {
    guard(|| {
        let song = hosted(engine)?.read_song(RonFile::read(text(path)?)?)?;
        Ok(scene_at(engine)?.play_soundtrack(song)?)
    })
}

/// Loops a song that is one of the engine's assets, as `lw_soundtrack_load` does.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_soundtrack_load_asset(
    engine: LwEngine,
    path: *const c_char,
) -> LwStatus {
    guard(|| {
        let song = SongFile::load_from(hosted(engine)?.assets(), text(path)?)?;
        Ok(scene_at(engine)?.play_soundtrack(song)?)
    })
}

/// Generates a soundtrack in E minor from `seed`, and loops it on the music bus.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_soundtrack_generate(engine: LwEngine, seed: u64) -> LwStatus {
    guard(|| {
        Ok(scene_at(engine)?.play_soundtrack(SongFile::soundtrack(seed, MusicalKey::default())?)?)
    })
}

/// Sets the volume of an `LwBus`, from 0 to 4.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_bus_set_volume(engine: LwEngine, bus: i32, volume: f32) -> LwStatus {
    guard(|| Ok(engine_at(engine)?.mixer().set_volume(bus_of(bus)?, volume)?))
}

/// Gets the peak level of an `LwBus`. The level decays by 20 dB in 0.3 seconds.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_bus_level(engine: LwEngine, bus: i32, level: *mut f32) -> LwStatus {
    guard(|| Out::new(level)?.set(engine_at(engine)?.mixer().level(bus_of(bus)?)))
}
