use std::{fs, process::Command};

use loop_audio::{Config, Engine, Offline, Output, OutputDevice, OutputState, Renderer, SongFile};

use crate::{jack::Jack, open_on, playing, pulse::Pulse, wait_for};

const SECONDS: usize = 3;

fn with_the_demo() -> (Engine, Renderer) {
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    engine.looper().open(SongFile::demo().unwrap()).unwrap();
    (engine, renderer)
}

fn the_demo_offline() -> Vec<[f32; 2]> {
    let mut offline = Offline::new(Config::default()).unwrap();
    offline.engine().looper().open(SongFile::demo().unwrap()).unwrap();
    offline.engine().looper().play().unwrap();
    from_the_first_sound(offline.render(SECONDS as f64).unwrap().as_chunks().0)
}

fn from_the_first_sound(audio: &[[f32; 2]]) -> Vec<[f32; 2]> {
    audio.iter().copied().skip_while(|frame| frame[0].abs() < 1e-3).collect()
}

fn greatest_difference(heard: &[[f32; 2]], wanted: &[[f32; 2]]) -> f32 {
    assert!(wanted.len() > (SECONDS - 1) * 48_000 && heard.len() >= wanted.len());
    let pairs = heard.as_flattened().iter().zip(wanted.as_flattened());
    pairs.map(|(heard, wanted)| (heard - wanted).abs()).fold(0.0, f32::max)
}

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
    // The server fills an underrun with silence, and a loaded machine has some.
    let sounding = |audio: Vec<[f32; 2]>| -> Vec<_> {
        from_the_first_sound(&audio).into_iter().filter(|frame| *frame != [0.0; 2]).collect()
    };
    let wanted = sounding(the_demo_offline());
    wait_for("the song", || {
        std::thread::sleep(std::time::Duration::from_millis(200));
        sounding(capture.so_far()).len() >= wanted.len()
    });
    assert!(greatest_difference(&sounding(capture.so_far()), &wanted) < 1e-6);

    assert_eq!(pulse.streams(), 1);
    drop(output);
    wait_for("the stream to go", || pulse.streams() == 0);
}

#[test]
fn hosts_are_tried_in_order_and_listed() {
    let host = || playing(&Output::open(with_the_demo().1).unwrap()).map(|info| info.host);
    assert_eq!(host(), None);
    let _jack = Jack::start(44_100, 256);
    assert_eq!(host(), Some("JACK"));
    let _pulse = Pulse::start(48_000);
    assert_eq!(host(), Some("PulseAudio"));

    let defaults = OutputDevice::all().into_iter().filter(|device| device.is_default);
    let hosts: Vec<_> = defaults.map(|device| device.host).collect();
    assert_eq!(hosts[..2], ["PulseAudio", "JACK"]);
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
