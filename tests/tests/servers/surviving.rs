use std::time::Instant;

use loop_audio::{
    Bars, Config, Engine, Instrument, Output, OutputConfig, OutputDevice, OutputError, OutputState,
    Preset, RecordState, When,
};
use loopwood_tests::Tone;

use crate::{jack::Jack, let_pass, open_on, pipewire::PipeWire, playing, pulse::Pulse, wait_for};

fn is_lost(output: &Output) -> bool {
    matches!(output.state(), OutputState::Lost(_))
}

fn add(engine: &Engine, name: &str) -> Instrument {
    engine.add_instrument(Preset::builtin(name).unwrap()).unwrap()
}

#[test]
fn a_take_goes_on_while_jack_is_killed_and_restarted_at_another_rate() {
    let jack = Jack::start(48_000, 256);
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    let output = open_on("jack", renderer);
    let (kit, keys, looper) = (add(&engine, "kit"), add(&engine, "triangle"), engine.looper());
    looper.set_bars(&looper.section(), Bars::new(32).unwrap()).unwrap();
    let take = looper.record(When::NextCycle).unwrap();
    let mut times = vec![];
    let mut strike = |drum| {
        let_pass(&engine, 0.3);
        times.push(Instant::now());
        kit.strike_at(drum, 0.5, times[times.len() - 1]).unwrap();
    };

    strike("kick");
    let held = keys.press("A4", 0.5).unwrap();
    let_pass(&engine, 0.1);
    jack.0.signal("KILL");
    wait_for("the loss", || is_lost(&output));
    strike("snare");
    drop(jack);
    let jack = Jack::start(44_100, 256);
    wait_for("sound", || playing(&output).is_some());
    assert_eq!(playing(&output).map(|info| (info.rate, info.reopenings > 0)), Some((44_100, true)));

    // The key that was held all along is heard, in tune.
    let_pass(&engine, 1.0);
    let heard: Vec<_> = jack.capture(1).finish().iter().map(|frame| frame[0]).collect();
    let tone = Tone::measure(&heard[heard.len() - 8192..], 440.0, 44_100);
    assert!(tone.level > 0.01 && tone.purity_db > 10.0, "{tone:?}");
    strike("kick");
    held.release();
    let_pass(&engine, 0.1);
    looper.stop();
    wait_for("silence", || (engine.stats().notes, engine.stats().voices) == (0, 0));

    let song = looper.song();
    let notes = song.recording(take).unwrap().notes();
    let numbers: Vec<_> = notes.iter().map(|note| note.key.get()).collect();
    assert_eq!(numbers, [36, 69, 38, 36]);
    // The song has kept its position, apart from the time that it took to notice the lost server.
    let hits: Vec<_> = [0, 2, 3].map(|index| notes[index].at.quarters() / 2.0).into();
    for (hits, times) in hits.windows(2).zip(times.windows(2)) {
        let missing = (times[1] - times[0]).as_secs_f64() - (hits[1] - hits[0]);
        assert!((-0.25..1.0).contains(&missing), "{missing}");
    }
}

#[test]
fn sound_returns_when_pulseaudio_does() {
    let pulse = Pulse::start(48_000);
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    let output = open_on("pulseaudio", renderer);
    let _held = add(&engine, "triangle").press("A4", 0.5).unwrap();
    pulse.0.signal("KILL");
    wait_for("the loss", || is_lost(&output));
    let_pass(&engine, 0.3);
    drop(pulse);
    let pulse = Pulse::start(48_000);
    let capture = pulse.capture();
    wait_for("the key", || capture.so_far().iter().any(|frame| frame[0] > 0.01));
    assert!(playing(&output).is_some());
}

#[test]
fn sound_returns_in_tune_when_pipewire_does_at_another_rate() {
    let pipewire = PipeWire::start(48_000);
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    let output = open_on("pipewire", renderer);
    let _held = add(&engine, "triangle").press("A4", 0.5).unwrap();
    pipewire.server.signal("KILL");
    wait_for("the loss", || is_lost(&output));
    let_pass(&engine, 0.3);
    drop(pipewire);
    let pipewire = PipeWire::start(44_100);
    let capture = pipewire.capture("speakers");
    wait_for("the key", || {
        let heard: Vec<_> = capture.so_far().iter().map(|frame| frame[0]).collect();
        let tone = heard.last_chunk::<8192>().map(|last| Tone::measure(last, 440.0, 48_000));
        tone.is_some_and(|tone| tone.level > 0.01 && tone.purity_db > 10.0)
    });
    assert_eq!(playing(&output).map(|info| (info.rate, info.reopenings > 0)), Some((44_100, true)));
}

