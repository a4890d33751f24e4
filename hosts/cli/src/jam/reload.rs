//! Reloads an instrument's preset whenever it is saved.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver},
    time::SystemTime,
};

use loop_audio::{Error, Instrument, Preset};

use super::worker::Worker;

pub struct Reloader {
    outcomes: Receiver<Result<(), Error>>,
    _worker: Worker,
}

impl Reloader {
    pub fn watch(path: PathBuf, instrument: Instrument) -> Self {
        let (sender, outcomes) = mpsc::channel();
        let mut loaded = revision(&path);
        let mut seen = loaded;
        let job = move || {
            // Reload only when two polls in a row agree. This skips a file that is still being
            // written, or is briefly missing during a rename.
            let earlier = std::mem::replace(&mut seen, revision(&path));
            if seen == earlier && seen != loaded {
                loaded = seen;
                let preset = Preset::load(&path).map_err(Error::from);
                let _ = sender.send(preset.and_then(|preset| instrument.set_preset(preset)));
            }
        };
        Self { outcomes, _worker: Worker::repeat(job) }
    }

    /// Returns the result of the latest reload, if there has been one since the last call.
    pub fn outcome(&self) -> Option<Result<(), Error>> {
        self.outcomes.try_iter().last()
    }
}

fn revision(path: &Path) -> Option<(SystemTime, u64)> {
    let file = fs::metadata(path).ok()?;
    Some((file.modified().ok()?, file.len()))
}
