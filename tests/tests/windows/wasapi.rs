//! The server has the sinks Speakers, which is its default, and Headset. Both are being recorded.

use std::time::Duration;

use loop_audio::{Engine, OutputConfig, OutputDevice};

use crate::{
    demo::{assert_hears_the_demo, read_raw, with_the_demo},
    output::{let_pass, open_on, open_with, playing},
    provided,
};

fn device_called(name: &str) -> OutputDevice {
    let devices = OutputDevice::all();
    let found = devices.iter().find(|device| device.name.contains(name));
    found.unwrap_or_else(|| panic!("{devices:?}")).clone()
}

/// Plays the demo, and checks that it is heard on the sink of this name.
fn assert_plays_on(sink: &str, engine: &Engine) {
    let capture = provided("LOOPWOOD_CAPTURES").join(sink);
    let earlier = read_raw(&capture).len();
    engine.looper().play().unwrap();
    assert_hears_the_demo(|| read_raw(&capture).split_off(earlier));
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_song_captured_from_the_default_device_is_the_offline_render() {
    let (engine, renderer) = with_the_demo();
    let _output = open_on("WASAPI", renderer);
    assert_plays_on("Speakers", &engine);
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn an_endpoint_id_in_either_case_chooses_its_device() {
    // This is the form in which Windows, and so an OpenXR runtime, gives an endpoint's id.
    let id = device_called("Headset").id;
    assert!(id.starts_with("{0.0.0.00000000}.{") && id.len() == 55, "{id}");
    let on = |id| OutputConfig { device: Some(id), ..OutputConfig::default() };
    let (engine, renderer) = with_the_demo();
    let renderer = open_with(renderer, on(id.to_uppercase())).close().unwrap();
    let _output = open_with(renderer, on(id.to_lowercase()));
    assert_plays_on("Headset", &engine);
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn the_output_reopens_after_a_listing_and_after_a_close() {
    let (engine, mut renderer) = with_the_demo();
    for _ in 0..3 {
        assert!(OutputDevice::all().iter().any(|device| device.is_default));
        let output = open_on("WASAPI", renderer);
        let_pass(&engine, 0.2);
        assert!(playing(&output).is_some(), "{}", output.state());
        renderer = output.close().unwrap();
    }
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_buffer_may_be_longer_than_the_devices_period() {
    let (engine, renderer) = with_the_demo();
    let config = OutputConfig { buffer: Some(24_000), ..OutputConfig::default() };
    let _output = open_with(renderer, config);
    let_pass(&engine, 3.0);
    let latency = engine.stats().latency;
    assert!(latency > Duration::from_millis(400), "{latency:?}");
}
