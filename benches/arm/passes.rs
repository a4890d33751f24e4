//! Runs each of the sampler's inner loops once, for one block of a mono voice.
//!
//! In the engine the loops are inlined into one function. Here each has a function of its own, so
//! that `scripts/bench-arm` can trace its instructions and give them to llvm-mca.
#![allow(dead_code, reason = "the rest of the engine is left out")]

// This file stands in for the engine's `dsp` module, to which much of these modules is private.
#[path = "../../loop-audio/src/dsp/block.rs"]
mod block;
#[path = "../../loop-audio/src/dsp/interpolator/mod.rs"]
mod interpolator;
#[path = "../../loop-audio/src/dsp/kernel/mod.rs"]
mod kernel;
#[path = "../../loop-audio/src/dsp/mix.rs"]
mod mix;

use std::hint::black_box;

use block::{BLOCK, Row, StereoBlock};
use interpolator::{BLOCK_POINTS, POINT, Weights, coarse, interpolate};
use kernel::{InstructionSet, Kernel, Task};
use mix::{MixTarget, mix};

struct Passes;

impl Task for Passes {
    type Output = ();

    fn run(self, kernel: impl Kernel) {
        let (time, gain) = black_box(((POINT / 3, coarse(POINT * 5 / 3)), 0.5));
        let (mut weights, mut rows) = (Weights::ZERO, [[0.0; BLOCK]]);
        let mut out = StereoBlock::SILENT;
        weights_pass(kernel, time, black_box(&mut weights));
        dot_pass(kernel, black_box(&[1; _]), time, (&weights, gain), black_box(&mut rows));
        mix_pass(kernel, &rows, black_box([0.25, 0.75]), black_box(&mut out));
    }
}

#[inline(never)]
fn weights_pass(kernel: impl Kernel, (position, step): (i64, i64), weights: &mut Weights) {
    weights.set(kernel, position, step);
}

#[inline(never)]
fn dot_pass(
    kernel: impl Kernel,
    points: &[i16; BLOCK_POINTS],
    time: (i64, i64),
    weights: (&Weights, f32),
    rows: &mut [Row; 1],
) {
    interpolate(kernel, [points], time, weights, rows);
}

/// Mixes at a steady gain, as a held note does.
#[inline(never)]
fn mix_pass(kernel: impl Kernel, rows: &[Row; 1], gains: [f32; 2], out: &mut StereoBlock) {
    mix(kernel, rows, gains..gains, 0..BLOCK, MixTarget::Stereo(out));
}

fn main() {
    InstructionSet::best().run(Passes);
    println!("{BLOCK}");
}
