//! Keeps time with other gear over MIDI. These types take and give bytes, so they work with any
//! port that the game has.

mod clock_receiver;
mod sender;

pub use self::{
    clock_receiver::ClockReceiver,
    sender::{MidiMessage, MidiRouting, MidiSender},
};

const SONG_POSITION: u8 = 0xf2;
const CLOCK: u8 = 0xf8;
const START: u8 = 0xfa;
const CONTINUE: u8 = 0xfb;
const STOP: u8 = 0xfc;

const PULSES_IN_A_BEAT: u64 = 24;

/// A song position counts sixteenth notes, each of this many pulses.
const PULSES_IN_A_STEP: u64 = 6;
