//! Builds the zones of a cue or a scheme line from its sources, variations and layers.

use std::sync::Arc;

use loop_core::Key;

use super::{
    Fallback, Outcome,
    rate::Playback,
    sources::{self, SOURCES, Search, Sources},
};
use crate::{
    Looping, Problem, SampleSource, SynthesisBudget, Zone,
    preset::{Fields, Schema},
};

pub(super) const SOUND: &[&str] = &["gain", "rate", "variations"];
const LAYER: Schema = Schema { name: "Layer", fields: &[SOURCES, SOUND] };
const VARIATION: Schema = Schema { name: "Variation", fields: &[SOURCES] };

const MAX_LAYERS: usize = 16;
const MAX_VARIATIONS: usize = 256;

/// The length in seconds of the fade when a sound is stopped.
const RELEASE: f32 = 0.03;
const BEEP_GAIN: f32 = 0.25;

/// The cue or scheme line whose sound is being read.
pub(super) struct Owner<'a> {
    /// The words that the report puts before the name, such as "cue".
    pub kind: &'static str,
    pub name: &'a Arc<str>,
    pub loops: bool,
    pub beeps: bool,
}

pub(super) struct Sounds<'a> {
    pub sources: Sources<'a>,
    pub report: Vec<Fallback>,
    pub budget: SynthesisBudget,
}

impl<'a> Sounds<'a> {
    /// Returns an entry's zones. Every source that is skipped is added to the report.
    pub fn zones(&mut self, entry: &Fields<'a>, owner: &Owner<'_>) -> Vec<Zone> {
        let playback = Playback::PLAIN.with(entry);
        let layers = self.entries(entry, "layers", &LAYER, MAX_LAYERS);
        let mut whole = Search::default();
        let mut zones = Vec::new();
        if layers.is_empty() {
            zones.extend(self.layer(entry, playback, owner.loops, &mut whole));
        } else if names_a_source(entry) {
            entry.report("with `layers`, each layer names its sources");
        }
        for layer in &layers {
            zones.extend(self.layer(layer, playback.with(layer), owner.loops, &mut whole));
        }
        self.budget.spend(&zones).unwrap_or_else(|cause| entry.report(cause));

        let (outcome, plays) = match (zones.is_empty(), owner.beeps) {
            (false, _) if whole.misses.is_empty() => return zones,
            (false, _) => (Outcome::Replaced, format!("plays {}", whole.found.join(", "))),
            (true, true) => (Outcome::Beep, "has no source, so it beeps".into()),
            (true, false) => (Outcome::Silent, "has no source, so it is silent".into()),
        };
        if outcome == Outcome::Beep {
            let beep = self.zone(sources::beep(), owner.loops);
            zones.push(Zone { gain: BEEP_GAIN * playback.gain.min(1.0), ..beep });
        }
        let why = whole.misses.iter().map(|miss| format!(" ({miss})")).collect::<String>();
        let what = owner.kind;
        let problem =
            Problem::at(entry.place.clone(), format!("{what} \"{}\" {plays}{why}", owner.name));
        self.report.push(Fallback { name: owner.name.clone(), outcome, problem });
        zones
    }

    /// Returns an unpitched zone that covers every key, and either plays once or loops.
    pub fn zone(&self, samples: Vec<SampleSource>, loops: bool) -> Zone {
        let has_loop = |sample| self.sources.info(sample).is_some_and(|info| info.has_loop);
        let looping = match loops {
            false => Looping::Off,
            true if samples.iter().all(has_loop) => Looping::FromSample,
            true => Looping::Whole,
        };
        let zone = Zone::new(Key::LOWEST..=Key::HIGHEST, samples);
        Zone { looping, velocity_tracking: 0.0, release: RELEASE, one_shot: !loops, ..zone }
    }

    /// Returns a zone of the entry's playable variations. If there are none, the zone plays the
    /// entry's own source.
    fn layer(
        &mut self,
        entry: &Fields<'a>,
        playback: Playback,
        loops: bool,
        search: &mut Search,
    ) -> Option<Zone> {
        for variation in self.entries(entry, "variations", &VARIATION, MAX_VARIATIONS) {
            if !names_a_source(&variation) {
                variation.report("a variation needs a `file`, `lump`, `recipe` or `sources`");
            }
            self.sources.first(&variation, loops, search);
        }
        // If a variation plays, the entry's own sources are read only to report any mistakes in
        // them.
        let own = if search.samples.is_empty() { &mut *search } else { &mut Search::default() };
        self.sources.first(entry, loops, own);

        let samples = std::mem::take(&mut search.samples);
        let cents = |sample| playback.cents(self.sources.info(sample).map(|info| info.rate));
        let tune = cents(samples.first()?);
        if samples.iter().any(|sample| cents(sample) != tune) {
            entry.report("with a `rate` in `Hz` or a `Period`, variations need one sample rate");
        }
        let zone = Zone { tune, gain: playback.gain, ..self.zone(samples, loops) };
        zone.check()
            .unwrap_or_else(|cause| entry.report(format!("with its rate and gain, {cause}")));
        Some(zone)
    }

    /// Reads the entries of the field `list`, and reports an error if there are more than `most`.
    pub fn entries(
        &self,
        owner: &Fields<'a>,
        list: &str,
        schema: &Schema,
        most: usize,
    ) -> Vec<Fields<'a>> {
        let (reader, raws) = (self.sources.reader, owner.list(list));
        if raws.len() > most {
            owner.report_at(list, format!("over the limit of {most} {list}"));
        }
        reader
            .until_problem_limit(raws)
            .filter_map(|raw| Fields::read(reader, Some(raw), schema))
            .collect()
    }
}

pub(super) fn names_a_source(entry: &Fields<'_>) -> bool {
    entry.has_any(SOURCES) || entry.has("variations")
}
