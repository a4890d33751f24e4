//! Reads long samples from their files while they play.
//!
//! A wave that streams keeps its first chunks in memory, so a note starts at once. Meanwhile the
//! [`Streamer`] makes the chunks that voices ask for. It keeps them for other voices and
//! for the next cycle of the loop, as far as the engine's budget allows.

mod cache;
mod chunk_reader;
mod schedule;
mod streamer;

pub(crate) use self::streamer::Streamer;
