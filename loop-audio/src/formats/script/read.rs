//! Reads a script, and the files that its actions name.

use std::{path::Path, str::FromStr, sync::Arc};

use loop_core::{Delta, MusicalKey, PlayerNumber, When};
use note_library::{Bank, Entries, MemoryAssets, Preset, Problem, RonFile, is_path, resolve_path};
use ron::value::RawValue;
use serde::Deserialize;

use crate::{
    Config, Error, Quality,
    action::{Action, Script, SongFile, Step},
    formats::{
        VERSION,
        song::{AudioReader, is_sampled, read_instruments, read_preset, read_song},
    },
    prepared::Hrtf,
};

#[derive(Deserialize)]
#[serde(rename = "Script", deny_unknown_fields)]
struct WrittenScript<'a> {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(borrow)]
    rate: Option<&'a RawValue>,
    voices: Option<&'a RawValue>,
    commands: Option<&'a RawValue>,
    #[serde(default)]
    seed: u64,
    #[serde(default)]
    quality: Quality,
    song: Option<&'a RawValue>,
    bank: Option<&'a RawValue>,
    #[serde(default)]
    instruments: Entries<&'a RawValue, &'a RawValue>,
    steps: Vec<WrittenStep<'a>>,
    end: Option<&'a RawValue>,
    cycles: Option<std::num::NonZeroU32>,
}

#[derive(Deserialize)]
#[serde(rename = "Step", deny_unknown_fields)]
struct WrittenStep<'a> {
    at: f64,
    #[serde(borrow, rename = "do")]
    action: &'a RawValue,
    #[serde(default)]
    when: When,
    heard: Option<f64>,
    sent: Option<f64>,
}

