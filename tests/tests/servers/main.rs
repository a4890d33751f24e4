//! Tests of the engine on real sound servers. `scripts/test-servers` runs them, and sets the
//! private names that their servers use.

mod demo;
mod jack;
mod microphone;
mod midi;
mod midi_clock;
mod output;
mod pipewire;
mod playing;
mod process;
mod pulse;
mod sleeping;
mod surviving;

use self::output::{let_pass, open_on, open_with, playing, wait_for};
