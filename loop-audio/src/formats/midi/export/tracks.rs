//! Gives each part its channels and its tracks.
//!
//! A channel has one mix and one bend. So parts share a channel only if they have the same
//! instrument and mix, and no curves. A part whose notes move one by one gets an MPE zone.

use std::collections::{BTreeMap, BTreeSet};

use loop_core::{Curve, Expression, InstrumentId, Key, Param, Song, Target};
use note_library::{Origin, Preset, PresetKind};

use super::{
    curves::{CurveWriter, Ranges},
    heard::Part,
    switches::add_switch_notes,
    write::{Track, TrackNote, file_ticks},
};
use crate::{
    Error,
    action::SongFile,
    formats::midi::{
        DRUM_CHANNEL,
        expression::{MEMBER_RANGE, USUAL_RANGE},
        message::{BEND_RANGE, ZONE_SIZE},
        program::program_of_builtin,
    },
};

/// The manager of the upper zone, whose members count down from it.
const MANAGER: u8 = 16;
/// The number of ports that a file can name.
const PORTS: u8 = 128;

/// The channels that have been given out, each with its port.
#[derive(Default)]
struct Channels {
    used: BTreeSet<(u8, u8)>,
    /// The channels of the parts that have no curves, by instrument and mix.
    shared: BTreeMap<(Option<InstrumentId>, [u64; 2]), (u8, u8)>,
}

/// A part with all that moves it.
struct Moving<'a> {
    part: Part<'a>,
    /// The curves that move all the notes, over two passes.
    curves: Vec<Curve>,
    /// The curves of each note, if any note has some.
    note_curves: Option<Vec<Vec<Curve>>>,
}

pub(super) fn tracks_of(parts: Vec<Part>, file: &SongFile) -> Result<Vec<Track>, Error> {
    let (song, instruments) = (file.song(), Vec::from_iter(file.instruments()));
    let (mut channels, mut writer) = (Channels::default(), CurveWriter::new(song.tempo));
    let mut tracks = vec![];
    for part in parts {
        let (instrument, preset) = instruments[usize::from(part.instrument.0)];
        let name = match &*part.recording.name {
            "" => format!("recording {} ({instrument})", part.recording.id.0),
            label => format!("{label} ({instrument})"),
        };
        let program = match preset.map(Preset::origin) {
            Some(Origin::Builtin(name)) => program_of_builtin(name),
            _ => None,
        };
        let mut moving = Moving::new(part);
        let (port, channel) = moving.write(song, preset, &mut channels, &mut writer)?;
        let notes = moving.part.notes.into_iter().map(|(note, _)| note).collect();
        for (notes, number) in unnested(notes).into_iter().zip(1..) {
            let name = if number == 1 { name.clone() } else { format!("{name} {number}") };
            tracks.push(Track { name, port, channel, program, controls: writer.take(), notes });
        }
    }
    add_switch_notes(&mut tracks);
    Ok(tracks)
}

impl<'a> Moving<'a> {
    fn new(mut part: Part<'a>) -> Self {
        part.notes.sort_by_key(|(note, _)| note.start);
        let of_notes = part.notes.iter().map(|(_, note)| part.recording.curves_of_note(note));
        let note_curves = of_notes.clone().any(|it| !it.is_empty()).then(|| of_notes.collect());
        Self { curves: part.recording.heard_curves(part.instrument, part.group), note_curves, part }
    }

    /// Chooses the part's port and channel, and writes all its messages but the notes.
    fn write(
        &mut self,
        song: &Song,
        preset: Option<&Preset>,
        channels: &mut Channels,
        writer: &mut CurveWriter,
    ) -> Result<(u8, u8), Error> {
        let (recording, instrument) = (self.part.recording, self.part.instrument);
        let ranges = Ranges::of(&self.curves, USUAL_RANGE);
        let note_ranges = Ranges::of(self.note_curves.iter().flatten().flatten(), MEMBER_RANGE);
        let setting = |param| song.mix().get(Target::Instrument(instrument), param).number();
        let gain = f64::from(recording.mix.volume.get() * ranges.gain * note_ranges.gain)
            * setting(Param::Volume);
        let pan = (f64::from(recording.mix.pan.get()) + setting(Param::Pan)).clamp(-1.0, 1.0);

        // Controller 74 is read as brightness only in a zone.
        let has_brightness = self.curves.iter().any(|it| it.expression == Expression::Brightness);
        let is_kit = preset.is_some_and(|preset| preset.kind() == PresetKind::Kit);
        let place @ (_, channel) = if !is_kit && (has_brightness || self.note_curves.is_some()) {
            let members = self.write_members(note_ranges, writer)?;
            channels.take_zone(members)?
        } else if self.curves.is_empty() {
            channels.share((!is_kit).then_some(instrument), [gain, pan])?
        } else {
            channels.take(is_kit)?
        };

        writer.set_mix(channel, gain, pan);
        if ranges.bend != USUAL_RANGE {
            writer.set_parameter(channel, BEND_RANGE, ranges.bend as u8);
        }
        for (number, value) in song.controllers().of(instrument) {
            writer.set(0, channel, ranges, Expression::Controller(number), value);
        }
        let rest_of = |expression| match expression {
            Expression::Controller(it) => (song.controllers().get(instrument, it))
                .or(preset.map(|preset| preset.default_controller(it) / 127.0)),
            other => other.neutral(),
        };
        let last_release = self.part.notes.iter().map(|(note, _)| note.end).max().unwrap_or(0);
        let (runs, period) = (&self.part.runs, recording.length() * 2);
        for (index, &(start, end)) in runs.iter().enumerate().filter(|_| !self.curves.is_empty()) {
            // The curves go on under the notes that are held past the last run.
            let end = file_ticks(end).max(if index + 1 == runs.len() { last_release } else { 0 });
            let bound = |count: i64| file_ticks(start + period * count).min(end);
            for span in (0..).map(|it| (bound(it), bound(it + 1))).take_while(|it| it.0 < end) {
                for curve in &self.curves {
                    let rest = rest_of(curve.expression).unwrap_or_default();
                    writer.draw((curve, rest), span, channel, ranges)?;
                }
            }
        }
        Ok(place)
    }

