//! Fuzzes the parser of standard MIDI files, which must not panic.

#![no_main]

use libfuzzer_sys::fuzz_target;
use loop_audio::midi::MidiFile;

fuzz_target!(|bytes: &[u8]| {
    let _ = MidiFile::parse(bytes, "fuzz.mid");
});
