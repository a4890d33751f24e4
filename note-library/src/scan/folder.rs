//! Finds a folder's samples and measures each one.

use std::path::{Path, PathBuf};

use loop_core::Key;
use walkdir::{DirEntry, WalkDir};

use crate::{
    Draft, Problem, RootKey, Sample, SampleReader,
    analysis::{self, Pitch, SAME_NOTE},
};

const MAX_FILES: usize = 20_000;
/// The seconds that are read from each sample. Reading no further keeps a scan of gigabytes quick.
const SECONDS_READ: f64 = 4.0;
/// A measured pitch with less confidence than this is ignored.
const MIN_CONFIDENCE: f64 = 0.7;

pub(super) struct File {
    pub path: PathBuf,
    /// The file's path within the folder, with forward slashes.
    pub name: String,
    /// The measured pitch, on MIDI's scale.
    pub pitch: Option<f64>,
    pub root_key: Option<RootKey>,
    pub loops: bool,
    pub loudness: f32,
    pub peak: f32,
    pub is_mono: bool,
}

impl File {
    /// Returns the file's name without its extension.
    pub fn stem(&self) -> &str {
        let is_extension = |text: &str| {
            text.len() >= 3 && text.chars().filter(char::is_ascii_alphabetic).count() >= 2
        };
        let parts = self.name.rsplit_once('.');
        parts.filter(|(_, end)| is_extension(end) && !end.contains('/')).map_or(&self.name, |p| p.0)
    }

    /// Returns the measured pitch, given that the file is meant for `key`. The file is read again
    /// only if the first measurement may have missed that note.
    pub fn pitch_near(&self, key: Key) -> Option<f64> {
        if self.pitch.is_some_and(|pitch| pitch >= f64::from(key.get()) - SAME_NOTE) {
            return self.pitch;
        }
        let start = read_start(&mut SampleReader::from_file(&self.path, None).ok()?).ok()?;
        if_clear(analysis::pitch_near(&start, key))
    }

    /// Returns the measured pitch, or else the pitch stored in the file.
    pub fn known_pitch(&self) -> Option<f64> {
        self.pitch.or(self.stored_pitch())
    }

    pub fn stored_pitch(&self) -> Option<f64> {
        let stated = |root: RootKey| f64::from(root.key.get()) + f64::from(root.cents) / 100.0;
        // A stored key of 60 is not trusted, because editors write it into any file that they add a
        // loop to.
        self.root_key.map(stated).filter(|pitch| *pitch != 60.0)
    }

    /// Returns the root key stored in the file, unless the measured pitch contradicts it. A key of
    /// 60 must be confirmed by measurement.
    pub fn trusted_root(&self) -> Option<i32> {
        let root = i32::from(self.root_key?.key.get());
        ((self.known_pitch()? - f64::from(root)).abs() < 1.0).then_some(root)
    }
}

/// Finds and measures the folder's samples, and returns them sorted by name. Fails if there are
/// none.
pub(super) fn read(
    folder: &Path,
    copies: Option<&Path>,
    draft: &mut Draft,
) -> Result<Vec<File>, Problem> {
    folder.read_dir().map_err(|error| Problem::in_file(folder, error))?;
    let copies = copies.and_then(|copies| copies.canonicalize().ok());
    let is_skipped = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let holds_copies = || copies.is_some() && entry.path().canonicalize().ok() == copies;
        entry.depth() > 0 && (name.starts_with('.') || name == "__MACOSX" || holds_copies())
    };
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let entries: Vec<_> = walk.filter_entry(|e| !is_skipped(e)).take(MAX_FILES + 1).collect();
    if entries.len() > MAX_FILES {
        return Err(Problem::in_file(folder, format!("over the limit of {MAX_FILES} files")));
    }

    let mut files = Vec::new();
    for entry in entries {
        match entry {
            Err(error) => draft.leave_out(error.path().unwrap_or(folder), &error),
            Ok(entry) if !entry.file_type().is_file() || is_preset(entry.path()) => {}
            Ok(entry) => {
                draft.inputs.push(entry.path().into());
                match measure(folder, entry.path(), draft) {
                    Ok(file) => files.push(file),
                    Err(problem) => draft.left_out.push(problem),
                }
            }
        }
    }
    if files.is_empty() {
        let first = draft.left_out.first().map(|problem| format!("; {problem}"));
        return Err(Problem::in_file(folder, format!("no samples{}", first.unwrap_or_default())));
    }
    Ok(without_other_formats(files, draft))
}

fn is_preset(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.ends_with(".ron") || name.ends_with(".bak")
}

fn measure(folder: &Path, path: &Path, draft: &mut Draft) -> Result<File, Problem> {
    let parts = path.strip_prefix(folder).unwrap_or(path).iter();
    let parts = parts.map(|part| part.to_str().filter(|part| !part.contains('\\')));
    let parts: Option<Vec<_>> = parts.collect();
    let unwritable = "a preset cannot name it: it has a backslash or is not UTF-8";
    let name = parts.ok_or_else(|| Problem::in_file(path, unwritable))?.join("/");

    let mut reader = SampleReader::from_file(path, None)?;
    let start = read_start(&mut reader)?;
    draft.warn_of(path, &reader);
    Ok(File {
        path: path.into(),
        name,
        pitch: if_clear(analysis::pitch(&start)),
        root_key: start.root_key,
        loops: start.sustain_loop.is_some(),
        loudness: analysis::loudness(&start),
        peak: start.peak(),
        is_mono: start.channels.len() == 1,
    })
}

fn read_start(reader: &mut SampleReader) -> Result<Sample, Problem> {
    let mut channels = vec![Vec::new(); reader.channels()];
    reader.read((SECONDS_READ * reader.rate()) as usize, &mut channels)?;
    let (rate, sustain_loop, root_key) = (reader.rate(), reader.sustain_loop(), reader.root_key());
    Ok(Sample { rate, channels, sustain_loop, root_key })
}

/// Returns a pitch on MIDI's scale, unless the measurement is too unsure.
fn if_clear(pitch: Option<Pitch>) -> Option<f64> {
    pitch.filter(|pitch| pitch.confidence >= MIN_CONFIDENCE).map(Pitch::key_number)
}

/// Keeps one file of each sample, because libraries for the web hold each sample in several
/// formats. The largest file is kept, since it has lost the least to compression.
fn without_other_formats(mut files: Vec<File>, draft: &mut Draft) -> Vec<File> {
    let size = |file: &File| file.path.metadata().map_or(0, |metadata| metadata.len());
    files.sort_by_cached_key(|file| (file.stem().to_owned(), u64::MAX - size(file)));
    files.dedup_by(|file, kept| {
        let is_same = file.stem() == kept.stem();
        if is_same {
            draft.leave_out(&file.path, format!("\"{}\" is the same in another format", kept.name));
        }
        is_same
    });
    files
}
