//! The `sample` commands. `sample decode` writes an audio file as the library reads it, and
//! describes it.

use std::path::PathBuf;

use clap::Subcommand;
use loop_audio::note_library::{SampleReader, pitch_name};

use crate::{
    Result,
    outputs::{Outputs, Target},
    report::{self, count},
    wav::WavFile,
};

const BLOCK_FRAMES: usize = 1 << 14;

#[derive(Subcommand)]
pub enum Sample {
    /// Decode an audio file as the library does, and write it as float WAV
    Decode {
        /// WAV, AIFF, FLAC, Ogg Vorbis, MP3, 8SVX, a DMX lump or a WAD
        #[arg(value_name = "IN")]
        input: PathBuf,
        /// The sound to take from a WAD, such as DSPISTOL
        #[arg(long, value_name = "NAME")]
        lump: Option<String>,
        /// The file to write
        #[arg(short, long, value_name = "OUT.wav")]
        output: PathBuf,
    },
}

impl Sample {
    pub fn run(self) -> Result {
        let Self::Decode { input, lump, output } = self;
        let mut reader = SampleReader::from_file(&input, lump.as_deref())?;
        let mut outputs = Outputs::protecting([input.as_path()]);
        let target = outputs.stage_as(&output, "wav")?;
        write(&mut reader, target)?;
        outputs.commit()?;
        reader.warnings().iter().for_each(|warning| report::warning(&input, warning));
        if reader.rate().fract() != 0.0 {
            let rate = reader.rate().round();
            report::warning(&output, format_args!("a WAV's rate is whole, so it says {rate} Hz"));
        }
        report::wrote(&output, describe(&reader));
        Ok(())
    }
}

fn write(reader: &mut SampleReader, target: Target) -> Result {
    let mut wav = WavFile::for_sample(target, reader)?;
    let mut block = vec![Vec::new(); reader.channels()];
    while let frames @ 1.. = reader.read(BLOCK_FRAMES, &mut block)? {
        let values = (0..frames).flat_map(|frame| block.iter().map(move |channel| channel[frame]));
        wav.write(&Vec::from_iter(values))?;
        block.iter_mut().for_each(Vec::clear);
    }
    wav.finish()
}

fn describe(reader: &SampleReader) -> String {
    let looped = reader
        .sustain_loop()
        .map_or("no loop".into(), |frames| format!("loop {} to {}", frames.start, frames.end));
    let root = reader.root_key().map_or("no root key".into(), |root| {
        format!("root key {} ({}) {:+.0} cents", pitch_name(root.key), root.key.get(), root.cents)
    });
    let (channels, frames) = (count(reader.channels(), "channel"), count(reader.frames(), "frame"));
    format!(
        "from {}, {} Hz, {channels}, {frames}, {looped}, {root}",
        reader.format(),
        reader.rate()
    )
}
