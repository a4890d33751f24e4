//! Bakes an instrument: renders each of its notes to a WAV file, and writes a preset that plays
//! those files.

mod names;
mod render;
mod text;
mod wav;

use std::ops::RangeInclusive;

use loop_core::Key;
use note_library::{
    Looping, ModTarget, Preset, PresetKind, Problem, Zone, pitch_name, ron_writer::Entry,
};

use crate::{Error, error::check};

/// The length limit of a baked file, in seconds.
const MAX_SECONDS: f64 = 600.0;

/// The range of keys to bake, and the length of each file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BakeOptions {
    /// The lowest key. The default is the instrument's lowest.
    pub from: Option<Key>,
    /// The highest key. The default is the instrument's highest.
    pub to: Option<Key>,
    /// The length of each file in seconds, from 0.1 to 600. A longer sample is faded out at this
    /// length. A loop is repeated up to this length, and at least once. By default samples are
    /// baked whole, and loops for one second.
    pub seconds: Option<f64>,
}

/// An instrument rendered as WAV files, with a preset that plays them so that they sound like the
/// original.
///
/// Pitch, gain and loops are baked into the files. The settings that depend on how a note is played
/// stay in the preset: envelopes, filters, modulations, conditions, pan, velocity and choke.
///
/// ```
/// use loop_audio::{Bake, BakeOptions, Key, Preset};
///
/// let (from, to) = (Key::new(48).ok(), Key::new(48).ok());
/// let bake = Bake::new(Preset::builtin("triangle")?, BakeOptions { from, to, seconds: None })?;
/// assert_eq!(Vec::from_iter(bake.file_names()), ["triangle-3-0-C.wav", "triangle.ron"]);
/// assert!(bake.contents().next().unwrap()?.starts_with(b"RIFF"));
/// # Ok::<(), loop_audio::Error>(())
/// ```
#[derive(Debug)]
pub struct Bake {
    preset: Preset,
    seconds: Option<f64>,
    notes: Vec<BakedNote>,
    /// The preset's name in the form that file names use.
    prefix: String,
}

/// A keyboard's note or a kit's sound.
#[derive(Debug)]
struct BakedNote {
    /// The keys that play it. There is at least one, and only a kit's sound has several.
    keys: Vec<Key>,
    /// The sound's name, if the preset is a kit.
    name: String,
    /// The start of the name of each of its files.
    prefix: String,
    /// The velocity layers, from soft to hard.
    zones: Vec<Zone>,
}

impl Bake {
    /// Plans the files, without rendering any.
    pub fn new(preset: Preset, options: BakeOptions) -> Result<Self, Error> {
        options
            .seconds
            .map(|it| check("the length in seconds", it, 0.1, MAX_SECONDS))
            .transpose()?;
        let range = options.from.map_or(0, Key::get)..=options.to.map_or(127, Key::get);
        let mut notes = notes(&preset, range);
        if notes.is_empty() {
            let keys = preset.zones().iter().map(|zone| &zone.keys);
            let ends = [keys.clone().map(|it| it.start()).min(), keys.map(|it| it.end()).max()];
            let [low, high] = ends.map(|key| key.copied().map(pitch_name).unwrap_or_default());
            let cause = format!("no key in that range; its keys are from {low} to {high}");
            return Err(Problem::in_file(preset.name(), cause).into());
        }
        let prefix = names::safe(preset.name());
        names::assign_prefixes(&mut notes, preset.kind(), &prefix);
        Ok(Self { preset, seconds: options.seconds, notes, prefix })
    }

    /// Returns the files' names, which are valid on any file system. The preset file comes last.
    pub fn file_names(&self) -> impl Iterator<Item = String> {
        self.notes.iter().flat_map(BakedNote::file_names).chain([format!("{}.ron", self.prefix)])
    }

    /// Renders the files one at a time, in the order of [`file_names`](Self::file_names).
    pub fn contents(&self) -> impl Iterator<Item = Result<Vec<u8>, Error>> {
        let zones =
            self.notes.iter().flat_map(|note| note.zones.iter().map(|it| (note.keys[0], it)));
        let files = zones.flat_map(move |(key, zone)| {
            let root = if is_copied(zone) { zone.root } else { zone.root.map(|_| key) };
            zone.samples.iter().map(move |source| {
                let file = wav::encode(&render::note(zone, source, key, self.seconds)?, root);
                Ok(file.map_err(|error| Problem::in_file(self.preset.name(), error))?)
            })
        });
        files.chain([Ok(text::write(self).into_bytes())])
    }
}

fn notes(preset: &Preset, range: RangeInclusive<u8>) -> Vec<BakedNote> {
    let mut keys: Vec<Key> = range.filter_map(|number| Key::new(number).ok()).collect();
    let (Some(&lowest), Some(&highest)) = (keys.first(), keys.last()) else { return Vec::new() };
    // Sort a sound's own key before any other key that plays it.
    keys.sort_by_key(|key| preset.sound_name(*key).is_some_and(|it| preset.key(it) != Ok(*key)));

    let mut notes: Vec<BakedNote> = Vec::new();
    for key in keys {
        let zones = preset.zones().iter().filter(|zone| zone.keys.contains(&key));
        let zones = zones.filter_map(|zone| {
            if !is_copied(zone) {
                return Some(zone.clone());
            }
            // A copied zone serves all of its keys, so only one of them lists it.
            let (low, high) = (lowest.max(*zone.keys.start()), highest.min(*zone.keys.end()));
            let root = zone.root.filter(|_| preset.kind() == PresetKind::Keyboard);
            let own_key = root.map_or(low, |root| root.clamp(low, high));
            (key == own_key).then(|| zone.clone().with(|it| it.keys = low..=high))
        });
        let mut zones: Vec<Zone> = zones.collect();
        if zones.is_empty() {
            continue;
        }
        zones.sort_by_key(|zone| *zone.velocities.start());
        let name = preset.sound_name(key).map_or_else(|| format!("key-{}", key.get()), Into::into);
        match notes.iter_mut().find(|note| note.name == name) {
            Some(note) if preset.kind() == PresetKind::Kit && same_sound(&note.zones, &zones) => {
                note.keys.push(key);
            }
            taken => {
                let name = if taken.is_some() { format!("{name}-{}", key.get()) } else { name };
                notes.push(BakedNote { keys: vec![key], name, prefix: String::new(), zones });
            }
        }
    }
    notes
}

/// Returns whether a zone keeps its samples' frames, its keys and its tuning, instead of being
/// rendered for each key. Resampling would move the frames that an offset skips, and the frame at
/// which a released note leaves its loop. Separate zones would each count their own sequence.
fn is_copied(zone: &Zone) -> bool {
    let leaves_loop =
        zone.loop_until_release && zone.looping != Looping::Off && !zone.plays_to_end();
    let shares_sequence = zone.sequence.1 > 1 && zone.keys.start() != zone.keys.end();
    leaves_loop || shares_sequence || zone.modulations.iter().any(|it| it.to == ModTarget::Offset)
}

fn same_sound(a: &[Zone], b: &[Zone]) -> bool {
    let same = |(a, b): (&Zone, &Zone)| {
        a.root.or(b.root).is_none()
            && !is_copied(a)
            && (&a.samples, &a.velocities, a.tune, a.gain, a.chokes, a.choked_by)
                == (&b.samples, &b.velocities, b.tune, b.gain, b.chokes, b.choked_by)
            && Entry::of_playback(a) == Entry::of_playback(b)
    };
    a.len() == b.len() && a.iter().zip(b).all(same)
}
