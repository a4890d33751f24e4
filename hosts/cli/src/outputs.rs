//! A command's output files, which change only once all of them are complete.

use std::{
    collections::HashSet,
    fmt::Display,
    fs::File,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use loop_audio::{Problem, SongFile, note_library::StagedFile};

use crate::{
    Result, backup,
    interrupt::{self, Leftover},
};

const FORMATS: [&str; 12] =
    ["aif", "aiff", "flac", "jsonl", "mid", "mp3", "ogg", "opus", "ron", "sfz", "svg", "wav"];

pub struct Outputs {
    /// The canonical paths of the command's inputs.
    inputs: HashSet<PathBuf>,
    staged: Vec<Staged>,
}

struct Staged {
    /// The output, as the user named it.
    path: PathBuf,
    file: StagedFile,
    backs_up: bool,
    /// The song that the file holds, which must be saved together with its audio.
    song: Option<SongFile>,
}

/// The temporary file that an output is written to until the commit.
pub struct Target {
    /// The output, as the user named it.
    pub path: PathBuf,
    pub file: File,
}

impl Outputs {
    /// Creates an empty set of outputs, which refuses to overwrite any of `inputs`.
    pub fn protecting<'a>(inputs: impl IntoIterator<Item = &'a Path>) -> Self {
        let inputs = inputs.into_iter().filter_map(|path| path.canonicalize().ok()).collect();
        Self { inputs, staged: vec![] }
    }

    /// Stages an output in `format`. Fails if the path has another known format's extension, since
    /// that mistake could overwrite a song with audio. A RON file that the output replaces is
    /// backed up.
    pub fn stage_as(&mut self, path: &Path, format: &str) -> Result<Target> {
        self.stage(path, format, format == "ron")
    }

    /// Stages a song that the command only adds to. The old file is backed up only if a person has
    /// edited it.
    pub fn stage_in_place(&mut self, song: &Path) -> Result<Target> {
        self.stage(song, "ron", !SongFile::is_as_saved(song))
    }

    fn stage(&mut self, path: &Path, format: &str, backs_up: bool) -> Result<Target> {
        let mut cleanup = interrupt::defer()?;
        let staged = StagedFile::create(path).map_err(cannot_write(path))?;
        staged.stage_path().into_iter().for_each(|path| cleanup.add(Leftover::File(path.into())));
        let real = identity(&staged);
        if self.inputs.contains(&real) {
            return Err(cannot_write(path)("it is also an input").into());
        }
        let taken = self.staged.iter().any(|other| identity(&other.file) == real);
        if taken && real != Path::new("/dev/null") {
            return Err(cannot_write(path)("it is also another output").into());
        }
        let extension = extension_of(path);
        if extension != format && FORMATS.contains(&&*extension) {
            let cause = format!("this output is a .{format} file, not a .{extension} file");
            return Err(cannot_write(path)(cause).into());
        }
        let file = staged.file().try_clone().map_err(cannot_write(path))?;
        self.staged.push(Staged { path: path.into(), file: staged, backs_up, song: None });
        Ok(Target { path: path.into(), file })
    }

    pub fn write_song(&mut self, target: Target, song: &SongFile) -> Result {
        let text = song.to_text(&target.path)?;
        // Listing the audio takes as long as making the text, and only a stream needs to ask.
        let has_audio = || !song.audio_paths(&target.path).is_empty();
        let own = self
            .staged
            .iter_mut()
            .filter(|it| it.path == target.path && (!it.file.is_stream() || has_audio()));
        own.for_each(|staged| staged.song = Some(song.clone()));
        target.write(text)
    }

    /// Returns true if the canonical `path` is an input or an output.
    pub fn uses(&self, path: &Path) -> bool {
        self.inputs.contains(path) || self.staged.iter().any(|output| output.file.target() == path)
    }

    pub fn commit(self) -> Result {
        let (streams, mut files): (Vec<_>, Vec<_>) =
            self.staged.into_iter().partition(|output| output.file.is_stream());
        // Writing to a device or a pipe can still fail or hang, so do that before any file is
        // replaced.
        streams.into_iter().try_for_each(Staged::commit)?;
        interrupt::commit();
        for Staged { path, file, .. } in files.iter().filter(|output| output.backs_up) {
            file.stage_path().map(|new| backup::back_up_before_replacing(path, new)).transpose()?;
        }
        // A song's audio has yet to be written and may not fit, so songs go first.
        files.sort_by_key(|output| output.song.is_none());
        files.into_iter().try_for_each(Staged::commit)
    }
}

impl Staged {
    fn commit(self) -> Result {
        if let Some(song) = self.song {
            return Ok(song.save(&self.path)?);
        }
        match self.file.commit() {
            // The reader closed the pipe early, as `head` does. That is not a failure.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            result => Ok(result.map_err(cannot_write(&self.path))?),
        }
    }
}

impl Target {
    pub fn write(mut self, contents: impl AsRef<[u8]>) -> Result {
        Ok(self.file.write_all(contents.as_ref()).map_err(cannot_write(&self.path))?)
    }
}

/// Returns a path's extension in lower case.
pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn cannot_write<E: Display>(path: &Path) -> impl Fn(E) -> Problem {
    move |cause| Problem::in_file(path, format!("cannot write: {cause}"))
}

fn identity(staged: &StagedFile) -> PathBuf {
    staged.target().canonicalize().unwrap_or_else(|_| staged.target().into())
}
