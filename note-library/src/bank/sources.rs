//! Finds the first of a sound's sources that can be played.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use loop_core::Key;
use loopwood_presets::RECIPE_FILES;
use serde::Deserialize;

use crate::{
    Looping, Problem, RonFile, SampleSource,
    decode::Trim,
    name::same_name,
    preset::{Fields, Reader},
    recipe::Recipe,
};

pub(super) const SOURCES: &[&str] = &["file", "lump", "recipe", "sources"];

/// The number of frames that are decoded to check that a file is intact. This covers the whole of a
/// typical cue, and the start of long music.
const TRIED_FRAMES: usize = 1 << 19;

/// The key that a `Wave` recipe is synthesised at: A4.
const WAVE_KEY: u8 = 69;

#[derive(Deserialize)]
enum Source {
    File(String),
    Lump(String),
    Recipe(String),
}

/// The properties of a file or a lump that are found by decoding it.
#[derive(Clone, Copy)]
pub(super) struct SampleInfo {
    pub rate: f64,
    pub has_loop: bool,
}

/// The sources that were found for a sound, and the reason why each earlier source was skipped.
#[derive(Default)]
pub(super) struct Search {
    pub samples: Vec<SampleSource>,
    pub found: Vec<String>,
    pub misses: Vec<String>,
}

pub(super) struct Sources<'a> {
    pub reader: &'a Reader<'a>,
    wads: Vec<String>,
    tried: HashMap<SampleSource, Result<SampleInfo, String>>,
}

impl<'a> Sources<'a> {
    pub fn new(reader: &'a Reader<'a>, wads: Vec<String>) -> Self {
        Self { reader, wads, tried: HashMap::new() }
    }

    /// Returns the properties of a file that has been decoded, or `None` for a recipe.
    pub fn info(&self, sample: &SampleSource) -> Option<SampleInfo> {
        self.tried.get(sample)?.clone().ok()
    }

    /// Adds the first of an entry's sources that can be played to `search`.
    pub fn first(&mut self, entry: &Fields<'a>, loops: bool, search: &mut Search) {
        let mut listed: Vec<Source> = entry.get("sources").unwrap_or_default();
        if !listed.is_empty() && entry.has_any(&["file", "lump", "recipe"]) {
            entry.report("give `sources`, or `file`, `lump` and `recipe`, not both");
        }
        listed.extend(entry.get("file").map(Source::File));
        listed.extend(entry.get("lump").map(Source::Lump));
        listed.extend(entry.get("recipe").map(Source::Recipe));

        let mut done = false;
        for source in listed {
            // Every source is visited, so that a mistake in the bank is reported even if an earlier
            // source plays.
            done |= match source {
                Source::File(name) => !done && self.try_file(entry, &name, None, loops, search),
                Source::Lump(lump) => {
                    if self.wads.is_empty() {
                        entry.report("a lump needs the bank's `wads`");
                    }
                    let mut wads = self.wads.clone().into_iter();
                    !done && wads.any(|wad| self.try_file(entry, &wad, Some(&lump), loops, search))
                }
                Source::Recipe(name) => {
                    let samples = self.recipe(entry, &name, loops);
                    if !done {
                        search.samples.extend(samples);
                        search.found.push(format!("recipe \"{name}\""));
                    }
                    true
                }
            };
        }
    }

    fn try_file(
        &mut self,
        entry: &Fields<'a>,
        name: &str,
        lump: Option<&str>,
        loops: bool,
        search: &mut Search,
    ) -> bool {
        let file = SampleSource::file(
            &self.reader.file.store,
            name,
            &entry.place,
            if loops { &Looping::FromSample } else { &Looping::Off },
            Trim::default(),
        );
        let sample = file.and_then(|file| {
            let sample = lump.map_or(file.clone(), |lump| file.lump(lump));
            let decode = || decode(&sample).map_err(|problem| problem.cause);
            self.tried.entry(sample.clone()).or_insert_with(decode).clone().map(|_| sample)
        });
        match sample {
            Ok(sample) => {
                let lump = lump.map(|lump| format!("{lump} in ")).unwrap_or_default();
                search.found.push(format!("{lump}\"{name}\""));
                search.samples.push(sample);
                true
            }
            Err(cause) => {
                search.misses.push(cause);
                false
            }
        }
    }

    fn recipe(&self, entry: &Fields<'a>, name: &str, loops: bool) -> Vec<SampleSource> {
        let recipe = self.reader.recipe(name).or_else(|_| {
            let unknown = || format!("no recipe \"{name}\" in the bank's `recipes` or built in");
            builtin_recipe(name).map(Some).ok_or_else(unknown)
        });
        let Ok(Some(recipe)) = recipe.inspect_err(|cause| entry.report(cause)) else {
            return Vec::new();
        };
        if recipe.is_wave() && !loops {
            entry.report("a `Wave` recipe has no end, so it is for sounds that loop");
        }
        renditions(&recipe)
    }
}

/// Returns the beep that a cue plays when it has no playable source.
pub(super) fn beep() -> Vec<SampleSource> {
    builtin_recipe("beep").iter().flat_map(renditions).collect()
}

fn renditions(recipe: &Arc<Recipe>) -> Vec<SampleSource> {
    let renditions = Key::new(WAVE_KEY).into_iter().flat_map(|key| recipe.renditions(key, 0.0));
    renditions.map(SampleSource::recipe).collect()
}

fn decode(sample: &SampleSource) -> Result<SampleInfo, Problem> {
    let mut reader = sample.open()?;
    reader.read(TRIED_FRAMES, &mut [])?;
    Ok(SampleInfo { rate: reader.rate(), has_loop: reader.sustain_loop().is_some() })
}

fn builtin_recipe(name: &str) -> Option<Arc<Recipe>> {
    #[derive(Deserialize)]
    struct Owner {
        recipes: HashMap<String, Arc<Recipe>>,
    }
    static RECIPES: LazyLock<Vec<(String, Arc<Recipe>)>> = LazyLock::new(|| {
        let owners = RECIPE_FILES.map(|text| RonFile::embedded("", text).parse::<Owner>());
        owners.into_iter().flatten().flat_map(|owner| owner.recipes).collect()
    });
    RECIPES.iter().find(|(known, _)| same_name(known, name)).map(|(_, recipe)| recipe.clone())
}
