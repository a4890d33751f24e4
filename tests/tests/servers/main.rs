//! Tests of the engine on real sound servers. `scripts/test-servers` runs them, and sets the
//! private names that their servers use.

mod jack;
mod midi;
mod playing;
mod process;
mod pulse;
mod surviving;

use std::time::{Duration, Instant};

use loop_audio::{Output, OutputConfig, OutputInfo, OutputState, Renderer};

/// Waits until `condition` holds. Fails after 30 seconds, which is ample even on a busy machine.
#[track_caller]
fn wait_for(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(30), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn open_on(host: &str, renderer: Renderer) -> Output {
    let config = OutputConfig { host: Some(host.into()), ..OutputConfig::default() };
    let output = Output::open_with(renderer, &config).unwrap();
    assert!(playing(&output).is_some(), "{}", output.state());
    output
}

fn playing(output: &Output) -> Option<OutputInfo> {
    if let OutputState::Playing(info) = output.state() { Some(info) } else { None }
}
