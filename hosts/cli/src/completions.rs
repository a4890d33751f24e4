use std::io::{Write, stdout};

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::{Command, Result};

#[derive(Args)]
pub struct Completions {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result {
        // `generate` panics if a write fails, so it gets a buffer.
        let mut script = vec![];
        clap_complete::generate(self.shell, &mut Command::command(), "loopwood", &mut script);
        Ok(stdout().write_all(&script)?)
    }
}
