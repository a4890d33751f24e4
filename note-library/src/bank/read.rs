//! Parses a bank's text into its instruments, cues and schemes.

use std::{cell::RefCell, collections::HashSet, sync::Arc};

use super::{Bank, Contents, cues, schemes, sounds::Sounds, sources::Sources};
use crate::{
    Origin, Problem, RonFile, SynthesisBudget,
    name::folded,
    preset::{Fields, Reader, Schema},
    text::file_stem,
};

/// The newest version of the format.
const VERSION: u32 = 1;

/// The most instruments that an engine can hold.
const MAX_INSTRUMENTS: usize = 255;

const BANK: Schema = Schema {
    name: "Bank",
    fields: &[&["version", "name", "instruments", "wads", "cues", "schemes", "recipes"]],
};

pub(super) fn read(file: RonFile, origin: Origin) -> Result<Bank, Problem> {
    let file = Arc::new(file);
    file.check_version(VERSION)?;
    let problems = RefCell::default();
    let contents = contents(&Reader::new(&file, &problems, 1), file.clone(), origin);
    match problems.take().into_iter().next() {
        Some(problem) => Err(problem),
        None => contents.map(Arc::new).map(Bank).ok_or_else(|| file.problem("not a bank")),
    }
}

fn contents<'a>(reader: &'a Reader<'a>, file: Arc<RonFile>, origin: Origin) -> Option<Contents> {
    let bank = Fields::read(reader, None, &BANK)?;
    let reader = &reader.with_recipes(&bank);
    let name = bank.get("name").unwrap_or_else(|| file_stem(reader.file.path()));

    let mut names = Names::of("instrument");
    let (mut instruments, mut written_presets) = (Vec::new(), Vec::new());
    let mut budget = SynthesisBudget::default();
    for (name, raw) in reader.until_problem_limit(bank.map("instruments")) {
        if instruments.len() == MAX_INSTRUMENTS {
            let cause = format!("over the limit of {MAX_INSTRUMENTS} instruments");
            reader.report(reader.file.place_of(raw), cause);
            return None;
        }
        reader
            .ok_or_report(names.take(&name).map_err(|cause| reader.file.problem_at(raw, cause)))?;
        let written: String = reader.ok_or_report(reader.file.parse_part(raw))?;
        let preset = reader.file.preset(&written).map_err(|problem| match problem.place.position {
            Some(_) => problem,
            None => reader.file.problem_at(raw, format!("\"{written}\": {}", problem.cause)),
        });
        let preset = reader.ok_or_report(preset)?;
        reader.ok_or_report(
            budget.spend(preset.zones()).map_err(|it| reader.file.problem_at(raw, it)),
        )?;
        instruments.push((name.into(), preset));
        written_presets.push(written);
    }

    let sources = Sources::new(reader, bank.get("wads").unwrap_or_default());
    let mut sounds = Sounds { sources, report: Vec::new(), budget };
    let cues = cues::read(&bank, &mut sounds);
    let schemes = schemes::read(&bank, &cues, &mut sounds);
    Some(Contents {
        name,
        origin,
        instruments,
        cues,
        schemes,
        report: sounds.report,
        file,
        written_presets,
    })
}

/// The names and ids that are already in use for one kind of entry, such as cues.
pub(super) struct Names {
    kind: &'static str,
    names: HashSet<String>,
    ids: HashSet<u32>,
}

impl Names {
    pub fn of(kind: &'static str) -> Self {
        Self { kind, names: HashSet::new(), ids: HashSet::new() }
    }

    /// Reads an entry's `name` and `id`, and reports either if it is already in use.
    pub fn read(&mut self, entry: &Fields<'_>) -> (Arc<str>, Option<u32>) {
        let name: String = entry.get("name").unwrap_or_default();
        entry.check("name", self.take(&name));
        let id = entry.get("id");
        if let Some(id) = id.filter(|id| !self.ids.insert(*id)) {
            entry.report_at("id", format!("another {} has the id {id}", self.kind));
        }
        (name.into(), id)
    }

    fn take(&mut self, name: &str) -> Result<(), String> {
        if name.trim().is_empty() {
            Err(format!("every {} needs a `name`", self.kind))
        } else if self.names.insert(folded(name).collect()) {
            Ok(())
        } else {
            Err(format!("another {} is called \"{name}\"", self.kind))
        }
    }
}
