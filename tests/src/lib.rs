//! Helpers that the headless tests share.
//!
//! Linking this crate installs the allocation guard: an allocation or a free inside an
//! [`Offline`](loop_audio::Offline) render, or inside [`render`], aborts the test, in release too.

mod compare;
mod device;
mod tone;

use assert_no_alloc::{AllocDisabler, assert_no_alloc};
pub use compare::{assert_near, assert_starts_with, greatest_difference, peak};
pub use device::{Device, Random};
use loop_audio::Renderer;
pub use tone::{Tone, echo_density, looped_zone, sine};

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

/// Renders one callback of `frames` under the guard, as interleaved stereo.
pub fn render(renderer: &mut Renderer, frames: usize) -> Vec<f32> {
    let mut audio = vec![0.0; 2 * frames];
    assert_no_alloc(|| renderer.render(&mut audio));
    audio
}

// The Rust programs of the manual's tutorials run as doctests, exactly as they are written.
#[cfg(doctest)]
#[doc = include_str!("../../docs/audio.md")]
#[doc = include_str!("../../docs/rooms.md")]
#[doc = include_str!("../../docs/tutorial-game.md")]
#[doc = include_str!("../../docs/tutorial-testing.md")]
struct Tutorials;
