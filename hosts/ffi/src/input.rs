//! The audio input, which takes record.

use std::{ffi::c_char, time::Instant};

#[cfg(feature = "device")]
pub use loop_audio::Microphone;
use loop_audio::{Engine, InputFeed, InputState};

use crate::{
    engine::{HostedEngine, hosted},
    handles::{LwEngine, LwName},
    pointers::{self, Out, optional_text, text},
    renderer_slot,
    status::{Failure, LwStatus, Outcome, guard},
    values::{duration, flag, narrow},
};

#[cfg(not(feature = "device"))]
pub enum Microphone {}

/// The state of the audio input.
#[repr(C)]
pub struct LwInputState {
    /// The reason that the input has been lost, or 0.
    pub problem: LwName,
    /// The seconds from playing a sound to its return at the input. Takes are moved earlier by this.
    pub round_trip: f64,
    /// The peak level after the gain. It decays by 20 dB in 0.3 seconds.
    pub level: f32,
    /// True if an input is open, so that takes record it.
    pub is_open: bool,
}

#[cfg(feature = "device")]
fn open_microphone(engine: &Engine, device: Option<&str>, stereo: bool) -> Outcome<Microphone> {
    crate::output::check_context()?;
    let config = loop_audio::MicrophoneConfig {
        device: device.map(Into::into),
        stereo,
        ..Default::default()
    };
    Ok(Microphone::open_with(engine, &config)?)
}

#[cfg(not(feature = "device"))]
fn open_microphone(_: &Engine, _: Option<&str>, _: bool) -> Outcome<Microphone> {
    Err(Failure::refused("the library was built without the feature `device`"))
}

impl HostedEngine {
    /// Frees the source of the input, and keeps the new one.
    fn set_source(&self, feed: Option<InputFeed>, microphone: Option<Microphone>) -> Outcome {
        let mut open = self.microphone.lock();
        renderer_slot::replace_feed(self.handle, feed)?;
        *open = microphone;
        Ok(())
    }
}

/// Opens the input on the named capture device, or on the default one if `device` is null. It
/// replaces any other input. If `stereo` is 0, the device's first two channels are mixed to mono.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_input_open_microphone(
    engine: LwEngine,
    device: *const c_char,
    stereo: i32,
) -> LwStatus {
    guard(|| {
        let (hosted, device, stereo) = (hosted(engine)?, optional_text(device)?, flag(stereo)?);
        // Some devices cannot be opened twice, so an open one is closed first.
        hosted.microphone.lock().take();
        hosted.set_source(None, Some(open_microphone(&hosted.engine, device, stereo)?))
    })
}

/// Opens the input for audio that the host captures and passes to `lw_input_write`. It replaces any
/// other input. There are 1 or 2 channels. The rate and the clock need not be the output's.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_input_open(engine: LwEngine, rate: u32, channels: u32) -> LwStatus {
    guard(|| {
        let hosted = hosted(engine)?;
        let feed = hosted.engine.input().open(rate, narrow("the channels", channels)?)?;
        hosted.set_source(Some(feed), None)
    })
}

unsafe fn write(
    engine: LwEngine,
    samples: *const f32,
    count: u32,
    add: impl FnOnce(&mut InputFeed, &[f32]),
) -> Outcome {
    let samples = pointers::samples(samples, count)?;
    renderer_slot::try_with_feed(engine, |feed| {
        let is_whole = samples.len().is_multiple_of(feed.channels());
        is_whole
            .then(|| add(feed, samples))
            .ok_or(Failure::refused("the samples must be whole frames"))
    })
}

/// Adds `count` interleaved samples to the input, of which the last has only just been captured. A
/// write may be up to a second late, and may run at the same time as a render.
///
/// Thread: audio.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_input_write(
    engine: LwEngine,
    samples: *const f32,
    count: u32,
) -> LwStatus {
    guard(|| write(engine, samples, count, InputFeed::write))
}

/// Works like `lw_input_write`. `latency` is the time in seconds since the first frame was captured.
///
/// Thread: audio.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_input_write_timed(
    engine: LwEngine,
    samples: *const f32,
    count: u32,
    latency: f64,
) -> LwStatus {
    guard(|| {
        let (now, latency) = (Instant::now(), duration(latency)?);
        write(engine, samples, count, |feed, samples| feed.write_timed(samples, now, latency))
    })
}

/// Closes an input from `lw_input_open` because its device has failed. A take of audio ends with
/// what it has, and `reason` becomes the input's problem.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_input_fail(engine: LwEngine, reason: *const c_char) -> LwStatus {
    guard(|| {
        let reason = text(reason)?;
        renderer_slot::replace_feed(engine, None)?.ok_or_else(renderer_slot::no_feed)?.fail(reason);
        Ok(())
    })
}

/// Closes the input, if one is open. A take in progress goes on, and keeps the sound that it has.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_input_close(engine: LwEngine) -> LwStatus {
    guard(|| {
        let hosted = hosted(engine)?;
        hosted.set_source(None, None)?;
        Ok(hosted.engine.input().close()?)
    })
}

/// Gets the state of the input. Its gain, threshold and monitor are set by actions.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_input_state(engine: LwEngine, state: *mut LwInputState) -> LwStatus {
    guard(|| {
        let (out, hosted) = (Out::new(state)?, hosted(engine)?);
        let input = hosted.engine.input();
        let state = input.state();
        out.set(LwInputState {
            problem: if let InputState::Lost(why) = &state { hosted.name(why)? } else { 0 },
            round_trip: input.round_trip(),
            level: input.level(),
            is_open: state == InputState::Open,
        })
    })
}
