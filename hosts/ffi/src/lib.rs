//! Loopwood for C and C#. `generator/` writes the header and the C# bindings from these files.
//!
//! Every function has the one safety contract: a pointer is null, or else good for what its type
//! and its count say, and text ends in a zero byte. Only `pointers` reads or writes through them.
#![allow(unsafe_code, reason = "this is the C boundary")]
#![allow(unsafe_op_in_unsafe_fn, reason = "functions only pass their contract on to `pointers`")]

mod engine;
mod events;
mod handles;
mod hands;
mod instrument;
mod looper;
mod names;
mod output;
mod pointers;
mod render;
mod scene;
mod seat;
mod song;
mod space;
mod status;
#[cfg(test)]
mod tests;
mod values;
