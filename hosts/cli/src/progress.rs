//! A progress bar on stderr. indicatif draws nothing unless that is a terminal.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use loop_audio::Script;

/// The time before the bar appears, so that a quick render shows none.
const DELAY: Duration = Duration::from_millis(500);

pub struct Progress {
    began: Instant,
    /// The expected length of the render in seconds, taken from the script's song. It is 0 if the
    /// song does not determine that length.
    expected: f64,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(script: &Script) -> Self {
        let song = script.songs().last().filter(|_| script.end.is_none()).map(|file| file.song());
        let expected = song.map_or(0.0, |song| {
            let cycles = script.cycles.unwrap_or(song.arrangement().cycles().max(1));
            song.tempo.seconds_in(song.length_of(cycles))
        });
        Self { began: Instant::now(), expected, bar: None }
    }

    /// Shows that `seconds` have been rendered, out of a total of at least `least`.
    pub fn show(&mut self, seconds: f64, least: f64) {
        if self.began.elapsed() > DELAY {
            let template = "rendering {wide_bar} {pos}/{len} s, {eta} left";
            let bar = self.bar.get_or_insert_with(|| bar(template));
            bar.update(|state| state.set_len(self.expected.max(least).max(seconds) as u64));
            bar.set_position(seconds as u64);
        }
    }
}

/// Starts a spinner for work that does not report its progress. It spins until it is dropped.
pub fn spinner() -> ProgressBar {
    let spinner = bar("rendering {spinner} {elapsed}");
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

fn bar(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is well formed");
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}
