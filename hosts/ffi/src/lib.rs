//! Loopwood for C and C#. `generator/` writes the header and the C# bindings from these files.
//!
//! All functions share one safety contract. A pointer is either null, or valid for its type and its
//! count. Text ends in a zero byte. Only the `pointers` module reads or writes through the host's
//! pointers, except for those that Unity and Java pass to `unity_effect` and `android`.
#![allow(unsafe_code, reason = "this is the C boundary")]
#![allow(unsafe_op_in_unsafe_fn, reason = "functions only pass their contract on to `pointers`")]

#[cfg(all(target_os = "android", feature = "device"))]
mod android;
mod asset_scan;
mod assets;
mod audio;
mod cue;
mod engine;
mod events;
mod expression;
mod handles;
mod hands;
mod input;
mod instrument;
mod looper;
mod midi;
mod names;
mod notes;
mod output;
mod panel;
mod pointers;
mod render;
mod renderer_slot;
mod scene;
mod session;
mod song;
mod space;
mod status;
#[cfg(test)]
mod tests;
mod unity;
mod unity_effect;
mod values;
mod version;
