//! Reads the velocity layers of a note or a sound.

use std::{ops::RangeInclusive, sync::Arc};

use loop_core::Key;

use super::{
    Layout, Placed,
    fields::{Fields, Schema},
    pattern::Slot,
    reader::Reader,
    settings::{SETTINGS, Settings},
};
use crate::{
    Looping, Place, SampleSource, Zone,
    decode::{FontSample, Member, Trim},
    recipe::Recipe,
};

pub(super) const AUDIO_FIELDS: &[&str] = &["file", "files", "recipe"];
pub(super) const PATTERNS: &[&str] = &["pattern", "patterns"];
const LAYER: Schema =
    Schema { name: "Layer", fields: &[&["up_to"], AUDIO_FIELDS, PATTERNS, SETTINGS] };

pub(super) const TOP_VELOCITY: u8 = 127;

/// A zone that has yet to be given its keys.
pub(super) struct Layer {
    place: Place,
    velocities: RangeInclusive<u8>,
    settings: Settings,
    audio: Audio,
}

enum Audio {
    /// The list is empty only if a problem has been reported.
    Files(Vec<SampleSource>),
    Recipe(Arc<Recipe>),
}

impl Layer {
    /// Returns the layer's recipe, if it can be synthesised at any pitch.
    pub fn wave(&self) -> Option<&Recipe> {
        match &self.audio {
            Audio::Recipe(recipe) if recipe.is_wave() => Some(recipe),
            _ => None,
        }
    }

    /// Returns whether the layer's audio was found.
    pub fn has_audio(&self) -> bool {
        !matches!(&self.audio, Audio::Files(files) if files.is_empty())
    }

    /// Makes the zones that play a wave on some neighbouring keys. The wave is synthesised again
    /// every few keys and only pitched down, so it cannot alias.
    pub fn wave_zones(&self, reader: &Reader<'_>, keys: &[Key]) -> Vec<Placed> {
        let runs = keys.chunks(self.wave().map_or(1, Recipe::keys_per_sample));
        runs.map(|run| self.zone(reader, run[0]..=run[run.len() - 1], run[run.len() - 1])).collect()
    }

    /// Makes a zone that plays the layer on `keys`. A wave is synthesised at `root`, which must
    /// then be the highest of the keys.
    pub fn zone(&self, reader: &Reader<'_>, keys: RangeInclusive<Key>, root: Key) -> Placed {
        let settings = &self.settings.zone;
        let samples = match &self.audio {
            Audio::Files(files) => files.clone(),
            Audio::Recipe(recipe) => {
                recipe.renditions(root, settings.tune).map(SampleSource::recipe).collect()
            }
        };
        let velocities = self.velocities.clone();
        let zone = Zone { keys, velocities, root: Some(root), samples, ..settings.clone() };
        // A zone that has lost a part to an earlier error would only be blamed for lacking it.
        let is_whole = self.has_audio() && !self.settings.lacks_parts;
        if let (true, Err(cause)) = (is_whole, zone.check()) {
            reader.report(self.place.clone(), cause);
        }
        Placed { zone, place: self.place.clone(), layout: Layout::Nearest }
    }
}

impl<'a> Reader<'a> {
    /// Returns the layers of a note or a sound. An entry with no `layers` field is itself a single
    /// layer.
    pub(super) fn layers(
        &'a self,
        owner: &Fields<'a>,
        slot: Option<Slot>,
        outer: &Settings,
    ) -> Vec<Layer> {
        if !owner.has("layers") {
            return vec![self.layer(owner, slot, 1..=TOP_VELOCITY, outer.clone())];
        }
        if owner.has_any(AUDIO_FIELDS) || owner.has_any(PATTERNS) {
            owner.report("with `layers`, each layer names its samples");
        }
        let raws = owner.list("layers");
        // Read at most one layer too many, which is enough to cause the error below.
        let raws = self.until_problem_limit(raws).take(usize::from(TOP_VELOCITY) + 1);
        let entries: Vec<_> =
            raws.filter_map(|raw| Fields::read(self, Some(raw), &LAYER)).collect();
        let limits: Vec<Option<u8>> = entries.iter().map(|entry| entry.get("up_to")).collect();

        let mut layers = Vec::new();
        let mut below = 0;
        for (index, entry) in entries.iter().enumerate() {
            let top = top_velocity(below, &limits[index..]).unwrap_or_else(|cause| {
                entry.report(cause);
                if index + 1 == entries.len() { TOP_VELOCITY } else { below }
            });
            let layer = self.layer(entry, slot, below + 1..=top, outer.with(entry));
            layers.extend((top > below).then_some(layer));
            below = top;
        }
        layers
    }

