//! Messages to the user. They go to stderr, since stdout may be an output file.

use std::{
    fmt::Display,
    io::{Write, stderr},
    path::Path,
};

use loop_audio::{Problem, Script};

pub fn say(text: impl Display) {
    // If stderr is closed, the failure cannot be reported anywhere.
    let _ = writeln!(stderr(), "{text}");
}

pub fn error(error: &impl Display) {
    say(format_args!("error: {error}"));
}

pub fn warning(file: &Path, text: impl Display) {
    say(format_args!("warning: {}", Problem::in_file(file, text)));
}

pub fn wrote(file: &Path, what: impl Display) {
    say(format_args!("wrote {}", Problem::in_file(file, what)));
}

/// Warns of the notes that cannot sound in the songs that a script opens.
pub fn silent_notes(file: &Path, script: &Script) {
    script.songs().flat_map(|song| song.warnings()).for_each(|text| warning(file, text));
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
