//! Reads and writes the parts of a song that name audio files: clips and sampled instruments.

use std::{collections::HashMap, path::Path, sync::Arc};

use loop_core::{Audio, Clip, Placement, Ticks};
use note_library::{
    Preset, Problem, RonFile, SampleReader, SampledKeys, Sampling,
    ron_writer::{Entry, Value},
};
use ron::value::RawValue;
use serde::Deserialize;

use super::write::beats;
use crate::{dsp::clip_of, formats::audio_folder::AudioFolder};

/// The most bytes of decoded audio that one song or script may name.
const MOST_BYTES: u64 = 8 << 30;

#[derive(Deserialize)]
#[serde(rename = "Clip", deny_unknown_fields)]
struct WrittenClip {
    file: String,
    /// The files that continue `file`, in a take that was saved while it was being recorded.
    #[serde(default)]
    more: Vec<String>,
    #[serde(default)]
    beat: f64,
    beats: f64,
    tempo: Option<f64>,
    #[serde(default)]
    skip: f64,
    #[serde(default)]
    reversed: bool,
    #[serde(default)]
    transpose: i8,
}

#[derive(Deserialize)]
#[serde(rename = "Sampled", deny_unknown_fields)]
struct WrittenSampling {
    file: String,
    keys: SampledKeys,
}

/// Decodes the audio files that a text names, each only once.
pub(crate) struct AudioReader<'a> {
    file: &'a RonFile,
    known: HashMap<Vec<String>, Audio>,
    /// The clips that play the whole of a file, by that file's audio.
    whole: HashMap<usize, Clip>,
    read: Vec<Arc<Path>>,
    bytes: u64,
}

impl<'a> AudioReader<'a> {
    pub fn new(file: &'a RonFile) -> Self {
        Self { file, known: HashMap::new(), whole: HashMap::new(), read: vec![], bytes: 0 }
    }

    /// Returns the paths of the files that have been read.
    pub fn paths(&self) -> Vec<Arc<Path>> {
        self.read.clone()
    }

    pub fn clip(&mut self, raw: &RawValue) -> Result<Clip, Problem> {
        let written: WrittenClip = self.file.parse_part(raw)?;
        let audio = self
            .audio([written.file.clone()].into_iter().chain(written.more.clone()).collect(), raw)?;
        self.place(audio, &written).map_err(|cause| self.file.problem_at(raw, cause))
    }

    pub fn preset(&mut self, name: &str, raw: &RawValue) -> Result<Preset, Problem> {
        let WrittenSampling { file, keys } = self.file.parse_part(raw)?;
        let sampling = Sampling { audio: self.audio(vec![file], raw)?, keys };
        Preset::sampled(name, sampling).map_err(|problem| self.file.problem_at(raw, problem.cause))
    }

    /// Returns the audio of some files, joined end to end. `raw` is the place that names them.
    pub fn audio(&mut self, paths: Vec<String>, raw: &RawValue) -> Result<Audio, Problem> {
        if let Some(audio) = self.known.get(&paths) {
            return Ok(audio.clone());
        }
        let audio = self.decode(&paths).map_err(|cause| self.file.problem_at(raw, cause))?;
        Ok(self.known.entry(paths).or_insert(audio).clone())
    }

    fn decode(&mut self, paths: &[String]) -> Result<Audio, Box<dyn std::error::Error>> {
        let (mut parts, mut frames) = (Vec::<Audio>::new(), 0);
        for path in paths {
            let (reader, found) = self.open(path)?;
            frames += reader.frames();
            Audio::check_size(reader.rate(), reader.channels(), frames)
                .map_err(|it| format!("{path:?}: {it}"))?;
            self.bytes += (reader.frames() * reader.channels() * size_of::<f32>()) as u64;
            if self.bytes > MOST_BYTES {
                return Err(format!("the audio passes the limit of {} GB", MOST_BYTES >> 30).into());
            }
            let (audio, file) = (
                reader.load_audio()?,
                note_library::resolve_path(self.file.dir(), &found).ok().map(Arc::<Path>::from),
            );
            self.read.extend(file.clone());
            parts.push(file.map_or(audio.clone(), |file| audio.with_file(file)));
        }
        Ok(Audio::join(&parts)?)
    }

    /// Opens an audio file, and returns it with the path at which it was found.
    fn open(&self, path: &str) -> Result<(SampleReader, String), Box<dyn std::error::Error>> {
        let open = |path: String| self.file.open_audio(&path).map(|reader| (reader, path));
        // A person may have renamed the text and its folder together, or opened it through a link.
        let renamed = || open(AudioFolder::beside(self.file.path()).own_path_for(path)?).ok();
        Ok(open(path.into()).or_else(|error| renamed().ok_or(error))?)
    }

    fn place(
        &mut self,
        audio: Audio,
        written: &WrittenClip,
    ) -> Result<Clip, Box<dyn std::error::Error>> {
        let (at, length) = (
            Ticks::checked("a clip's beat", written.beat)?,
            Ticks::checked("a clip's beats", written.beats)?,
        );
        if written.beats <= 0.0 || written.tempo.is_some_and(|it| it <= 0.0) {
            return Err("a clip's `beats` and `tempo` must be above 0".into());
        }
        let mut clip = match written.tempo {
            Some(tempo) => Clip {
                audio,
                placement: Placement { skip: written.skip, ..Placement::new(at, length, tempo) },
            },
            None if written.skip != 0.0 => return Err("a clip with `skip` needs a `tempo`".into()),
            None => {
                let tempo = length.quarters() * 60.0 / audio.seconds();
                let key = audio.shared_memory().0;
                let whole =
                    self.whole.remove(&key).map_or_else(|| clip_of(&audio, at, length), Ok)?;
                self.whole.insert(key, whole.clone());
                Clip { placement: Placement { at, length, tempo, ..whole.placement }, ..whole }
            }
        };
        (clip.placement.reversed, clip.placement.transpose) = (written.reversed, written.transpose);
        clip.check()?;
        Ok(clip)
    }
}

pub(super) fn clip_value(Clip { audio, placement }: &Clip, folder: &mut AudioFolder) -> Value {
    let mut files = folder.add_clip(audio).into_iter().map(|path| Value::of(&path));
    let (first, more) = (files.next(), Vec::from_iter(files));
    let entry = Entry::default()
        .with_some("file", first)
        .with_some("more", (!more.is_empty()).then_some(Value::List(more)))
        .with("beat", Value::float(beats(placement.at)))
        .with("beats", Value::float(beats(placement.length)))
        .with("tempo", Value::float(placement.tempo))
        .with("skip", Value::float(placement.skip))
        .with_unless_default("reversed", &placement.reversed, &false)
        .with_unless_default("transpose", &placement.transpose, &0);
    Value::Entry(entry)
}

pub(crate) fn sampling_value(
    Sampling { audio, keys }: &Sampling,
    folder: &mut AudioFolder,
) -> Value {
    Value::Entry(
        Entry::default().with("file", audio_value(audio, folder)).with("keys", Value::of(keys)),
    )
}

/// Returns the path of one file that holds all of some audio.
pub(crate) fn audio_value(audio: &Audio, folder: &mut AudioFolder) -> Value {
    Value::of(&folder.add(audio))
}
