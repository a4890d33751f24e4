//! The running program, followed through its `--capture` files.

use std::{
    fs::{self, File},
    process::{Child, Command},
    thread::sleep,
    time::{Duration, Instant},
};

use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_loopwood-clearing");
pub const RATE: usize = 48_000;
/// Every wait is for the program's own progress. This limit only ends a run that has gone wrong.
const TIMEOUT: Duration = Duration::from_secs(200);

pub struct Clearing {
    process: Child,
    folder: TempDir,
}

pub struct Surface {
    pub centre: [f32; 3],
    pub front: [f32; 3],
    pub pixel: [f32; 2],
}

pub fn numbers<const N: usize>(words: &[String]) -> [f32; N] {
    std::array::from_fn(|index| words[index].parse().unwrap())
}

impl Clearing {
    pub fn start(mut program: Command, height: u32) -> Self {
        let folder = tempfile::tempdir().unwrap();
        program.args(["--rough", "--bars", "1", "--height", &height.to_string(), "--capture"]);
        program
            .arg(folder.path())
            .env("RUST_LOG", "warn,loopwood_clearing=debug,loopwood_bevy=trace");
        // Without these settings, a test build would validate every draw on the GPU.
        program.env("WGPU_VALIDATION_INDIRECT_CALL", "0").env("WGPU_DEBUG", "0");
        program.stderr(File::create(folder.path().join("printed")).unwrap());
        Self { process: program.spawn().unwrap(), folder }
    }

    /// Returns the remaining words of each complete event line that begins with `start`.
    pub fn all(&self, start: &str) -> Vec<Vec<String>> {
        let (events, start) = (self.read("events.txt"), format!("{start} "));
        let lines = events.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
        let words = |line| {
            Some(
                format!("{line} ")
                    .strip_prefix(&start)?
                    .split_whitespace()
                    .map(Into::into)
                    .collect(),
            )
        };
        lines.filter_map(words).collect()
    }

    /// Waits for the first line that begins with `start`, and returns its remaining words.
    pub fn find(&mut self, start: &str) -> Vec<String> {
        self.wait_for(start, 0)
    }

    /// Waits for a new line that begins with `start`, and returns its remaining words.
    pub fn next(&mut self, start: &str) -> Vec<String> {
        self.wait_for(start, self.all(start).len())
    }

    pub fn wait_frames(&mut self, frames: usize) {
        self.wait_for("frame", self.all("frame").len() + frames - 1);
    }

    pub fn surface(&mut self, name: &str) -> Surface {
        let words = self.find(&format!("surface {name}"));
        Surface {
            centre: numbers(&words),
            front: numbers(&words[3..]),
            pixel: numbers(&words[6..]),
        }
    }

    pub fn audio(&self) -> Vec<f32> {
        let wav = hound::WavReader::open(self.folder.path().join("audio.wav")).unwrap();
        wav.into_samples().map(Result::unwrap).collect()
    }

    pub fn printed(&self) -> String {
        self.read("printed")
    }

    /// Polls `look` while the program runs, and returns the first value that it finds.
    pub fn wait_until<T>(&mut self, what: &str, look: impl Fn(&Self) -> Option<T>) -> T {
        let began = Instant::now();
        loop {
            if let Some(found) = look(self) {
                return found;
            }
            assert_eq!(self.process.try_wait().unwrap(), None, "it ended before `{what}`");
            assert!(began.elapsed() < TIMEOUT, "there was no `{what}`");
            sleep(Duration::from_millis(20));
        }
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.path().join(file)).unwrap_or_default()
    }

    fn wait_for(&mut self, start: &str, index: usize) -> Vec<String> {
        self.wait_until(start, |clearing| clearing.all(start).into_iter().nth(index))
    }
}

/// This kills the program, as `kill -9` does.
impl Drop for Clearing {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        // The test harness shows this output only if the test failed.
        println!("{}{}", self.read("events.txt"), self.printed());
    }
}
