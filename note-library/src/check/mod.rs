//! Checks a preset file, and reports every problem instead of stopping at the first.
//!
//! The checks cover the text, the coverage of keys and velocities, the conditions that choose
//! between zones, and the sound of each sample.

mod conditions;
mod coverage;
mod finding;
mod key_map;
mod overlap;
mod slips;
mod sound;
mod unused;

use std::{collections::HashSet, path::Path};

pub use finding::{Finding, Severity};

use loopwood_presets::PRESETS;

use crate::{
    Problem, RonFile,
    assets::Store,
    preset::{PartialPreset, read_file},
    summarise,
};

/// Every problem in a preset file, and a map of the preset's keys.
///
/// ```no_run
/// let check = note_library::PresetCheck::of("piano.ron")?;
/// check.summary.iter().for_each(|finding| eprintln!("{finding}"));
/// print!("{}", check.key_map);
/// # Ok::<(), note_library::Problem>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct PresetCheck {
    /// The problems, in the order of the file.
    pub findings: Vec<Finding>,
    /// The same problems, [summarised](summarise). Errors come first, and then the warnings that
    /// are most likely to be heard.
    pub summary: Vec<Finding>,
    /// The map of keys, as lines of plain text at most 80 columns wide. It is empty if no key could
    /// be read.
    pub key_map: String,
    errors: usize,
    warnings: usize,
}

impl PresetCheck {
    /// The most `findings` that one check gives. Reading stops after this many errors.
    pub const MAX_FINDINGS: usize = 1000;

    /// Reads a preset and decodes each of its samples. Fails only if the file cannot be read.
    /// If there is no such file, `path` may be the name of a built-in preset.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Problem> {
        let path = path.as_ref();
        let builtin = || RonFile::builtin("preset", &PRESETS, path.to_str()?).ok();
        let file = read_file(&Store::Disk, path)
            .or_else(|problem| builtin().map(|(file, _)| file).ok_or(problem))?;
        let (preset, mut errors) = PartialPreset::read(&file, Self::MAX_FINDINGS);
        let mut warnings = Vec::new();
        if let Some(preset) = &preset {
            warnings.extend(coverage::faults(preset));
            warnings.extend(conditions::faults(preset));
            warnings.extend(slips::faults(preset));
            warnings.extend(overlap::faults(preset));
            sound::add_faults(preset, &mut errors, &mut warnings);
            warnings.extend(unused::faults(preset));
        }
        let [errors, warnings] = [errors, warnings].map(without_repeats);

        let lines: Vec<_> = file.text().lines().collect();
        let list = |errors: &[Problem], warnings: &[Problem]| {
            let errors = errors.iter().map(|it| (Severity::Error, it));
            // If there are too many findings, warnings are dropped before errors.
            let all = errors.chain(warnings.iter().map(|it| (Severity::Warning, it)));
            let kept = all.take(Self::MAX_FINDINGS);
            Vec::from_iter(kept.map(|(severity, it)| Finding::new(severity, it.clone(), &lines)))
        };
        let mut findings = list(&errors, &warnings);
        findings.sort_by_key(|finding| finding.problem.place.position);
        Ok(Self {
            findings,
            summary: list(&summarise(&errors), &summarise(&warnings)),
            key_map: preset.as_ref().map(key_map::draw).unwrap_or_default(),
            errors: errors.len(),
            warnings: warnings.len(),
        })
    }

    /// Counts the problems of one severity, including any that `findings` has no room for. A preset
    /// with no errors can be played.
    pub fn count(&self, severity: Severity) -> usize {
        match severity {
            Severity::Error => self.errors,
            Severity::Warning => self.warnings,
        }
    }
}

/// Keeps one of each problem. An entry that makes several zones would repeat its problems.
fn without_repeats(mut problems: Vec<Problem>) -> Vec<Problem> {
    let mut seen = HashSet::new();
    problems.retain(|problem| seen.insert((problem.place.position, problem.cause.clone())));
    problems
}
