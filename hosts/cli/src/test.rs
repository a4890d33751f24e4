//! Runs scripts as tests.

use std::{
    io::{Write, stdout},
    path::{Path, PathBuf},
};

use clap::Args;
use loop_audio::{Action, Playable, Problem, Script, ScriptTest, note_library::RonFile};
use walkdir::WalkDir;

use crate::{Result, report};

#[derive(Args)]
pub struct Test {
    /// Scripts, and folders to search for scripts that have Expect steps
    #[arg(value_name = "SCRIPT.ron|FOLDER", required = true)]
    paths: Vec<PathBuf>,
}

impl Test {
    pub fn run(self) -> Result {
        let mut scripts = vec![];
        for path in &self.paths {
            scripts.extend(if path.is_dir() { scripts_in(path)? } else { vec![path.clone()] });
        }
        let mut failed = 0;
        for path in &scripts {
            let (passed, lines) = match run_script(path) {
                Ok(test) => (test.failures().count() == 0, describe(path, &test)),
                Err(error) => (false, error.to_string()),
            };
            failed += usize::from(!passed);
            // Ignore a closed stdout, because the exit status must still be right.
            let _ = writeln!(stdout(), "{} {lines}", if passed { "ok  " } else { "FAIL" });
        }
        let all = report::count(scripts.len(), "script");
        if failed > 0 {
            return Err(format!("{failed} of {all} failed").into());
        }
        report::say(format_args!("{all} passed"));
        Ok(())
    }
}

/// Returns the RON files under a folder that mention `Expect`. They are chosen by their text, so
/// that presets and songs are passed over, and a broken test is not.
fn scripts_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut scripts = vec![];
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let path = entry?.into_path();
        let is_ron =
            path.is_file() && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron"));
        if is_ron && mentions_expectation(RonFile::read(&path)?.text()) {
            scripts.push(path);
        }
    }
    if scripts.is_empty() {
        return Err(Problem::in_file(folder, "it holds no script with an Expect step").into());
    }
    Ok(scripts)
}

fn run_script(path: &Path) -> Result<ScriptTest> {
    let expects =
        |script: &Script| script.steps.iter().any(|it| matches!(it.action, Action::Expect(_)));
    match Playable::load(path)? {
        Playable::Script(script) if expects(&script) => Ok(ScriptTest::run(script)?),
        _ => Err(Problem::in_file(path, "it has no Expect step, so it tests nothing").into()),
    }
}

fn describe(path: &Path, test: &ScriptTest) -> String {
    let (all, failed) = (test.outcomes.len(), test.failures().count());
    let summary = format!("{} of {} met", all - failed, report::count(all, "expectation"));
    test.failures().fold(Problem::in_file(path, summary).to_string(), |lines, failure| {
        let cause = format!("expected {}, got {}", failure.expected, failure.got);
        let problem = match failure.place.clone() {
            Some(place) => Problem::at(place, cause),
            None => Problem::in_file(path, cause),
        };
        format!("{lines}\n     {problem}")
    })
}

/// Whether the text has an `Expect` step. RON allows white space before the bracket.
fn mentions_expectation(text: &str) -> bool {
    text.split("Expect").skip(1).any(|rest| rest.trim_start().starts_with('('))
}
