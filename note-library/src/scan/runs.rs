//! Writes notes whose files are named alike as one pattern.

use loop_core::Key;

use crate::{preset::Slot, ron_writer::Entry};

/// The fewest notes that are written as a pattern. Fewer notes are easier to read one by one.
const MIN_RUN: usize = 3;
/// A note's layers share one tuning correction if their corrections are within this many cents.
const SAME_TUNE: f64 = 4.0;

pub(super) struct Note {
    key: Key,
    tune: Option<f64>,
    parts: Vec<Part>,
}

/// A velocity layer.
pub(super) struct Part {
    pub up_to: Option<u8>,
    pub tune: Option<f64>,
    pub names: Vec<Name>,
}

/// A file, as the preset names it.
pub(super) struct Name {
    pub path: String,
    /// Patterns that might give the path, one for each way of spelling a note.
    pub patterns: Vec<String>,
}

impl Note {
    pub fn new(key: Key, mut parts: Vec<Part>) -> Self {
        let is_near = |a: f64, b: f64| (a - b).abs() <= SAME_TUNE;
        let tune = parts[0].tune.filter(|first| {
            parts.iter().all(|part| part.tune.is_some_and(|own| is_near(own, *first)))
        });
        if tune.is_some() {
            parts.iter_mut().for_each(|part| part.tune = None);
        }
        Self { key, tune, parts }
    }

    fn layers(&self, fields: [&'static str; 2], text: impl Fn(&Name) -> &str) -> Vec<Entry> {
        let layers = self.parts.iter().map(|part| {
            let entry = Entry::default().with_some("up_to", part.up_to);
            entry
                .with_all(fields, part.names.iter().map(&text).collect())
                .with_some("tune", part.tune)
        });
        layers.collect()
    }

    /// Returns whether this note's patterns, in the given spelling, produce exactly `other` when
    /// they are filled in for `slot`.
    fn predicts(&self, other: &Self, spelling: usize, slot: Slot) -> bool {
        let gives = |(own, other): (&Name, &Name)| {
            own.patterns.get(spelling).is_some_and(|own| slot.fill(own).as_ref() == Ok(&other.path))
        };
        let shape = |part: &Part| (part.up_to, part.tune, part.names.len());
        other.key == slot.key
            && self.parts.iter().map(shape).eq(other.parts.iter().map(shape))
            && self.names().zip(other.names()).all(gives)
    }

    fn names(&self) -> impl Iterator<Item = &Name> {
        self.parts.iter().flat_map(|part| &part.names)
    }
}

pub(super) fn pattern(before: &str, spelling: &str, after: &str) -> String {
    format!("{}{spelling}{}", before.replace('{', "{{"), after.replace('{', "{{"))
}

/// Returns the preset entries for `notes`, which must be sorted by key.
pub(super) fn entries(mut notes: &[Note], middle_c: Option<Key>) -> Vec<Entry> {
    let own_entry = |note: &Note| Entry::default().with("note", note.key);
    let mut entries = Vec::new();
    while let Some(first) = notes.first() {
        let step = notes.get(1).map_or(1, |second| second.key.get() - first.key.get());
        let length = |spelling: &usize| {
            let slots = Slot::run(first.key, step, middle_c);
            notes.iter().zip(slots).take_while(|(n, s)| first.predicts(n, *spelling, *s)).count()
        };
        let spellings = 0..first.parts[0].names[0].patterns.len();
        let best = spellings.rev().max_by_key(length).filter(|best| length(best) >= MIN_RUN);
        let (run, rest) = notes.split_at(best.as_ref().map_or(1, length));
        notes = rest;

        let Some(spelling) = best else {
            let layers = first.layers(["file", "files"], |name| &name.path);
            entries.push(own_entry(first).with_layers(layers).with_some("tune", first.tune));
            continue;
        };
        let entry = Entry::default()
            .with("from", first.key)
            .with("to", run[run.len() - 1].key)
            .with_some("step", Some(step).filter(|step| *step > 1))
            .with_some("middle_c", middle_c);
        let layers = first.layers(["pattern", "patterns"], |name| &name.patterns[spelling]);
        entries.push(entry.with_layers(layers));
        entries.extend(run.iter().filter_map(|n| Some(own_entry(n).with("tune", n.tune?))));
    }
    entries
}
