//! `preset import`: an SFZ file to a preset.

use std::path::PathBuf;

use clap::Args;
use loop_audio::note_library::{import_hydrogen, import_sfz, is_hydrogen_kit};

use crate::{Result, draft};

#[derive(Args)]
pub struct Import {
    /// An SFZ file, or a Hydrogen kit's folder or archive
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The preset to write
    #[arg(short, long, value_name = "PRESET.ron")]
    output: PathBuf,
}

impl Import {
    pub fn run(self) -> Result {
        if is_hydrogen_kit(&self.input) {
            return draft::save(&import_hydrogen(&self.input, &self.output)?, &self.output);
        }
        draft::save(&import_sfz(&self.input, &self.output)?, &self.output)
    }
}
