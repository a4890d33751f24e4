//! Following and sending MIDI clock, and sending notes.

use loop_audio::{
    Config, Offline, TransportState, When,
    midi::{ClockReceiver, MidiRouting, MidiSender},
};
use loopwood_tests::Random;

use crate::rig::{KICK, Rig, bpm};

const CLOCK: u8 = 0xf8;

/// Gear that sends a clock to an offline engine.
struct Gear {
    offline: Offline,
    receiver: ClockReceiver,
    random: Random,
    /// The beats that the gear has played.
    beats: f64,
}

impl Gear {
    fn new(seed: u64) -> Self {
        let offline = Offline::new(Config::default()).unwrap();
        let receiver = ClockReceiver::new(&offline.engine().looper());
        Self { offline, receiver, random: Random(seed), beats: 0.0 }
    }

    fn send(&mut self, message: &[u8]) {
        self.receiver.receive(message, self.offline.now()).unwrap();
    }

    /// Sends pulses that are each up to 2 ms early or late. Returns the loop's worst error in seconds.
    fn pulse(&mut self, tempo: f64, beats: u32) -> f64 {
        let (looper, began, mut worst) =
            (self.offline.engine().looper(), self.offline.now(), 0.0_f64);
        for pulse in 0..24 * beats {
            let time = began.seconds_since(Default::default()) + f64::from(pulse) * 2.5 / tempo;
            let arrival =
                loop_audio::HostTime::from_seconds(time + self.random.between(-0.002, 0.002));
            self.receiver.receive(&[CLOCK], arrival).unwrap();
            let elapsed = |it: &Offline| it.now().seconds_since(began);
            self.offline
                .render(f64::from(pulse + 1) * 2.5 / tempo - elapsed(&self.offline))
                .unwrap();
            let wanted = self.beats + elapsed(&self.offline) * tempo / 60.0;
            worst = worst.max(
                ((looper.t() * 8.0 - wanted + 4.0).rem_euclid(8.0) - 4.0).abs() * 60.0 / tempo,
            );
        }
        self.beats += f64::from(beats);
        worst
    }
}

#[test]
fn the_loop_keeps_within_a_millisecond_of_a_clock_with_two_of_jitter() {
    for (seed, tempo) in [60.0, 97.33, 120.0, 174.0].into_iter().enumerate() {
        let mut gear = Gear::new(seed as u64);
        gear.send(&[0xfa]);
        gear.pulse(tempo, 8);
        let steady = gear.pulse(tempo, 64);
        gear.pulse(tempo * 1.1, 12);
        let changed = gear.pulse(tempo * 1.1, 32);
        println!("{tempo} BPM: {:.2} ms, and {:.2} ms after a change", steady * 1e3, changed * 1e3);
        assert!(steady < 0.001 && changed < 0.001);
    }
}

#[test]
fn the_loop_stops_moves_and_continues_with_the_clock() {
    let mut gear = Gear::new(1);
    let looper = gear.offline.engine().looper();
    gear.pulse(90.0, 8);
    assert!(
        looper.state() == TransportState::Stopped && (looper.tempo().get() - 90.0).abs() < 0.15
    );
    gear.send(&[0xfa]);
    gear.pulse(90.0, 3);
    gear.send(&[0xfc]);
    gear.pulse(90.0, 1);
    assert!(
        looper.state() == TransportState::Paused && (looper.t() - 3.0 / 8.0).abs() < 1e-4,
        "{}",
        looper.t()
    );
    // The position is 133 sixteenths, which is 1.25 beats into the fifth cycle.
    [&[0xf2, 5, 1][..], &[0xf2, 0xff, 0], &[], &[0xfb]].into_iter().for_each(|it| gear.send(it));
    gear.beats = 1.25;
    assert!(gear.pulse(90.0, 4) < 0.005);
}

#[test]
fn the_clock_is_sent_with_start_stop_position_and_continue_and_changes_no_sample() {
    let [(sent, audio), (_, without)] = [true, false].map(|clock| {
        let mut rig = Rig::new();
        let mut sender =
            MidiSender::new(&rig.engine, MidiRouting { clock, instruments: vec![] }).unwrap();
        rig.looper.set_metronome(true).unwrap();
        for (time, action) in
            [(0.1, "Play"), (1.11, "Pause"), (1.5, "Seek(0.25)"), (1.6, "Play"), (2.0, "Stop")]
        {
            rig.until(time).engine.perform(action.parse().unwrap()).unwrap();
        }
        rig.until(2.5);
        (sender.poll(), rig.audio)
    });
    assert!(audio == without);
    let others = Vec::from_iter(sent.iter().map(|it| it.bytes()).filter(|it| *it != [CLOCK]));
    assert_eq!(others, [&[0xfa][..], &[0xfc], &[0xf2, 4, 0], &[0xfb], &[0xfc], &[0xf2, 0, 0]]);
    let running = sent
        .iter()
        .skip_while(|it| it.bytes() != [0xfa])
        .skip(1)
        .take_while(|it| it.bytes() == [CLOCK]);
    assert_eq!(
        Vec::from_iter(running.map(|it| it.frame.0)),
        Vec::from_iter((0..49).map(|it| 4800 + 1000 * it))
    );
}

#[test]
fn live_and_replayed_notes_are_sent_on_their_frames_and_all_are_released() {
    let mut rig = Rig::new();
    let routing = MidiRouting { clock: false, instruments: vec![("keys".into(), 16)] };
    let mut sender = MidiSender::new(&rig.engine, routing).unwrap();
    rig.looper.set_tempo(bpm(120.0)).unwrap();
    rig.looper.record(When::Now).unwrap();
    rig.strike(0.25, KICK);
    rig.hold(0.5, 1.0, 60);
    rig.until(2.75);
    let sent = [sender.poll(), sender.finish()].concat();
    let sent = Vec::from_iter(sent.iter().map(|it| (it.bytes()[0], it.bytes()[1], it.frame.0)));
    assert_eq!(sent[..3], [(0x9f, 60, 24_000), (0x8f, 60, 48_000), (0x9f, 60, 120_000)]);
    assert_eq!((sent.len(), sent[3].0), (4, 0x8f));
}
