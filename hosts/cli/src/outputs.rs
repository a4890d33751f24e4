//! A command's output files, which change only once all of them are complete.

use std::{
    collections::HashSet,
    fmt::Display,
    fs::File,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use loop_audio::{Problem, SongFile, note_library::StagedFile};

use crate::Result;

const FORMATS: [&str; 11] =
    ["aif", "aiff", "flac", "jsonl", "mid", "mp3", "ogg", "ron", "sfz", "svg", "wav"];

pub struct Outputs {
    /// Canonical.
    inputs: HashSet<PathBuf>,
    staged: Vec<(PathBuf, StagedFile)>,
}

/// The file that stands in for an output until the commit.
pub struct Target {
    /// The output, as the user named it.
    pub path: PathBuf,
    pub file: File,
}

impl Outputs {
    /// No outputs yet. None of them may be one of `inputs`.
    pub fn sparing<'a>(inputs: impl IntoIterator<Item = &'a Path>) -> Self {
        let inputs = inputs.into_iter().filter_map(|path| path.canonicalize().ok()).collect();
        Self { inputs, staged: vec![] }
    }

    /// [Stages](Self::stage) an output of one format, unless its name says that it is another.
    /// That is a slip, and could overwrite a song with audio.
    pub fn stage_as(&mut self, path: &Path, format: &str) -> Result<Target> {
        let target = self.stage(path)?;
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if extension != format && FORMATS.contains(&&*extension) {
            let cause = format!("this output is a .{format} file, not a .{extension} file");
            return Err(cannot_write(path)(cause).into());
        }
        Ok(target)
    }

    pub fn stage(&mut self, path: &Path) -> Result<Target> {
        let staged = StagedFile::create(path).map_err(cannot_write(path))?;
        let real = identity(&staged);
        if self.inputs.contains(&real) {
            return Err(cannot_write(path)("it is also an input").into());
        }
        let taken = self.staged.iter().any(|(_, other)| identity(other) == real);
        if taken && real != Path::new("/dev/null") {
            return Err(cannot_write(path)("it is also another output").into());
        }
        let file = staged.file().try_clone().map_err(cannot_write(path))?;
        self.staged.push((path.into(), staged));
        Ok(Target { path: path.into(), file })
    }

    /// Whether a canonical path is an input or an output.
    pub fn uses(&self, path: &Path) -> bool {
        self.inputs.contains(path) || self.staged.iter().any(|(_, staged)| staged.target() == path)
    }

    pub fn commit(mut self) -> Result {
        // A device can still fail, so it goes before any file is replaced.
        self.staged.sort_by_key(|(_, staged)| !staged.is_stream());
        for (path, staged) in self.staged {
            match staged.commit() {
                // The reader has had all that it wanted, as `head` does.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
                result => result.map_err(cannot_write(&path))?,
            }
        }
        Ok(())
    }
}

impl Target {
    pub fn write(mut self, contents: impl AsRef<[u8]>) -> Result {
        Ok(self.file.write_all(contents.as_ref()).map_err(cannot_write(&self.path))?)
    }

    pub fn write_song(self, song: &SongFile) -> Result {
        let text = song.to_text(&self.path)?;
        self.write(text)
    }
}

pub fn cannot_write<E: Display>(path: &Path) -> impl Fn(E) -> Problem {
    move |cause| Problem::in_file(path, format!("cannot write: {cause}"))
}

fn identity(staged: &StagedFile) -> PathBuf {
    staged.target().canonicalize().unwrap_or_else(|_| staged.target().into())
}