/// The actions that name other files.
#[derive(Deserialize)]
enum Loading<'a> {
    Instrument(Arc<str>, #[serde(borrow)] &'a RawValue),
    /// The last field names the preset that is missing, if this one stands in for it.
    RemoteSound(Arc<str>, #[serde(borrow)] &'a RawValue, Option<String>),
    RemoteEdit(Option<PlayerNumber>, Delta, Vec<String>),
    Input(Option<String>),
    AddAudio(Arc<str>, String, f64),
    Open(#[serde(borrow)] &'a RawValue),
    Hrtf(Option<String>),
    Bank(#[serde(borrow)] &'a RawValue),
    Soundtrack(#[serde(borrow)] &'a RawValue),
}

impl Loading<'_> {
    fn names_a_file(&self, file: &RonFile) -> bool {
        let text = |raw| file.parse_part::<String>(raw).ok();
        match self {
            Self::Instrument(_, raw) | Self::RemoteSound(_, raw, _) => {
                text(raw).is_none_or(|preset| is_path(&preset))
            }
            Self::RemoteEdit(.., audio) => !audio.is_empty(),
            Self::AddAudio(..) => true,
            Self::Bank(raw) => text(raw).is_some_and(|bank| is_path(&bank)),
            Self::Open(raw) | Self::Soundtrack(raw) => text(raw).is_some(),
            Self::Hrtf(path) | Self::Input(path) => path.is_some(),
        }
    }
}

impl Script {
    /// Reads a script file, and the songs and presets that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(read_script(&RonFile::read_up_to(path, Self::MAX_MEGABYTES)?)?)
    }

    /// Reads a script from text. `path` is the name that errors give it, and other files are looked
    /// for in that path's folder.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(read_script(&RonFile::embedded(path.as_ref(), text))?)
    }
}

impl Action {
    /// Reads any action as a script writes it. The files that it names are looked for in `folder`.
    pub fn parse_in(text: &str, folder: impl AsRef<Path>) -> Result<Self, Problem> {
        Self::read(&RonFile::embedded(folder.as_ref().join("action"), text))
    }

    /// Reads a text that holds one action. With [`RonFile::with_assets`], the action and the songs
    /// that it opens can name presets among the game's assets.
    pub fn read(file: &RonFile) -> Result<Self, Problem> {
        read_action(file, file.parse()?, &mut AudioReader::new(file))
    }
}

impl FromStr for Action {
    type Err = Problem;

    /// Reads an action that names no file, as a script writes it: `AddSection("chorus", 4)`.
    fn from_str(text: &str) -> Result<Self, Problem> {
        // The action is the only asset, so a song that is written into it can reach no file.
        let mut assets = MemoryAssets::default();
        assets.insert("action", text.as_bytes());
        let file = RonFile::read_asset(Arc::new(assets), "action")?;
        let raw = file.parse()?;
        if is_loading(raw) && file.parse_part::<Loading>(raw)?.names_a_file(&file) {
            let cause = "it names a file, so it needs a script or a call that takes a folder";
            return Err(file.problem_at(raw, cause));
        }
        read_action(&file, raw, &mut AudioReader::new(&file))
    }
}

pub(crate) fn read_script(file: &RonFile) -> Result<Script, Problem> {
    file.check_version(VERSION)?;
    let written: WrittenScript = file.parse()?;
    let mut config = Config { seed: written.seed, quality: written.quality, ..Config::default() };
    if let Some(raw) = written.rate {
        config.rate = file.parse_part(raw)?;
        config.check().map_err(|error| file.problem_at(raw, error))?;
    }
    if let Some(raw) = written.voices {
        config.voices = file.parse_part(raw)?;
        config.check().map_err(|error| file.problem_at(raw, error))?;
    }
    if let Some(raw) = written.commands {
        config.commands = file.parse_part(raw)?;
        config.check().map_err(|error| file.problem_at(raw, error))?;
    }

    let step = |raw, action| Step { place: Some(file.place_of(raw)), ..Step::new(0.0, action) };
    let mut steps = vec![];
    let audio = &mut AudioReader::new(file);
    let instruments = read_instruments(file, &written.instruments, audio)?;
    if let Some(raw) = written.song {
        // The script's own instruments replace the presets that the song names.
        let song = Arc::unwrap_or_clone(song(file, raw, audio)?).with_presets(&instruments);
        steps.push(step(raw, Action::Open(song.into())));
    }
    if let Some(raw) = written.bank {
        steps.push(step(raw, bank(file, raw)?));
    }
    for ((name, preset), &(_, raw)) in instruments.into_iter().zip(&written.instruments.0) {
        let preset = preset.ok_or_else(|| file.problem_at(raw, "a script must name a preset"))?;
        steps.push(step(raw, Action::Instrument(name, preset)));
    }
    for WrittenStep { at, action: raw, when, heard, sent } in written.steps {
        let step = Step { at, when, heard, sent, ..step(raw, read_action(file, raw, audio)?) };
        step.check().map_err(|error| file.problem_at(raw, error))?;
        steps.push(step);
    }

    let read_end =
        |raw| Step::check_time(file.parse_part(raw)?).map_err(|it| file.problem_at(raw, it));
    let end = written.end.map(read_end).transpose()?;
    Ok(Script { config, steps, end, cycles: written.cycles.map(Into::into) })
}

fn is_loading(raw: &RawValue) -> bool {
    let name = raw.trim().get_ron().split('(').next().unwrap_or_default().trim();
    ["Instrument", "Open", "Hrtf", "Bank", "Soundtrack", "Input", "AddAudio"].contains(&name)
        || ["RemoteSound", "RemoteEdit"].contains(&name)
}

fn read_action(file: &RonFile, raw: &RawValue, audio: &mut AudioReader) -> Result<Action, Problem> {
    if !is_loading(raw) {
        return read_plain_action(file, raw);
    }
    match file.parse_part(raw)? {
        Loading::Open(raw) => song(file, raw, audio).map(Action::Open),
        Loading::Soundtrack(raw) => soundtrack(file, raw, audio).map(Action::Soundtrack),
        Loading::Bank(raw) => bank(file, raw),
        Loading::Hrtf(None) => Ok(Action::Hrtf(Hrtf::default())),
        Loading::Hrtf(Some(path)) => {
            let hrtf = resolve_path(file.dir(), &path).map_err(Error::from).and_then(Hrtf::load);
            Ok(Action::Hrtf(hrtf.map_err(|error| file.problem_at(raw, error))?))
        }
        Loading::Input(path) => {
            Ok(Action::Input(path.map(|it| audio.audio(vec![it], raw)).transpose()?))
        }
        Loading::AddAudio(section, path, beats) => {
            Ok(Action::AddAudio(section, audio.audio(vec![path], raw)?, beats))
        }
        Loading::Instrument(name, written) => {
            preset(file, &name, written, audio).map(|it| Action::Instrument(name, it))
        }
        Loading::RemoteSound(name, written, missing) => {
            let played = preset(file, &name, written, audio)?;
            let stand_in = missing.map(|it| Preset::stand_in(&it, played.kind())).transpose()?;
            Ok(Action::RemoteSound(name, stand_in.unwrap_or(played)))
        }
        Loading::RemoteEdit(player, mut delta, paths) => {
            let files = paths.into_iter().map(|path| audio.audio(vec![path], raw));
            delta.audio = files.collect::<Result<_, _>>()?;
            Ok(Action::RemoteEdit(player, delta.into()))
        }
    }
}

fn preset(
    file: &RonFile,
    name: &str,
    raw: &RawValue,
    audio: &mut AudioReader,
) -> Result<Preset, Problem> {
    if is_sampled(raw) {
        return audio.preset(name, raw);
    }
    let preset: String = file.parse_part(raw)?;
    let missing = || file.problem(format!("there is no {preset:?}"));
    let preset = read_preset(file, &preset).and_then(|it| it.ok_or_else(missing));
    preset.map_err(|problem| file.problem_at(raw, problem))
}

/// Reads an action that names no file.
fn read_plain_action(file: &RonFile, raw: &RawValue) -> Result<Action, Problem> {
    // `Record` may leave out its plan, also as the last part of another action. RON has no form for
    // that.
    let text = raw.trim().get_ron();
    let start = text.trim_end_matches(|it: char| it.is_whitespace() || "),".contains(it));
    if !start.ends_with("Record") {
        return file.parse_part(raw);
    }
    let whole = format!("{start}(()){}", &text[start.len()..]);
    RonFile::embedded(file.path(), whole).parse().map_err(|it| file.problem_at(raw, it.cause))
}

fn bank(file: &RonFile, raw: &RawValue) -> Result<Action, Problem> {
    let bank = Bank::named(&file.parse_part::<String>(raw)?, file.dir());
    bank.map(Action::Bank).map_err(|problem| file.problem_at(raw, problem))
}

/// Reads a soundtrack, which is given as a song or as the seed of a generated song.
fn soundtrack(
    file: &RonFile,
    raw: &RawValue,
    audio: &mut AudioReader,
) -> Result<Arc<SongFile>, Problem> {
    let Ok(seed) = file.parse_part(raw) else { return song(file, raw, audio) };
    let generated = SongFile::soundtrack(seed, MusicalKey::default());
    generated.map(Arc::new).map_err(|error| file.problem_at(raw, error))
}

/// Reads a song, which is given by its path or written out in place.
fn song(file: &RonFile, raw: &RawValue, audio: &mut AudioReader) -> Result<Arc<SongFile>, Problem> {
    let song = match file.parse_part::<String>(raw) {
        Ok(path) => {
            let song = file
                .read_named(&path)
                .map_err(Error::from)
                .and_then(|it| SongFile::read_stored(&it));
            song.map_err(|error| file.problem_at(raw, error))?
        }
        Err(_) => read_song(file, file.parse_part(raw)?, audio)?,
    };
    Ok(Arc::new(song))
}
