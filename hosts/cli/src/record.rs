use std::path::PathBuf;

use clap::{Args, value_parser};
use loop_audio::{
    Bars, Bpm, Grid, Meter, Preset, Quantize, RecordingId, Section, Song, SongFile, Strength,
    Swing, limits,
    midi::{MidiFile, RecordOptions, Recorded},
};

use crate::{
    Result,
    font_presets::FontPresets,
    outputs::Outputs,
    report::{self, count},
};

type Parsed<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Args)]
pub struct Record {
    /// The MIDI file to play into the loop machine
    #[arg(value_name = "IN.mid")]
    input: PathBuf,
    /// The song to write [default: the one given to --onto]
    #[arg(short, long, value_name = "SONG.ron", required_unless_present = "onto")]
    output: Option<PathBuf>,
    /// Add the takes to this song, at its tempo and metre
    #[arg(long, value_name = "SONG.ron", conflicts_with_all = ["bpm", "meter"])]
    onto: Option<PathBuf>,
    /// The section to record into, which is made if it is new [default: the first]
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
    /// Keep the notes' times in seconds, rather than their beats
    #[arg(long, requires = "onto")]
    keep_seconds: bool,
    /// The channels to record, from 1 [default: all]
    #[arg(long, value_name = "1,10", value_delimiter = ',', value_parser = parse_channel)]
    channel: Vec<u8>,
    /// The preset for every channel [default: the built-in that is nearest to each program]
    #[arg(long, value_name = "NAME|PRESET.ron", value_hint = clap::ValueHint::FilePath)]
    instrument: Option<String>,
    /// Play the file's programs from this SoundFont, through presets written to SONG-presets/
    #[arg(long, value_name = "FONT.sf2|FONT.sf3", conflicts_with = "instrument")]
    soundfont: Option<PathBuf>,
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
    /// How far notes move towards the grid, as a fraction [default: 1]
    #[arg(long, value_name = "0..1", requires = "quantize", value_parser = parse_strength)]
    strength: Option<Strength>,
    /// How late every second step is, as a fraction of a step [default: 0]
    #[arg(long, value_name = "0..0.75", requires = "quantize", value_parser = parse_swing)]
    swing: Option<Swing>,
}

impl Record {
    pub fn run(self) -> Result {
        let midi = MidiFile::load(&self.input)?;
        let onto = self.onto.as_ref().map(SongFile::load).transpose()?;
        let in_place = self.output.is_none() || self.output == self.onto;
        let output = self.output.as_ref().or(self.onto.as_ref()).expect("clap asks for one");
        let font_presets = match &self.soundfont {
            Some(font) => {
                FontPresets::import(font, midi.programs(&self.channel), output, onto.as_ref())?
            }
            None => FontPresets::default(),
        };
        let options = self.options(onto.as_ref(), &font_presets)?;
        let Recorded { song, recordings, warnings, .. } = match &onto {
            Some(onto) => midi.record_onto(onto, &options)?,
            None => midi.record(&options)?,
        };

        let presets = song.instruments().filter_map(|(_, preset)| preset);
        let mut outputs =
            Outputs::protecting(presets.flat_map(Preset::files).chain([&*self.input]));
        let target =
            if in_place { outputs.stage_in_place(output) } else { outputs.stage_as(output, "ron") };
        target?.write_song(&song)?;
        outputs.commit()?;
        font_presets.keep();

        warnings.iter().for_each(|text| report::warning(&self.input, text));
        let song = song.song();
        let section =
            options.section.map_or(Ok(&song.sections()[0]), |name| song.section(&name))?;
        let name = section.name();
        let is_new = onto.is_some_and(|onto| onto.song().section(name).is_err());
        let (summary, new) =
            (summary(song, section, &recordings), if is_new { "the new " } else { "" });
        report::wrote(output, format_args!("{summary}, in {new}section {name:?}"));
        let steps = &song.arrangement().steps;
        if !steps.is_empty() && steps.iter().all(|(step, _)| step[..] != name[..]) {
            let text = format!("section {name:?} is not in the arrangement, so the song skips it");
            report::warning(output, text);
        }
        Ok(())
    }

    fn options(&self, onto: Option<&SongFile>, font: &FontPresets) -> Result<RecordOptions> {
        Ok(RecordOptions {
            instrument: self.instrument.as_ref().map(|name| Preset::named(name, "")).transpose()?,
            programs: font.presets.clone(),
            tempo: self.bpm,
            meter: self.meter,
            bars: self.bars,
            takes: self.takes,
            quantize: self.quantize.map(|grid| Quantize {
                grid,
                strength: self.strength.unwrap_or_default(),
                swing: self.swing.unwrap_or_default(),
            }),
            channels: self.channel.clone(),
            section: self.section.clone().map(|name| as_spelled_in(onto, name)),
            keep_seconds: self.keep_seconds,
        })
    }
}

fn summary(song: &Song, section: &Section, new: &[RecordingId]) -> String {
    let recordings = section.recordings().iter().filter(|recording| new.contains(&recording.id));
    let notes = count(recordings.map(|recording| recording.note_count()).sum(), "note");
    let recordings = count(new.len(), "recording");
    let bars = count(section.cycle().bars.get() as usize, "bar");
    format!("{notes} in {recordings}, {bars} of {} at {:.1} BPM", song.meter(), song.tempo.get())
}

/// Returns the song's own spelling of `name`, if exactly one section matches it when case is
/// ignored. Otherwise returns `name`.
fn as_spelled_in(song: Option<&SongFile>, name: String) -> String {
    let names = song.iter().flat_map(|song| song.song().sections()).map(|section| section.name());
    let alike: Vec<_> = names.filter(|own| own.to_lowercase() == name.to_lowercase()).collect();
    if let [own] = alike[..] { own.to_string() } else { name }
}

fn parse_channel(text: &str) -> Parsed<u8> {
    let channel = text.trim().parse().ok().filter(|channel| (1..=16).contains(channel));
    Ok(channel.ok_or("a channel is a number from 1 to 16")?)
}

fn parse_strength(text: &str) -> Parsed<Strength> {
    Ok(Strength::new(text.parse()?)?)
}

fn parse_swing(text: &str) -> Parsed<Swing> {
    Ok(Swing::new(text.parse()?)?)
}

fn parse_bpm(text: &str) -> Parsed<Bpm> {
    Ok(Bpm::new(text.parse()?)?)
}

fn parse_bars(text: &str) -> Parsed<Bars> {
    Ok(Bars::new(text.parse()?)?)
}
