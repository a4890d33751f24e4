use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use loop_audio::{Script, SongFile};

use crate::{
    Result,
    bounce::{BLOCK, Targets, bounce},
    outputs::Outputs,
    play::Playback,
    report,
    speaker::SpeakerArgs,
};

const WITHOUT_A_DEVICE: &str = "loopwood-demo.wav";

#[derive(Args)]
pub struct Demo {
    /// The song
    #[arg(value_enum, default_value_t = Song::Chip)]
    song: Song,
    /// Write this file instead of playing
    #[arg(short, long, value_name = "OUT.wav")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Song {
    /// Eight bars of pulse and triangle waves
    Chip,
    /// A longer song for electric piano, bass, pad, pluck and marimba
    Band,
}

impl Demo {
    pub fn run(self) -> Result {
        let song = match self.song {
            Song::Chip => SongFile::demo()?,
            Song::Band => SongFile::band_demo()?,
        };
        let script = Script::of_song(song, None)?;
        if let Some(path) = self.output {
            return write(script, &path);
        }
        let mut playback = Playback::start(script.clone(), &SpeakerArgs::default())?;
        let Some(why) = playback.why_silent() else { return playback.play() };
        drop(playback);
        report::say(format_args!("{why}\nThe demo goes to a file instead."));
        write(script, WITHOUT_A_DEVICE.as_ref())
    }
}

fn write(script: Script, path: &Path) -> Result {
    let mut outputs = Outputs::protecting([]);
    let audio = Some(outputs.stage_as(path, "wav")?);
    let done = bounce("the demo".as_ref(), script, BLOCK, Targets { audio, ..Targets::default() })?;
    outputs.commit()?;
    report::wrote(path, format_args!("{:.1} s", done.seconds));
    Ok(())
}
