//! Writes the preset entries for a keyboard.

use std::path::Path;

use loop_core::Key;

use super::{
    Scan,
    instrument::Member,
    layers::{self, Layer, LayerRanks},
    runs::{self, Name, Note, Part},
    tuning,
};
use crate::{
    Draft, draft::path_from, file_name, pitch_name, ron_writer::Entry, summary::first_few,
};

/// The cents by which a sample may be out of tune before it is corrected. Real instruments vary by
/// this much.
const IN_TUNE: f64 = 8.0;

pub(super) fn write(
    scan: &Scan,
    name: &str,
    members: &[Member<'_>],
    preset: &Path,
    draft: &mut Draft,
) -> Result<Entry, String> {
    let placement = tuning::place(members, scan.middle_c, draft);
    let notes = &placement.notes;
    let (Some(lowest), Some(highest)) = (notes.keys().next(), notes.keys().next_back()) else {
        return Err("every note is outside MIDI's keys".into());
    };
    let ranks = LayerRanks::of(members.iter());
    let layers: Vec<_> = notes.values().map(|members| ranks.layers(members)).collect();
    let (count, lowest, highest) = (notes.len(), pitch_name(*lowest), pitch_name(*highest));
    let depth = layers::describe(layers.iter());
    draft.decide(format!("a keyboard from {lowest} to {highest}; notes: {count}; {depth}"));
    let loops = members.iter().filter(|member| member.file.loops).count();
    if loops > 0 {
        draft.decide(format!("files that repeat a loop stored in them: {loops}"));
    }

    let (mut written, mut tuned) = (Vec::new(), Vec::new());
    for (&key, layers) in notes.keys().zip(&layers) {
        let mut parts = Vec::new();
        for (index, layer) in layers.iter().enumerate() {
            let names = match &scan.copy_to {
                None => layer.members.iter().map(|member| original(member, preset)).collect(),
                Some(folder) => {
                    let tags = file_name::tags(index, layers.len(), layer.members.len());
                    copies(layer, &folder.join(name), key, tags, preset, draft)
                }
            };
            let tune = placement.correction(key, &layer.members);
            let tune = tune.filter(|cents| cents.abs() > IN_TUNE).map(f64::round);
            tuned.extend(tune.map(|cents| (cents, &layer.members[0].file.name)));
            parts.push(Part { up_to: layer.up_to, names, tune });
        }
        written.push(Note::new(key, parts));
    }
    if !tuned.is_empty() {
        tuned.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        let tuned = tuned.iter().map(|(cents, name)| format!("{name} by {cents:+} cents"));
        draft.decide(format!("tuned, the furthest first: {}", first_few(&Vec::from_iter(tuned))));
    }
    let middle_c = placement.middle_c.filter(|_| scan.copy_to.is_none());
    Ok(Entry::default().with("notes", runs::entries(&written, middle_c)))
}

fn original(Member { file, mark, .. }: &Member<'_>, preset: &Path) -> Name {
    let path = path_from(preset, &file.path);
    let patterns = mark.iter().flat_map(|mark| {
        let from_mark = &file.name[mark.span.start..];
        let sides = path.strip_suffix(from_mark).zip(file.name.get(mark.span.end..));
        let spellings = mark.spellings().into_iter();
        spellings.filter_map(move |spelling| sides.map(|(a, b)| runs::pattern(a, &spelling, b)))
    });
    Name { patterns: patterns.collect(), path }
}

/// Adds copies of a layer's files to the draft, and returns their names. Each copy's path begins
/// with `start`.
fn copies(
    layer: &Layer<'_>,
    start: &Path,
    key: Key,
    tags: impl Iterator<Item = String>,
    preset: &Path,
    draft: &mut Draft,
) -> Vec<Name> {
    let written = path_from(preset, start);
    let names = layer.members.iter().zip(tags).map(|(Member { file, .. }, tags)| {
        let end = tags + &file.name[file.stem().len()..];
        let rest = file_name::note(key) + &end;
        let mut target = start.as_os_str().to_owned();
        target.push(&rest);
        draft.copies.push((file.path.clone(), target.into()));
        let patterns = vec![runs::pattern(&written, file_name::NOTE_PATTERN, &end)];
        Name { path: format!("{written}{rest}"), patterns }
    });
    names.collect()
}
