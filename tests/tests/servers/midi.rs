//! MIDI from `jack_midiseq`, which sends each message on an exact frame.

use std::{process::Command, thread::sleep, time::Duration};

use loop_audio::{
    Config, Engine, Preset, RecordState, Renderer, TakePlan,
    midi::{MidiInput, MidiInputError, MidiMap},
};

use crate::{jack::Jack, open_on, process::Process, wait_for};

const RATE: u32 = 48_000;
/// The server's period in frames. It lasts 21 ms, so a message's offset within a period matters.
const PERIOD: u32 = 1024;
/// The pattern's length in frames. No spacing in the pattern is a multiple of the period.
const PATTERN_LENGTH: u32 = 30_011;
/// The frame and the key of each note.
const PATTERN: [(u32, u8); 4] = [(0, 36), (7001, 38), (12_345, 42), (22_222, 46)];

fn engine_with(preset: &str) -> (Engine, Renderer, MidiMap) {
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    let map = MidiMap::new(engine.add_instrument(Preset::builtin(preset).unwrap()).unwrap());
    (engine, renderer, map)
}

/// Starts `jack_midiseq`. `notes` is the pattern's length, then each note's start, key and length.
fn sequencer(jack: &Jack, name: &str, notes: &str) -> Process {
    let process = Process::start(Command::new("jack_midiseq").arg(name).args(notes.split(' ')));
    wait_for("jack_midiseq", || jack.connections().contains(&format!("{name}:out")));
    process
}

/// Records a take, and returns the greatest error in the spacing of any two notes, in seconds.
fn worst_spacing_in_a_take(engine: &Engine) -> f64 {
    let looper = engine.looper();
    let id = looper.record(TakePlan { exact: true, ..TakePlan::default() }).unwrap();
    wait_for("the take", || {
        looper.record_state() == RecordState::Idle && looper.song().recording(id).is_ok()
    });
    looper.stop();
    let song = looper.song();
    let notes = song.recording(id).unwrap().notes().iter();
    let notes = notes.map(|note| (song.tempo.seconds_in(note.at), note.key.get()));
    // A note that was played just before the take may have been moved onto its downbeat.
    let notes: Vec<_> = notes.filter(|&(at, _)| at > 0.0).collect();
    assert!(notes.len() >= 20, "{notes:?}");

    let first = PATTERN.iter().position(|&(_, key)| key == notes[0].1).unwrap();
    let sent = (0..).flat_map(|round| PATTERN.map(|(at, key)| (round * PATTERN_LENGTH + at, key)));
    let shifts = notes.iter().zip(sent.skip(first)).map(|(&(at, key), (frame, sent_key))| {
        assert_eq!(key, sent_key, "a note is lost or doubled in {notes:?}");
        at - f64::from(frame) / f64::from(RATE)
    });
    shifts.clone().fold(f64::MIN, f64::max) - shifts.fold(f64::MAX, f64::min)
}

#[test]
fn notes_are_recorded_within_a_millisecond_of_their_spacing() {
    let jack = Jack::start(RATE, PERIOD);
    let notes = PATTERN.map(|(at, key)| format!("{at} {key} 1000")).join(" ");
    let _pads = sequencer(&jack, "pads", &format!("{PATTERN_LENGTH} {notes}"));
    let (engine, renderer, map) = engine_with("kit");
    let _output = open_on("jack", renderer);
    let _input = MidiInput::open(&engine, Some("PADS"), map).unwrap();

    // On a busy machine the server drops out, and then its frames no longer keep time.
    let mut takes = (0..4).map(|_| {
        sleep(Duration::from_secs(1));
        let worst = worst_spacing_in_a_take(&engine);
        println!("the spacing is out by up to {:.3} ms", worst * 1e3);
        worst
    });
    assert!(takes.any(|worst| worst < 0.001));
}

#[test]
fn a_lost_port_or_server_releases_its_notes_and_is_heard_again_when_it_is_back() {
    // The two keys overlap, so one is always down.
    let plug_in = |jack: &Jack| sequencer(jack, "keys", "24000 0 60 16000 12000 64 11999");
    let jack = Jack::start(RATE, PERIOD);
    let _through = sequencer(&jack, "Midi-Through", "24000 0 72 23999");
    let (engine, renderer, map) = engine_with("triangle");
    let output = open_on("jack", renderer);
    let refusal = MidiInput::open(&engine, Some("organ"), map.clone()).err().unwrap();
    assert!(refusal.to_string().ends_with(r#"the inputs are "Midi-Through:out""#), "{refusal}");

    let input = MidiInput::open(&engine, None, map).unwrap();
    let plays = || input.connected() == ["keys:out"] && engine.stats().notes > 0;
    let rests = || input.connected().is_empty() && engine.stats().notes == 0;
    let keys = plug_in(&jack);
    wait_for("the first notes", plays);
    assert_eq!(MidiInput::ports().unwrap(), ["Midi-Through:out", "keys:out"]);
    drop(keys);
    wait_for("the port's notes to end", rests);

    let keys = plug_in(&jack);
    wait_for("the port to be heard again", plays);
    drop(jack);
    wait_for("the server's notes to end", rests);
    drop(keys);

    let jack = Jack::start(44_100, PERIOD);
    let _keys = plug_in(&jack);
    wait_for("the new server to be heard", plays);
    drop(input);
    wait_for("the input's notes to end", || engine.stats().notes == 0);
    drop(output);
}

/// `scripts/test-servers` also fails if JACK or ALSA prints anything during this test.
#[test]
fn with_no_server_and_no_sequencer_there_is_an_error() {
    let (engine, _renderer, map) = engine_with("kit");
    assert!(matches!(MidiInput::ports(), Err(MidiInputError::Unavailable)));
    assert!(matches!(MidiInput::open(&engine, None, map), Err(MidiInputError::Unavailable)));
}
