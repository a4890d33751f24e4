//! The part of `preset import` that lists a SoundFont's programs, or imports one.

use std::{
    io::{Write, stdout},
    path::Path,
};

use clap::Args;
use loop_audio::{Problem, note_library::SoundFont};

use crate::{Result, draft, report};

#[derive(Args)]
pub struct Choice {
    /// A SoundFont's program, counted from 0 [default: list the programs]
    #[arg(long, value_name = "N", requires = "output")]
    program: Option<u16>,
    /// A SoundFont's bank, where 128 has the drum kits [default: 0]
    #[arg(long, value_name = "N")]
    bank: Option<u16>,
}

impl Choice {
    /// Returns whether the input is a SoundFont, or the options say that it should be.
    pub fn applies_to(&self, input: &Path) -> bool {
        self.program.or(self.bank).is_some() || SoundFont::recognises(input)
    }

    pub fn run(&self, input: &Path, output: Option<&Path>) -> Result {
        let font = SoundFont::open(input)?;
        if let Some((program, output)) = self.program.zip(output) {
            return draft::save(&font.import(self.bank.unwrap_or(0), program, output)?, output);
        }
        let programs = font.programs().iter().filter(|it| self.bank.is_none_or(|b| b == it.bank));
        let lines: Vec<_> = programs.map(|program| format!("{program}\n")).collect();
        // A closed stdout only means that the reader has seen enough.
        let _ = write!(stdout(), "bank program  name\n{}", lines.concat());
        let count = report::count(lines.len(), "program");
        let hint = format!("{count}; to write a preset, choose one with --program");
        let hint = Problem::in_file(input, hint);
        if output.is_some() {
            return Err(hint.into());
        }
        report::say(hint);
        Ok(())
    }
}
