//! Presets and banks that Loopwood writes, for people to read and edit.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    Problem, RonFile, SampleReader,
    problem::printable,
    relative_path,
    ron_writer::{Entry, Value},
    text::folder_of,
};

/// A preset or a bank that has yet to be saved, with a record of how it was made. Making a draft
/// writes no files.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Draft {
    /// The file as RON.
    pub text: String,
    /// The decisions that were made, each as a line that is safe to print.
    pub decisions: Vec<String>,
    /// The files or the regions that the preset does not play, and why.
    pub left_out: Vec<Problem>,
    /// The faults that were found in the input files.
    pub warnings: Vec<Problem>,
    /// The input files, which no output should replace.
    pub inputs: Vec<PathBuf>,
    /// The path of each original sample, with the path of the copy that the preset plays. The
    /// caller makes the copies.
    pub copies: Vec<(PathBuf, PathBuf)>,
    /// The path and the contents of each sample that comes from an archive. The caller writes these
    /// files.
    pub unpacked: Vec<(PathBuf, Arc<[u8]>)>,
}

impl Draft {
    pub(crate) fn decide(&mut self, decision: impl Display) {
        self.decisions.push(printable(&decision.to_string()));
    }

    pub(crate) fn leave_out(&mut self, file: &Path, why: impl Display) {
        self.left_out.push(Problem::in_file(file, why));
    }

    /// Adds a sample's warnings to the draft.
    pub(crate) fn warn_of(&mut self, file: &Path, sample: &SampleReader) {
        self.warnings.extend(sample.warnings().iter().map(|cause| Problem::in_file(file, cause)));
    }

    /// Writes the text: the version, the name, and then the fields of `body`.
    pub(crate) fn write(&mut self, name: &str, body: Entry) {
        let head = Entry::default().with("version", Value::number(1)).with("name", name);
        self.text = head.join(body).to_document();
    }
}

/// Refuses an imported preset of this many bytes if it would be too large to load.
pub(crate) fn check_size(bytes: usize) -> Result<(), String> {
    if bytes as u64 > RonFile::MAX_BYTES {
        let megabytes = RonFile::MAX_BYTES >> 20;
        return Err(format!("its preset would be over the limit of {megabytes} MB"));
    }
    Ok(())
}

/// Returns the path by which the preset that is saved at `preset` refers to `file`.
pub(crate) fn path_from(preset: &Path, file: &Path) -> String {
    relative_path(folder_of(preset), file)
}
