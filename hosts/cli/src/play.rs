use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use clap::Args;
use loop_audio::{Config, Engine, Output, OutputDevice, Playable, Script, ScriptPlayer};

use crate::{Result, report, source::Source};

/// How far ahead of the device the steps are sent, besides its latency.
const AHEAD: Duration = Duration::from_millis(100);
const POLL: Duration = Duration::from_millis(5);
/// A device that asks for nothing in this time has failed.
const STALL: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Play {
    #[command(flatten)]
    source: Source,
    /// The audio host, such as ALSA [default: the system's]
    #[arg(long, value_name = "NAME")]
    host: Option<String>,
    /// The output device [default: the system's]
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
}

impl Play {
    pub fn run(self) -> Result {
        let playable = self.source.select(Playable::load(&self.source.input)?)?;
        let script = match self.source.cycles {
            None => playable.into_looping_script()?,
            cycles => playable.into_script(cycles)?,
        };
        let script = self.source.prepare(script);
        let device = OutputDevice::find(self.host.as_deref(), self.device.as_deref())?;
        Playback::start(script, &device)?.wait()
    }
}

/// A script playing on a device.
pub struct Playback {
    engine: Engine,
    player: ScriptPlayer,
    output: Output,
}

impl Playback {
    pub fn start(script: Script, device: &OutputDevice) -> Result<Self> {
        let rate = device.rate_for(script.config.rate);
        let (engine, renderer) = Engine::new(Config { rate, ..script.config })?;
        let mut player = ScriptPlayer::new(script, &engine)?;
        // The instruments load before the device starts, so that the first notes are on time.
        player.update(AHEAD)?;
        let output = Output::open_on(renderer, device)?;
        report::say(format_args!("playing at {rate} Hz; Ctrl-C stops"));
        Ok(Self { engine, player, output })
    }

    /// Plays on until the last sound has been heard.
    pub fn wait(mut self) -> Result {
        let (mut frames, mut moved) = (self.engine.stats().frames, Instant::now());
        while !self.player.is_finished() {
            sleep(POLL);
            self.output.check()?;
            let stats = self.engine.stats();
            if stats.frames > frames {
                (frames, moved) = (stats.frames, Instant::now());
            } else if moved.elapsed() > STALL {
                return Err("the audio device has stopped asking for sound".into());
            }
            self.player.update(AHEAD + stats.latency)?;
        }
        sleep(AHEAD + self.engine.stats().latency);
        Ok(())
    }
}
