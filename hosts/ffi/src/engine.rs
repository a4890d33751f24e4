//! Creating and destroying an engine, and the calls that apply to the whole engine.

use std::{collections::HashMap, ffi::c_char, path::Path, sync::Arc};

use loop_audio::{Action, Config, Engine, Problem, hands::SurfaceId, note_library::RonFile};
use parking_lot::Mutex;

use crate::{
    assets::GrowingAssets,
    handles::{self, LwEngine, LwInstrument, LwName, LwSurface},
    input::Microphone,
    output::Output,
    pointers::{Out, read, text},
    renderer_slot,
    status::{Failure, LwStatus, Outcome, guard},
    values::{instant_or_now, when_of},
};

/// The settings that are fixed when an engine is created. Start from `lw_config_default`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LwConfig {
    /// The output sample rate in Hz, from 8,000 to 384,000.
    pub rate: u32,
    /// The number of voices that can sound at once, from 1 to 16,384.
    pub voices: u32,
    /// The capacity of the command queue to the audio thread, from 512 to 65,536.
    pub commands: u32,
    /// The number of events that can wait for a slow reader, from 16 to 1,048,576.
    pub events: u32,
    /// The random seed for round-robins and for the choices that schemes make.
    pub seed: u64,
}

/// The engine's statistics at the end of its last callback.
#[repr(C)]
pub struct LwStats {
    /// The frames rendered so far.
    pub frames: u64,
    /// The number of callbacks that finished after the device had run out of audio.
    pub late_callbacks: u64,
    /// The number of voices that were faded out because their streamed sample was not read in time.
    pub late_reads: u64,
    /// The time in seconds from rendering a frame to hearing it.
    pub latency: f64,
    /// The output sample rate in Hz.
    pub rate: u32,
    /// The number of voices that are sounding.
    pub voices: u32,
    /// The number of notes that have started and not been released.
    pub notes: u32,
    /// The fraction of real time that rendering takes, if the output has a clock.
    pub load: f32,
}

/// An engine, with the handles that the host has been given for its parts.
pub struct HostedEngine {
    pub handle: LwEngine,
    pub engine: Engine,
    pub instruments: Mutex<HashMap<Arc<str>, LwInstrument>>,
    pub names: Mutex<HashMap<Arc<str>, LwName>>,
    pub surfaces: Mutex<HashMap<SurfaceId, LwSurface>>,
    pub output: Mutex<Option<Output>>,
    pub microphone: Mutex<Option<Microphone>>,
    pub assets: Mutex<Arc<GrowingAssets>>,
}

pub fn hosted(engine: LwEngine) -> Outcome<Arc<HostedEngine>> {
    handles::get(engine)
}

/// Returns the engine that owns the object with this handle.
pub fn owner_of(handle: u64) -> Outcome<Arc<HostedEngine>> {
    hosted(handles::engine_of(handle)?)
}

pub fn engine_at(engine: LwEngine) -> Outcome<Engine> {
    Ok(hosted(engine)?.engine.clone())
}

pub fn parse_action(text: &str) -> Outcome<Action> {
    let refusal = |it: Problem| Failure::refused(format!("{text:?} cannot be read: {}", it.cause));
    text.parse().map_err(refusal)
}

/// Gets the default config: 48 kHz and 512 voices.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_config_default(config: *mut LwConfig) -> LwStatus {
    guard(|| {
        let Config { rate, voices, commands, events, seed, .. } = Config::default();
        let [voices, commands, events] = [voices, commands, events].map(|count| count as u32);
        Out::new(config)?.set(LwConfig { rate, voices, commands, events, seed })
    })
}

/// Creates an engine with no instruments and an empty song. Up to 64 engines can exist at once.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_engine_create(
    config: *const LwConfig,
    engine: *mut LwEngine,
) -> LwStatus {
    guard(|| {
        let out = Out::new(engine)?;
        let LwConfig { rate, voices, commands, events, seed } = read(config)?;
        let [voices, commands, events] = [voices, commands, events].map(|count| count as usize);
        let config = Config { rate, voices, commands, events, seed, ..Config::default() };
        let (engine, renderer) = Engine::new(config)?;
        let handle = renderer_slot::claim()?;
        renderer_slot::put(handle, renderer)?;
        let (instruments, names, surfaces, output, microphone, assets) = Default::default();
        handles::add_engine(
            handle,
            HostedEngine {
                handle,
                engine,
                instruments,
                names,
                surfaces,
                output,
                microphone,
                assets,
            },
        );
        out.set(handle)
    })
}

/// Frees an engine and all that belongs to it, and closes its devices.
///
/// It is safe to call this while the host's audio callback runs. The call waits for any render in
/// progress, and later renders produce silence. Nothing is freed on the audio thread.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_engine_destroy(engine: LwEngine) -> LwStatus {
    guard(|| {
        let hosted = handles::take::<HostedEngine>(engine)?;
        handles::remove_all_of(engine);
        renderer_slot::free(engine);
        hosted.microphone.lock().take();
        hosted.output.lock().take();
        Ok(())
    })
}

/// Gets the engine's statistics.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_engine_stats(engine: LwEngine, stats: *mut LwStats) -> LwStatus {
    guard(|| {
        let now = engine_at(engine)?.stats();
        Out::new(stats)?.set(LwStats {
            frames: now.frames.0,
            late_callbacks: now.late_callbacks,
            late_reads: now.late_reads,
            latency: now.latency.as_secs_f64(),
            rate: now.rate,
            voices: now.voices as u32,
            notes: now.notes as u32,
            load: now.load,
        })
    })
}

/// Sets the megabytes that the engine's samples may take. The default is 230. Streamed audio is kept
/// for the loop's next cycle as far as this allows.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_engine_set_sample_budget(engine: LwEngine, megabytes: f32) -> LwStatus {
    guard(|| Ok(engine_at(engine)?.set_sample_budget(megabytes)?))
}

/// Gets the bytes of samples that count towards the budget now.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_engine_sample_bytes(engine: LwEngine, bytes: *mut u64) -> LwStatus {
    guard(|| Out::new(bytes)?.set(engine_at(engine)?.stats().sample_bytes as u64))
}

/// Performs any action that loads no file, written as in a script: `AddSection("chorus", 4)`.
/// `when` is an `LwWhen`. Only cues and transport, tempo, section, take and mix actions can be
/// scheduled for later.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_perform(
    engine: LwEngine,
    action: *const c_char,
    when: i32,
) -> LwStatus {
    guard(|| Ok(engine_at(engine)?.looper().queue(when_of(when)?, parse_action(text(action)?)?)?))
}

/// Performs any action at once, including one that loads files, such as `Hrtf("head.sofa")`. Paths
/// are relative to `folder`, but may lead out of it, so do not pass a stranger's text.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_perform_in(
    engine: LwEngine,
    action: *const c_char,
    folder: *const c_char,
) -> LwStatus {
    guard(|| {
        let hosted = hosted(engine)?;
        let file = RonFile::embedded(Path::new(text(folder)?).join("action"), text(action)?);
        Ok(hosted.engine.perform(Action::read(&file.with_assets(hosted.assets()))?)?)
    })
}

/// Performs an action, such as `Tap` or `Calibrate`, that the player triggered at `time`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_perform_at(
    engine: LwEngine,
    action: *const c_char,
    time: f64,
) -> LwStatus {
    guard(|| {
        let time = instant_or_now(time)?;
        Ok(engine_at(engine)?.perform_at(parse_action(text(action)?)?, time)?)
    })
}
