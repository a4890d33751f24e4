//! Lays out what is heard of a song on one timeline, part by part.

use std::collections::BTreeMap;

use loop_core::{
    InstrumentId, Key, Note, NoteGroup, Param, Recording, RecordingId, Section, Song, Target,
    Ticks, Volume, limits,
};
use note_library::{Preset, PresetKind};

use super::write::{TrackNote, file_ticks};
use crate::{Error, error::check};

/// The length that is given to an impact note, a thirty-second note, because MIDI needs a release
/// for every note.
const IMPACT: Ticks = Ticks(Ticks::QUARTER.0 / 8);

/// The time for which a section plays without a change to another.
pub(super) struct Run<'a> {
    pub section: &'a Section,
    pub start: Ticks,
    pub end: Ticks,
}

/// One recording's notes on one instrument that follow the same curves.
pub(super) struct Part<'a> {
    pub recording: &'a Recording,
    pub instrument: InstrumentId,
    pub group: NoteGroup,
    /// The start and the end of each run in which the recording plays.
    pub runs: Vec<(Ticks, Ticks)>,
    /// Each note as it is written, with the recording's note that it comes from.
    pub notes: Vec<(TrackNote, &'a Note)>,
}

pub(super) fn runs_of(song: &Song, cycles: u32) -> Vec<Run<'_>> {
    let mut runs = Vec::<Run>::new();
    for section in song.running_order().take(cycles as usize) {
        let start = runs.last().map_or(Ticks::ZERO, |run| run.end);
        let earlier = runs.pop_if(|run| run.section.name() == section.name());
        let end = start + section.cycle().length();
        runs.push(Run { section, start: earlier.map_or(start, |run| run.start), end });
    }
    runs
}

/// Returns the start of each pass of a recording in a run. Passes count from the run's start.
fn passes(recording: &Recording, (start, end): (Ticks, Ticks)) -> impl Iterator<Item = Ticks> {
    (start.0..end.0).step_by(recording.length().0 as usize).map(Ticks)
}

/// Returns the parts that are heard, in the order of their recordings.
pub(super) fn parts_of<'a>(
    song: &'a Song,
    runs: &[Run],
    presets: &[Option<&Preset>],
    seed: u64,
) -> Result<Vec<Part<'a>>, Error> {
    let end = runs.last().map_or(Ticks::ZERO, |run| run.end);
    let mut parts = BTreeMap::<(RecordingId, InstrumentId, NoteGroup), Part>::new();
    let mut count = 0;
    for section in song.sections() {
        let own = runs.iter().filter(|run| run.section.name() == section.name());
        let runs: Vec<_> = own.map(|run| (run.start, run.end)).collect();
        let any_solo = section.has_solo();
        let is_audible =
            |it: &&Recording| it.mix.is_audible(any_solo) && it.mix.volume != Volume::SILENT;
        for recording in section.recordings().iter().filter(is_audible) {
            let (heard, length) = (heard_in(recording, song, presets), recording.length());
            let runs_with_notes = runs.iter().filter(|_| !heard.is_empty());
            let passes = runs_with_notes
                .flat_map(|&run| passes(recording, run).zip(0..).map(move |it| (it, run.1)));
            let group_of = recording.note_groups();
            for ((pass, number), run_end) in passes {
                let mut last: Option<(Ticks, &Note)> = None;
                for &(at, key, note) in heard.iter().take_while(|it| pass + it.0 < run_end) {
                    count += 1;
                    check("the number of notes in a MIDI file", count, 0, limits::NOTES as u32)?;
                    let is_hidden = last.is_some_and(|(step, it)| step == at && it.hides(note));
                    if is_hidden || !note.is_drawn(recording.id, pass + at, seed) {
                        continue;
                    }
                    last = Some((at, note));
                    let (at, instrument) = (pass + at, note.instrument);
                    let release =
                        note.kind.length().map_or((at + IMPACT).min(end), |it| at + it.min(length));
                    // Rounding may neither push a note out of its pass nor leave it no length.
                    let start = file_ticks(at).min(file_ticks(run_end.min(pass + length)) - 1);
                    let preset = presets[usize::from(instrument.0)];
                    let written = TrackNote {
                        start,
                        end: file_ticks(release).max(start + 1),
                        key,
                        switch: preset.map_or(note.switch, |it| switch_heard(note.switch, it)),
                        velocity: ((note.velocity.get() * 127.0).round() as u8).max(1),
                        member: None,
                    };
                    let group = group_of(note, number);
                    let new =
                        || Part { recording, instrument, group, runs: runs.clone(), notes: vec![] };
                    let part = parts.entry((recording.id, instrument, group)).or_insert_with(new);
                    part.notes.push((written, note));
                }
            }
        }
    }
    Ok(parts.into_values().collect())
}

/// Returns the notes of one pass that can sound, each with its time and its key, in order of time.
fn heard_in<'a>(
    recording: &'a Recording,
    song: &Song,
    presets: &[Option<&Preset>],
) -> Vec<(Ticks, Key, &'a Note)> {
    let heard = |(at, note): (Ticks, &'a Note)| {
        let setting = |param| song.mix().get(Target::Instrument(note.instrument), param);
        let is_silent = setting(Param::Mute).is_on() || setting(Param::Volume).number() == 0.0;
        let preset = presets[usize::from(note.instrument.0)];
        let pitched = preset.is_none_or(|preset| preset.kind() != PresetKind::Kit);
        let key = recording.mix.key_of(note, pitched)?;
        (!is_silent && preset.is_none_or(|preset| preset.has(key))).then_some((at, key, note))
    };
    recording.strokes().into_iter().filter_map(heard).collect()
}

/// Returns the key switch that a note is heard with: its own if the preset has it, and otherwise
/// the preset's default.
fn switch_heard(own: Option<Key>, preset: &Preset) -> Option<Key> {
    own.filter(|&key| preset.is_switch(key)).or_else(|| preset.default_switch())
}
