//! Encodes tracks of notes as the bytes of a standard MIDI file.

use loop_core::{Key, Song, Ticks};
use midly::{
    Format, Header, MetaMessage, MidiMessage, Smf, Timing, TrackEvent,
    TrackEventKind::{self, Meta},
    num::u28,
};

use crate::{Error, error::check, formats::midi::LOOP_END};

/// The number of ticks in a quarter note. It divides the engine's number, and is a multiple of the
/// usual 96, 384, 480 and 960.
const DIVISION: u16 = 26_880;
/// The slowest tempo at which a quarter note's length in microseconds fits in MIDI's 24 bits.
const SLOWEST_BPM: f64 = 3.6;

pub(super) struct Track {
    pub name: String,
    pub port: u8,
    pub channel: u8,
    pub program: Option<u8>,
    /// The messages other than notes. On one tick, they come before the notes.
    pub controls: Vec<Control>,
    /// The notes, in the order in which they start.
    pub notes: Vec<TrackNote>,
}

/// A message with its tick and its channel.
pub(super) type Control = (u64, u8, MidiMessage);

/// A note that is timed in the file's ticks.
pub(super) struct TrackNote {
    pub start: u64,
    pub end: u64,
    pub key: Key,
    /// The key switch that must be in force when the note starts.
    pub switch: Option<Key>,
    pub velocity: u8,
    /// The member of an MPE zone that plays the note, in place of the track's channel.
    pub member: Option<u8>,
}

pub(super) fn file_ticks(ticks: Ticks) -> u64 {
    (ticks.quarters() * f64::from(DIVISION)).round() as u64
}

/// Encodes a file. Its first track holds the tempo, the metre and `markers`, and `tracks` follow.
/// No track ends before `end`.
pub(super) fn file(
    song: &Song,
    markers: &[(u64, &str)],
    end: u64,
    tracks: &[Track],
) -> Result<Vec<u8>, Error> {
    let tempo = check("a MIDI file's tempo", song.tempo.get(), SLOWEST_BPM, 999.0)?;
    check("the number of tracks", tracks.len() as f64 + 1.0, 1.0, u16::MAX.into())?;
    let (beats, unit) = (song.meter().beats(), song.meter().unit());
    let opening = [
        MetaMessage::Tempo(((60e6 / tempo).round() as u32).into()),
        MetaMessage::TimeSignature(beats, unit.ilog2() as u8, 96 / unit, 8),
    ];
    let markers = markers.iter().map(|(at, name)| (*at, MetaMessage::Marker(name.as_bytes())));
    let conductor = opening.map(|message| (0, message)).into_iter().chain(markers);
    let conductor = conductor.chain([(end, MetaMessage::CuePoint(LOOP_END))]);

    let mut smf = Smf::new(Header::new(Format::Parallel, Timing::Metrical(DIVISION.into())));
    smf.tracks.push(with_deltas(conductor.map(|(at, it)| (at, Meta(it))).collect(), end));
    smf.tracks.extend(tracks.iter().map(|track| with_deltas(events_of(track), end)));
    let mut bytes = vec![];
    smf.write(&mut bytes).expect("the tracks and their notes have been counted");
    Ok(bytes)
}

fn events_of(track: &Track) -> Vec<(u64, TrackEventKind<'_>)> {
    let mut events = vec![(0, Meta(MetaMessage::TrackName(track.name.as_bytes())))];
    if track.port > 0 {
        events.push((0, Meta(MetaMessage::MidiPort(track.port.into()))));
    }
    let event = |(at, channel, message): Control| {
        (at, TrackEventKind::Midi { channel: (channel - 1).into(), message })
    };
    let program = track.program.map(|it| MidiMessage::ProgramChange { program: it.into() });
    events.extend(program.map(|it| event((0, track.channel, it))));
    events.extend(track.controls.iter().copied().map(event));
    for note in &track.notes {
        let (key, vel) = (note.key.get().into(), note.velocity.into());
        let channel = note.member.unwrap_or(track.channel);
        events.push(event((note.start, channel, MidiMessage::NoteOn { key, vel })));
        events.push(event((note.end, channel, MidiMessage::NoteOff { key, vel: 64.into() })));
    }
    // The sort is stable, so releases stay before the starts at the same tick.
    events.sort_by_key(|&(at, _)| at);
    events
}

fn with_deltas(mut events: Vec<(u64, TrackEventKind)>, end: u64) -> Vec<TrackEvent> {
    let last = events.last().map_or(end, |&(at, _)| at.max(end));
    events.push((last, Meta(MetaMessage::EndOfTrack)));
    let (longest, mut now, mut track) = (u28::max_value(), 0, vec![]);
    for (at, kind) in events {
        // Empty text events split a rest that is too long for one delta time.
        while at - now > longest.as_int().into() {
            track.push(TrackEvent { delta: longest, kind: Meta(MetaMessage::Text(b"")) });
            now += u64::from(longest.as_int());
        }
        track.push(TrackEvent { delta: ((at - now) as u32).into(), kind });
        now = at;
    }
    track
}
