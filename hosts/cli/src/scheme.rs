//! The `scheme` commands.

use std::path::PathBuf;

use clap::Subcommand;
use loop_audio::note_library::import_schemes;

use crate::{Result, draft};

#[derive(Subcommand)]
pub enum Scheme {
    /// Make a bank from a scheme index and a scheme list
    Import {
        /// The schemes' names and first keys
        #[arg(value_name = "SCHEMEINDEX.mes")]
        index: PathBuf,
        /// The schemes' lines
        #[arg(value_name = "SCHEMELIST.mes")]
        list: PathBuf,
        /// The bank to write
        #[arg(short, long, value_name = "OUT.ron")]
        output: PathBuf,
    },
}

impl Scheme {
    pub fn run(self) -> Result {
        let Self::Import { index, list, output } = self;
        draft::save(&import_schemes(index, list, &output)?, &output)
    }
}
