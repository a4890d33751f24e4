//! The file that a render's mix is written to, in the format that its extension names.

mod opus;

use std::{
    fs::File,
    io::BufWriter,
    path::{Path, PathBuf},
};

use flac_codec::encode::{FlacSampleWriter, Options};

use self::opus::OpusFile;
use crate::{
    Result,
    outputs::{Target, cannot_write, extension_of},
    wav::{STEREO, WavFile},
};

const FLAC_BITS: u32 = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Wav,
    Flac,
    Opus,
}

impl Format {
    /// Returns the format for a path. Any extension but `flac` and `opus` means WAV.
    pub fn of(path: &Path) -> Self {
        let is_named = |format: &Self| format.extension() == extension_of(path);
        [Self::Flac, Self::Opus].into_iter().find(is_named).unwrap_or(Self::Wav)
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Wav => "wav",
            Self::Flac => "flac",
            Self::Opus => "opus",
        }
    }

    /// Returns whether the format can hold audio of this rate.
    pub fn has_rate(self, rate: u32) -> bool {
        self != Self::Opus || opus::RATES.contains(&rate)
    }
}

pub struct MixFile {
    path: PathBuf,
    encoder: Encoder,
}

enum Encoder {
    Wav(WavFile),
    Flac(Box<FlacSampleWriter<BufWriter<File>>>),
    Opus(Box<OpusFile<BufWriter<File>>>),
}

impl MixFile {
    pub fn new(target: Target, rate: u32) -> Result<Self> {
        let path = target.path.clone();
        let encoder = match Format::of(&path) {
            Format::Wav => Encoder::Wav(WavFile::new(target, STEREO, rate)?),
            Format::Flac => {
                let flac = FlacSampleWriter::new(
                    BufWriter::new(target.file),
                    Options::default(),
                    rate,
                    FLAC_BITS,
                    STEREO as u8,
                    None,
                );
                Encoder::Flac(flac.map_err(cannot_write(&path))?.into())
            }
            Format::Opus => Encoder::Opus(
                OpusFile::new(BufWriter::new(target.file), rate)
                    .map_err(cannot_write(&path))?
                    .into(),
            ),
        };
        Ok(Self { path, encoder })
    }

    pub fn write(&mut self, stereo: &[f32]) -> Result {
        match &mut self.encoder {
            Encoder::Wav(wav) => wav.write(stereo),
            Encoder::Flac(flac) => {
                let full_scale = (1 << (FLAC_BITS - 1)) as f32;
                let whole = |sample: &f32| {
                    (sample * full_scale).round().clamp(-full_scale, full_scale - 1.0) as i32
                };
                Ok(flac
                    .write(&Vec::from_iter(stereo.iter().map(whole)))
                    .map_err(cannot_write(&self.path))?)
            }
            Encoder::Opus(opus) => Ok(opus.write(stereo).map_err(cannot_write(&self.path))?),
        }
    }

    pub fn finish(self) -> Result {
        match self.encoder {
            Encoder::Wav(wav) => wav.finish(),
            Encoder::Flac(flac) => Ok(flac.finalize().map_err(cannot_write(&self.path))?),
            Encoder::Opus(opus) => Ok(opus.finish().map_err(cannot_write(&self.path))?),
        }
    }
}
