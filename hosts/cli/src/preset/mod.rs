//! The `preset` commands.

use clap::Subcommand;

use crate::Result;

#[derive(Subcommand)]
pub enum Preset {}

impl Preset {
    pub fn run(self) -> Result {
        match self {}
    }
}
