//! Turns a preset's text into zones. Reading continues after a problem, to find any others.

use std::{cell::RefCell, path::Path};

use loop_core::Key;

use super::{
    Contents, Metadata, Placed, Preset,
    choke::Groups,
    fields::{Fields, Schema},
    keyboard,
    kit::{self, SoundNames},
    reader::Reader,
    settings::{SETTINGS, Settings},
    zones,
};
use crate::{
    Origin, PresetKind, Problem, RonFile, SynthesisBudget, assets::Store, text::file_stem,
};

/// The newest version of the format.
const VERSION: u32 = 1;

/// The extensions of the instruments that must be imported before they can be played.
const IMPORTED: [&str; 4] = ["sfz", "sf2", "sf3", "h2drumkit"];

const PRESET: Schema = Schema {
    name: "Preset",
    fields: &[
        &["version", "name", "author", "licence", "description"],
        &["range", "notes", "sounds", "zones", "recipes"],
        SETTINGS,
    ],
};

/// As much of a preset as could be read.
pub(crate) struct PartialPreset {
    metadata: Metadata,
    pub kind: PresetKind,
    pub zones: Vec<Placed>,
    pub names: SoundNames,
    /// True if an error has kept some entry from the keys or velocities that it was meant for.
    pub misplaced: bool,
}

/// Reads the text of a preset.
pub(crate) fn read_file(store: &Store, path: &Path) -> Result<RonFile, Problem> {
    if path.extension().is_some_and(|own| IMPORTED.iter().any(|it| own.eq_ignore_ascii_case(it))) {
        let cause = "not a preset; `loopwood preset import` makes one from it";
        return Err(Problem::in_file(path, cause));
    }
    RonFile::read_from(store, path)
}

pub(super) fn read(file: &RonFile, origin: Origin) -> Result<Preset, Problem> {
    let (partial, problems) = PartialPreset::read(file, 1);
    if let Some(problem) = problems.into_iter().next() {
        return Err(problem);
    }
    let PartialPreset { metadata, kind, zones, names, .. } =
        partial.ok_or_else(|| file.problem("not a preset"))?;
    let zones = zones.into_iter().map(|placed| placed.zone).collect();
    let asset_path = file.asset_path();
    Ok(Preset::new(Contents {
        sampling: None,
        is_stand_in: false,
        metadata,
        kind,
        origin,
        asset_path,
        zones,
        names,
    }))
}

impl PartialPreset {
    /// Reads until the file ends or `max_problems` are found.
    pub fn read(file: &RonFile, max_problems: usize) -> (Option<Self>, Vec<Problem>) {
        let problems = RefCell::default();
        let reader = Reader::new(file, &problems, max_problems);
        // A file with no version is still read as the newest format, to find its other problems. A
        // file with an unsupported version is not.
        let is_readable =
            reader.ok_or_report(file.check_version(VERSION)).is_some() || file.lacks_version();
        let preset = is_readable.then(|| Fields::read(&reader, None, &PRESET)).flatten();
        (preset.map(|preset| Self::of(&reader, &preset)), problems.take())
    }

    /// Returns the zones that a key plays.
    pub fn on(&self, key: Key) -> Vec<&Placed> {
        self.zones.iter().filter(|placed| placed.zone.keys.contains(&key)).collect()
    }

    fn of<'a>(reader: &Reader<'a>, preset: &Fields<'a>) -> Self {
        let metadata = Metadata {
            name: preset.get("name").unwrap_or_else(|| file_stem(reader.file.path())),
            author: preset.get("author"),
            licence: preset.get("licence"),
            description: preset.get("description"),
        };
        let reader = &reader.with_recipes(preset);
        let (keyboard, kit) = (Settings::keyboard().with(preset), Settings::kit().with(preset));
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
                let place = reader.file.place_of(sound);
                reader.report(place, "a preset has `notes` or `sounds`, not both");
            }
            _ => {}
        }

        let mut groups = Groups::default();
        let (mut placed, mut names) = kit::read(reader, &sounds, &kit, &mut groups);
        placed.extend(keyboard::read(reader, &notes, range, &keyboard));
        placed.extend(zones::read(reader, &zones, &keyboard, &mut groups, &mut names));
        groups.finish(reader);
        let mut budget = SynthesisBudget::default();
        reader.ok_or_report(placed.iter().try_for_each(|Placed { zone, place, .. }| {
            budget.spend([zone]).map_err(|cause| Problem::at(place.clone(), cause))
        }));

        let pitched = !notes.is_empty() || placed.iter().any(|placed| placed.zone.root.is_some());
        let is_kit = !sounds.is_empty() || !names.is_empty() || !pitched;
        let kind = if is_kit { PresetKind::Kit } else { PresetKind::Keyboard };
        Self { metadata, kind, zones: placed, names, misplaced: reader.has_misplaced() }
    }
}