    /// Sets up a zone, and gives each note the member that has been free for longest. Returns the
    /// number of members.
    fn write_members(&mut self, ranges: Ranges, writer: &mut CurveWriter) -> Result<u8, Error> {
        // Each member's last release. A release rings on, so there are always a few members.
        let mut releases: Vec<Option<u64>> = vec![None; 4];
        for (note, _) in &mut self.part.notes {
            if releases.len() < 15 && releases.iter().all(|&it| it >= Some(note.start)) {
                releases.push(None);
            }
            let index = (0..releases.len()).min_by_key(|&it| releases[it]).unwrap_or(0);
            (releases[index], note.member) = (Some(note.end), Some(MANAGER - 1 - index as u8));
        }
        writer.set_parameter(MANAGER, ZONE_SIZE, releases.len() as u8);
        if ranges.bend != MEMBER_RANGE {
            writer.set_parameter(MANAGER - 1, BEND_RANGE, ranges.bend as u8);
        }
        for ((note, _), curves) in self.part.notes.iter().zip(self.note_curves.iter().flatten()) {
            let member = note.member.unwrap_or(MANAGER);
            for expression in Expression::OF_A_NOTE {
                let rest = expression.neutral().unwrap_or_default();
                writer.set(note.start, member, ranges, expression, rest);
                for curve in curves.iter().filter(|it| it.expression == expression) {
                    writer.draw((curve, rest), (note.start, note.end), member, ranges)?;
                }
            }
        }
        Ok(releases.len() as u8)
    }
}

impl Channels {
    const EXHAUSTED: Error = Error::TooMany { what: "ports in a MIDI file", limit: PORTS as usize };

    /// Returns the first free drum channel, or else the first free one of the others.
    fn take(&mut self, is_kit: bool) -> Result<(u8, u8), Error> {
        let mut all = (0..PORTS).flat_map(|port| (1..=16).map(move |channel| (port, channel)));
        all.find(|&it| (it.1 == DRUM_CHANNEL) == is_kit && self.used.insert(it))
            .ok_or(Self::EXHAUSTED)
    }

    /// Returns the channel for an instrument and a mix. Every kit counts as the instrument `None`.
    fn share(
        &mut self,
        instrument: Option<InstrumentId>,
        mix: [f64; 2],
    ) -> Result<(u8, u8), Error> {
        let key = (instrument, mix.map(f64::to_bits));
        let place =
            self.shared.get(&key).copied().map_or_else(|| self.take(instrument.is_none()), Ok)?;
        Ok(*self.shared.entry(key).or_insert(place))
    }

    /// Returns the manager of the first port that has room for a zone.
    fn take_zone(&mut self, members: u8) -> Result<(u8, u8), Error> {
        let zone = |port| (MANAGER - members..=MANAGER).map(move |channel| (port, channel));
        let is_free = |&port: &u8| zone(port).all(|it| !self.used.contains(&it));
        let port = (0..PORTS).find(is_free).ok_or(Self::EXHAUSTED)?;
        self.used.extend(zone(port));
        Ok((port, MANAGER))
    }
}

/// Splits notes into tracks. A release ends the oldest press of its key in its track, so a note
/// that lies inside a longer note of the same key must go to a further track.
fn unnested(mut notes: Vec<TrackNote>) -> Vec<Vec<TrackNote>> {
    notes.sort_by_key(|note| (note.start, note.end));
    let mut tracks: Vec<Vec<_>> = vec![];
    // The time of each key's last release in each track. The times decrease from one track to the
    // next.
    let mut releases = BTreeMap::<Key, Vec<u64>>::new();
    for note in notes {
        let releases = releases.entry(note.key).or_default();
        let track = releases.partition_point(|&release| release > note.end);
        releases.resize(releases.len().max(track + 1), 0);
        releases[track] = note.end;
        tracks.resize_with(tracks.len().max(track + 1), Vec::new);
        tracks[track].push(note);
    }
    tracks
}
