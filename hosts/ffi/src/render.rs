//! Audio for the host's own mixer.

use std::time::Instant;

use loop_audio::{Renderer, spread_stereo};

use crate::{
    handles::LwEngine,
    pointers::silence,
    seat::{self, Occupant},
    status::{LwStatus, Outcome, guard},
    values::duration,
};

/// Fills `out` from a source of stereo.
fn pull(
    engine: LwEngine,
    out: &mut [f32],
    channels: u32,
    mut source: impl FnMut(&mut Renderer, &mut [f32]) -> Outcome,
) -> Outcome {
    let channels = channels as usize;
    seat::try_with(engine, |Occupant { renderer, stereo }| {
        if channels == 2 {
            return source(renderer, out);
        }
        for piece in out.chunks_mut(channels.saturating_mul(stereo.len() / 2)) {
            let stereo = &mut stereo[..piece.len() / channels * 2];
            source(renderer, stereo)?;
            spread_stereo(stereo, piece, channels, |sample| sample);
        }
        Ok(())
    })
}

/// Overwrites `frames` interleaved frames of `channels` samples each. One channel gets the mean of
/// left and right, and channels after the second get silence. With a stale or busy engine all do.
///
/// It reads no clock, so the same calls give the same samples. For a player, use `lw_render_timed`.
///
/// Thread: audio.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_render(
    engine: LwEngine,
    out: *mut f32,
    frames: u32,
    channels: u32,
) -> LwStatus {
    guard(|| {
        pull(engine, silence(out, frames, channels)?, channels, |renderer, stereo| {
            renderer.render(stereo);
            Ok(())
        })
    })
}

/// Like `lw_render`, once for each callback, whose first frame will be heard in `latency` seconds.
/// Notes are then recorded where the player heard the loop to be, and events say when they sound.
///
/// Thread: audio.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_render_timed(
    engine: LwEngine,
    out: *mut f32,
    frames: u32,
    channels: u32,
    latency: f64,
) -> LwStatus {
    guard(|| {
        let (now, out) = (Instant::now(), silence(out, frames, channels)?);
        let mut latency = Some(duration(latency)?);
        pull(engine, out, channels, |renderer, stereo| {
            // Only the first piece begins with the callback.
            match latency.take() {
                Some(latency) => renderer.render_timed(stereo, now, latency),
                None => renderer.render(stereo),
            }
            Ok(())
        })
    })
}

/// Like `lw_render`, but waits for samples that stream, so it may run faster than real time.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_render_offline(
    engine: LwEngine,
    out: *mut f32,
    frames: u32,
    channels: u32,
) -> LwStatus {
    guard(|| {
        let out = silence(out, frames, channels)?;
        pull(engine, out, channels, |renderer, stereo| Ok(renderer.render_offline(stereo)?))
    })
}

/// Goes on from the same place at another rate. A callback that comes meanwhile gets silence.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_render_set_rate(engine: LwEngine, rate: u32) -> LwStatus {
    guard(|| {
        let mut renderer = seat::take(engine)?;
        let outcome = renderer.set_rate(rate);
        seat::put(engine, renderer)?;
        Ok(outcome?)
    })
}
