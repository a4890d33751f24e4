//! Takes of audio from a server's capture ports, which hear the engine's own output.

use loop_audio::{
    Bars, Config, Engine, InputDevice, InputState, MachineEvent, Microphone, MicrophoneConfig,
    Output, OutputConfig, Preset, RecordState, RecordingId, When,
};
use loopwood_tests::{Tone, peak};

use crate::{jack::Jack, let_pass, open_on, open_with, pipewire::PipeWire, pulse::Pulse, wait_for};

fn microphone_on_jack(engine: &Engine) -> Microphone {
    let config = MicrophoneConfig { host: Some("jack".into()), ..MicrophoneConfig::default() };
    Microphone::open_with(engine, &config).unwrap()
}

fn playing_on_jack() -> (Engine, Output) {
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    engine.looper().set_bars("main", Bars::new(1).unwrap()).unwrap();
    (engine, open_on("jack", renderer))
}

/// Waits for a take to end, and returns its samples from the start of its cycle.
fn finished(engine: &Engine, take: RecordingId) -> Vec<f32> {
    let looper = engine.looper();
    wait_for("the take", || {
        looper.record_state() == RecordState::Idle && looper.recording(take).is_ok()
    });
    let_pass(engine, 0.5);
    let clip = looper.recording(take).unwrap().clips()[0].clone();
    let rate = f64::from(clip.audio.rate());
    let mut samples = vec![0.0; (clip.placement.seconds() * rate) as usize];
    clip.audio.read(
        0,
        (clip.placement.second_at(loop_audio::Ticks::ZERO) * rate).round() as i64,
        &mut samples,
    );
    samples
}

fn measure_round_trip(engine: &Engine) -> Option<f64> {
    let (mut events, mut measured) = (engine.looper().events(), None);
    engine.input().measure_round_trip().unwrap();
    wait_for("the measurement", || {
        measured = events.drain().find_map(|event| match event.kind {
            MachineEvent::RoundTripMeasured(seconds) => Some(seconds),
            _ => None,
        });
        measured.is_some()
    });
    measured.flatten()
}

/// Records a cycle of the metronome, and returns the greatest error of its clicks, in milliseconds.
fn error_of_a_take(engine: &Engine) -> f64 {
    let looper = engine.looper();
    looper.set_metronome(true).unwrap();
    let samples = finished(engine, looper.record(When::NextCycle).unwrap());
    looper.stop();
    looper.undo().unwrap();
    let error = |beat: usize| {
        let near = &samples[24_000 * beat - 12_000..][..24_000];
        let threshold = peak(near) / 10.0;
        (near.iter().position(|sample| sample.abs() > threshold).unwrap() as f64 - 12_000.0).abs()
            / 48.0
    };
    (1..4).map(error).fold(0.0, f64::max)
}

#[test]
fn a_take_of_the_click_over_a_jack_loop_back_lands_on_the_beat() {
    for period in [64, 128, 256, 512, 1024] {
        let jack = Jack::start(48_000, period);
        let (engine, _output) = playing_on_jack();
        let _microphone = microphone_on_jack(&engine);
        jack.loop_back();
        let_pass(&engine, 1.0);
        let reported = engine.input().round_trip();
        let measured = measure_round_trip(&engine).expect("the clicks are heard");
        let error = error_of_a_take(&engine);
        println!(
            "{period} frames: {error:.2} ms off. The round trip is {measured:.4} s, reported as {reported:.4} s"
        );
        assert!(error < 1.0, "{error} ms at {period} frames");
    }
}

#[test]
fn clicks_that_do_not_return_leave_the_round_trip_as_the_devices_report_it() {
    let _jack = Jack::start(48_000, 256);
    let (engine, _output) = playing_on_jack();
    let _microphone = microphone_on_jack(&engine);
    assert_eq!(measure_round_trip(&engine), None);
    assert!(
        (0.005..0.05).contains(&engine.input().round_trip()),
        "{}",
        engine.input().round_trip()
    );
}

fn assert_holds_the_tone(samples: &[f32]) {
    let tone = Tone::measure(&samples[samples.len() / 2..][..8192], 440.0, 48_000);
    assert!(tone.level > 0.01 && tone.purity_db > 10.0, "{tone:?}");
}

#[test]
fn a_take_ends_with_what_it_has_when_pulseaudio_dies_and_the_microphone_returns_with_it() {
    let pulse = Pulse::start(44_100);
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    // With a short buffer, the null sink would leave gaps in the tone.
    let _output =
        open_with(renderer, OutputConfig { buffer: Some(4096), ..OutputConfig::default() });
    assert!(
        InputDevice::all().iter().any(|device| device.host == "PulseAudio" && device.is_default)
    );
    let microphone = Microphone::open(&engine).unwrap();
    let (looper, input) = (engine.looper(), engine.input());
    let _held = engine
        .add_instrument(Preset::builtin("triangle").unwrap())
        .unwrap()
        .press("A4", 0.5)
        .unwrap();
    looper.set_bars("main", Bars::new(32).unwrap()).unwrap();
    wait_for("the tone", || input.level() > 0.01);
    let (mut events, take) = (looper.events(), looper.record(When::Now).unwrap());
    let_pass(&engine, 2.0);
    pulse.0.signal("KILL");
    wait_for("the loss", || matches!(input.state(), InputState::Lost(_)));
    let samples = finished(&engine, take);
    assert_holds_the_tone(&samples);
    assert!(events.drain().any(|event| event.kind == MachineEvent::TakeCutShort(take)));

    drop(pulse);
    let _pulse = Pulse::start(48_000);
    wait_for("the microphone", || input.state() == InputState::Open && input.level() > 0.01);
    drop(microphone);
    wait_for("its closing", || input.state() == InputState::Closed);
}

#[test]
fn a_take_is_recorded_from_pipewire() {
    let _pipewire = PipeWire::start(48_000);
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    let _output =
        open_with(renderer, OutputConfig { buffer: Some(2048), ..OutputConfig::default() });
    // A sink that is opened as an input gives what it plays.
    let config = MicrophoneConfig {
        device: Some("speakers".into()),
        buffer: Some(2048),
        ..MicrophoneConfig::default()
    };
    let _microphone = Microphone::open_with(&engine, &config).unwrap();
    let _held = engine
        .add_instrument(Preset::builtin("triangle").unwrap())
        .unwrap()
        .press("A4", 0.5)
        .unwrap();
    wait_for("the tone", || engine.input().level() > 0.01);
    assert_holds_the_tone(&finished(&engine, engine.looper().record(When::NextCycle).unwrap()));
}

#[test]
fn with_no_server_the_error_names_each_host() {
    let (engine, _renderer) = Engine::new(Config::default()).unwrap();
    let said = Microphone::open(&engine).unwrap_err().to_string();
    assert!(
        ["PipeWire", "PulseAudio", "JACK", "ALSA"].iter().all(|host| said.contains(host)),
        "{said}"
    );
    assert_eq!(engine.input().state(), InputState::Closed);
}
