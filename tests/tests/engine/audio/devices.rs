//! An input with a clock and callbacks of its own, beside a simulated sound card.

use std::time::Duration;

use assert_no_alloc::assert_no_alloc;
use loop_audio::{
    Config, Engine, Events, InputFeed, InputState, LooperEvent, MachineEvent, RecordState,
    ScriptRender,
};
use loopwood_tests::{Device, Random, Tone};

use super::*;
use crate::rig::{bars, bpm};

const OUTPUT_LATENCY: f64 = 0.02;
const INPUT_LATENCY: f64 = 0.007;

struct Studio {
    engine: Engine,
    speaker: Device,
    feed: Option<InputFeed>,
    events: Events<LooperEvent>,
    /// The frames that the microphone really captures in a second.
    rate: f64,
    callback: usize,
    captured: usize,
    /// The latency that the microphone has and does not report.
    hidden_latency: f64,
    random: Random,
}

impl Studio {
    fn new(config: Config, rate: u32, callback: usize) -> Self {
        let (engine, renderer) = Engine::new(config).unwrap();
        engine.looper().set_bars("main", bars(1)).unwrap();
        let (feed, events) = (engine.input().open(rate, 1).ok(), engine.looper().events());
        let speaker = Device::new(renderer, 256, OUTPUT_LATENCY);
        Self {
            engine,
            speaker,
            feed,
            events,
            rate: rate.into(),
            callback,
            captured: 0,
            hidden_latency: 0.0,
            random: Random(3),
        }
    }

    /// Runs both devices. `room` gives the sound at a time, and may listen to the speaker.
    fn run(&mut self, until: f64, room: impl Fn(f64, &Device) -> f32) {
        self.run_late(until, 0.0, room);
    }

    /// Works like `run`, but no input is delivered before the time `earliest`.
    fn run_late(&mut self, until: f64, earliest: f64, room: impl Fn(f64, &Device) -> f32) {
        while (self.captured as f64) < until * self.rate {
            let [start, end] = [0, self.callback].map(|it| (self.captured + it) as f64 / self.rate);
            let now = (end + INPUT_LATENCY + 0.001 * self.random.fraction()).max(earliest);
            self.speaker.run_until(now);
            let time = |frame| start + frame as f64 / self.rate - self.hidden_latency;
            let samples: Vec<_> =
                (0..self.callback).map(|frame| room(time(frame), &self.speaker)).collect();
            let (latency, now) = (Duration::from_secs_f64(now - start), self.speaker.instant(now));
            self.feed
                .iter_mut()
                .for_each(|feed| assert_no_alloc(|| feed.write_timed(&samples, now, latency)));
            self.captured += self.callback;
            self.engine.catch_up();
        }
    }

    fn record_next_cycle(&self) -> RecordingId {
        self.engine.perform_at("Play".parse().unwrap(), self.speaker.instant(0.0)).unwrap();
        self.engine.looper().record(When::NextCycle).unwrap()
    }

    /// Returns the samples of a recording's only clip, from its first beat on.
    fn take(&self, id: RecordingId) -> Vec<f32> {
        let recording = self.engine.looper().recording(id).unwrap();
        let [clip] = recording.clips() else { panic!("{recording:?}") };
        let rate = f64::from(clip.audio.rate());
        let mut samples = vec![0.0; (clip.placement.seconds() * rate) as usize];
        clip.audio.read(0, (clip.placement.skip * rate) as i64, &mut samples);
        samples
    }

    fn has_said(&mut self, event: MachineEvent) -> bool {
        self.events.drain().any(|it| it.kind == event)
    }
}

/// A player who claps on each beat as they hear it, over a held tone of this level.
fn clapping(level: f64) -> impl Fn(f64, &Device) -> f32 {
    move |time, speaker| {
        let heard = (time - OUTPUT_LATENCY) / (1.0 + speaker.drift);
        let clap = (-((heard - (2.0 * heard).round() / 2.0) / 0.0005).powi(2)).exp();
        (0.5 * clap + level * (std::f64::consts::TAU * 200.0 * time).sin()) as f32
    }
}

