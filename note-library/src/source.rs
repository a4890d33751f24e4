use std::{
    hash::{Hash, Hasher},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    Looping, Place, Problem, Sample, SampleReader,
    assets::{Revision, Store},
    decode::{Member, Trim},
    recipe::Rendition,
    sample::check_loop,
};

/// The source of a zone's audio: a file, a recipe or a sample in memory. It is cheap to clone.
///
/// Sources are equal if they play the same part of one file or the same recipe, whichever preset
/// names them, so a cache can use them as keys. A sample in memory equals only its own clones.
#[derive(Clone, Debug)]
pub struct SampleSource(Arc<Audio>);

#[derive(Debug)]
enum Audio {
    File(Box<SampleFile>),
    Recipe(Rendition),
    Memory(Arc<Sample>),
}

#[derive(Clone, Debug)]
struct SampleFile {
    canonical: PathBuf,
    store: Store,
    revision: Revision,
    written: String,
    /// The sound that is played, if the file holds many. A lump's name is in capitals.
    member: Option<Member>,
    named_at: Place,
    trim: Trim,
    /// The preset's loop, which can be checked only once the length is known.
    looped: Option<Range<usize>>,
    /// Whether the loop stored in the file is played, so that its direction matters.
    plays_own_loop: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    File(&'a Path, Revision, Option<&'a Member>, Trim, bool),
    Recipe(&'a Rendition),
    Memory(*const Sample),
}

impl SampleSource {
    /// Decodes or synthesises the audio. This takes time, and nothing is cached.
    ///
    /// An error names the preset's file and line, and the sample.
    pub fn load(&self) -> Result<Sample, Problem> {
        match &*self.0 {
            Audio::File(_) => self.open()?.load(),
            Audio::Recipe(rendition) => Ok(rendition.synthesise()),
            Audio::Memory(sample) => Ok(Sample::clone(sample)),
        }
    }

    /// Opens the audio to be read piece by piece. For a file, this reads only enough to find the
    /// length. A recipe is synthesised in full.
    pub fn open(&self) -> Result<SampleReader, Problem> {
        let source = self.clone();
        let to_problem = Box::new(move |cause: &dyn std::fmt::Display| source.problem(cause));
        match &*self.0 {
            Audio::File(file) => {
                let input =
                    file.store.open(&file.canonical).map_err(|error| self.problem(error))?;
                let reader = SampleReader::decoding(input, file.member.as_ref(), to_problem)?
                    .trimmed(file.trim)?;
                if let Some(looped) = &file.looped {
                    check_loop(looped, reader.frames()).map_err(|cause| self.problem(cause))?;
                }
                if file.plays_own_loop { reader.unfolded() } else { Ok(reader) }
            }
            Audio::Recipe(rendition) => {
                SampleReader::in_memory(rendition.synthesise().into(), to_problem)
            }
            Audio::Memory(sample) => SampleReader::in_memory(sample.clone(), to_problem),
        }
    }

    /// Returns whether the audio is decoded from a file or an asset, so that [`open`](Self::open)
    /// is cheap.
    pub fn is_encoded(&self) -> bool {
        matches!(*self.0, Audio::File(_))
    }

    /// Creates a problem with this audio, at the place where its preset names it.
    pub fn problem(&self, cause: impl std::fmt::Display) -> Problem {
        match &*self.0 {
            Audio::File(file) => {
                Problem::at(file.named_at.clone(), format!("sample \"{}\": {cause}", file.written))
            }
            _ => Problem::in_file("sample", cause),
        }
    }

    /// Returns the file on disk that the audio is decoded from, if there is one.
    pub fn path(&self) -> Option<&Path> {
        match &*self.0 {
            Audio::File(file) if file.store.assets().is_none() => Some(&file.canonical),
            _ => None,
        }
    }

    /// Finds the file that a preset names, without decoding it.
    pub(crate) fn file(
        store: &Store,
        written: &str,
        named_at: &Place,
        looping: &Looping,
        trim: Trim,
    ) -> Result<Self, String> {
        let folder = named_at.file.parent().unwrap_or(Path::new(""));
        let canonical = store
            .find(folder, written)
            .map_err(|cause| format!("sample \"{written}\": {cause}"))?;
        let looped =
            if let Looping::Frames(frames) = looping { Some(frames.clone()) } else { None };
        let file = SampleFile {
            revision: store.revision(&canonical),
            canonical,
            store: store.clone(),
            written: written.into(),
            member: None,
            named_at: named_at.clone(),
            trim,
            looped,
            plays_own_loop: *looping == Looping::FromSample,
        };
        Ok(Self(Arc::new(Audio::File(file.into()))))
    }

    /// Treats this source's file as a WAD, and returns a source for the lump called `name`.
    pub(crate) fn lump(&self, name: &str) -> Self {
        self.member(Member::Lump(name.to_ascii_uppercase()))
    }

    /// Returns a source for one of the sounds in this source's file.
    pub(crate) fn member(&self, member: Member) -> Self {
        let Audio::File(file) = &*self.0 else { return self.clone() };
        Self(Arc::new(Audio::File(SampleFile { member: Some(member), ..*file.clone() }.into())))
    }

    /// Returns a file's path as it was written, its canonical path, and the member that is played.
    pub(crate) fn stored_at(&self) -> Option<(&str, &Path, Option<&Member>)> {
        let Audio::File(file) = &*self.0 else { return None };
        Some((&file.written, &file.canonical, file.member.as_ref()))
    }

    pub(crate) fn recipe(rendition: Rendition) -> Self {
        Self(Arc::new(Audio::Recipe(rendition)))
    }

    pub(crate) fn rendition(&self) -> Option<&Rendition> {
        if let Audio::Recipe(rendition) = &*self.0 { Some(rendition) } else { None }
    }

    /// Checks what can be checked without loading.
    pub(crate) fn check(&self, looping: &Looping) -> Result<(), String> {
        match (&*self.0, looping) {
            (Audio::Memory(sample), Looping::Frames(frames)) => {
                sample.check().and_then(|()| check_loop(frames, sample.frames()))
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
            Audio::File(file) => {
                let SampleFile { canonical, revision, member, trim, plays_own_loop, .. } = &**file;
                Identity::File(canonical, *revision, member.as_ref(), *trim, *plays_own_loop)
            }
            Audio::Recipe(rendition) => Identity::Recipe(rendition),
            Audio::Memory(sample) => Identity::Memory(Arc::as_ptr(sample)),
        }
    }
}

impl From<Sample> for SampleSource {
    fn from(sample: Sample) -> Self {
        Self(Arc::new(Audio::Memory(sample.into())))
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
