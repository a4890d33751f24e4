//! Records a MIDI file or an audio file as a song, by playing it into an engine as live input.

mod audio;
mod instruments;
mod moves;
mod notes;
mod onto;
mod parts;
mod presets;
mod script;

use std::collections::BTreeMap;

use loop_core::{Bars, Bpm, Cycle, Meter, Quantize, RecordingId, TakePlan, Ticks, limits};
use note_library::Preset;

use self::{
    moves::MAX_MOVES,
    parts::Part,
    presets::Presets,
    script::{Played, record_silently, script_of},
};
use crate::{
    Error,
    action::{Script, SongFile, count_notes},
    formats::{ChannelMix, MAX_HOURS, MidiFile, Program},
};

/// The options for recording a MIDI file. The default is one take that holds the whole file.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordOptions {
    /// The preset that plays every channel. By default each program plays its
    /// [nearest built-in](crate::midi::Program::nearest_builtin). A file with no
    /// program changes plays `kit` and `triangle`.
    pub instrument: Option<Preset>,
    /// The presets that play programs in place of the built-ins, such as those imported from a
    /// SoundFont. A program with no entry tries its [fallbacks](Program::with_fallbacks).
    pub programs: BTreeMap<Program, Preset>,
    /// The loop's tempo. The default is the tempo of the file's first full bar. Notes keep their
    /// times in seconds.
    pub tempo: Option<Bpm>,
    /// The loop's metre. The default is the metre of the file's first full bar.
    pub meter: Option<Meter>,
    /// The number of bars in a cycle. The default is the fewest bars that let every note fit into
    /// the takes.
    ///
    /// A sustained note may end on the last bar line, but a note that starts there needs another
    /// bar. In a file that [`export`](crate::midi::export) wrote, the `loopEnd` cue point decides
    /// the default.
    pub bars: Option<Bars>,
    /// The number of cycles to record in a row. Each cycle that has notes becomes a recording,
    /// or one for each channel and mix if the channels have programs, mixes or curves.
    pub takes: u32,
    /// Quantises the recordings.
    pub quantize: Option<Quantize>,
    /// The channels to record, numbered from 1. If this is empty, every channel is recorded.
    pub channels: Vec<u8>,
    /// The section to record into, by default the first.
    pub section: Option<String>,
    /// Makes [`MidiFile::record_onto`] keep the notes' times in seconds rather than their beats.
    pub keep_seconds: bool,
}

impl Default for RecordOptions {
    fn default() -> Self {
        Self {
            instrument: None,
            programs: BTreeMap::new(),
            tempo: None,
            meter: None,
            bars: None,
            takes: 1,
            quantize: None,
            channels: vec![],
            section: None,
            keep_seconds: false,
        }
    }
}

/// The result of [`MidiFile::record`], or of recording [audio](Self::from_audio).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recorded {
    /// The song, with its new recordings.
    pub song: SongFile,
    /// The new recordings.
    pub recordings: Vec<RecordingId>,
    /// A line for each group of notes that was left out or may not sound as meant.
    pub warnings: Vec<String>,
}

/// All that is decided before a file is played.
struct Plan {
    script: Script,
    /// The number of notes that the script plays.
    notes: usize,
    parts: Vec<Part>,
    presets: Vec<Preset>,
    warnings: Vec<String>,
}

impl MidiFile {
    /// Plays the file into a new engine and records it, with second 0 on the first downbeat. If the
    /// file opens with a pickup, a leading rest pads the pickup to a full bar.
    ///
    /// Kits record impact notes, and keyboards record sustained notes. This fails if no note can be
    /// recorded.
    pub fn record(&self, options: &RecordOptions) -> Result<Recorded, Error> {
        let mut recorded = self.record_takes(options, false)?;
        if let Some(name) = &options.section {
            recorded.song.song_mut().rename_section("main", name)?;
        }
        Ok(recorded)
    }

    /// Records into a new song. `by_beats` plays the file at the song's tempo, not at its own.
    pub(super) fn record_takes(
        &self,
        options: &RecordOptions,
        by_beats: bool,
    ) -> Result<Recorded, Error> {
        let Plan { script, notes: expected, parts, presets, mut warnings } =
            self.plan(options, by_beats)?;
        let (song, is_whole) =
            record_silently(script).map_err(|error| self.with_file_name(error))?;
        let kept: usize = song.song().recordings().map(|take| take.note_count()).sum();
        if kept != expected {
            let limit = limits::TAKE_NOTES;
            let cause = format!("only {kept} of {expected} notes fit: a take holds {limit}");
            return Err(self.problem(cause));
        }
        if !is_whole {
            let limit = limits::TAKE_SEGMENTS;
            warnings.push(format!(
                "its curves stop early, because a take holds {limit} pieces of them; use more takes"
            ));
        }
        let song = parts::assemble(&song, &parts, &presets).map_err(|it| self.problem(it))?;
        let recordings = song.song().recordings().map(|take| take.id).collect();
        Ok(Recorded { song, recordings, warnings })
    }

