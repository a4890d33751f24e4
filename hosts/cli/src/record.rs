use std::path::PathBuf;

use clap::{Args, value_parser};
use loop_audio::{
    Bars, Bpm, Grid, Meter, Preset, limits,
    midi::{MidiFile, RecordOptions, Recorded},
};

use crate::{
    Result,
    outputs::{Outputs, write_song},
    report::{self, count},
};

type Parsed<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Args)]
pub struct Record {
    /// The MIDI file to play into the loop machine
    #[arg(value_name = "IN.mid")]
    input: PathBuf,
    /// The song to write
    #[arg(short, long, value_name = "SONG.ron")]
    output: PathBuf,
    /// The preset for every channel [default: kit on channel 10, triangle on the rest]
    #[arg(long, value_name = "NAME|PRESET.ron")]
    instrument: Option<String>,
    /// Quarter notes a minute [default: the file's first tempo]
    #[arg(long, value_name = "N", value_parser = parse_bpm)]
    bpm: Option<Bpm>,
    /// The time signature [default: the file's first]
    #[arg(long, value_name = "4/4")]
    meter: Option<Meter>,
    /// Bars in a cycle [default: enough for every note]
    #[arg(long, value_name = "N", value_parser = parse_bars)]
    bars: Option<Bars>,
    /// Cycles to record in a row, each as a recording
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = value_parser!(u32).range(1..=limits::RECORDINGS as i64))]
    takes: u32,
    /// The grid to quantise to: 1/4 to 1/32, with a T for triplets
    #[arg(long, value_name = "1/16")]
    quantize: Option<Grid>,
}

impl Record {
    pub fn run(self) -> Result {
        let midi = MidiFile::load(&self.input)?;
        let options = RecordOptions {
            instrument: self.instrument.map(|name| Preset::named(&name, "")).transpose()?,
            tempo: self.bpm,
            meter: self.meter,
            bars: self.bars,
            takes: self.takes,
            quantize: self.quantize.map(Into::into),
        };
        let Recorded { song, warnings, .. } = midi.record(&options)?;

        let preset_files = options.instrument.iter().flat_map(Preset::files);
        let mut outputs = Outputs::sparing(preset_files.chain([&*self.input]));
        write_song(&song, &self.output, outputs.stage(&self.output)?)?;
        outputs.commit()?;

        warnings.iter().for_each(|text| report::warning(&self.input, text));
        let song = song.song();
        let notes = count(song.recordings().map(|take| take.notes().len()).sum(), "note");
        let takes = count(song.recordings().count(), "recording");
        let bars = count(song.sections()[0].cycle().bars.get() as usize, "bar");
        let (meter, tempo) = (song.meter(), song.tempo.get());
        let summary = format!("{notes} in {takes}, {bars} of {meter} at {tempo:.1} BPM");
        report::wrote(&self.output, summary);
        Ok(())
    }
}

fn parse_bpm(text: &str) -> Parsed<Bpm> {
    Ok(Bpm::new(text.parse()?)?)
}

fn parse_bars(text: &str) -> Parsed<Bars> {
    Ok(Bars::new(text.parse()?)?)
}
