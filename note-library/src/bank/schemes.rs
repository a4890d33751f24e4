//! Reads a bank's schemes.

use std::sync::Arc;

use super::{
    Outcome,
    read::Names,
    sounds::{Owner, SOUND, Sounds, names_a_source},
    sources::SOURCES,
    span::{ends, ordered},
};
use crate::{
    Bus, Cue, Hours, Line, Role, Scheme, Zone,
    name::{nearest, same_name},
    preset::{Fields, Schema},
    range::within,
};

const SCHEME: Schema = Schema { name: "Scheme", fields: &[&["name", "id", "lines"]] };
const LINE: Schema = Schema {
    name: "Line",
    fields: &[
        &["role", "hours", "volume", "balance", "scatter", "distance", "bus", "cue"],
        SOURCES,
        SOUND,
    ],
};

pub(super) fn read<'a>(bank: &Fields<'a>, cues: &[Cue], sounds: &mut Sounds<'a>) -> Vec<Scheme> {
    let mut names = Names::of("scheme");
    let mut schemes = Vec::new();
    for entry in sounds.entries(bank, "schemes", &SCHEME, Scheme::MAX_IN_BANK) {
        let (name, id) = names.read(&entry);
        let mut lines: Vec<Line> = Vec::new();
        for entry in sounds.entries(&entry, "lines", &LINE, Scheme::MAX_LINES) {
            let line = line(&entry, &name, cues, sounds);
            if line.role.is_combat() && lines.iter().any(|other| other.role == line.role) {
                entry.report(format!("a scheme has only one `{:?}`", line.role));
            }
            lines.push(line);
        }
        schemes.push(Scheme { name, id, lines });
    }
    schemes
}

fn line<'a>(entry: &Fields<'a>, scheme: &Arc<str>, cues: &[Cue], sounds: &mut Sounds<'a>) -> Line {
    let role: Role = entry.get("role").unwrap_or_default();
    if let Role::Ambient { frequency } = role {
        entry.check("role", within("frequency", frequency, 0, 1000));
    }
    let is_music = !matches!(role, Role::Ambient { .. } | Role::Loop);
    let bus = entry.get("bus").unwrap_or(if is_music { Bus::Music } else { Bus::Ambience });
    if !matches!(bus, Bus::Music | Bus::Ambience) {
        entry.report_at("bus", "a line's bus is `Music` or `Ambience`");
    }
    let scatter: u8 = entry.get("scatter").unwrap_or(0);
    entry.check("scatter", within("scatter", scatter, 0, 100));
    let scatter = scatter.min(100);
    let percent = |field| whole(entry, field, 100).map(|ends| ordered(entry, field, ends));
    Line {
        role,
        hours: whole(entry, "hours", 24).map_or(Hours::ALL, |(from, to)| Hours::between(from, to)),
        volume: percent("volume").unwrap_or((100 - scatter).max(50)..=100),
        balance: percent("balance").unwrap_or(50 - scatter / 2..=50 + scatter / 2),
        bus,
        distance: ends(entry, "distance", (0.0, 10_000.0))
            .map(|ends| ordered(entry, "distance", ends)),
        zones: zones(entry, scheme, role.loops(), cues, sounds),
    }
}

fn zones<'a>(
    entry: &Fields<'a>,
    scheme: &Arc<str>,
    loops: bool,
    cues: &[Cue],
    sounds: &mut Sounds<'a>,
) -> Vec<Zone> {
    let Some(name) = entry.get::<String>("cue") else {
        if !names_a_source(entry) {
            entry.report("a line needs a `file`, a `cue` or another source");
        }
        let owner = Owner { kind: "a line of scheme", name: scheme, loops, beeps: false };
        return sounds.zones(entry, &owner);
    };
    if entry.has_any(SOURCES) || entry.has_any(SOUND) {
        entry.report("a line with a `cue` takes its sources, gain and rate from that");
    }
    let Some(cue) = cues.iter().find(|cue| same_name(&cue.name, &name)) else {
        let names = nearest(&name, cues.iter().map(|cue| &*cue.name));
        let hint = if cues.is_empty() { "none".into() } else { names };
        entry.report_at("cue", format!("no cue \"{name}\"; the bank has {hint}"));
        return Vec::new();
    };
    // A line plays repeatedly, so it stays silent if its cue fell back to the beep.
    if sounds.report.iter().any(|taken| taken.name == cue.name && taken.outcome == Outcome::Beep) {
        return Vec::new();
    }
    let for_role = |zone: &Zone| Zone {
        gain: zone.gain,
        tune: zone.tune,
        ..sounds.zone(zone.samples.clone(), loops)
    };
    cue.zones().iter().map(for_role).collect()
}

fn whole(entry: &Fields<'_>, field: &'static str, most: u8) -> Option<(u8, u8)> {
    let (first, last) = ends(entry, field, (0.0, most.into()))?;
    if first.fract() != 0.0 || last.fract() != 0.0 {
        entry.report_at(field, format!("`{field}` takes whole numbers"));
    }
    Some((first as u8, last as u8))
}
