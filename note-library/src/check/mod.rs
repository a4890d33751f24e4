//! Checks a preset file, and reports every problem instead of stopping at the first.
//!
//! The checks cover the text, the coverage of keys and velocities, and the sound of each sample.

mod coverage;
mod finding;
mod key_map;
mod sound;

use std::path::Path;

pub use finding::{Finding, Severity};

use crate::{Problem, RonFile, preset::PartialPreset};

/// Every problem in a preset file, and a map of the preset's keys.
///
/// ```no_run
/// let check = note_library::PresetCheck::of("piano.ron")?;
/// check.findings.iter().for_each(|finding| eprintln!("{finding}"));
/// print!("{}", check.key_map);
/// # Ok::<(), note_library::Problem>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct PresetCheck {
    /// The problems, in the order of the file.
    pub findings: Vec<Finding>,
    /// The map of keys, as lines of plain text at most 80 columns wide. It is empty if no key could
    /// be read.
    pub key_map: String,
}

impl PresetCheck {
    /// The most findings that one check gives.
    pub const MAX_FINDINGS: usize = 1000;

    /// Reads a preset and decodes each of its samples. Fails only if the file cannot be read.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Problem> {
        let file = RonFile::read(path)?;
        let (preset, errors) = PartialPreset::read(&file, Self::MAX_FINDINGS);
        let mut found: Vec<_> = errors.into_iter().map(|error| (Severity::Error, error)).collect();
        if let Some(preset) = &preset {
            found.extend(sound::faults(preset));
            found.extend(coverage::faults(preset).into_iter().map(|it| (Severity::Warning, it)));
        }
        // If there are too many findings, warnings are dropped before errors.
        found.sort_by_key(|(severity, _)| *severity);
        found.truncate(Self::MAX_FINDINGS);
        found.sort_by_key(|(_, problem)| problem.place.position);
        found.dedup();

        let lines: Vec<_> = file.text().lines().collect();
        let findings = found.into_iter().map(|(severity, it)| Finding::new(severity, it, &lines));
        let key_map = preset.as_ref().map(key_map::draw).unwrap_or_default();
        Ok(Self { findings: findings.collect(), key_map })
    }

    /// Counts the findings of one severity. A preset with no errors can be played.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}