/// Returns the seconds by which the clap near a time is late.
fn lateness(take: &[f32], time: f64, rate: f64) -> f64 {
    let near = ((time - 0.1) * rate) as usize..((time + 0.1) * rate) as usize;
    near.max_by(|&a, &b| take[a].total_cmp(&take[b])).unwrap() as f64 / rate - time
}

fn echo(time: f64, speaker: &Device) -> f32 {
    let frame = ((time - OUTPUT_LATENCY) * RATE).round();
    if frame < 0.0 { 0.0 } else { 0.3 * speaker.audio[2 * frame as usize] }
}

#[test]
fn a_take_lands_where_the_player_heard_the_loop_at_any_rate_and_callback_size() {
    for (rate, callback) in [(48_000, 64), (44_100, 441), (16_000, 320), (96_000, 4096)] {
        let mut studio = Studio::new(Config::default(), rate, callback);
        studio.engine.looper().play().unwrap();
        studio.run(1.0, clapping(0.0));
        let id = studio.record_next_cycle();
        studio.run(4.3, clapping(0.0));
        let take = studio.take(id);
        for late in [0.5, 1.5].map(|time| lateness(&take, time, RATE)) {
            assert!(late.abs() < 0.0005, "{late} s late at {rate} Hz");
        }
    }
}

#[test]
fn clocks_that_are_200_ppm_apart_end_a_ten_minute_take_in_time_with_no_dropout() {
    for drift in [2e-4, -2e-4] {
        let mut studio = Studio::new(Config { rate: 8000, ..Config::default() }, 8000, 80);
        (studio.speaker.callback, studio.speaker.drift) = (64, drift);
        studio.engine.looper().set_bars("main", bars(300)).unwrap();
        let id = studio.engine.looper().record(When::NextCycle).unwrap();
        studio.run(601.0, clapping(0.01));
        let take = studio.take(id);
        let worst = (2..1200)
            .map(|beat| lateness(&take, f64::from(beat) / 2.0, 8000.0).abs())
            .fold(0.0, f64::max);
        println!(
            "{drift}: at worst {worst} s, and {} s at the end",
            lateness(&take, 599.5, 8000.0)
        );
        assert!(worst < 0.001, "{worst}");
        // A lost or repeated frame would break the tone between two claps.
        for (beat, audio) in take.chunks_exact(4000).enumerate().skip(2) {
            let bend = audio[100..3900]
                .windows(3)
                .map(|it| (it[2] - 1.975_38 * it[1] + it[0]).abs())
                .fold(0.0, f32::max);
            assert!(
                bend < 1e-5 && Tone::measure(&audio[100..900], 200.0, 8000).level > 0.0099,
                "{bend} in beat {beat}"
            );
        }
    }
}

#[test]
fn input_that_is_a_second_late_loses_nothing() {
    let mut studio = Studio::new(Config::default(), 48_000, 480);
    let id = studio.engine.looper().record(When::NextCycle).unwrap();
    studio.run(0.8, clapping(0.0));
    studio.run_late(3.0, 1.8, clapping(0.0));
    let take = studio.take(id);
    assert!([0.5, 1.0, 1.5].iter().all(|&time| lateness(&take, time, RATE).abs() < 0.0005));
    assert!(!studio.has_said(MachineEvent::InputLost));
}

