use std::{thread::sleep, time::Duration};

use clap::Args;
use loop_audio::{
    Config, Engine, Output, OutputError, OutputState, Playable, Quality, Script, ScriptPlayer,
};

use crate::{Result, report, source::Source, speaker::SpeakerArgs};

/// The time by which steps are sent ahead of the device, on top of its latency.
const AHEAD: Duration = Duration::from_millis(100);
const POLL: Duration = Duration::from_millis(5);

#[derive(Args)]
pub struct Play {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    speaker: SpeakerArgs,
}

impl Play {
    pub fn run(self) -> Result {
        let playable = self.source.select(Playable::load(&self.source.input)?)?;
        let script = match self.source.cycles {
            None => playable.into_looping_script()?,
            cycles => playable.into_script(cycles)?,
        };
        let script = self.source.prepare(script);
        let playback = Playback::start(script, &self.speaker)?;
        match playback.why_silent() {
            None | Some(OutputError::Silenced) => playback.wait(),
            Some(why) => Err(why.into()),
        }
    }
}

/// A script playing on a device.
pub struct Playback {
    engine: Engine,
    player: ScriptPlayer,
    output: Output,
}

impl Playback {
    pub fn start(script: Script, speaker: &SpeakerArgs) -> Result<Self> {
        // High-quality rendering is too slow to keep up with a device.
        let config = Config { quality: Quality::RealTime, ..script.config };
        let (engine, renderer) = Engine::new(config)?;
        let mut player = ScriptPlayer::new(script, &engine)?;
        // The instruments load before the device starts, so that the first notes are on time.
        player.update(AHEAD)?;
        Ok(Self { engine, player, output: speaker.open(renderer)? })
    }

    pub fn why_silent(&self) -> Option<OutputError> {
        if let OutputState::Silent(why) = self.output.state() { Some(why) } else { None }
    }

    /// Plays on until the last sound has been heard.
    pub fn wait(mut self) -> Result {
        let mut reported = self.output.state();
        report::say(format_args!("{reported}; Ctrl-C stops"));
        while !self.player.is_finished() {
            sleep(POLL);
            let state = self.output.state();
            if state != reported {
                report::say(&state);
                reported = state;
            }
            self.player.update(AHEAD + self.engine.stats().latency)?;
        }
        sleep(AHEAD + self.engine.stats().latency);
        Ok(())
    }
}
