//! Opens an output, and waits for it.

use std::time::{Duration, Instant};

use loop_audio::{Engine, Output, OutputConfig, OutputInfo, OutputState, Renderer};

/// Waits until `condition` holds. Fails after 30 seconds, which is ample even on a busy machine.
#[track_caller]
pub fn wait_for(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(30), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Waits until the engine has rendered another `seconds` of audio.
pub fn let_pass(engine: &Engine, seconds: f64) {
    let stats = engine.stats();
    let until = stats.frames.0 + (seconds * f64::from(stats.rate)) as u64;
    wait_for("the clock", || engine.stats().frames.0 >= until);
}

#[track_caller]
pub fn open_on(host: &str, renderer: Renderer) -> Output {
    open_with(renderer, OutputConfig { host: Some(host.into()), ..OutputConfig::default() })
}

#[track_caller]
pub fn open_with(renderer: Renderer, config: OutputConfig) -> Output {
    let output = Output::open_with(renderer, &config).unwrap();
    assert!(playing(&output).is_some(), "{}", output.state());
    output
}

pub fn playing(output: &Output) -> Option<OutputInfo> {
    if let OutputState::Playing(info) = output.state() { Some(info) } else { None }
}
