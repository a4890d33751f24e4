//! The audio of recordings.

use std::ffi::c_char;

use loop_audio::{Audio, RecordingId};

use crate::{
    handles::LwEngine,
    looper::looper_at,
    pointers::{self, Out, silence, text},
    status::{Failure, LwStatus, guard},
};

/// Adds `count` interleaved samples to a section as a recording that lasts `beats` quarter notes.
/// The samples are copied, and are stretched to the song's tempo. For a file, use the action
/// `AddAudio`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_recording_add_audio(
    engine: LwEngine,
    section: *const c_char,
    samples: *const f32,
    count: u32,
    channels: u32,
    rate: u32,
    beats: f64,
    recording: *mut u32,
) -> LwStatus {
    guard(|| {
        let (out, samples) = (Out::new(recording)?, pointers::samples(samples, count)?);
        if !(1..=2).contains(&channels) || !count.is_multiple_of(channels) {
            return Err(Failure::refused("the samples must be whole frames of 1 or 2 channels"));
        }
        let channels = channels as usize;
        let channel = |first| samples.iter().skip(first).step_by(channels).copied().collect();
        let audio = Audio::new(rate, (0..channels).map(channel).collect())?;
        out.set(looper_at(engine)?.add_audio(text(section)?, audio, beats)?.0)
    })
}

/// Fills `levels` with the shape of a recording's audio, including that of a take in progress. Each
/// of the `count` values is the greatest level in an equal share of the recording's length.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_recording_outline(
    engine: LwEngine,
    recording: u32,
    levels: *mut f32,
    count: u32,
) -> LwStatus {
    guard(|| {
        looper_at(engine)?.outline(RecordingId(recording), silence(levels, count, 1)?);
        Ok(())
    })
}
