use std::{
    io::{Write, stdout},
    path::PathBuf,
};

use clap::Args;
use loop_audio::{
    Problem,
    note_library::{PresetCheck, Severity},
};

use crate::{Result, report};

#[derive(Args)]
pub struct Check {
    /// A built-in preset's name, or a preset file
    #[arg(value_name = "NAME|PRESET.ron")]
    preset: PathBuf,
    /// List each problem, even if many have the same cause
    #[arg(long)]
    all: bool,
}

impl Check {
    pub fn run(self) -> Result {
        let check = PresetCheck::of(&self.preset)?;
        // Ignore a closed stdout, because the findings must still be reported.
        let _ = writeln!(stdout(), "{}", check.key_map);
        let findings = if self.all { &check.findings } else { &check.summary };
        findings.iter().for_each(|finding| report::say(format_args!("{finding}\n")));

        let [errors, warnings] = [Severity::Error, Severity::Warning].map(|it| check.count(it));
        let counts =
            [report::count(errors, "error"), report::count(warnings, "warning")].join(", ");
        let verdict = match (errors, warnings) {
            (0, 0) => "no problems".into(),
            (PresetCheck::MAX_FINDINGS.., _) => format!("stopped after {counts}"),
            _ => counts,
        };
        let verdict = Problem::in_file(&self.preset, verdict);
        if errors > 0 {
            return Err(verdict.into());
        }
        report::say(verdict);
        Ok(())
    }
}
