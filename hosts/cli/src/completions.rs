use std::io::{Write, stdout};

use clap::{Args, CommandFactory, ValueHint};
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
        // `generate` panics if a write fails, so it writes to a buffer and not to stdout.
        let mut script = vec![];
        clap_complete::generate(
            self.shell,
            &mut with_file_hints(Command::command()),
            "loopwood",
            &mut script,
        );
        Ok(stdout().write_all(&script)?)
    }
}

/// Marks every path argument as a file path. Without this hint, bash splits a file name at its
/// spaces and does not complete inside a folder.
fn with_file_hints(command: clap::Command) -> clap::Command {
    let hint = |arg: clap::Arg| match arg.get_value_hint() {
        ValueHint::AnyPath => arg.value_hint(ValueHint::FilePath),
        _ => arg,
    };
    command.mut_args(hint).mut_subcommands(with_file_hints)
}
