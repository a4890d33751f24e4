//! What the plugin has logged. All tests share the log, so each looks for words of its own.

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
    // Only the first test to get here sets it.
    let _ = log::set_logger(&LINES);
    log::set_max_level(LevelFilter::Info);
}

/// How many lines have all of these words.
pub fn count(words: &[&str]) -> usize {
    let lines = LINES.0.lock().unwrap();
    lines.iter().filter(|line| words.iter().all(|word| line.contains(word))).count()
}
