//! Reads a kit's instruments, in Hydrogen's own units.
//!
//! The layout has changed twice. At first an instrument had one `filename`. Then it had layers, and
//! now it has components, such as microphones, that each have layers.

use std::{collections::HashMap, ops::RangeInclusive};

use super::{samples::Samples, xml::Element};
use crate::{Draft, Place, Problem};

const MAX_LAYERS: usize = 4096;
const UNIT: RangeInclusive<f32> = 0.0..=1.0;
const GAIN: RangeInclusive<f32> = 0.0..=16.0;
const SEMITONES: RangeInclusive<f32> = -48.0..=48.0;
/// The times that Hydrogen allows in an envelope, in frames.
const FRAMES: RangeInclusive<f32> = 0.0..=100_000.0;
const SHORTEST_RELEASE: f32 = 256.0;

pub(super) struct Instrument {
    pub name: String,
    pub place: Place,
    /// The note that Hydrogen sends for the instrument.
    pub midi_note: Option<u8>,
    pub components: Vec<Component>,
    /// The balance, from -1 to 1. It turns one side down, and leaves the other.
    pub pan: f32,
    pub follows_velocity: bool,
    pub random_pitch: f32,
    /// The attack, the decay and the release, in frames of the sample.
    pub times: [f32; 3],
    pub sustain: f32,
    /// The cutoff and the resonance, from 0 to 1, if the filter is on.
    pub filter: Option<(f32, f32)>,
    pub mute_group: Option<u32>,
    /// Whether a note stops the instrument's earlier notes.
    pub stops_itself: bool,
    is_muted: bool,
}

/// A set of layers, of which a note plays one.
pub(super) struct Component {
    pub selection: Selection,
    pub layers: Vec<Layer>,
}

/// The way in which a note chooses among the layers that have its velocity.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Selection {
    First,
    RoundRobin,
    Random,
}

pub(super) struct Layer {
    pub file: String,
    pub place: Place,
    /// The lowest and the highest velocity, from 0 to 1.
    pub velocities: (f32, f32),
    /// The gain and the pitch, including those of the component and the instrument.
    pub gain: f32,
    pub semitones: f32,
}

/// Reads every instrument, including the empty ones, which keep the others in their positions.
pub(super) fn read_all(root: &Element, draft: &mut Draft) -> Result<Vec<Instrument>, Problem> {
    if root.name != "drumkit_info" {
        let cause = format!("not a Hydrogen drum kit: it has <{}>, not <drumkit_info>", root.name);
        return Err(Problem::at(root.place.clone(), cause));
    }
    let listed = |list, item| root.children(list).flat_map(move |list| list.children(item));
    let volumes: HashMap<_, _> = listed("componentList", "drumkitComponent")
        .filter_map(|it| Some((it.text_of("id")?, it.number("volume", GAIN, draft)?)))
        .collect();
    let elements = listed("instrumentList", "instrument");
    let instruments: Vec<_> = elements.map(|element| read(element, &volumes, draft)).collect();
    if let Some(surplus) = instruments.iter().flat_map(Instrument::layers).nth(MAX_LAYERS) {
        let cause = format!("over the limit of {MAX_LAYERS} layers");
        return Err(Problem::at(surplus.place.clone(), cause));
    }
    Ok(instruments)
}

