//! From a preset's text to its zones, going on past each problem to find the next.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    fmt::Display,
    path::Path,
    sync::Arc,
};

use loop_core::Key;

use super::{
    Contents, Metadata, Placed, Preset,
    choke::Groups,
    fields::{Fields, Shape},
    keyboard,
    kit::{self, Sounds},
    settings::{SETTINGS, Settings},
    zones,
};
use crate::{Origin, Place, PresetKind, Problem, RonFile, recipe::Recipe};

/// The newest version of the format.
const VERSION: u32 = 1;

const PRESET: Shape = Shape {
    name: "Preset",
    fields: &[
        &["version", "name", "author", "licence", "description"],
        &["range", "notes", "sounds", "zones", "recipes"],
        SETTINGS,
    ],
};

/// What every entry of one file is read against.
pub(crate) struct Reader<'a> {
    pub file: &'a RonFile,
    /// `None` for one that has a problem.
    pub recipes: BTreeMap<String, Option<Arc<Recipe>>>,
    problems: &'a RefCell<Vec<Problem>>,
    max_problems: usize,
    misplaced: Cell<bool>,
}

/// As much of a preset as could be read.
pub(crate) struct Draft {
    metadata: Metadata,
    pub kind: PresetKind,
    pub zones: Vec<Placed>,
    pub sounds: Sounds,
    /// Whether an error keeps some entry from the keys or velocities that it was meant for.
    pub misplaced: bool,
}

pub(super) fn read(file: &RonFile, origin: Origin) -> Result<Preset, Problem> {
    let (draft, problems) = Draft::read(file, 1);
    if let Some(problem) = problems.into_iter().next() {
        return Err(problem);
    }
    let Draft { metadata, kind, zones, sounds, .. } =
        draft.ok_or_else(|| file.problem("not a preset"))?;
    let zones = zones.into_iter().map(|placed| placed.zone).collect();
    let (zones, sounds) = match kind {
        PresetKind::Keyboard => (zones, Vec::new()),
        PresetKind::Kit => kit::complete(zones, sounds),
    };
    let asset_path = file.asset_path();
    Ok(Preset(Arc::new(Contents { metadata, kind, origin, asset_path, zones, sounds })))
}

impl Draft {
    /// Reads until the file ends or `max_problems` are found.
    pub fn read(file: &RonFile, max_problems: usize) -> (Option<Self>, Vec<Problem>) {
        let problems = RefCell::default();
        let reader = Reader::new(file, &problems, max_problems);
        (reader.draft(), problems.take())
    }

    /// The zones that answer to a key.
    pub fn on(&self, key: Key) -> Vec<&Placed> {
        self.zones.iter().filter(|placed| placed.zone.keys.contains(&key)).collect()
    }
}

impl<'a> Reader<'a> {
    pub fn new(
        file: &'a RonFile,
        problems: &'a RefCell<Vec<Problem>>,
        max_problems: usize,
    ) -> Self {
        Self { file, recipes: BTreeMap::new(), problems, max_problems, misplaced: Cell::new(false) }
    }

    pub fn report(&self, place: Place, cause: impl Display) {
        let problem = Problem::at(place, cause);
        // A pattern's entry is read once for each of its notes.
        if !self.is_full() && !self.problems.borrow().contains(&problem) {
            self.problems.borrow_mut().push(problem);
        }
    }

    /// Notes that an entry with an error is not where it was meant to be.
    pub fn misplace(&self) {
        self.misplaced.set(true);
    }

    /// The value, or `None` once its problem is reported.
    pub fn keep<T>(&self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|Problem { place, cause }| self.report(place, cause)).ok()
    }

    /// The items, for as long as more problems are wanted.
    pub fn until_full<I: IntoIterator>(&self, items: I) -> impl Iterator<Item = I::Item> {
        items.into_iter().take_while(|_| !self.is_full())
    }

    fn is_full(&self) -> bool {
        self.problems.borrow().len() >= self.max_problems
    }

    fn draft(&'a self) -> Option<Draft> {
        if let Err(Problem { place, cause }) = self.file.check_version(VERSION) {
            // Only a file with no version at all can be taken for one of today's.
            let missing = cause.starts_with("`version` is missing");
            self.report(place, cause);
            missing.then_some(())?;
        }
        let preset = Fields::read(self, None, &PRESET)?;
        let metadata = Metadata {
            name: preset.get("name").unwrap_or_else(|| stem(self.file.path())),
            author: preset.get("author"),
            licence: preset.get("licence"),
            description: preset.get("description"),
        };
        let reader = &self.with_recipes(&preset);
        let (keyboard, kit) = (Settings::keyboard().with(&preset), Settings::kit().with(&preset));
        let range = preset.key_range("range");
        let [notes, sounds, zones] = ["notes", "sounds", "zones"].map(|name| preset.list(name));
        match (&notes[..], &sounds[..]) {
            ([], []) if zones.is_empty() => {
                preset
                    .report("a preset needs `notes` (a keyboard) or `sounds` (a kit), or `zones`");
            }
            ([], _) if range.is_some() => {
                preset.report_at("range", "`range` is for `notes`; a kit has no `range`");
            }
            ([_, ..], [sound, ..]) => {
                let place = self.file.place_of(sound);
                self.report(place, "a preset has `notes` or `sounds`, not both");
            }
            _ => {}
        }

        let mut groups = Groups::default();
        let (mut placed, mut names) = kit::read(reader, &sounds, &kit, &mut groups);
        placed.extend(keyboard::read(reader, &notes, range, &keyboard));
        placed.extend(zones::read(reader, &zones, &keyboard, &mut groups, &mut names));
        groups.finish(reader);

        let pitched = !notes.is_empty() || placed.iter().any(|placed| placed.zone.root.is_some());
        let is_kit = !sounds.is_empty() || !names.is_empty() || !pitched;
        let kind = if is_kit { PresetKind::Kit } else { PresetKind::Keyboard };
        Some(Draft {
            metadata,
            kind,
            zones: placed,
            sounds: names,
            misplaced: reader.misplaced.get(),
        })
    }

    /// A reader that knows the `recipes` of a preset or a bank.
    pub fn with_recipes(&self, owner: &Fields<'a>) -> Self {
        let mut recipes = BTreeMap::new();
        for (name, raw) in self.until_full(owner.map("recipes")) {
            let fault = |cause| self.file.problem_at(raw, format!("recipe \"{name}\": {cause}"));
            let recipe = self.file.parse_part(raw).and_then(|recipe: Recipe| {
                if recipes.contains_key(&name) {
                    return Err(fault("it is listed twice".into()));
                }
                recipe.check().map_err(fault).map(|()| Arc::new(recipe))
            });
            recipes.insert(name, self.keep(recipe));
        }
        Self { recipes, misplaced: self.misplaced.clone(), ..*self }
    }
}

pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