    fn plan(&self, options: &RecordOptions, by_beats: bool) -> Result<Plan, Error> {
        self.check_size()?;
        let tempo = options.tempo.map_or_else(|| self.first_tempo(), Ok)?;
        let meter = options.meter.map_or_else(|| self.first_meter(), Ok)?;
        let ticks_at = |second| {
            let quarters = self.quarters_at(second).filter(|_| by_beats);
            quarters.map_or(tempo.ticks_in(second), Ticks::from_quarters)
        };
        let pickup = self.pickup_end().filter(|_| !options.keep_seconds).map(ticks_at);
        let rest =
            pickup.map_or(Ticks::ZERO, |pickup| Ticks((-pickup.0).rem_euclid(meter.bar().0)));
        let ticks_at = |second| rest + ticks_at(second);
        let mut presets = Presets::new(self, options);
        let (mut notes, mut warnings) = self.notes_on(&options.channels, &mut presets, ticks_at)?;
        warnings.extend_from_slice(&self.warnings);
        if rest > Ticks::ZERO {
            warnings.push(format!(
                "its first bar is taken for a pickup, so a rest before it fills a bar of {meter}"
            ));
        }

        let takes = options.takes;
        let length = length_of(&notes, self.loop_end.map(ticks_at));
        let bars = options.bars.map_or_else(|| self.bars_for(length, meter, takes), Ok)?;
        let cycle = Cycle { meter, bars };
        let last_take_ends = cycle.length() * takes.into();
        let late = notes.extract_if(.., |note| note.start >= last_take_ends).count();
        if late > 0 {
            let (late, bar) = (count_notes(late), u64::from(bars.get()) * u64::from(takes));
            warnings
                .push(format!("{late} left out after the last take, which ends with bar {bar}"));
        }
        if notes.is_empty() {
            return Err(self.problem(format!("no notes to record: {}", warnings.join("; "))));
        }

        let plan =
            TakePlan { takes, quantize: options.quantize, exact: true, ..TakePlan::default() };
        let has_programs = self.notes.iter().any(|note| note.program.is_some());
        let by_channel = options.instrument.is_none()
            && (has_programs || !options.programs.is_empty())
            || notes.iter().any(|note| note.mix != ChannelMix::default())
            || self.channels_move_apart(&notes);
        let parts = parts::divide(&mut notes, by_channel).map_err(|error| self.problem(error))?;
        let mut moves = self.moves_of(&notes, ticks_at);
        if moves.len() >= MAX_MOVES {
            warnings.push(format!("its expression is left out after the first {MAX_MOVES} values"));
        }
        let last_end = notes.iter().filter_map(|note| note.end).fold(last_take_ends, Ticks::max);
        moves.retain(|&(at, ..), _| at < last_end);
        let script = script_of((&notes, &moves), (&parts, &presets.list), tempo, cycle, plan);
        Ok(Plan { script, notes: notes.len(), parts, presets: presets.list, warnings })
    }

    fn check_size(&self) -> Result<(), Error> {
        Err(self.problem(match self.notes.len() {
            0 => "the file holds no notes".into(),
            count if count > limits::NOTES => {
                format!("it has {count} notes, and a song holds at most {}", limits::NOTES)
            }
            _ if self.notes.iter().any(|note| note.end > MAX_HOURS * 3600.0) => {
                format!("its notes pass the limit of {MAX_HOURS} hours")
            }
            _ => return Ok(()),
        }))
    }

    fn bars_for(&self, length: Ticks, meter: Meter, takes: u32) -> Result<Bars, Error> {
        let bars = (length.0 as u64).div_ceil(meter.bar().0 as u64 * u64::from(takes.max(1)));
        Bars::new(bars as u32).map_err(|error| self.problem(format!("it is too long: {error}")))
    }

    fn with_file_name(&self, error: Error) -> Error {
        if let Error::File(_) = error { error } else { self.problem(error) }
    }
}

/// Returns the length that is needed to hold the notes. A note may end on the last bar line, but a
/// note that starts there needs another bar. The file's own `loop_end` is used instead if every
/// note starts before it.
fn length_of(notes: &[Played], loop_end: Option<Ticks>) -> Ticks {
    let ends = notes.iter().map(|note| note.end.unwrap_or_default().max(note.start + Ticks(1)));
    let marked = loop_end.filter(|&end| notes.last().is_some_and(|note| note.start < end));
    marked.or(ends.max()).unwrap_or(Ticks(1))
}
