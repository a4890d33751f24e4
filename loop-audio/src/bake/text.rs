//! The preset that goes beside baked files, in the shortest form that can say it.

use note_library::{PresetKind, RonFile, Zone, file_name, parse_key, pitch_name};

use super::{Bake, BakedNote};

pub(super) fn write(bake: &Bake) -> String {
    let preset = &bake.preset;
    let writer = Writer { bake, shared: settings(&bake.notes[0].zones[0]) };
    let mut lines = vec!["version: 1".to_owned()];
    let about = [
        ("name", Some(preset.name())),
        ("author", preset.author()),
        ("licence", preset.licence()),
        ("description", preset.description()),
    ];
    lines.extend(
        about
            .iter()
            .filter_map(|(field, text)| Some(format!("{field}: {}", RonFile::quote((*text)?)))),
    );
    lines.extend(writer.shared.clone());
    lines.push("looping: FromSample".into());

    let layered = bake.notes.iter().all(is_layered);
    let (list, entries) = match preset.kind() {
        PresetKind::Keyboard if layered && is_plain_keyboard(&bake.notes) => {
            let ends = [&bake.notes[0], &bake.notes[bake.notes.len() - 1]];
            let [low, high] = ends.map(|note| pitch_name(note.keys[0]));
            lines.push(format!("range: ({low:?}, {high:?})"));
            ("notes", writer.patterns())
        }
        PresetKind::Kit if layered && bake.notes.iter().all(needs_no_hat_default) => {
            ("sounds", bake.notes.iter().map(|note| writer.sound(note)).collect())
        }
        _ => ("zones", bake.notes.iter().flat_map(|note| writer.zones(note)).collect()),
    };
    let entries: String = entries.iter().map(|entry| format!("        ({entry}),\n")).collect();
    lines.push(format!("{list}: [\n{entries}    ]"));
    format!("(\n{})\n", lines.iter().map(|line| format!("    {line},\n")).collect::<String>())
}

/// The fields for what is not baked into a zone's files.
pub(super) fn settings(zone: &Zone) -> [String; 5] {
    [
        format!("pan: {}", zone.pan.get()),
        format!("attack: {}", zone.attack),
        format!("release: {}", zone.release),
        format!("velocity_tracking: {}", zone.velocity_tracking),
        format!("one_shot: {}", zone.one_shot),
    ]
}

struct Writer<'a> {
    bake: &'a Bake,
    /// The settings that stand on the preset.
    shared: [String; 5],
}

impl Writer<'_> {
    fn patterns(&self) -> Vec<String> {
        let prefix = format!("{}{}", self.bake.prefix, file_name::NOTE_PATTERN);
        let plays = |note: &BakedNote| self.layers(note, "pattern", &prefix);
        let runs = self.bake.notes.chunk_by(|a, b| plays(a) == plays(b)).map(|run| {
            let [from, to] = [&run[0], &run[run.len() - 1]].map(|note| pitch_name(note.keys[0]));
            format!("from: {from:?}, to: {to:?}, {}", plays(&run[0]))
        });
        runs.collect()
    }

    fn sound(&self, note: &BakedNote) -> String {
        let keys = match Vec::from_iter(note.keys.iter().map(|key| key.get())).as_slice() {
            [key] => format!("key: {key}"),
            keys => format!("keys: {keys:?}"),
        };
        let (choke, plays) = (self.choke(&note.zones[0]), self.layers(note, "file", &note.prefix));
        format!("name: {}, {keys}{choke}, {plays}", RonFile::quote(&note.name))
    }

    fn zones(&self, note: &BakedNote) -> Vec<String> {
        let mut entries = Vec::new();
        for key in note.keys.iter().map(|key| key.get()) {
            for (index, zone) in note.zones.iter().enumerate() {
                let mut entry = format!("key: {key}");
                if self.bake.preset.kind() == PresetKind::Kit {
                    entry += &format!(", name: {}", RonFile::quote(&note.name));
                } else if zone.root.is_some() {
                    entry += &format!(", root: {key}");
                }
                let (soft, hard) = zone.velocities.clone().into_inner();
                entry += &format!(", velocities: ({soft}, {hard})");
                if note.zones[..index].iter().any(|other| *other.velocities.end() >= soft) {
                    entry += ", stacked: true";
                }
                let plays = self.plays(note, index, "file", &note.prefix);
                entries.push(format!("{entry}{}, {plays}", self.choke(zone)));
            }
        }
        entries
    }

    fn layers(&self, note: &BakedNote, field: &str, prefix: &str) -> String {
        if note.zones.len() == 1 {
            return self.plays(note, 0, field, prefix);
        }
        let layers = note.zones.iter().enumerate().map(|(index, zone)| {
            let plays = self.plays(note, index, field, prefix);
            format!("            (up_to: {}, {plays}),\n", zone.velocities.end())
        });
        format!("layers: [\n{}        ]", layers.collect::<String>())
    }

    /// A zone's files, and the settings in which it differs from the preset.
    fn plays(&self, note: &BakedNote, zone: usize, field: &str, prefix: &str) -> String {
        let names: Vec<_> =
            note.endings(zone).map(|ending| RonFile::quote(&format!("{prefix}{ending}"))).collect();
        let files = match &names[..] {
            [name] => format!("{field}: {name}"),
            names => format!("{field}s: [{}]", names.join(", ")),
        };
        let own = settings(&note.zones[zone]).into_iter().filter(|it| !self.shared.contains(it));
        own.fold(files, |text, setting| format!("{text}, {setting}"))
    }

    fn choke(&self, zone: &Zone) -> String {
        let all = || self.bake.notes.iter().flat_map(|note| &note.zones);
        let chokes = zone.chokes.filter(|_| all().any(|other| other.choked_by == zone.chokes));
        let fields = [("choke_group", zone.choked_by), ("chokes", chokes)];
        fields
            .iter()
            .filter_map(|(field, group)| Some(format!(", {field}: \"{}\"", (*group)?)))
            .collect()
    }
}

/// Whether a note's zones share out all velocities, and choke alike.
fn is_layered(note: &BakedNote) -> bool {
    let first = &note.zones[0];
    let top = note.zones.iter().try_fold(0, |below: u8, zone| {
        let chokes_alike = (zone.chokes, zone.choked_by) == (first.chokes, first.choked_by);
        let follows = below.checked_add(1) == Some(*zone.velocities.start());
        (chokes_alike && follows).then_some(*zone.velocities.end())
    });
    top == Some(127)
}

/// Whether the keys are pitched, choke nothing and leave no gap.
fn is_plain_keyboard(notes: &[BakedNote]) -> bool {
    let mut zones = notes.iter().flat_map(|note| &note.zones);
    zones.all(|zone| zone.root.is_some() && zone.chokes.is_none())
        && notes.windows(2).all(|pair| pair[0].keys[0].get() + 1 == pair[1].keys[0].get())
}

/// Among `sounds`, an open hi-hat with no group would be given one.
fn needs_no_hat_default(note: &BakedNote) -> bool {
    let is_open_hat = parse_key(&note.name).is_some_and(|key| matches!(key.get(), 26 | 46));
    !is_open_hat || note.zones[0].choked_by.is_some()
}
