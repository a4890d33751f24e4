//! The `bank` commands.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use loop_audio::{Problem, note_library};

use crate::{
    Result,
    outputs::Outputs,
    report::{self, count},
};

#[derive(Subcommand)]
pub enum Bank {
    /// Report each fallback that a bank uses, and each sound that has no source
    Check {
        /// The bank, or the name of a built-in one
        #[arg(value_name = "NAME|BANK.ron")]
        input: PathBuf,
    },
    /// Write a bank with its presets and samples as one file
    Pack {
        /// The bank, or the name of a built-in one
        #[arg(value_name = "NAME|BANK.ron")]
        input: PathBuf,
        /// The pack to write
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
    },
}

impl Bank {
    pub fn run(self) -> Result {
        match self {
            Self::Check { input } => {
                let bank = load(&input)?;
                let fallbacks = count(bank.report().len(), "warning");
                report::say(Problem::in_file(input, format!("{}; {fallbacks}", contents(&bank))));
            }
            Self::Pack { input, output } => {
                let bank = load(&input)?;
                let pack = bank.pack()?;
                let mut outputs = Outputs::protecting(bank.files());
                outputs.stage_as(&output, "pack")?.write(&pack)?;
                outputs.commit()?;
                let size = count(pack.len(), "byte");
                report::wrote(&output, format!("{}; {size}", contents(&bank)));
            }
        }
        Ok(())
    }
}

fn load(input: &Path) -> Result<note_library::Bank> {
    let bank = match input.to_str() {
        Some(name) if !input.is_file() => note_library::Bank::named(name, ""),
        _ => note_library::Bank::load(input),
    }?;
    bank.report().iter().for_each(|fallback| report::say(format_args!("warning: {fallback}")));
    Ok(bank)
}

fn contents(bank: &note_library::Bank) -> String {
    let instruments = count(bank.instruments().len(), "instrument");
    let (cues, schemes) = (count(bank.cues().len(), "cue"), count(bank.schemes().len(), "scheme"));
    format!("{instruments}, {cues}, {schemes}")
}
