//! `preset scan`: a folder of samples to a preset.

use std::path::PathBuf;

use clap::Args;
use loop_audio::{
    Key,
    note_library::{self, parse_key},
};

use crate::{Result, draft};

#[derive(Args)]
pub struct Scan {
    /// The folder of samples
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The preset to write
    #[arg(short, long, value_name = "PRESET.ron")]
    output: PathBuf,
    /// The note name that the file names use for MIDI key 60 [default: found from the samples'
    /// pitch]
    #[arg(long, value_name = "C3|C4|C5", value_parser = middle_c)]
    middle_c: Option<Key>,
    /// The instrument to take from a folder that holds several
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// Copy a keyboard's samples here, named like triangle-3-0-C.ogg, and play the copies
    #[arg(long, value_name = "DIR")]
    copy_to: Option<PathBuf>,
}

impl Scan {
    pub fn run(self) -> Result {
        let Self { folder, output, middle_c, only, copy_to } = self;
        let scan = note_library::Scan { middle_c, only, copy_to };
        draft::save(&scan.run(folder, &output)?, &output)
    }
}

fn middle_c(text: &str) -> std::result::Result<Key, &'static str> {
    parse_key(text).filter(|key| [48, 60, 72].contains(&key.get())).ok_or("expected C3, C4 or C5")
}