#[test]
fn a_frozen_pipewire_stops_neither_the_loop_nor_shutdown() {
    let pipewire = PipeWire::start(48_000);
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    let output = open_on("pipewire", renderer);
    pipewire.server.signal("STOP");
    wait_for("the stall", || output.state() == OutputState::Lost(OutputError::Stalled));
    let_pass(&engine, 0.5);
    pipewire.server.signal("CONT");
    wait_for("sound", || playing(&output).is_some());

    pipewire.server.signal("STOP");
    assert!(output.close().is_some());
    pipewire.server.signal("CONT");
}

#[test]
fn a_frozen_server_stops_neither_the_loop_nor_shutdown() {
    let jack = Jack::start(48_000, 256);
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    let output = open_on("jack", renderer);
    let_pass(&engine, 0.1);
    jack.0.signal("STOP");
    wait_for("the stall", || output.state() == OutputState::Lost(OutputError::Stalled));
    let_pass(&engine, 0.5);
    jack.0.signal("CONT");
    wait_for("sound", || playing(&output).is_some());
    let_pass(&engine, 0.1);

    jack.0.signal("STOP");
    let renderer = output.close().unwrap();
    assert!(OutputDevice::all().iter().all(|device| device.host != "JACK"));
    assert!(matches!(Output::open(renderer).unwrap().state(), OutputState::Silent(_)));

    // When a client opens, libjack frees the clients of a dead server, even one that is being
    // closed. So the hung threads must end before this server does and the next test opens a
    // client.
    jack.0.signal("CONT");
    wait_for("the threads that hung", || !has_thread("loopwood-device"));
}

fn has_thread(name: &str) -> bool {
    let threads = std::fs::read_dir("/proc/self/task").unwrap().flatten();
    let mut names = threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("comm")));
    names.any(|it| it.trim_end() == name)
}

#[test]
fn with_no_host_the_loop_is_recorded_and_replayed_on_the_silent_clock() {
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    let output = Output::open(renderer).unwrap();
    let (kit, looper) = (add(&engine, "kit"), engine.looper());
    let mut events = kit.events();
    looper.set_bars(&looper.section(), Bars::new(1).unwrap()).unwrap();
    looper.record(When::NextCycle).unwrap();
    let_pass(&engine, 0.3);
    let struck = Instant::now();
    kit.strike("snare", 0.8).unwrap();

    let mut starts = vec![];
    wait_for("the replay", || {
        starts.extend(events.drain().filter(|note| note.is_start()).map(|note| note.frame.0));
        starts.len() == 3
    });
    assert!(struck.elapsed().as_secs_f64() > 3.5, "the clock runs ahead of real time");
    assert_eq!(starts[2] - starts[1], 96_000);
    assert_eq!((looper.record_state(), engine.stats().late_callbacks), (RecordState::Idle, 0));
    let OutputState::Silent(why) = output.state() else { panic!("{}", output.state()) };
    assert!(
        ["PipeWire", "PulseAudio", "JACK", "ALSA"]
            .iter()
            .all(|host| why.to_string().contains(host))
    );
}

#[test]
fn an_output_that_began_with_no_device_plays_once_there_is_one() {
    let named = OutputConfig { device: Some("null".into()), ..OutputConfig::default() };
    for config in [OutputConfig::default(), named] {
        let (engine, renderer) = Engine::new(Config::default()).unwrap();
        let output = Output::open_with(renderer, &config).unwrap();
        let _held = add(&engine, "triangle").press("A4", 0.5).unwrap();
        let_pass(&engine, 0.3);
        assert!(matches!(output.state(), OutputState::Silent(_)));

        let pulse = Pulse::start(48_000);
        let capture = pulse.capture();
        wait_for("the key", || capture.so_far().iter().any(|frame| frame[0] > 0.01));
        let info = playing(&output).unwrap();
        assert_eq!((info.host, info.reopenings), ("PulseAudio", 0));
    }
}

#[test]
fn a_frozen_host_does_not_end_the_search_of_the_others() {
    let pulse = Pulse::start(48_000);
    pulse.0.signal("STOP");
    let output = Output::open(Engine::new(Config::default()).unwrap().1).unwrap();
    assert!(matches!(output.state(), OutputState::Silent(_)));
    let _jack = Jack::start(48_000, 256);
    wait_for("sound", || playing(&output).is_some_and(|info| info.host == "JACK"));
    pulse.0.signal("CONT");
}

#[test]
fn a_named_device_is_waited_for_and_the_search_keeps_to_one_connection() {
    let pulse = Pulse::start(48_000);
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    let config = OutputConfig { device: Some("headset".into()), ..OutputConfig::default() };
    let output = Output::open_with(renderer, &config).unwrap();
    let_pass(&engine, 2.0);
    assert!(matches!(output.state(), OutputState::Silent(OutputError::NoDevice { .. })));
    assert_eq!(pulse.connections(), 1);

    pulse.plug_in("headset");
    wait_for("sound", || playing(&output).is_some());
}
