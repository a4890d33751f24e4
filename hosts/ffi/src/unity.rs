//! Connects engines to the native effect in Unity's mixer. The mixer's thread then runs no C#, so
//! the game's garbage collector never stops it.

use std::time::{Duration, Instant};

use crate::{
    handles::LwEngine,
    renderer_slot::{self, RenderState},
    status::{Failure, LwStatus, guard},
    values::duration,
};

/// The number of outputs that an effect can choose among. The package's own mixer has the last.
pub(crate) const OUTPUTS: u32 = 17;

/// One block of one effect.
#[derive(Clone, Copy)]
pub struct Block {
    pub effect: usize,
    pub tick: u64,
}

/// The output that an engine is connected to, and its latency. They are packed into one number, so
/// that the mixer's thread can read both without a lock. 0 stands for no connection.
#[derive(Clone, Copy)]
struct Connection {
    output: u32,
    latency: Duration,
}

impl Connection {
    fn pack(self) -> u64 {
        self.latency.as_micros() as u64 * 256 + u64::from(self.output) + 1
    }

    fn unpack(packed: u64) -> Option<Self> {
        let output = (packed % 256).checked_sub(1)? as u32;
        Some(Self { output, latency: Duration::from_micros(packed / 256) })
    }
}

/// Adds the next block of each engine that is connected to `output`.
pub fn add_engines(output: u32, block: Block, out: &mut [f32], channels: usize) {
    let now = Instant::now();
    for (engine, packed) in renderer_slot::connections() {
        if let Some(connection) = Connection::unpack(packed).filter(|it| it.output == output) {
            // An engine that is being destroyed, or whose renderer is in use, adds nothing.
            let _ = renderer_slot::try_with(engine, |state| {
                state.add_block(block, out, channels, (now, connection.latency));
                Ok(())
            });
        }
    }
}

impl RenderState {
    fn add_block(
        &mut self,
        block: Block,
        out: &mut [f32],
        channels: usize,
        timing: (Instant, Duration),
    ) {
        // If two effects have the same output, only the first plays the engine. Otherwise the loop
        // would run at twice its tempo.
        if self
            .last_block
            .is_some_and(|last| last.tick == block.tick && last.effect != block.effect)
        {
            return;
        }
        self.last_block = Some(block);
        let mut timing = Some(timing);
        for piece in out.chunks_mut(channels * self.stereo.len() / 2) {
            let stereo = &mut self.stereo[..piece.len() / channels * 2];
            // Only the first piece starts at the callback's time, so only that piece is timed.
            match timing.take() {
                Some((now, latency)) => self.renderer.render_timed(stereo, now, latency),
                None => self.renderer.render(stereo),
            }
            for (frame, pair) in piece.chunks_exact_mut(channels).zip(stereo.chunks_exact(2)) {
                match frame {
                    [left, right, ..] => (*left, *right) = (*left + pair[0], *right + pair[1]),
                    mono => mono[0] += (pair[0] + pair[1]) / 2.0,
                }
            }
        }
    }
}

/// Plays an engine through the "Loopwood" effect of Unity's mixer whose parameter is `output`,
/// from 0 to 16. `latency` is as for `lw_render_timed`. The engine must have the mixer's rate.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_unity_connect(engine: LwEngine, output: u32, latency: f64) -> LwStatus {
    guard(|| {
        if output >= OUTPUTS {
            let last = OUTPUTS - 1;
            return Err(Failure::refused(format!("an output is from 0 to {last}, not {output}")));
        }
        renderer_slot::connect(engine, Connection { output, latency: duration(latency)? }.pack())
    })
}

/// Stops playing an engine through Unity's mixer. The engine keeps its position.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_unity_disconnect(engine: LwEngine) -> LwStatus {
    guard(|| renderer_slot::connect(engine, 0))
}