/// Reads an instrument. `volumes` has the kit's volume for each component's id.
fn read(element: &Element, volumes: &HashMap<&str, f32>, draft: &mut Draft) -> Instrument {
    let mut number = |name, range| element.number(name, range, draft);
    let gain = number("gain", GAIN).unwrap_or(1.0) * number("volume", GAIN).unwrap_or(1.0);
    let semitones = number("pitchOffset", SEMITONES).unwrap_or(0.0);
    let [left, right] = ["pan_L", "pan_R"].map(|side| number(side, GAIN).unwrap_or(1.0));
    let balance = (right - left) / left.max(right).max(f32::MIN_POSITIVE);
    let [attack, decay, release] = ["Attack", "Decay", "Release"].map(|it| number(it, FRAMES));
    let release = release.unwrap_or(1000.0).max(SHORTEST_RELEASE);
    let cutoff = number("filterCutoff", UNIT).unwrap_or(1.0);
    let filter = (cutoff, number("filterResonance", UNIT).unwrap_or(0.0));
    let mut instrument = Instrument {
        name: element.text_of("name").unwrap_or_default().into(),
        place: element.place.clone(),
        midi_note: element.text_of("midiOutNote").and_then(|text| text.parse().ok()),
        components: Vec::new(),
        pan: number("pan", -1.0..=1.0).unwrap_or(balance),
        follows_velocity: element.flag("applyVelocity").unwrap_or(true),
        random_pitch: number("randomPitchFactor", UNIT).unwrap_or(0.0),
        times: [attack.unwrap_or(0.0), decay.unwrap_or(0.0), release],
        sustain: number("Sustain", UNIT).unwrap_or(1.0),
        filter: element.flag("filterActive").unwrap_or(false).then_some(filter),
        // An instrument that is in no group has -1.
        mute_group: element.text_of("muteGroup").and_then(|text| text.parse().ok()),
        stops_itself: element.flag("isStopNote").unwrap_or(false),
        is_muted: is_muted(element),
    };
    if element.text_of("isHihat").is_some_and(|group| group != "-1") {
        let cause = "its hi-hat pressure group is ignored; each hi-hat has a key of its own";
        draft.warnings.push(Problem::at(element.place.clone(), cause));
    }

    let selection = selection(element);
    for component in element.children("instrumentComponent").filter(|it| !is_muted(it)) {
        let volume = component.text_of("component_id").and_then(|id| volumes.get(id));
        let own_gain = component.number("gain", GAIN, draft).unwrap_or(1.0);
        let layers = layers(component, gain * own_gain * volume.unwrap_or(&1.0), semitones, draft);
        let selection = selection.or(self::selection(component)).unwrap_or(Selection::First);
        instrument.components.push(Component { selection, layers });
    }
    if instrument.components.is_empty() {
        let mut layers = layers(element, gain, semitones, draft);
        if let Some(file) = element.text_of("filename").filter(|_| layers.is_empty()) {
            let (file, place) = (file.into(), element.place.clone());
            layers.push(Layer { file, place, velocities: (0.0, 1.0), gain, semitones });
        }
        let selection = selection.unwrap_or(Selection::First);
        instrument.components.push(Component { selection, layers });
    }
    instrument
}

fn layers(owner: &Element, gain: f32, semitones: f32, draft: &mut Draft) -> Vec<Layer> {
    let layers = owner.children("layer").filter(|layer| !is_muted(layer)).filter_map(|layer| {
        if layer.flag("ismodified") == Some(true) {
            let cause = "the edits of Hydrogen's sample editor are ignored";
            draft.warnings.push(Problem::at(layer.place.clone(), cause));
        }
        let mut number = |name, range| layer.number(name, range, draft);
        Some(Layer {
            file: layer.text_of("filename")?.into(),
            place: layer.place.clone(),
            velocities: (number("min", UNIT).unwrap_or(0.0), number("max", UNIT).unwrap_or(1.0)),
            gain: gain * number("gain", GAIN).unwrap_or(1.0),
            semitones: semitones + number("pitch", SEMITONES).unwrap_or(0.0),
        })
    });
    layers.collect()
}

fn selection(owner: &Element) -> Option<Selection> {
    owner.text_of("sampleSelectionAlgo").map(|text| match text {
        "ROUND_ROBIN" => Selection::RoundRobin,
        "RANDOM" => Selection::Random,
        _ => Selection::First,
    })
}

fn is_muted(element: &Element) -> bool {
    element.flag("isMuted").unwrap_or(false)
}

impl Instrument {
    /// Returns the layers that can be heard.
    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.components.iter().filter(|_| !self.is_muted).flat_map(|component| &component.layers)
    }

    /// Drops the layers whose samples cannot be played, and says why.
    pub fn keep_layers(&mut self, samples: &Samples, draft: &mut Draft) {
        // Old kits fill their unused places with instruments that are empty and muted.
        if self.is_muted && self.components.iter().any(|it| !it.layers.is_empty()) {
            let cause = format!("instrument \"{}\": it is muted", self.name);
            return draft.left_out.push(Problem::at(self.place.clone(), cause));
        }
        for component in &mut self.components {
            component.layers.retain(|Layer { file, place, .. }| {
                let Some(Err(cause)) = samples.get(file) else { return true };
                let cause = format!("sample \"{file}\": {cause}");
                draft.left_out.push(Problem::at(place.clone(), cause));
                false
            });
        }
        self.components.retain(|component| !component.layers.is_empty());
    }
}
