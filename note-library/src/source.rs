use std::{
    hash::{Hash, Hasher},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use crate::{Looping, Place, Problem, Sample, decode::decode, recipe::Patch, resolve_path};

/// Where a zone's audio comes from. Cheap to clone.
///
/// Sources are equal when they give the same audio, whichever preset names them, so a cache can
/// use them as keys.
#[derive(Clone, Debug)]
pub struct SampleSource(Arc<Audio>);

#[derive(Debug)]
enum Audio {
    File(SampleFile),
    Recipe(Patch),
    Memory(Sample),
}

#[derive(Debug)]
struct SampleFile {
    canonical: PathBuf,
    /// Its length and time of change, so that an edited file is not taken for the old one.
    revision: (u64, Option<SystemTime>),
    written: String,
    named_at: Place,
    /// The preset's loop, which can be checked only once the length is known.
    looped: Option<Range<usize>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    File(&'a Path, (u64, Option<SystemTime>)),
    Recipe(&'a Patch),
    Memory(*const Sample),
}

impl SampleSource {
    /// Decodes or synthesises the audio. This takes time, and nothing is cached.
    ///
    /// An error names the preset's file and line, and the sample.
    pub fn load(&self) -> Result<Sample, Problem> {
        match &*self.0 {
            Audio::File(file) => file.load().map_err(|cause| self.problem(cause)),
            Audio::Recipe(patch) => Ok(patch.synthesise()),
            Audio::Memory(sample) => Ok(sample.clone()),
        }
    }

    /// A problem with this audio, placed where its preset names it.
    pub fn problem(&self, cause: impl std::fmt::Display) -> Problem {
        match &*self.0 {
            Audio::File(file) => {
                Problem::at(file.named_at.clone(), format!("sample \"{}\": {cause}", file.written))
            }
            _ => Problem::in_file("sample", cause),
        }
    }

    /// The file that it is decoded from, if there is one.
    pub fn path(&self) -> Option<&Path> {
        if let Audio::File(file) = &*self.0 { Some(&file.canonical) } else { None }
    }

    /// Finds the file that a preset names, without decoding it.
    pub(crate) fn file(written: &str, named_at: &Place, looping: &Looping) -> Result<Self, String> {
        let folder = named_at.file.parent().unwrap_or(Path::new(""));
        let canonical = resolve_path(folder, written)
            .map_err(|problem| problem.cause)
            .and_then(|path| path.canonicalize().map_err(|error| error.to_string()))
            .and_then(|path| if path.is_file() { Ok(path) } else { Err("not a file".into()) })
            .map_err(|cause| format!("sample \"{written}\": {cause}"))?;
        let looped =
            if let Looping::Frames(frames) = looping { Some(frames.clone()) } else { None };
        let revision = canonical.metadata().map_or((0, None), |it| (it.len(), it.modified().ok()));
        let file = SampleFile {
            canonical,
            revision,
            written: written.into(),
            named_at: named_at.clone(),
            looped,
        };
        Ok(Self(Arc::new(Audio::File(file))))
    }

    pub(crate) fn recipe(patch: Patch) -> Self {
        Self(Arc::new(Audio::Recipe(patch)))
    }

    /// Checks what can be checked without loading.
    pub(crate) fn check(&self, looping: &Looping) -> Result<(), String> {
        match (&*self.0, looping) {
            (Audio::Memory(sample), Looping::Frames(frames)) => {
                sample.check().and_then(|()| sample.check_loop(frames))
            }
            (Audio::Memory(sample), _) => sample.check(),
            (Audio::Recipe(_), Looping::Frames(_)) => {
                Err("a recipe sets its own loop; `Frames` is for files".into())
            }
            _ => Ok(()),
        }
    }

    fn identity(&self) -> Identity<'_> {
        match &*self.0 {
            Audio::File(file) => Identity::File(&file.canonical, file.revision),
            Audio::Recipe(patch) => Identity::Recipe(patch),
            Audio::Memory(sample) => Identity::Memory(sample),
        }
    }
}

impl SampleFile {
    fn load(&self) -> Result<Sample, String> {
        let sample = decode(&self.canonical)?;
        sample.check()?;
        self.looped.as_ref().map_or(Ok(()), |frames| sample.check_loop(frames))?;
        Ok(sample)
    }
}

impl From<Sample> for SampleSource {
    fn from(sample: Sample) -> Self {
        Self(Arc::new(Audio::Memory(sample)))
    }
}

impl PartialEq for SampleSource {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for SampleSource {}

impl Hash for SampleSource {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}
