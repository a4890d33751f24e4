//! What one note or sound plays at each velocity.

use std::{ops::RangeInclusive, sync::Arc};

use loop_core::Key;
use ron::value::RawValue;

use super::{
    format::{LayerEntry, Plays},
    read::Reader,
    settings::Settings,
};
use crate::{
    Looping, Place, Problem, SampleSource, Zone,
    name::{nearest, same_name},
    recipe::Recipe,
};

const TOP_VELOCITY: u8 = 127;

/// A zone that has yet to be given its keys.
pub(super) struct Layer {
    place: Place,
    velocities: RangeInclusive<u8>,
    settings: Settings,
    audio: Audio,
}

enum Audio {
    Files(Vec<SampleSource>),
    Recipe(Arc<Recipe>),
}

impl Layer {
    /// The recipe, if it is one that can be synthesised at any pitch.
    pub fn wave(&self) -> Option<&Recipe> {
        match &self.audio {
            Audio::Recipe(recipe) if recipe.is_wave() => Some(recipe),
            _ => None,
        }
    }

    /// Puts the layer on some keys. A wave is synthesised at `root`, which must be its top key.
    pub fn zone(&self, keys: RangeInclusive<Key>, root: Key) -> Result<Zone, Problem> {
        let Settings { gain, tune, pan, attack, release, velocity_tracking, one_shot, .. } =
            self.settings;
        let samples = match &self.audio {
            Audio::Files(files) => files.clone(),
            Audio::Recipe(recipe) => recipe.patches(root, tune).map(SampleSource::recipe).collect(),
        };
        let zone = Zone {
            keys,
            velocities: self.velocities.clone(),
            root: Some(root),
            tune,
            samples,
            looping: self.settings.looping.clone(),
            gain,
            velocity_tracking,
            pan,
            attack,
            release,
            one_shot,
            chokes: None,
            choked_by: None,
        };
        zone.check().map_err(|cause| Problem::at(self.place.clone(), cause))?;
        Ok(zone)
    }
}

impl Reader<'_> {
    /// The layers of a note or a sound: those it lists, or the one that it is.
    pub fn layers(
        &self,
        owner: &RawValue,
        plays: &Plays<'_>,
        listed: &[&RawValue],
        settings: Settings,
    ) -> Result<Vec<Layer>, Problem> {
        if listed.is_empty() {
            return Ok(vec![self.layer(owner, plays, 1..=TOP_VELOCITY, settings)?]);
        }
        if plays.file.is_some() || !plays.files.is_empty() || plays.recipe.is_some() {
            return Err(self.file.problem_at(owner, "with `layers`, each layer names its samples"));
        }
        let entries = listed.iter().map(|raw| self.file.parse_part(raw));
        let entries: Vec<LayerEntry> = entries.collect::<Result<_, _>>()?;

        let mut layers = Vec::new();
        let mut below = 0;
        for (index, (raw, entry)) in listed.iter().zip(&entries).enumerate() {
            let top = top_velocity(below, &entries[index..])
                .map_err(|cause| self.file.problem_at(raw, cause))?;
            layers.push(self.layer(
                raw,
                &entry.plays(),
                below + 1..=top,
                entry.settings(&settings),
            )?);
            below = top;
        }
        Ok(layers)
    }

    fn layer(
        &self,
        raw: &RawValue,
        plays: &Plays<'_>,
        velocities: RangeInclusive<u8>,
        settings: Settings,
    ) -> Result<Layer, Problem> {
        let place = self.file.place_of(raw);
        match self.audio(plays, &place, &settings.looping) {
            Ok(audio) => Ok(Layer { place, velocities, settings, audio }),
            Err(cause) => Err(Problem::at(place, cause)),
        }
    }

    fn audio(&self, plays: &Plays<'_>, place: &Place, looping: &Looping) -> Result<Audio, String> {
        let source = |written: &str| SampleSource::file(written, place, looping);
        match (plays.file, plays.files, plays.recipe) {
            (Some(file), [], None) => Ok(Audio::Files(vec![source(file)?])),
            (None, files @ [_, ..], None) => {
                files.iter().map(|file| source(file)).collect::<Result<_, _>>().map(Audio::Files)
            }
            (None, [], Some(name)) => self.recipe(name).map(Audio::Recipe),
            _ => Err("give exactly one of `file`, `files`, `recipe` and `layers`".into()),
        }
    }

    fn recipe(&self, name: &str) -> Result<Arc<Recipe>, String> {
        let any_case = || self.recipes.iter().find(|(known, _)| same_name(known, name));
        let found = self.recipes.get_key_value(name).or_else(any_case);
        found.map(|(_, recipe)| recipe.clone()).ok_or_else(|| {
            if self.recipes.is_empty() {
                format!("no recipe \"{name}\"; the preset has no `recipes`")
            } else {
                let names = nearest(name, self.recipes.keys().copied());
                format!("no recipe \"{name}\"; the nearest names are {names}")
            }
        })
    }
}

/// Where the first of the remaining layers ends. Layers without `up_to` share what is left evenly.
fn top_velocity(below: u8, remaining: &[LayerEntry]) -> Result<u8, String> {
    let stated = remaining.iter().zip(1..).find_map(|(layer, count)| Some((layer.up_to?, count)));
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
