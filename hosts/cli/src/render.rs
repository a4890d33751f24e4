use std::{
    io::Write,
    path::{Path, PathBuf},
};

use clap::{Args, value_parser};
use loop_audio::{Config, Playable, Quality, SeamlessLoop};

use crate::{
    Result,
    bounce::{Mix, Targets, bounce},
    outputs::{Outputs, cannot_write, write_song},
    progress, report,
    source::Source,
    stems::StemFiles,
};

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    source: Source,
    /// The audio to write [default, with no other output: NAME.wav in the working directory]
    #[arg(short, long, value_name = "OUT.wav")]
    output: Option<PathBuf>,
    /// The event log to write, one JSON object a line
    #[arg(long, value_name = "OUT.jsonl")]
    events: Option<PathBuf>,
    /// Write a WAV file for each recording and instrument into this folder
    #[arg(long, value_name = "DIR")]
    stems: Option<PathBuf>,
    /// Draw a piano roll over the waveform
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
    /// Make a song repeat with no seam: what rings past its end is added to its start
    #[arg(long = "loop", conflicts_with = "metronome")]
    seamless: bool,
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
    /// Pitch samples to over 120 dB, slowly
    #[arg(long)]
    high_quality: bool,
}

impl Render {
    pub fn run(self) -> Result {
        let (source, input) = (&self.source, &*self.source.input);
        let playable = Playable::load(input)?;
        // Extra cycles and a chosen section change a song's arrangement, which is not to be saved.
        let song = if let Playable::Song(song) = &playable { Some(song.clone()) } else { None };
        let playable = source.select(playable)?;
        let mut script = source.prepare(playable.clone().into_script(source.cycles)?);
        script.config.rate = self.rate.unwrap_or(script.config.rate);
        script.config.seed = self.seed.unwrap_or(script.config.seed);
        script.config.quality = if self.high_quality { Quality::High } else { Quality::RealTime };
        let (rate, block) = (script.config.rate, self.block as usize);
        let looped =
            self.seamless.then(|| self.render_loop(&playable, script.config)).transpose()?;

        // The other outputs may lie in the stems' folder, so it is made first and dropped last.
        let mut stems = self.stems.as_deref().map(|dir| StemFiles::new(dir, rate)).transpose()?;
        let only_audio = self.events.is_none() && self.stems.is_none() && self.plot.is_none();
        let wav = self.output.or_else(|| only_audio.then(|| default_output(input)));
        let mut outputs = Outputs::sparing(script.files().chain([input]));
        let mut stage = |path, format| outputs.stage_as(path, format).map(|file| (path, file));
        let audio = wav.as_deref().map(|path| stage(path, "wav")).transpose()?;
        let events = self.events.as_deref().map(|path| stage(path, "jsonl")).transpose()?;
        let plot = self.plot.as_deref().map(|path| stage(path, "svg")).transpose()?;
        let save = self.save.as_deref().map(|path| stage(path, "ron")).transpose()?;

        let targets = Targets { events, plot: plot.is_some(), ..Targets::default() };
        let done = match looped {
            None => {
                bounce(input, script, block, Targets { audio, stems: stems.as_mut(), ..targets })?
            }
            Some(looped) => {
                // A loop comes with no events, so a plain pass supplies them.
                let mut done = bounce(input, script, block, targets)?;
                let frames = looped.audio.len() as u64 / 2;
                done.seconds = frames as f64 / f64::from(rate);
                done.plot.iter_mut().for_each(|plot| plot.replace_audio(&looped.audio));
                stems.iter_mut().try_for_each(|stems| stems.write(&looped.stems, frames))?;
                if let Some((path, file)) = audio {
                    let mut mix = Mix::new(path, file, rate)?;
                    mix.write(&looped.audio)?;
                    mix.finish()?;
                }
                done
            }
        };
        if let Some(((path, mut file), plot)) = plot.zip(done.plot) {
            let svg = plot.draw(&input.file_stem().unwrap_or_default().to_string_lossy());
            file.write_all(svg.as_bytes()).map_err(cannot_write(path))?;
        }
        let song = song.unwrap_or(done.song);
        if let Some((path, file)) = save {
            write_song(&song, path, file)?;
        }
        let stems = stems.as_mut().map(|stems| stems.finish(song.song(), &outputs)).transpose()?;
        outputs.commit()?;
        stems.map(|stems| stems.commit()).transpose()?;
        for path in wav.iter().chain(&self.plot) {
            report::wrote(path, format_args!("{:.1} s", done.seconds));
        }
        Ok(())
    }

    fn render_loop(&self, playable: &Playable, config: Config) -> Result<SeamlessLoop> {
        let song = self.source.song(playable, "--loop")?.clone();
        let _spinner = progress::spinner();
        let looped = SeamlessLoop::render(song, self.source.cycles, config, self.stems.is_some());
        Ok(looped.map_err(|error| match error {
            loop_audio::Error::File(problem) => problem,
            error => loop_audio::Problem::in_file(&self.source.input, error),
        })?)
    }
}

fn default_output(input: &Path) -> PathBuf {
    Path::new(input.file_name().unwrap_or_default()).with_extension("wav")
}
