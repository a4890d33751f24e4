use std::{fs, process::Command};

use loop_audio::{Output, OutputConfig, OutputDevice, OutputState};

use crate::{
    demo::*, jack::Jack, open_on, open_with, pipewire::PipeWire, playing, pulse::Pulse, wait_for,
};

#[test]
fn a_song_captured_from_jack_is_the_offline_render() {
    let jack = Jack::start(48_000, 256);
    let (engine, renderer) = with_the_demo();
    let output = open_on("jack", renderer);
    let capture = jack.capture(SECONDS as u32 + 2);
    engine.looper().play().unwrap();
    let heard = from_the_first_sound(&capture.finish());
    assert!(greatest_difference(&heard, &the_demo_offline()) < 1e-6);

    let stats = engine.stats();
    assert!(stats.load > 0.0 && stats.voices > 0 && stats.latency.as_millis() >= 5, "{stats:?}");
    drop(output);
    wait_for("the ports to go", || !jack.connections().contains("cpal_client"));
}

#[test]
fn a_song_captured_from_pulseaudio_is_the_offline_render() {
    let pulse = Pulse::start(48_000);
    let capture = pulse.capture();
    let (engine, renderer) = with_the_demo();
    let output = open_on("PulseAudio", renderer);
    engine.looper().play().unwrap();
    assert_hears_the_demo(|| capture.so_far());

    assert_eq!(pulse.streams(), 1);
    drop(output);
    wait_for("the stream to go", || pulse.streams() == 0);
}

#[test]
fn a_song_captured_from_pipewire_is_the_offline_render() {
    let pipewire = PipeWire::start(48_000);
    for (device, sink) in [(None, "speakers"), (Some("Headset".into()), "headset")] {
        let capture = pipewire.capture(sink);
        let (engine, renderer) = with_the_demo();
        // PipeWire drops a late buffer, and a loaded machine would be late with short ones.
        let config = OutputConfig { host: Some("PipeWire".into()), device, buffer: Some(2048) };
        let output = open_with(renderer, config);
        engine.looper().play().unwrap();
        assert_hears_the_demo(|| capture.so_far());

        assert!(pipewire.has_our_stream());
        drop(output);
        wait_for("the stream to go", || !pipewire.has_our_stream());
    }
}

#[test]
fn pipewire_lists_its_default_and_its_sinks_but_no_programs_stream() {
    let _pipewire = PipeWire::start(48_000);
    let _output = open_on("pipewire", with_the_demo().1);
    let listed = OutputDevice::all().into_iter().filter(|device| device.host == "PipeWire");
    let ids: Vec<_> = listed.map(|device| device.id).collect();
    assert_eq!(ids, ["output_default", "speakers", "headset"]);
}

#[test]
fn hosts_are_tried_in_order_and_listed() {
    let host = || playing(&Output::open(with_the_demo().1).unwrap()).map(|info| info.host);
    assert_eq!(host(), None);
    let _jack = Jack::start(44_100, 256);
    assert_eq!(host(), Some("JACK"));
    let _pulse = Pulse::start(48_000);
    assert_eq!(host(), Some("PulseAudio"));
    let _pipewire = PipeWire::start(48_000);
    assert_eq!(host(), Some("PipeWire"));

    let defaults = OutputDevice::all().into_iter().filter(|device| device.is_default);
    let hosts: Vec<_> = defaults.map(|device| device.host).collect();
    assert_eq!(hosts[..3], ["PipeWire", "PulseAudio", "JACK"]);
    assert_eq!(OutputDevice::all().iter().filter(|device| device.host == "JACK").count(), 1);
}

#[test]
fn a_closed_outputs_renderer_plays_on_elsewhere() {
    let (engine, renderer) = with_the_demo();
    let silent = Output::open(renderer).unwrap();
    assert!(matches!(silent.state(), OutputState::Silent(_)));
    let _jack = Jack::start(96_000, 512);
    let _output = open_on("jack", silent.close().unwrap());
    let before = engine.stats();
    wait_for("callbacks", || engine.stats().frames > before.frames);
    assert_eq!(before.rate, 96_000);
}

#[test]
fn the_audio_thread_gets_real_time_priority_where_that_is_allowed() {
    let allowed = Command::new("chrt").args(["-f", "4", "true"]).output().unwrap().status.success();
    let is_real_time = |task: fs::DirEntry| {
        let stat = fs::read_to_string(task.path().join("stat")).unwrap_or_default();
        stat.rsplit(") ").next().and_then(|fields| fields.split(' ').nth(38)) == Some("1")
    };
    let any_real_time = || fs::read_dir("/proc/self/task").unwrap().flatten().any(is_real_time);
    wait_for("earlier tests' threads to end", || !any_real_time());
    let _pulse = Pulse::start(48_000);
    let (engine, renderer) = with_the_demo();
    let _output = open_on("pulseaudio", renderer);
    wait_for("a second of sound", || engine.stats().frames.0 > 48_000);
    assert_eq!(any_real_time(), allowed);
}

#[test]
fn an_idle_pulseaudio_sink_that_is_slow_to_wake_is_not_taken_for_lost() {
    let _pulse = Pulse::start(48_000);
    let (engine, renderer) = with_the_demo();
    let output = open_on("pulseaudio", renderer);
    wait_for("a second of sound", || engine.stats().frames.0 > 48_000);
    assert_eq!(playing(&output).map(|info| info.reopenings), Some(0));
}
