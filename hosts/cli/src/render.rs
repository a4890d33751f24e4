use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use loop_audio::{Action, Playable, Script, Step};

use crate::{
    Result,
    bounce::bounce,
    outputs::{Outputs, write_song},
    report,
};

/// The options that `render` and `play` share.
#[derive(Args)]
pub struct Source {
    /// The song or the script
    #[arg(value_name = "SONG.ron|SCRIPT.ron")]
    pub input: PathBuf,
    /// Cycles to play; in a script, from its last step on
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub cycles: Option<u32>,
    /// Sound the metronome
    #[arg(long)]
    metronome: bool,
}

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    source: Source,
    /// The audio to write [default, without --events: NAME.wav in the working directory]
    #[arg(short, long, value_name = "OUT.wav")]
    output: Option<PathBuf>,
    /// The event log to write, one JSON object a line
    #[arg(long, value_name = "OUT.jsonl")]
    events: Option<PathBuf>,
    /// Save the song as the script left it
    #[arg(long, value_name = "SONG.ron")]
    save: Option<PathBuf>,
    /// Frames a second [default: the script's, or 48000]
    #[arg(long, value_name = "HZ", value_parser = value_parser!(u32).range(8000..=384_000))]
    rate: Option<u32>,
    /// Frames in each callback, which leave the output the same
    #[arg(long, value_name = "FRAMES", default_value_t = 4096)]
    #[arg(value_parser = value_parser!(u32).range(1..=1 << 20))]
    block: u32,
    /// Decides the round-robins [default: the script's, or 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Source {
    /// Warns of notes that cannot sound, and turns the metronome on if it is wanted.
    pub fn prepare(&self, mut script: Script) -> Script {
        report::silent_notes(&self.input, &script);
        if self.metronome {
            script.steps.insert(0, Step::new(0.0, Action::Metronome(true)));
        }
        script
    }
}

impl Render {
    pub fn run(self) -> Result {
        let input = &*self.source.input;
        let playable = Playable::load(input)?;
        // Extra cycles make a song's arrangement repeat, which is not to be saved.
        let song = if let Playable::Song(song) = &playable { Some(song.clone()) } else { None };
        let mut script = self.source.prepare(playable.into_script(self.source.cycles)?);
        script.config.rate = self.rate.unwrap_or(script.config.rate);
        script.config.seed = self.seed.unwrap_or(script.config.seed);

        let wav = self.output.or_else(|| self.events.is_none().then(|| default_output(input)));
        let mut outputs = Outputs::sparing(script.files().chain([input]));
        let mut stage = |path| outputs.stage(path).map(|file| (path, file));
        let audio = wav.as_deref().map(&mut stage).transpose()?;
        let events = self.events.as_deref().map(&mut stage).transpose()?;
        let save = self.save.as_deref().map(&mut stage).transpose()?;

        let done = bounce(input, script, self.block as usize, audio, events)?;
        if let Some((path, file)) = save {
            write_song(&song.unwrap_or(done.song), path, file)?;
        }
        outputs.commit()?;
        if let Some(wav) = wav {
            report::wrote(&wav, format_args!("{:.1} s", done.seconds));
        }
        Ok(())
    }
}

fn default_output(input: &Path) -> PathBuf {
    Path::new(input.file_name().unwrap_or_default()).with_extension("wav")
}
