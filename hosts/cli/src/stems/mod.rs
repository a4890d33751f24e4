//! A WAV file for each stem, written piece by piece with one file open at a time.

mod folder;
mod names;

use std::{
    io,
    path::{Path, PathBuf},
};

pub use folder::Delivery;
use folder::Folder;
use hound::WavWriter;
use loop_audio::{Song, Stem, StemSource};

use crate::{
    Result,
    outputs::{Outputs, cannot_write},
    wav,
};

/// The samples that a stem gathers before its file is opened for them.
const BATCH: usize = 1 << 15;

pub struct StemFiles {
    folder: Folder,
    rate: u32,
    files: Vec<StemFile>,
}

struct StemFile {
    source: StemSource,
    staged: PathBuf,
    pending: Vec<f32>,
}

impl StemFiles {
    /// Makes the folder if need be. It goes again unless the stems are delivered.
    pub fn new(folder: &Path, rate: u32) -> Result<Self> {
        Ok(Self {
            folder: Folder::open(folder).map_err(cannot_write(folder))?,
            rate,
            files: vec![],
        })
    }

    /// Adds a piece of each stem, which brings them to `frames` in all.
    pub fn write(&mut self, stems: &[Stem], frames: u64) -> Result {
        let mut write = |index: usize, stem: &Stem| -> hound::Result<()> {
            if index == self.files.len() {
                let staged = self.folder.stage().join(index.to_string());
                let mut wav = WavWriter::create(&staged, wav::spec(self.rate))?;
                (stem.audio.len() as u64..2 * frames).try_for_each(|_| wav.write_sample(0f32))?;
                wav.finalize()?;
                self.files.push(StemFile { source: stem.source.clone(), staged, pending: vec![] });
            }
            stem.audio.chunks(BATCH).try_for_each(|batch| self.files[index].push(batch))
        };
        let written = stems.iter().enumerate().try_for_each(|(index, stem)| write(index, stem));
        Ok(written.map_err(cannot_write(self.folder.path()))?)
    }

    /// Completes and names the files, and checks that the folder can take them.
    pub fn finish(&mut self, song: &Song, outputs: &Outputs) -> Result<Delivery<'_>> {
        let mut names = names::Names::default();
        let named = self.files.iter_mut().map(|file| {
            file.flush().map_err(io::Error::other)?;
            Ok((file.staged.clone(), names.next(&file.source, song)))
        });
        let named = named.collect::<io::Result<_>>();
        let delivery = named.and_then(|named| self.folder.prepare(named, outputs));
        Ok(delivery.map_err(cannot_write(self.folder.path()))?)
    }
}

impl StemFile {
    fn push(&mut self, audio: &[f32]) -> hound::Result<()> {
        self.pending.extend(audio);
        if self.pending.len() < BATCH { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> hound::Result<()> {
        let mut wav = WavWriter::append(&self.staged)?;
        wav::write(&mut wav, &std::mem::take(&mut self.pending))?;
        wav.finalize()
    }
}
