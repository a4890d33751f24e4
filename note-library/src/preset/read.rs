//! From a preset's text to its zones.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use super::{
    Contents, Metadata, Preset,
    format::{PresetEntry, VERSION},
    keyboard, kit,
    settings::Settings,
};
use crate::{Origin, PresetKind, Problem, RonFile, recipe::Recipe};

/// What every entry of one file is read against.
pub(super) struct Reader<'a> {
    pub file: &'a RonFile,
    pub recipes: BTreeMap<&'a str, Arc<Recipe>>,
}

pub(super) fn read(file: &RonFile, origin: Origin) -> Result<Preset, Problem> {
    file.check_version(VERSION)?;
    let entry: PresetEntry = file.parse()?;

    let mut reader = Reader { file, recipes: BTreeMap::new() };
    for (name, raw) in &entry.recipes {
        let recipe: Recipe = file.parse_part(raw)?;
        recipe
            .check()
            .map_err(|cause| file.problem_at(raw, format!("recipe \"{name}\": {cause}")))?;
        reader.recipes.insert(name, Arc::new(recipe));
    }

    let (kind, (zones, sounds)) = match (&entry.notes[..], &entry.sounds[..], entry.range) {
        ([], [], _) => {
            return Err(file.problem("a preset needs `notes` (a keyboard) or `sounds` (a kit)"));
        }
        (notes, [], range) => {
            let settings = entry.settings(&Settings::keyboard());
            (PresetKind::Keyboard, (keyboard::read(&reader, notes, range, &settings)?, Vec::new()))
        }
        ([], sounds, None) => {
            (PresetKind::Kit, kit::read(&reader, sounds, &entry.settings(&Settings::kit()))?)
        }
        ([], _, Some(range)) => return Err(file.problem_at(range, "a kit has no `range`")),
        (_, [sound, ..], _) => {
            return Err(file.problem_at(sound, "a preset has `notes` or `sounds`, not both"));
        }
    };

    let PresetEntry { name, author, licence, description, .. } = entry;
    let name = name.unwrap_or_else(|| stem(file.path()));
    let metadata = Metadata { name, author, licence, description };
    Ok(Preset(Arc::new(Contents { metadata, kind, origin, zones, sounds })))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
