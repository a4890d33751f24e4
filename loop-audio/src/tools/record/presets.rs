//! Chooses the preset that plays each note of a file.

use std::collections::BTreeMap;

use note_library::{Preset, Problem};

use super::RecordOptions;
use crate::formats::{MidiFile, MidiNote, Program};

/// The built-in preset that plays the keys which a program's nearest built-in lacks.
const HAS_EVERY_KEY: &str = "pad";

pub(super) struct Presets<'a> {
    /// The presets that have been chosen so far.
    pub list: Vec<Preset>,
    indices: BTreeMap<Choice, usize>,
    options: &'a RecordOptions,
    /// Whether any pitched note has a program. If none has, they play `triangle` and not a piano.
    has_pitched_programs: bool,
}

/// The place that a preset comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Choice {
    Instrument,
    Program(Program),
    Builtin(&'static str),
}

impl<'a> Presets<'a> {
    pub fn new(file: &MidiFile, options: &'a RecordOptions) -> Self {
        let has_pitched_programs = file.notes.iter().any(|it| !it.is_drum && it.program.is_some());
        Self { list: vec![], indices: BTreeMap::new(), options, has_pitched_programs }
    }

    /// Returns the index in the list of a note's preset, which may lack the note's key.
    pub fn choose(&mut self, note: &MidiNote) -> Result<usize, Problem> {
        let program = note.program_or_first();
        if let Some(preset) = &self.options.instrument {
            return self.index_of(Choice::Instrument, || Ok(preset.clone()));
        }
        let is_given = |program: &Program| self.options.programs.contains_key(program);
        if let Some(given) = program.with_fallbacks().into_iter().find(is_given) {
            let preset = &self.options.programs[&given];
            return self.index_of(Choice::Program(given), || Ok(preset.clone()));
        }
        if !note.is_drum && !self.has_pitched_programs {
            return self.builtin("triangle");
        }
        let nearest = self.builtin(program.nearest_builtin())?;
        if note.is_drum || self.list[nearest].has(note.key) {
            return Ok(nearest);
        }
        self.builtin(HAS_EVERY_KEY)
    }

    fn builtin(&mut self, name: &'static str) -> Result<usize, Problem> {
        self.index_of(Choice::Builtin(name), || Preset::builtin(name))
    }

    fn index_of(
        &mut self,
        choice: Choice,
        load: impl FnOnce() -> Result<Preset, Problem>,
    ) -> Result<usize, Problem> {
        if !self.indices.contains_key(&choice) {
            self.list.push(load()?);
        }
        Ok(*self.indices.entry(choice).or_insert(self.list.len() - 1))
    }
}
