//! Writes the preset that plays the baked files, in the shortest form that can describe it.

use note_library::{
    PresetKind, Zone, file_name, parse_key,
    ron_writer::{Entry, Value},
};

use super::{Bake, BakedNote, is_copied};

pub(super) fn write(bake: &Bake) -> String {
    let (preset, notes) = (&bake.preset, &bake.notes);
    let settings: Vec<_> = notes.iter().flat_map(|it| &it.zones).map(Entry::of_playback).collect();
    let writer = Writer { bake, shared: Entry::shared(&settings) };
    let head = Entry::default()
        .with("version", Value::number(1))
        .with("name", preset.name())
        .with_some("author", preset.author())
        .with_some("licence", preset.licence())
        .with_some("description", preset.description())
        .join(writer.shared.clone())
        .with("looping", Value::Plain("FromSample".into()));

    let layered = notes.iter().all(is_layered);
    let whole = match preset.kind() {
        PresetKind::Keyboard if layered && is_plain_keyboard(notes) => head
            .with("range", Value::pair(notes[0].keys[0], notes[notes.len() - 1].keys[0]))
            .with("notes", writer.patterns()),
        PresetKind::Kit if layered && notes.iter().all(needs_no_hat_default) => {
            head.with("sounds", Vec::from_iter(notes.iter().map(|note| writer.sound(note))))
        }
        _ => head.with("zones", Vec::from_iter(notes.iter().flat_map(|note| writer.zones(note)))),
    };
    whole.to_document()
}

const FILE: [&str; 2] = ["file", "files"];
const PATTERN: [&str; 2] = ["pattern", "patterns"];

struct Writer<'a> {
    bake: &'a Bake,
    /// The settings that are written once, at the top of the preset.
    shared: Entry,
}

impl Writer<'_> {
    /// Returns an entry for each run of keys that have the same layers and settings.
    fn patterns(&self) -> Vec<Entry> {
        let prefix = format!("{}{}", self.bake.prefix, file_name::NOTE_PATTERN);
        let plays = |note: &BakedNote| self.layers(note, PATTERN, &prefix);
        let runs = self.bake.notes.chunk_by(|a, b| plays(a) == plays(b)).map(|run| {
            let [from, to] = [&run[0], &run[run.len() - 1]].map(|note| note.keys[0]);
            Entry::default().with("from", from).with("to", to).join(plays(&run[0]))
        });
        runs.collect()
    }

    fn sound(&self, note: &BakedNote) -> Entry {
        Entry::default()
            .with("name", &*note.name)
            .with_all(["key", "keys"], note.keys.iter().map(|key| key.get()).collect())
            .join(self.choke(&note.zones[0]))
            .join(self.layers(note, FILE, &note.prefix))
    }

    fn zones(&self, note: &BakedNote) -> Vec<Entry> {
        let is_kit = self.bake.preset.kind() == PresetKind::Kit;
        let mut entries = Vec::new();
        for key in note.keys.iter().map(|key| key.get()) {
            for (index, zone) in note.zones.iter().enumerate() {
                let (soft, hard) = zone.velocities.clone().into_inner();
                let mut overlaps =
                    note.zones[..index].iter().any(|it| *it.velocities.end() >= soft);
                let placing = if is_copied(zone) {
                    overlaps =
                        self.bake.preset.zones().iter().filter(|it| meet(it, zone)).count() > 1;
                    Entry::default()
                        .with("keys", Value::pair(zone.keys.start().get(), zone.keys.end().get()))
                        .with_some("root", zone.root.map(|root| root.get()))
                        .with_unless_default("tune", &zone.tune, &0.0)
                } else {
                    let root = (!is_kit && zone.root.is_some()).then_some(key);
                    Entry::default().with("key", key).with_some("root", root)
                };
                let entry = placing
                    .with_some("name", is_kit.then_some(&*note.name))
                    .with("velocities", Value::pair(soft, hard))
                    .with_some("stacked", overlaps.then_some(true))
                    .join(self.choke(zone));
                entries.push(entry.join(self.zone_fields(note, index, FILE, &note.prefix)));
            }
        }
        entries
    }

    fn layers(&self, note: &BakedNote, field: [&'static str; 2], prefix: &str) -> Entry {
        let layers = note.zones.iter().enumerate().map(|(index, zone)| {
            let top = (note.zones.len() > 1).then_some(*zone.velocities.end());
            Entry::default()
                .with_some("up_to", top)
                .join(self.zone_fields(note, index, field, prefix))
        });
        Entry::default().with_layers(layers.collect())
    }

    /// Returns a zone's files, and the settings in which it differs from the preset.
    fn zone_fields(
        &self,
        note: &BakedNote,
        zone: usize,
        field: [&'static str; 2],
        prefix: &str,
    ) -> Entry {
        let names = note.endings(zone).map(|ending| format!("{prefix}{ending}"));
        let own = Entry::of_playback(&note.zones[zone]).without(&self.shared);
        Entry::default().with_all(field, names.collect()).join(own)
    }

    fn choke(&self, zone: &Zone) -> Entry {
        let all = || self.bake.notes.iter().flat_map(|note| &note.zones);
        let chokes = zone.chokes.filter(|_| all().any(|other| other.choked_by == zone.chokes));
        Entry::default()
            .with_some("choke_group", zone.choked_by.map(|group| group.to_string()))
            .with_some("chokes", chokes.map(|group| group.to_string()))
    }
}

/// Returns whether a note's zones cover all velocities with no gap or overlap, have the same
/// choke settings, and are all rendered for its key.
fn is_layered(note: &BakedNote) -> bool {
    let first = &note.zones[0];
    let top = note.zones.iter().try_fold(0, |below: u8, zone| {
        let chokes_alike = (zone.chokes, zone.choked_by) == (first.chokes, first.choked_by);
        let follows = below.checked_add(1) == Some(*zone.velocities.start());
        (chokes_alike && follows && !is_copied(zone)).then_some(*zone.velocities.end())
    });
    top == Some(127)
}

/// Returns whether two zones have a key and a velocity in common.
fn meet(a: &Zone, b: &Zone) -> bool {
    a.keys.start().max(b.keys.start()) <= a.keys.end().min(b.keys.end())
        && a.velocities.start().max(b.velocities.start())
            <= a.velocities.end().min(b.velocities.end())
}

/// Returns whether all the keys are pitched and consecutive, and choke nothing.
fn is_plain_keyboard(notes: &[BakedNote]) -> bool {
    let mut zones = notes.iter().flat_map(|note| &note.zones);
    zones.all(|zone| zone.root.is_some() && zone.chokes.is_none())
        && notes.windows(2).all(|pair| pair[0].keys[0].get() + 1 == pair[1].keys[0].get())
}

/// Returns whether a note can be listed under `sounds`. An open hi-hat with no choke group cannot,
/// because reading it from there would give it the default group.
fn needs_no_hat_default(note: &BakedNote) -> bool {
    let is_open_hat = parse_key(&note.name).is_some_and(|key| matches!(key.get(), 26 | 46));
    !is_open_hat || note.zones[0].choked_by.is_some()
}
