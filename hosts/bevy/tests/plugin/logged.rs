//! Captures the plugin's log. All tests share the log, so each must search for words that only it
//! causes.

use std::sync::Mutex;

use log::{LevelFilter, Log, Metadata, Record};

struct Lines(Mutex<Vec<String>>);

static LINES: Lines = Lines(Mutex::new(vec![]));

impl Log for Lines {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn log(&self, line: &Record) {
        self.0.lock().unwrap().push(line.args().to_string());
    }

    fn flush(&self) {}
}

pub fn start() {
    // Only the first call sets the logger. Later calls fail harmlessly.
    let _ = log::set_logger(&LINES);
    log::set_max_level(LevelFilter::Info);
}

/// Returns the number of lines that contain all of these words.
pub fn count(words: &[&str]) -> usize {
    let lines = LINES.0.lock().unwrap();
    lines.iter().filter(|line| words.iter().all(|word| line.contains(word))).count()
}
