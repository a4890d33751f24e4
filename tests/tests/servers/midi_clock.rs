//! A JACK client that sends a MIDI clock with jitter, and listens to the loop's clock and notes.

use std::{sync::mpsc, thread::sleep, time::Duration};

use jack::{
    Client, ClientOptions, Control, MidiIn, MidiOut, ProcessScope, RawMidi,
    contrib::ClosureProcessHandler,
};
use loop_audio::{
    Config, Engine, Preset,
    midi::{MidiInput, MidiMap, MidiOutput, MidiRouting},
};
use loopwood_tests::Random;

use crate::{jack::Jack, open_on};

const RATE: u32 = 48_000;
/// The frames in a pulse at 100 BPM, in a beat, and in 2 ms.
const PULSE: u32 = 1200;
const BEAT: u32 = 24 * PULSE;
const JITTER: f64 = 96.0;
/// The frame of the first pulse. The ports are connected by then.
const FIRST: u32 = 2 * RATE;

#[test]
fn the_loop_follows_a_clock_with_jitter_and_its_notes_come_back_on_the_beat() {
    let _jack = Jack::start(RATE, 1024);
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    engine.add_instrument(Preset::builtin("kit").unwrap()).unwrap();
    let kicks =
        Vec::from_iter((0..8).map(|beat| format!("(instrument: \"kit\", note: 36, beat: {beat})")));
    engine.perform(format!("Insert(\"main\", [{}])", kicks.join(",")).parse().unwrap()).unwrap();
    let _output = open_on("jack", renderer);

    let (client, _) = Client::new("gear", ClientOptions::NO_START_SERVER).unwrap();
    let mut out = client.register_port("out", MidiOut::default()).unwrap();
    let input = client.register_port("in", MidiIn::default()).unwrap();
    let (sender, received) = mpsc::channel();
    let (mut random, mut origin, mut pulse, mut due) = (Random(3), None, 0, FIRST);
    let process = move |_: &Client, scope: &ProcessScope| {
        let now = scope.last_frame_time() - *origin.get_or_insert(scope.last_frame_time());
        input.iter(scope).for_each(|it| _ = sender.send((now + it.time, it.bytes[0])));
        let mut writer = out.writer(scope);
        while due < now + scope.n_frames() {
            for status in [0xfa, 0xf8].into_iter().skip(usize::from(pulse > 0)) {
                writer.write(&RawMidi { time: due.saturating_sub(now), bytes: &[status] }).unwrap();
            }
            pulse += 1;
            due = (f64::from(FIRST + pulse * PULSE) + random.between(-JITTER, JITTER)) as u32;
        }
        Control::Continue
    };
    let _gear = client.activate_async((), ClosureProcessHandler::new(process)).unwrap();
    let _clock = MidiInput::open(&engine, Some("gear"), MidiMap::clock()).unwrap();
    let routing = MidiRouting { clock: true, instruments: vec![("kit".into(), 10)] };
    let output = MidiOutput::open(&engine, "gear", routing).unwrap();

    sleep(Duration::from_secs(8));
    assert!(received.try_iter().filter(|it| it.1 == 0xfa).count() > 0);
    // On a busy machine the server drops out, and then its frames no longer keep time.
    let mut tries = (0..5).map(|_| {
        sleep(Duration::from_secs(6));
        let messages = Vec::from_iter(received.try_iter());
        let kicks = messages.iter().filter(|it| it.1 == 0x99);
        let error = |&(frame, _): &(u32, u8)| {
            f64::from((frame - FIRST + BEAT / 2) % BEAT) - f64::from(BEAT / 2)
        };
        let errors = Vec::from_iter(kicks.map(|it| error(it) * 1e3 / f64::from(RATE)));
        let pulses = messages.iter().filter(|it| it.1 == 0xf8).count();
        println!("{pulses} pulses, and the beats are out by {errors:.2?} ms");
        errors.len() >= 9 && errors.iter().all(|it| it.abs() < 1.0) && pulses.abs_diff(240) < 5
    });
    assert!(tries.any(|is_in_time| is_in_time));
    assert!((engine.looper().tempo().get() - 100.0).abs() < 0.15);
    drop(output);
    assert!(received.try_iter().any(|(_, status)| status == 0xfc));
}
