use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread::sleep,
    time::Duration,
};

use clap::Args;
use loop_audio::{
    Action, Config, Engine, Output, OutputError, OutputState, Playable, Quality, Script,
    ScriptPlayer, Step,
};
use loopwood_net::{Network, ShareOptions};

use crate::{
    Result,
    final_song::SaveArgs,
    gear::{Gear, GearArgs},
    report, signals,
    source::Source,
    speaker::SpeakerArgs,
};

/// The time by which steps are sent ahead of the device, on top of its latency.
const AHEAD: Duration = Duration::from_millis(100);
const POLL: Duration = Duration::from_millis(5);

#[derive(Args)]
pub struct Play {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    speaker: SpeakerArgs,
    #[command(flatten)]
    save: SaveArgs,
    #[command(flatten)]
    sharing: ShareOptions,
    #[command(flatten)]
    gear: GearArgs,
}

impl Play {
    pub fn run(self) -> Result {
        let playable = self.source.select(Playable::load(&self.source.input)?)?;
        let is_led = self.sharing.joins() || self.gear.follows_clock();
        let script = match (playable, self.source.cycles) {
            // The leader starts the loop, so the song only waits for it.
            (Playable::Song(song), None) if is_led => {
                let steps = vec![Step::new(0.0, Action::Open(song.into()))];
                Script { steps, end: Some(Script::MAX_SECONDS), ..Script::default() }
            }
            (playable, None) => playable.into_looping_script()?,
            (playable, cycles) => playable.into_script(cycles)?,
        };
        let (script, key) = (self.source.prepare(script), self.sharing.key_path());
        let final_song =
            self.save.stage(script.files().chain([&*self.source.input]).chain(key.as_deref()))?;
        let mut playback = Playback::start_with(script, &self.speaker, &self.sharing, &self.gear)?;
        if let Some(why) = playback.why_silent().filter(|it| *it != OutputError::Silenced) {
            return Err(why.into());
        }
        if final_song.is_some() || key.is_some() || self.gear.is_used() {
            signals::catch(&playback.is_interrupted)?;
        }
        let played = playback.play();
        final_song.map_or(Ok(()), |it| it.write(&playback.engine)).and(played)
    }
}

/// A script playing on a device.
pub struct Playback {
    engine: Engine,
    player: ScriptPlayer,
    network: Option<Network>,
    _gear: Gear,
    output: Output,
    /// Whether a signal has asked the playback to end in an orderly way.
    is_interrupted: Arc<AtomicBool>,
}

impl Playback {
    pub fn start(script: Script, speaker: &SpeakerArgs) -> Result<Self> {
        Self::start_with(script, speaker, &ShareOptions::default(), &GearArgs::default())
    }

    pub fn why_silent(&self) -> Option<OutputError> {
        if let OutputState::Silent(why) = self.output.state() { Some(why) } else { None }
    }

    /// Plays on until the last sound has been heard.
    pub fn play(&mut self) -> Result {
        let mut reported = self.output.state();
        report::say(format_args!("{reported}; Ctrl-C stops"));
        while !self.player.is_finished() && !self.is_interrupted.load(Relaxed) {
            match self.player.update(AHEAD + self.engine.stats().latency) {
                // Another player may have deleted what the step names, so the script goes on.
                Err(error) if self.network.is_some() => {
                    report::say(format_args!("warning: {error}"))
                }
                outcome => outcome?,
            }
            let state = self.output.state();
            if state != reported {
                report::say(&state);
                reported = state;
            }
            self.report_notices();
            sleep(POLL);
        }
        if self.is_interrupted.load(Relaxed) {
            self.engine.looper().finish_take()?;
            self.engine
                .instruments()
                .iter()
                .try_for_each(|it| self.engine.perform(Action::ReleaseAll(it.name().into())))?;
        }
        sleep(AHEAD + self.engine.stats().latency);
        self.report_notices();
        self.network = None;
        Ok(())
    }

    fn start_with(
        mut script: Script,
        speaker: &SpeakerArgs,
        sharing: &ShareOptions,
        gear: &GearArgs,
    ) -> Result<Self> {
        // High-quality rendering is too slow to keep up with a device.
        let config = Config { quality: Quality::RealTime, ..script.config };
        let (engine, renderer) = Engine::new(config)?;
        let _gear = gear.open(&engine)?;
        let is_interrupted = Arc::default();
        if sharing.key_path().is_none() {
            let mut player = ScriptPlayer::new(script, &engine)?;
            // The instruments load before the device starts, so that the first notes are on time.
            player.update(AHEAD)?;
            gear.check_instruments(&engine)?;
            return Ok(Self {
                engine,
                player,
                network: None,
                _gear,
                output: speaker.open(renderer)?,
                is_interrupted,
            });
        }
        // A host must have its song before it shares it. A guest's own song only lends its presets.
        let loads = |it: &&Step| {
            it.at == 0.0
                && matches!(
                    it.action,
                    Action::Open(_)
                        | Action::Bank(_)
                        | Action::Instrument(..)
                        | Action::Metronome(_)
                )
        };
        let count = script.steps.iter().take_while(loads).count();
        script.steps.drain(..count).try_for_each(|step| engine.perform(step.action))?;
        let (output, network) = (speaker.open(renderer)?, sharing.start(&engine)?);
        network.iter().try_for_each(Network::wait_for_song)?;
        let player = ScriptPlayer::new(script, &engine)?;
        Ok(Self { engine, player, network, _gear, output, is_interrupted })
    }

    fn report_notices(&self) {
        std::iter::from_fn(|| self.network.as_ref()?.next_notice()).for_each(report::say);
    }
}
