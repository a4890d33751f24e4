//! Connects an engine to the system's sound cards and MIDI ports.
//!
//! Devices can hang or vanish, so each has threads of its own to open and watch it. The few files
//! that run in a device's real-time callback deny the lints that this folder allows.
//!
//! Thread: its own. Imports: `handles`.
#![allow(clippy::disallowed_types, clippy::disallowed_methods, reason = "not on the audio thread")]

#[cfg(feature = "device")]
mod microphone;
#[cfg(feature = "midi-input")]
mod midi;
#[cfg(feature = "device")]
mod output;
mod system;

#[cfg(feature = "device")]
pub use self::microphone::{InputDevice, Microphone, MicrophoneConfig};
#[cfg(feature = "midi-input")]
pub use self::midi::{Footswitch, MidiInput, MidiInputError, MidiMap, MidiOutput, MidiOutputError};
#[cfg(feature = "device")]
pub use self::output::{Output, OutputConfig, OutputDevice, OutputError, OutputInfo, OutputState};
