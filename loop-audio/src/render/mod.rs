//! Makes the sound. Once it is built, nothing here allocates, frees, locks, waits or panics.
//!
//! The [`Renderer`] runs the loop machine and the scene. Both start voices in the sampler, whose
//! sound passes through the 3D space and the mixer. So does that of the clip player, which plays the
//! audio of recordings.
//!
//! Thread: audio. Imports: `link`.

mod allocation_guard;
mod chains;
mod clips;
mod input;
mod mixer;
mod renderer;
mod sampler;
mod scene;
mod signal_chain;
mod space;

pub use self::renderer::Renderer;
pub(crate) use self::{
    allocation_guard::guarded,
    mixer::{StemKey, Stems},
    renderer::{Clicks, RendererParts},
    sampler::ChunkStatus,
};