#[test]
fn the_clicks_measure_a_latency_that_the_devices_hide() {
    let mut studio = Studio::new(Config::default(), 48_000, 480);
    studio.hidden_latency = 0.137;
    studio.run(1.0, echo);
    let (input, noise) = (studio.engine.input(), std::cell::RefCell::new(Random(4)));
    assert!((input.round_trip() - OUTPUT_LATENCY - INPUT_LATENCY).abs() < 0.0005);
    input.measure_round_trip().unwrap();
    let noisy = |time, speaker: &Device| {
        echo(time, speaker) + 0.1 * (noise.borrow_mut().fraction() - 0.5) as f32
    };
    studio.run(3.0, noisy);
    assert!(
        (input.round_trip() - OUTPUT_LATENCY - INPUT_LATENCY - 0.137).abs() < 0.0003,
        "{}",
        input.round_trip()
    );
    let measured = input.round_trip();
    assert!(studio.has_said(MachineEvent::RoundTripMeasured(Some(measured))));

    input.measure_round_trip().unwrap();
    studio.run(5.0, |_, _| (noise.borrow_mut().fraction() - 0.5) as f32);
    assert!(
        studio.has_said(MachineEvent::RoundTripMeasured(None)) && input.round_trip() == measured
    );
}

#[test]
fn an_input_that_fails_or_stalls_ends_the_take_and_keeps_what_there_is() {
    for fails in [true, false] {
        let mut studio = Studio::new(Config::default(), 48_000, 480);
        studio.engine.looper().set_bars("main", bars(4)).unwrap();
        let id = studio.engine.looper().record(When::NextCycle).unwrap();
        studio.run(1.2, clapping(0.0));
        let mut feed = studio.feed.take();
        feed.take_if(|_| fails).into_iter().for_each(|feed| feed.fail("unplugged"));
        studio.run(5.0, clapping(0.0));

        let said: Vec<_> = studio.events.drain().map(|it| it.kind).collect();
        assert!(
            said.contains(&MachineEvent::InputLost)
                && said.contains(&MachineEvent::TakeCutShort(id))
        );
        assert!(
            matches!(studio.engine.input().state(), InputState::Lost(why) if (&*why == "unplugged") == fails)
        );
        assert_eq!(studio.engine.looper().record_state(), RecordState::Idle);
        assert!(lateness(&studio.take(id), 1.0, RATE).abs() < 0.0005);

        // The stalled input returns, without the frames that it has missed.
        studio.feed = feed;
        studio.run(7.5, clapping(0.0));
        assert_eq!(studio.engine.input().state() == InputState::Open, !fails);
    }
}

#[test]
fn a_live_performance_with_a_monitored_microphone_replays_exactly() {
    let mut studio =
        Studio::new(Config { log_performance: true, ..Config::default() }, 44_100, 441);
    let (input, looper) = (studio.engine.input(), studio.engine.looper());
    studio.run(1.0, clapping(0.0));
    input.set_monitor(1.0).unwrap();
    input.set_gain(0.7).unwrap();
    looper.record(loop_audio::TakePlan { on_first_note: true, ..Default::default() }).unwrap();
    studio.run(3.6, clapping(0.1));
    looper.queue(When::NextBeat, loop_audio::Action::Tempo(bpm(135.0))).unwrap();
    studio.run(5.0, clapping(0.1));
    studio.feed = None;
    studio.run(6.0, clapping(0.1));

    let replay =
        ScriptRender::new(studio.engine.performance().unwrap()).unwrap().into_audio().unwrap();
    loopwood_tests::assert_starts_with(&replay, &studio.speaker.audio);
    assert!(loopwood_tests::peak(&replay[2 * frames(1.1)..2 * frames(1.4)]) > 0.04);
}

#[test]
fn values_that_are_not_numbers_reach_neither_the_take_nor_the_mix() {
    let mut studio = Studio::new(Config::default(), 48_000, 480);
    studio.engine.input().set_monitor(1.0).unwrap();
    let id = studio.engine.looper().record(When::NextCycle).unwrap();
    studio.run(2.5, |time, _| [f32::NAN, f32::INFINITY, -1e38][(time * 1e3) as usize % 3]);
    assert!(
        studio.take(id).iter().all(|it| it.abs() < 30.0)
            && studio.speaker.audio.iter().all(|it| it.abs() <= 1.0)
    );
}
