//! Times each feature through each interface, on a usual job and on one ten times its size.
//!
//! `scripts/bench features` builds the programs that this runs. Its arguments are words, and only
//! rows whose feature or interface contains one of them are measured.

mod calls;
mod commands;
mod inputs;
mod table;
mod usage;

use std::{env, path::Path, process::Command};

use table::Cost;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The factors by which the usual job and the large job are scaled.
const SCALES: [usize; 2] = [1, 10];

/// The interfaces that have a program of their own, and the variable that holds its path.
const HOSTS: [(&str, &str); 3] =
    [("C", "FEATURES_C"), ("C#", "FEATURES_CSHARP"), ("Bevy, unoptimised", "FEATURES_BEVY")];

fn main() -> Result<()> {
    let words: Vec<_> = env::args().skip(1).collect();
    if let Some((usage::FLAG, command)) = words.split_first().map(|(it, rest)| (&**it, rest)) {
        return usage::report(command);
    }
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|it| name.contains(it));
    let root = env::var("FEATURES_FOLDER").map_err(|_| "run this with scripts/bench features")?;
    let folders = SCALES.map(|scale| Path::new(&root).join(scale.to_string()));
    let [usual, large] = [0, 1].map(|size| (&*folders[size], SCALES[size]));
    for (folder, scale) in [usual, large] {
        inputs::write(folder, scale)?;
    }

    table::print_head();
    for row in commands::ROWS.iter().filter(|row| is_wanted("Command") || is_wanted(row.feature)) {
        table::print("Command", &[row.measure(usual)?], &[row.measure(large)?]);
    }
    if is_wanted("Rust") {
        table::print("Rust", &calls::measure(usual)?, &calls::measure(large)?);
    }
    for (interface, variable) in HOSTS.into_iter().filter(|(name, _)| is_wanted(name)) {
        let Ok(program) = env::var(variable) else { continue };
        table::print(interface, &run_host(&program, usual)?, &run_host(&program, large)?);
    }
    Ok(())
}

/// A folder of inputs, and the factor by which they are scaled.
type Inputs<'a> = (&'a Path, usize);

/// Runs a program that prints a feature, a job and CPU seconds on each line, between tabs.
fn run_host(program: &str, (folder, scale): Inputs) -> Result<Vec<Cost>> {
    let printed = output_of(Command::new(program).arg(scale.to_string()).current_dir(folder))?;
    let cost = |line: &str| match line.split('\t').collect::<Vec<_>>()[..] {
        [feature, job, seconds] => Ok(Cost::new(feature, job, seconds.parse()?)),
        _ => Err(format!("{program} printed {line:?}").into()),
    };
    printed.lines().map(cost).collect()
}

/// Runs a command that must succeed, and returns what it printed.
fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
