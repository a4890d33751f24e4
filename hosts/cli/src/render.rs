use std::path::PathBuf;

use clap::{Args, value_parser};
use loop_audio::{Config, Playable, Quality, Script, SeamlessLoop};

use crate::{
    Result,
    bounce::{BLOCK, Targets, bounce, bounce_loop},
    mix_file::Format,
    outputs::Outputs,
    progress, report,
    source::Source,
    stems::StemFiles,
};

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    source: Source,
    /// The audio to write [default, with no other output: NAME.wav in the working directory]
    #[arg(short, long, value_name = "OUT.wav|OUT.flac|OUT.opus")]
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
    /// Make a song loop seamlessly, by adding the sound that rings past its end to its start
    #[arg(long = "loop", conflicts_with = "metronome")]
    seamless: bool,
    /// Save the song as the script left it
    #[arg(long, value_name = "SONG.ron")]
    save: Option<PathBuf>,
    /// The sample rate [default: the script's, or 48000]
    #[arg(long, value_name = "HZ", value_parser = value_parser!(u32).range(8000..=384_000))]
    rate: Option<u32>,
    /// Frames in each callback; this does not change the output
    #[arg(long, value_name = "FRAMES", default_value_t = BLOCK)]
    #[arg(value_parser = value_parser!(u32).range(1..=1 << 20))]
    block: u32,
    /// The random seed for round-robins [default: the script's, or 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Pitch samples with a slower resampler that is accurate to over 120 dB
    #[arg(long)]
    high_quality: bool,
}

impl Render {
    pub fn run(self) -> Result {
        let loaded = Playable::load(&self.source.input)?;
        let selected = self.source.select(loaded.clone())?;
        let script = self.script(selected.clone())?;
        let looped =
            self.seamless.then(|| self.render_loop(&selected, script.config)).transpose()?;
        let mix = self.mix_path(&script);
        let seconds = self.write(loaded, script, looped)?;
        for path in mix.iter().chain(&self.plot) {
            report::wrote(path, format_args!("{seconds:.1} s"));
        }
        Ok(())
    }

    fn script(&self, playable: Playable) -> Result<Script> {
        let mut script = self.source.prepare(playable.into_script(self.source.cycles)?);
        let own_rate = Some(script.config.rate).filter(|&it| self.format().has_rate(it));
        script.config.rate = self.rate.or(own_rate).unwrap_or(Config::default().rate);
        script.config.seed = self.seed.unwrap_or(script.config.seed);
        if self.high_quality {
            script.config.quality = Quality::High;
        }
        Ok(script)
    }

    /// Writes every output or none, and returns the length in seconds.
    fn write(&self, loaded: Playable, script: Script, looped: Option<SeamlessLoop>) -> Result<f64> {
        let (input, rate) = (&*self.source.input, script.config.rate);
        // The other outputs may be inside the stems' folder, so the folder is created first and
        // dropped last.
        let mut stems = self.stems.as_deref().map(|dir| StemFiles::new(dir, rate)).transpose()?;
        let mut outputs = Outputs::protecting(script.files().chain([input]));
        let mut stage = |path: &Option<PathBuf>, format| {
            path.as_ref().map(|path| outputs.stage_as(path, format)).transpose()
        };
        let (audio, events) = (
            stage(&self.mix_path(&script), self.format().extension())?,
            stage(&self.events, "jsonl")?,
        );
        let (svg, save) = (stage(&self.plot, "svg")?, stage(&self.save, "ron")?);

        let targets = Targets { audio, events, stems: stems.as_mut(), plot: svg.is_some() };
        let done = match &looped {
            None => bounce(input, script, self.block, targets)?,
            Some(looped) => {
                let song = self.source.song(&loaded, "--loop")?;
                bounce_loop(input, script, self.block, targets, looped, song)?
            }
        };
        if let Some((svg, plot)) = svg.zip(done.plot) {
            svg.write(plot.draw(&input.file_stem().unwrap_or_default().to_string_lossy()))?;
        }
        // `--cycles` and `--section` change a song's arrangement for this render only, so save the
        // song as it was loaded.
        let song = if let Playable::Song(song) = loaded { song } else { done.song };
        save.map(|save| outputs.write_song(save, &song)).transpose()?;
        let stems = stems.as_mut().map(|stems| stems.finish(song.song(), &outputs)).transpose()?;
        outputs.commit()?;
        stems.map(|stems| stems.commit()).transpose()?;
        Ok(done.seconds)
    }

    fn format(&self) -> Format {
        self.output.as_deref().map_or(Format::Wav, Format::of)
    }

    /// Returns the path of the mix's file, if one is to be written.
    fn mix_path(&self, script: &Script) -> Option<PathBuf> {
        let only_audio = self.events.is_none() && self.stems.is_none() && self.plot.is_none();
        let mut name = self.source.input.file_stem().unwrap_or_default().to_owned();
        // A song is often named after the WAV file that it was recorded from, which must survive.
        name.push(if script.has_audio() { "-mix.wav" } else { ".wav" });
        self.output.clone().or_else(|| only_audio.then(|| name.into()))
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
