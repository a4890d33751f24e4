//! Writes a WAV file for each stem, piece by piece, with only one file open at a time. The files
//! are staged in a temporary folder, and moved into place once they are all complete.

mod folder;
mod names;
mod reopening_file;

use std::{
    io::{self, BufWriter},
    path::{Path, PathBuf},
};

use folder::Folder;
pub use folder::StagedStems;
use loop_audio::{Song, Stem, StemSource, WavWriter};
use reopening_file::ReopeningFile;

use crate::{
    Result,
    outputs::{Outputs, cannot_write},
    wav,
};

/// The number of bytes that a stem buffers before its file is opened and written.
const BATCH_BYTES: usize = 1 << 17;
const SILENCE: &[f32] = &[0.0; 4096];

pub struct StemFiles {
    folder: Folder,
    rate: u32,
    files: Vec<StemFile>,
}

struct StemFile {
    source: StemSource,
    staged: PathBuf,
    wav: WavWriter<BufWriter<ReopeningFile>>,
}

impl StemFiles {
    /// Creates the folder if necessary. A new folder is removed again unless the stems are
    /// committed.
    pub fn new(folder: &Path, rate: u32) -> Result<Self> {
        Ok(Self {
            folder: Folder::open(folder).map_err(cannot_write(folder))?,
            rate,
            files: vec![],
        })
    }

    /// Appends a piece to each stem. `frames` is the stems' total length afterwards.
    pub fn write(&mut self, stems: &[Stem], frames: u64) -> Result {
        let mut write = |index: usize, stem: &Stem| -> io::Result<()> {
            if index == self.files.len() {
                let staged = self.folder.stage().join(index.to_string());
                let silence = (2 * frames as usize).saturating_sub(stem.audio.len());
                self.files.push(StemFile::create(stem.source.clone(), staged, self.rate, silence)?);
            }
            self.files[index].wav.write(&stem.audio)
        };
        let written = stems.iter().enumerate().try_for_each(|(index, stem)| write(index, stem));
        Ok(written.map_err(cannot_write(self.folder.path()))?)
    }

    /// Finishes and names the files, and checks that nothing in the folder is in their way.
    pub fn finish(&mut self, song: &Song, outputs: &Outputs) -> Result<StagedStems<'_>> {
        let mut names = names::Names::default();
        let named = self.files.iter_mut().map(|file| {
            file.wav.flush()?;
            Ok((file.staged.clone(), names.next(&file.source, song)))
        });
        let named = named.collect::<io::Result<_>>();
        let staged = named.and_then(|named| self.folder.prepare(named, outputs));
        Ok(staged.map_err(cannot_write(self.folder.path()))?)
    }
}

impl StemFile {
    /// Creates a stem's file. It begins with `silence` zero samples, for a stem that first sounds
    /// late.
    fn create(source: StemSource, staged: PathBuf, rate: u32, silence: usize) -> io::Result<Self> {
        let file = BufWriter::with_capacity(BATCH_BYTES, ReopeningFile::create(staged.clone())?);
        let mut wav = WavWriter::new(file, wav::STEREO, rate)?;
        for start in (0..silence).step_by(SILENCE.len()) {
            wav.write(&SILENCE[..SILENCE.len().min(silence - start)])?;
        }
        Ok(Self { source, staged, wav })
    }
}
