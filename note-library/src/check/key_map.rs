//! Draws a map of a preset's keys in plain text.

use std::collections::HashSet;

use loop_core::Key;

use super::{
    coverage::{covering, velocity_gaps},
    overlap,
};
use crate::{
    PresetKind, drum_name, pitch_name,
    preset::{PartialPreset, Placed, all_keys},
    problem::printable,
};

const HEADING: &str = "octave  C     C#    D     D#    E     F     F#    G     G#    A     A#    B";
const LEGEND: [(&str, &str); 11] = [
    ("O", "own sample"),
    ("<", "pitched down"),
    (">", "pitched up"),
    ("~", "synthesised"),
    ("=", "unpitched"),
    (".", "gap"),
    ("!", "no file"),
    ("?", "velocity gap"),
    ("+", "overlap"),
    ("2", "velocity layers"),
    ("x2", "round-robins"),
];
/// The width of the column of sound names. Longer names are truncated.
const NAME_WIDTH: usize = 24;

pub(super) fn draw(preset: &PartialPreset) -> String {
    let keys: Vec<_> = all_keys().map(|key| (key, covering(preset, key))).collect();
    let used = || keys.iter().filter(|(_, zones)| !zones.is_empty());
    let (Some((lowest, _)), Some((highest, _))) = (used().next(), used().next_back()) else {
        return String::new();
    };
    let mut lines = Vec::new();
    if preset.kind == PresetKind::Kit {
        lines.push(format!("key  note  {:NAME_WIDTH$}  layers  round-robins", "sound"));
        lines.extend(used().map(|(key, zones)| sound_line(preset, *key, zones)));
    } else {
        let cell = |(key, zones): &(Key, Vec<&Placed>)| {
            if (lowest..=highest).contains(&key) { key_cell(*key, zones) } else { String::new() }
        };
        let cells: Vec<_> = keys.iter().map(cell).collect();
        lines.push(HEADING.into());
        for (cells, octave) in cells.chunks(12).zip(-1..) {
            let row: String = cells.iter().map(|cell| format!("{cell:6.5}")).collect();
            lines.extend((!row.trim().is_empty()).then(|| format!("{octave:>6}  {row}")));
        }
        lines.push(String::new());
        lines.extend(legend(&cells));
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

/// A summary of all the zones on one key.
struct Summary {
    layers: usize,
    round_robins: usize,
    no_file: bool,
    velocity_gap: bool,
    overlap: bool,
}

impl Summary {
    fn of(zones: &[&Placed]) -> Self {
        let zone = || zones.iter().map(|placed| &placed.zone);
        let takes = zone().map(|it| it.samples.len() * usize::from(it.sequence.1));
        Self {
            layers: zone().map(|it| it.velocities.start()).collect::<HashSet<_>>().len(),
            round_robins: takes.max().unwrap_or(0),
            no_file: zone().any(|it| it.samples.is_empty()),
            velocity_gap: !velocity_gaps(zones).is_empty(),
            overlap: overlap::pairs(zones).next().is_some(),
        }
    }
}

fn key_cell(key: Key, zones: &[&Placed]) -> String {
    let Some(first) = zones.first() else { return ".".into() };
    let summary = Summary::of(zones);
    let source = match zones.iter().filter_map(|it| it.zone.root).min_by_key(|root| *root != key) {
        _ if summary.no_file => "!",
        _ if first.is_synthesised() => "~",
        None => "=",
        Some(root) if key < root => "<",
        Some(root) if key > root => ">",
        Some(_) => "O",
    };
    let marks = [
        (true, source.into()),
        (summary.velocity_gap, "?".into()),
        (summary.overlap, "+".into()),
        (summary.layers > 1, summary.layers.to_string()),
        (summary.round_robins > 1, format!("x{}", summary.round_robins)),
    ];
    marks.into_iter().filter_map(|(shown, mark)| shown.then_some::<String>(mark)).collect()
}

/// Returns the lines of a legend that explains only the marks used in `cells`.
fn legend(cells: &[String]) -> Vec<String> {
    let shows = |cell: &String, mark: &str| match mark {
        "2" => cell.chars().take_while(|c| *c != 'x').any(|c| c.is_ascii_digit()),
        _ => cell.contains(&mark[..1]),
    };
    let used = LEGEND.iter().filter(|(mark, _)| cells.iter().any(|cell| shows(cell, mark)));
    let entries: Vec<_> = used.map(|(mark, meaning)| format!("{mark} {meaning}")).collect();
    entries.chunks(4).map(|row| format!("        {}", row.join("   "))).collect()
}

fn sound_line(preset: &PartialPreset, key: Key, zones: &[&Placed]) -> String {
    let own = preset.names.iter().find(|(named, _)| *named == key);
    let name = printable(own.map(|(_, name)| name.as_str()).or(drum_name(key)).unwrap_or("-"));
    let Summary { layers, round_robins, no_file, velocity_gap, overlap } = Summary::of(zones);
    let stops = |struck: &Placed, ringing: &Placed| {
        struck.zone.chokes.is_some() && struck.zone.chokes == ringing.zone.choked_by
    };
    let remarks = [
        (no_file, "no file"),
        (velocity_gap, "velocity gap"),
        (overlap, "overlap"),
        (preset.zones.iter().any(|other| stops(zones[0], other)), "chokes"),
        (preset.zones.iter().any(|other| stops(other, zones[0])), "is choked"),
    ];
    let remark = remarks.iter().find(|(holds, _)| *holds).map_or("", |(_, remark)| remark);
    let (number, note) = (key.get(), pitch_name(key));
    format!(
        "{number:3}  {note:4}  {name:NAME_WIDTH$.NAME_WIDTH$}  {layers:6}  {round_robins:12}  {remark}"
    )
}
