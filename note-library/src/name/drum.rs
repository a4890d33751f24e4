use loop_core::Key;

use super::same_name;

/// The drum keys of General MIDI 1. They are preceded by 22 and 26, which electronic kits send for
/// the edge of the hi-hat.
const GM1_DRUMS: [(u8, &str); 49] = [
    (22, "hat-closed-edge"),
    (26, "hat-open-edge"),
    (35, "kick-2"),
    (36, "kick"),
    (37, "side-stick"),
    (38, "snare"),
    (39, "clap"),
    (40, "snare-2"),
    (41, "tom-floor-low"),
    (42, "hat-closed"),
    (43, "tom-floor-high"),
    (44, "hat-pedal"),
    (45, "tom-low"),
    (46, "hat-open"),
    (47, "tom-low-mid"),
    (48, "tom-high-mid"),
    (49, "crash"),
    (50, "tom-high"),
    (51, "ride"),
    (52, "china"),
    (53, "ride-bell"),
    (54, "tambourine"),
    (55, "splash"),
    (56, "cowbell"),
    (57, "crash-2"),
    (58, "vibraslap"),
    (59, "ride-2"),
    (60, "bongo-high"),
    (61, "bongo-low"),
    (62, "conga-mute"),
    (63, "conga-high"),
    (64, "conga-low"),
    (65, "timbale-high"),
    (66, "timbale-low"),
    (67, "agogo-high"),
    (68, "agogo-low"),
    (69, "cabasa"),
    (70, "maracas"),
    (71, "whistle-short"),
    (72, "whistle-long"),
    (73, "guiro-short"),
    (74, "guiro-long"),
    (75, "claves"),
    (76, "wood-block-high"),
    (77, "wood-block-low"),
    (78, "cuica-mute"),
    (79, "cuica-open"),
    (80, "triangle-mute"),
    (81, "triangle-open"),
];

/// The drum keys that General MIDI 2 and Roland's GS add. Many kits use them for other sounds.
const GM2_DRUMS: [(u8, &str); 14] = [
    (27, "high-q"),
    (28, "slap"),
    (29, "scratch-push"),
    (30, "scratch-pull"),
    (31, "sticks"),
    (32, "square-click"),
    (33, "metronome-click"),
    (34, "metronome-bell"),
    (82, "shaker"),
    (83, "jingle-bell"),
    (84, "bell-tree"),
    (85, "castanets"),
    (86, "surdo-mute"),
    (87, "surdo-open"),
];

/// Returns a key's short General MIDI drum name, such as `"kick"` or `"hat-closed"`.
///
/// Keys 27 to 87 have a name, and so do 22 and 26, which are the edge of the hi-hat.
pub fn drum_name(key: Key) -> Option<&'static str> {
    gm1_drum_name(key).or_else(|| name_in(&GM2_DRUMS, key))
}

pub(crate) fn drum_key(text: &str) -> Option<Key> {
    gm1_drum_key(text).or_else(|| key_in(&GM2_DRUMS, text))
}

/// Returns a key's drum name, unless only General MIDI 2 gives it one.
pub(crate) fn gm1_drum_name(key: Key) -> Option<&'static str> {
    name_in(&GM1_DRUMS, key)
}

/// Returns a drum's key, unless only General MIDI 2 gives it one.
pub(crate) fn gm1_drum_key(text: &str) -> Option<Key> {
    key_in(&GM1_DRUMS, text)
}

fn name_in(drums: &[(u8, &'static str)], key: Key) -> Option<&'static str> {
    drums.iter().find(|(number, _)| *number == key.get()).map(|(_, name)| *name)
}

fn key_in(drums: &[(u8, &str)], text: &str) -> Option<Key> {
    let (number, _) = drums.iter().find(|(_, name)| same_name(name, text))?;
    Key::new(*number).ok()
}
