//! Rendering audio into the buffers of the host's own mixer.

use std::time::Instant;

use loop_audio::{Renderer, spread_stereo};

use crate::{
    handles::LwEngine,
    pointers::silence,
    renderer_slot::{self, RenderState},
    status::{LwStatus, Outcome, guard},
    values::duration,
};

/// Fills `out` with the stereo that `source` renders, converted to `channels` channels.
fn render_channels(
    engine: LwEngine,
    out: &mut [f32],
    channels: u32,
    mut source: impl FnMut(&mut Renderer, &mut [f32]) -> Outcome,
) -> Outcome {
    let channels = channels as usize;
    renderer_slot::try_with(engine, |RenderState { renderer, stereo, .. }| {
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

/// Renders `frames` interleaved frames of `channels` samples each, overwriting `out`. Mono output
/// is the mean of left and right, and channels after the second are silent. If the handle is stale
/// or the engine is busy, every channel is silent.
///
/// This reads no clock, so the same calls always produce the same samples. For live play, use
/// `lw_render_timed`.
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
        render_channels(engine, silence(out, frames, channels)?, channels, |renderer, stereo| {
            renderer.render(stereo);
            Ok(())
        })
    })
}

/// Renders as `lw_render` does, and also tracks the output's timing. Call it once in each audio
/// callback. `latency` is the time in seconds until the first frame is heard. Notes are then
/// recorded at the loop position that the player heard, and events carry the time at which they are
/// heard.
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
        render_channels(engine, out, channels, |renderer, stereo| {
            // Only the first piece starts at the callback's time, so only that piece is timed.
            match latency.take() {
                Some(latency) => renderer.render_timed(stereo, now, latency),
                None => renderer.render(stereo),
            }
            Ok(())
        })
    })
}

/// Renders as `lw_render` does, but waits for streamed samples to be read. It can therefore run
/// faster than real time.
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
        render_channels(engine, out, channels, |renderer, stereo| {
            Ok(renderer.render_offline(stereo)?)
        })
    })
}

/// Changes the sample rate, and continues from the same position. An audio callback that runs
/// during the change gets silence.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_render_set_rate(engine: LwEngine, rate: u32) -> LwStatus {
    guard(|| {
        let mut renderer = renderer_slot::take(engine)?;
        let outcome = renderer.set_rate(rate);
        renderer_slot::put(engine, renderer)?;
        Ok(outcome?)
    })
}