    /// Makes a layer from an entry's own `file`, `files`, `pattern`, `patterns` or `recipe`.
    pub(super) fn layer(
        &self,
        entry: &Fields<'a>,
        slot: Option<Slot>,
        velocities: RangeInclusive<u8>,
        mut settings: Settings,
    ) -> Layer {
        if let Looping::Frames(frames) = &mut settings.zone.looping {
            match settings.trim.renumber(frames) {
                Some(renumbered) => *frames = renumbered,
                None => entry.report("the loop must lie between `offset` and `end`"),
            }
        }
        let audio = self.audio(entry, slot, &settings).unwrap_or(Audio::Files(Vec::new()));
        Layer { place: entry.place.clone(), velocities, settings, audio }
    }

    fn audio(&self, entry: &Fields<'a>, slot: Option<Slot>, settings: &Settings) -> Option<Audio> {
        let given: Vec<_> =
            AUDIO_FIELDS.iter().chain(PATTERNS).copied().filter(|field| entry.has(field)).collect();
        let member = font_sample(entry).map(Member::FontSample);
        let names: Vec<String> = match (&given[..], slot) {
            (["recipe"], _) => {
                if settings.trim != Trim::default() {
                    entry.report("`offset` and `end` are for files, not for a recipe");
                }
                let recipe = self.recipe(&entry.get::<String>("recipe")?);
                let recipe = recipe.inspect_err(|cause| entry.report_at("recipe", cause));
                return recipe.ok()?.map(Audio::Recipe);
            }
            ([field @ "file"], None) | ([field @ "pattern"], Some(_)) => {
                vec![entry.get(field)?]
            }
            ([field @ "files"], None) | ([field @ "patterns"], Some(_)) => entry.get(field)?,
            _ => Vec::new(),
        };
        if names.is_empty() {
            entry.report(match slot {
                None => "give exactly one of `file`, `files`, `recipe` and `layers`",
                Some(_) => "give exactly one of `pattern`, `patterns`, `recipe` and `layers`",
            });
        }
        let place = &entry.place;
        // A one-shot never loops, so do not insert the reversed copy of its file's loop.
        let is_unlooped =
            settings.zone.plays_to_end() && settings.zone.looping == Looping::FromSample;
        let looping = if is_unlooped { &Looping::Off } else { &settings.zone.looping };
        let source = |name: String| {
            let name = slot.map_or(Ok(name.clone()), |slot| slot.fill(&name));
            let source = name.and_then(|name| {
                SampleSource::file(&self.file.store, &name, place, looping, settings.trim)
            });
            let source = source.inspect_err(|cause| entry.report(cause)).ok()?;
            Some(member.clone().map(|member| source.member(member)).unwrap_or(source))
        };
        Some(Audio::Files(self.until_problem_limit(names).filter_map(source).collect()))
    }
}

/// Returns the sample that an entry plays from its file, if that file is a SoundFont.
fn font_sample(entry: &Fields<'_>) -> Option<FontSample> {
    if entry.has_any(&["sample", "right_sample"]) && !(entry.has("sample") && entry.has("file")) {
        entry.report("a SoundFont's sample needs both `file` and `sample`");
    }
    Some(FontSample { number: entry.get("sample")?, right: entry.get("right_sample") })
}

/// Returns the top velocity of the first of the remaining layers. Layers without `up_to` evenly
/// share the velocities that are left.
fn top_velocity(below: u8, remaining: &[Option<u8>]) -> Result<u8, String> {
    let stated = remaining.iter().zip(1..).find_map(|(up_to, count)| Some(((*up_to)?, count)));
    let (limit, sharers) = stated.unwrap_or((TOP_VELOCITY, remaining.len()));
    let top = below + (usize::from(limit.saturating_sub(below)) / sharers) as u8;
    if top == below || top > TOP_VELOCITY {
        Err("layers go from soft to hard, each `up_to` above the last and at most 127".into())
    } else if remaining.len() == 1 && top < TOP_VELOCITY {
        Err(format!("nothing would sound above velocity {top}; leave out the last `up_to`"))
    } else {
        Ok(top)
    }
}
