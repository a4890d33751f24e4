//! Collects what an import skips or changes, and sums it up in a few lines.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
};

use crate::{Draft, Place, Problem};

/// The most warnings that are kept. A file that is not SFZ at all has one on every line.
const MAX_WARNINGS: usize = 1000;
/// The most names in one line of the summary.
const MAX_NAMES: usize = 12;

/// Parts of the names of opcodes that are not carried over, but that change nothing about a note
/// that is played with the wheels at rest.
#[rustfmt::skip]
const INAUDIBLE: &[&str] = &[
    "label", "hint_", "image", "_quality", "sw_lokey", "sw_hikey", "sw_up", "lochan", "hichan",
    "bend", "chanaft", "polyaft", "_smoothcc", "_stepcc", "_points", "_dynamic", "sustain_sw",
    "sustain_cc", "sustain_lo", "sostenuto", "rt_dead", "output", "md5",
];

#[derive(Default)]
pub struct Report {
    pub draft: Draft,
    /// How often each opcode was skipped.
    skipped: BTreeMap<String, usize>,
    fixed_controllers: BTreeSet<u16>,
    unlisted_warnings: usize,
}

impl Report {
    /// Adds a warning. Warnings of one kind have the same cause, so that they can be grouped.
    pub fn warn(&mut self, place: &dyn Fn() -> Place, cause: impl Display) {
        if self.draft.warnings.len() < MAX_WARNINGS {
            self.draft.warnings.push(Problem::at(place(), cause));
        } else {
            self.unlisted_warnings += 1;
        }
    }

    /// Counts an opcode that is not carried over. If that may be heard, it gets one warning, at the
    /// place where it is first written.
    pub fn skip_opcode(&mut self, name: &str, place: &dyn Fn() -> Place) {
        // A file may label a hundred controllers, and one name will do for them all.
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_numbered = stem.len() < name.len() && !is_audible(name);
        let name = if is_numbered { format!("{stem}N") } else { name.into() };
        if is_audible(&name) && !self.skipped.contains_key(&name) {
            self.warn(place, format_args!("\"{name}\" is misspelt, misplaced or not supported"));
        }
        *self.skipped.entry(name).or_default() += 1;
    }

    /// Notes a controller that some opcode does not follow.
    pub fn fix_controller(&mut self, number: u16) {
        self.fixed_controllers.insert(number);
    }

    /// Adds the summary to the draft, with the things that may be heard first.
    pub fn finish(mut self) -> Draft {
        let mut skipped = Vec::from_iter(self.skipped);
        skipped.sort_by_key(|(_, count)| Reverse(*count));
        let opcodes = |audible: bool| -> Vec<String> {
            let chosen = skipped.iter().filter(|(name, _)| is_audible(name) == audible);
            chosen.map(|(name, count)| format!("{name} ({count})")).collect()
        };
        let controllers = self.fixed_controllers.iter().map(u16::to_string).collect();
        for (heading, names) in [
            ("opcodes not carried over", opcodes(true)),
            ("controllers that some opcodes take at their defaults", controllers),
            ("opcodes skipped that do not change a plain note", opcodes(false)),
        ] {
            let (listed, others) = names.split_at(names.len().min(MAX_NAMES));
            let others = (!others.is_empty()).then(|| format!(" and {} more", others.len()));
            if !listed.is_empty() {
                let (listed, others) = (listed.join(", "), others.unwrap_or_default());
                self.draft.decide(format!("{heading}: {listed}{others}"));
            }
        }
        if self.unlisted_warnings > 0 {
            self.draft.decide(format!("further warnings, not listed: {}", self.unlisted_warnings));
        }
        self.draft
    }
}

fn is_audible(opcode: &str) -> bool {
    !INAUDIBLE.iter().any(|part| opcode.contains(part))
}
