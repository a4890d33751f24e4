//! `preset import`: an SFZ file to a preset.

use std::path::PathBuf;

use clap::Args;
use loop_audio::note_library::import_sfz;

use crate::{Result, draft};

#[derive(Args)]
pub struct Import {
    /// The SFZ file
    #[arg(value_name = "IN.sfz")]
    input: PathBuf,
    /// The preset to write
    #[arg(short, long, value_name = "PRESET.ron")]
    output: PathBuf,
}

impl Import {
    pub fn run(self) -> Result {
        draft::save(&import_sfz(&self.input, &self.output)?, &self.output)
    }
}
