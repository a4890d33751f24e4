use std::path::PathBuf;

use clap::{Args, value_parser};
use loop_audio::{
    Audio, Bars, Bpm, Grid, Meter, Preset, Problem, Quantize, RecordingId, Section, Song, SongFile,
    Strength, Swing, limits,
    midi::{MidiFile, RecordOptions, Recorded},
    note_library::SampleReader,
};

use crate::{
    Result,
    font_presets::FontPresets,
    outputs::{Outputs, extension_of},
    report::{self, count},
};

/// A file with one of these extensions is never read as MIDI, so its errors are about audio.
const AUDIO_EXTENSIONS: [&str; 9] =
    ["aif", "aifc", "aiff", "flac", "m4a", "mp3", "ogg", "opus", "wav"];

type Parsed<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Args)]
pub struct Record {
    /// The MIDI file or the audio file to play into the loop machine
    #[arg(value_name = "IN.mid|IN.wav")]
    input: PathBuf,
    /// The song to write [default: the one given to --onto]
    #[arg(short, long, value_name = "SONG.ron", required_unless_present = "onto")]
    output: Option<PathBuf>,
    /// Add the takes to this song, at its tempo and metre
    #[arg(long, value_name = "SONG.ron", conflicts_with = "meter")]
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
    /// Quarter notes a minute [default: a MIDI file's first tempo, or 120]
    #[arg(long, value_name = "N", value_parser = parse_bpm)]
    bpm: Option<Bpm>,
    /// The time signature [default: a MIDI file's first, or 4/4]
    #[arg(long, value_name = "4/4")]
    meter: Option<Meter>,
    /// Bars in a cycle [default: enough for the whole file]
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

enum Input {
    Midi(MidiFile),
    Audio(Audio),
}

impl Record {
    pub fn run(self) -> Result {
        let input = self.read_input()?;
        if matches!(input, Input::Midi(_)) && self.bpm.is_some() && self.onto.is_some() {
            let text = "--bpm cannot be used with --onto, unless the input is audio\n";
            clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, text).exit();
        }
        let onto = self.onto.as_ref().map(SongFile::load).transpose()?;
        let in_place = self.output.is_none() || self.output == self.onto;
        let output = self.output.as_ref().or(self.onto.as_ref()).expect("clap asks for one");
        let font_presets = match (&self.soundfont, &input) {
            (Some(font), Input::Midi(midi)) => {
                FontPresets::import(font, midi.programs(&self.channel), output, onto.as_ref())?
            }
            _ => FontPresets::default(),
        };
        let options = self.options(onto.as_ref(), &font_presets)?;
        let Recorded { song, recordings, warnings, .. } = match (&input, &onto) {
            (Input::Midi(midi), Some(onto)) => midi.record_onto(onto, &options)?,
            (Input::Midi(midi), None) => midi.record(&options)?,
            (Input::Audio(audio), onto) => Recorded::from_audio(audio, onto.as_ref(), &options)
                .map_err(|error| Problem::in_file(&self.input, error))?,
        };
        if recordings.is_empty() {
            return Err(Problem::in_file(&self.input, "it is silent throughout the takes").into());
        }

        let presets = song.instruments().filter_map(|(_, preset)| preset);
        let mut outputs =
            Outputs::protecting(presets.flat_map(Preset::files).chain([&*self.input]));
        let target =
            if in_place { outputs.stage_in_place(output) } else { outputs.stage_as(output, "ron") };
        outputs.write_song(target?, &song)?;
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

    /// Reads the input as audio if it is in an audio format, and otherwise as MIDI.
    fn read_input(&self) -> Result<Input> {
        let reader = match SampleReader::from_file(&self.input, None) {
            Err(_) if !AUDIO_EXTENSIONS.contains(&&*extension_of(&self.input)) => {
                return Ok(Input::Midi(MidiFile::load(&self.input)?));
            }
            reader => reader?,
        };
        let for_midi = [
            ("--keep-seconds", self.keep_seconds),
            ("--channel", !self.channel.is_empty()),
            ("--instrument", self.instrument.is_some()),
            ("--soundfont", self.soundfont.is_some()),
            ("--quantize", self.quantize.is_some()),
        ];
        if let Some((option, _)) = for_midi.into_iter().find(|(_, is_given)| *is_given) {
            return Err(Problem::in_file(
                &self.input,
                format!("it is audio, and {option} needs MIDI"),
            )
            .into());
        }
        reader.warnings().iter().for_each(|text| report::warning(&self.input, text));
        Ok(Input::Audio(reader.load_audio()?))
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
    let seconds: f64 =
        recordings.clone().flat_map(|it| it.clips()).map(|it| it.placement.seconds()).sum();
    let notes = count(recordings.map(|recording| recording.note_count()).sum(), "note");
    let contents = if seconds > 0.0 { format!("{seconds:.1} s of audio") } else { notes };
    let recordings = count(new.len(), "recording");
    let bars = count(section.cycle().bars.get() as usize, "bar");
    format!("{contents} in {recordings}, {bars} of {} at {:.1} BPM", song.meter(), song.tempo.get())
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

pub fn parse_bpm(text: &str) -> Parsed<Bpm> {
    Ok(Bpm::new(text.parse()?)?)
}

fn parse_bars(text: &str) -> Parsed<Bars> {
    Ok(Bars::new(text.parse()?)?)
}
