//! The `preset` commands, which check, bake, scan and import presets. Each has its own module.

mod bake;
mod check;
mod import;
mod scan;
mod soundfont;

use clap::Subcommand;

use crate::Result;

#[derive(Subcommand)]
pub enum Preset {
    /// Report every problem in a preset, and draw its keys
    Check(check::Check),
    /// Render an instrument to one WAV file for each note, with a preset
    Bake(bake::Bake),
    /// Make a preset from a folder of samples
    Scan(scan::Scan),
    /// Make a preset from an SFZ file, a SoundFont or a Hydrogen drum kit
    Import(import::Import),
}

impl Preset {
    pub fn run(self) -> Result {
        match self {
            Self::Check(check) => check.run(),
            Self::Bake(bake) => bake.run(),
            Self::Scan(scan) => scan.run(),
            Self::Import(import) => import.run(),
        }
    }
}
