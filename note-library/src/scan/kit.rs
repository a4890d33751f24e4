//! Puts a kit's sounds on General MIDI's keys.

use std::{cmp::Reverse, collections::BTreeMap, path::Path};

use super::{
    drum,
    instrument::Member,
    layers::{self, LayerRanks},
};
use crate::{
    Draft,
    draft::path_from,
    name::{gm1_drum_key, gm1_drum_name, key_numbered},
    ron_writer::Entry,
    summary::first_few,
};

/// Each row gives keys that drummers' MIDI files use, and then the keys whose sounds can substitute
/// for them, with the most similar first. Electronic kits send the floor tom's rim on key 58.
const SUBSTITUTES: &[(&[u8], &[u8])] = &[
    (&[35, 36], &[36, 35]),
    (&[37, 38, 39, 40], &[38, 40, 37, 39]),
    (&[42, 44], &[42, 44]),
    (&[46], &[42, 44]),
    (&[41, 43, 58], &[43, 41, 45, 47, 48, 50]),
    (&[45], &[47, 43, 41, 48, 50]),
    (&[47], &[45, 48, 50, 43, 41]),
    (&[48, 50], &[50, 48, 47, 45, 43, 41]),
    (&[49, 52, 55, 57], &[49, 57, 55, 52, 51, 59]),
    (&[51, 53, 59], &[51, 59, 53, 49, 57, 55, 52]),
];
const OPEN_HAT: u8 = 46;
const SHUT_HATS: [u8; 2] = [42, 44];

struct Sound<'a> {
    name: String,
    /// The General MIDI keys that suit the sound, with the best first.
    wanted: Vec<u8>,
    members: Vec<&'a Member<'a>>,
}

pub(super) fn write(
    members: &[Member<'_>],
    preset: &Path,
    draft: &mut Draft,
) -> Result<Entry, String> {
    let sounds = place(members)?;
    let layers =
        sounds.values().map(|s| LayerRanks::of(s.members.iter().copied()).layers(&s.members));
    let layers: Vec<_> = layers.collect();
    let depth = layers::describe(layers.iter());
    draft.decide(format!("a kit; sounds: {}; {depth}", sounds.len()));

    let mut entries = Vec::new();
    for ((&key, sound), layers) in sounds.iter().zip(&layers) {
        let keys = with_substituted(key, |key| sounds.contains_key(&key));
        let files: Vec<_> = layers.iter().flat_map(|layer| &layer.members).collect();
        let files: Vec<_> = files.iter().map(|member| member.file.name.as_str()).collect();
        draft.decide(format!("{} on {keys:?}: {}", sound.name, first_few(&files)));

        // A hi-hat on its General MIDI key chokes automatically, because of its name. A second
        // hi-hat is on a spare key, so it needs explicit choke settings.
        let spare = sound.wanted.first().filter(|wanted| **wanted != key);
        let shuts =
            spare.is_some_and(|key| SHUT_HATS.contains(key)) && sounds.contains_key(&OPEN_HAT);
        let entry = Entry::default()
            .with("name", sound.name.as_str())
            .with_all(["key", "keys"], keys)
            .with_some("choke_group", (spare == Some(&OPEN_HAT)).then_some("hat"))
            .with_some("chokes", shuts.then_some("hat"));
        let layers = layers.iter().map(|layer| {
            let files = layer.members.iter().map(|member| path_from(preset, &member.file.path));
            let entry = Entry::default().with_some("up_to", layer.up_to);
            entry.with_all(["file", "files"], files.collect())
        });
        entries.push(entry.with_layers(layers.collect()));
    }
    Ok(Entry::default().with("sounds", entries))
}

/// Returns `key`, and then the keys that have no sound and that its sound substitutes for.
pub(crate) fn with_substituted(key: u8, has_sound: impl Fn(u8) -> bool) -> Vec<u8> {
    let mut keys = vec![key];
    for (lacking, substitutes) in SUBSTITUTES {
        if substitutes.iter().find(|key| has_sound(**key)) == Some(&key) {
            keys.extend(lacking.iter().filter(|key| !has_sound(**key)));
        }
    }
    keys
}

/// Groups the files into sounds, and gives each sound its own key.
fn place<'a>(members: &'a [Member<'a>]) -> Result<BTreeMap<u8, Sound<'a>>, String> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    members.iter().for_each(|member| groups.entry(&member.words.label).or_default().push(member));
    let count = groups.len();
    let sounds = groups.into_iter().map(|(label, members)| {
        let name = if label.is_empty() { "sound".into() } else { label.join("-") };
        Sound { name, wanted: drum::keys(members[0].file.stem()), members }
    });
    // Exact General MIDI names are placed first, and then the sounds with the fewest suitable keys.
    // Of two kicks, the one with more files or the shorter name gets key 36.
    let mut sounds: Vec<_> = sounds.collect();
    sounds.sort_by_key(|sound| {
        let is_exact = gm1_drum_key(&sound.name).is_some();
        let is_numbered = sound.name.ends_with(|c: char| c.is_ascii_digit());
        let merit = (!is_numbered).then_some((Reverse(sound.members.len()), sound.name.len()));
        (!is_exact, sound.wanted.len(), merit.is_none(), merit)
    });

    let mut placed: BTreeMap<u8, Sound<'_>> = BTreeMap::new();
    let mut spare_keys = drum::spare_keys();
    for mut sound in sounds {
        let standard = sound.wanted.iter().copied().find(|key| !placed.contains_key(key));
        let key = standard.or_else(|| spare_keys.next());
        let key = key.ok_or(format!("{count} sounds are too many for a kit; scan a subfolder"))?;
        if let Some(name) = key_numbered(key).and_then(gm1_drum_name) {
            sound.name = name.into();
        } else if gm1_drum_key(&sound.name).is_some()
            || placed.values().any(|s| s.name == sound.name)
        {
            sound.name += &format!("-at-{key}");
        }
        placed.insert(key, sound);
    }
    Ok(placed)
}
