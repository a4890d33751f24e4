//! Turns a file's events into notes, and converts their ticks to seconds through the tempo map.

use loop_core::Expression;

use super::{
    ChannelMix, MidiFile, MidiMove, MidiNote, Moved,
    channel::Channel,
    expression::Reach,
    message::{ChannelMessage, PAN},
    opening::Signature,
    setup::Setup,
    smf::{Division, Message, Smf},
};

/// A quarter note lasts this long until a file says otherwise.
const DEFAULT_QUARTER_SECONDS: f64 = 0.5;

/// A message with its tick and the number of its track.
type Event = (u64, usize, Message);

/// A part of the file that has one tempo.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TempoSegment {
    second: f64,
    quarters_before: f64,
    seconds_per_quarter: f64,
    /// True if the file sets this tempo, and false for the default that a track begins with.
    is_stated: bool,
}

impl MidiFile {
    pub(super) fn read_tracks(&mut self, Smf { sequential, division, tracks, .. }: Smf) {
        let tracks = tracks.into_iter().enumerate().map(|(number, track)| {
            track.into_iter().map(move |(tick, message)| (tick, number, message))
        });
        let setup = &mut Setup::default();
        if sequential {
            tracks
                .fold(0.0, |start, track| self.read_track(track.collect(), division, start, setup));
        } else {
            let mut merged: Vec<_> = tracks.flatten().collect();
            merged.sort_by_key(|&(tick, ..)| tick);
            self.read_track(merged, division, 0.0, setup);
        }
        // A channel's volume and pan become its notes' mix instead.
        let is_mix = |it| matches!(it, Expression::Gain | Expression::Controller(PAN));
        self.moves.retain(|it| matches!(it.moved, Moved::Note(_)) || !is_mix(it.expression));
        self.moves.extend(setup.mix_notes(&mut self.notes));
    }

    /// Returns the number of quarter notes from the start to `second`, or `None` if the file has no
    /// beats.
    pub(crate) fn quarters_at(&self, second: f64) -> Option<f64> {
        let begun = self.tempo_map.partition_point(|segment| segment.second <= second);
        let segment = self.tempo_map[..begun].last().filter(|_| self.has_beats)?;
        Some(segment.quarters_before + (second - segment.second) / segment.seconds_per_quarter)
    }

    /// Returns the time in seconds and the BPM of each tempo that the file sets.
    pub(crate) fn stated_tempos(&self) -> impl Iterator<Item = (f64, f64)> {
        let stated = self.tempo_map.iter().filter(|segment| segment.is_stated);
        stated.map(|segment| (segment.second, 60.0 / segment.seconds_per_quarter))
    }

    fn change_tempo(&mut self, second: f64, stated: Option<f64>) {
        let seconds_per_quarter = stated.unwrap_or(DEFAULT_QUARTER_SECONDS);
        let is_stated = stated.is_some();
        let quarters_before = self.quarters_at(second).unwrap_or(0.0);
        self.tempo_map.push(TempoSegment {
            second,
            quarters_before,
            seconds_per_quarter,
            is_stated,
        });
    }

    /// Reads the notes of a track that starts at `start` seconds, and returns the time at which the
    /// track ends.
    fn read_track(
        &mut self,
        track: Vec<Event>,
        division: Division,
        start: f64,
        setup: &mut Setup,
    ) -> f64 {
        let mut channels: [Channel<usize>; 16] = Default::default();
        // Times count from the last tempo change, so that rounding errors do not accumulate.
        let (mut anchor_tick, mut anchor, mut quarter) = (0, start, DEFAULT_QUARTER_SECONDS);
        let mut now = start;
        self.change_tempo(start, None);
        for (tick, track, message) in track {
            let ticks = (tick - anchor_tick) as f64;
            now = match division {
                Division::TicksPerQuarter(count) => anchor + ticks / count * quarter,
                Division::TicksPerSecond(count) => anchor + ticks / count,
            };
            match message {
                Message::Channel(channel, message) => {
                    self.read_message((channel, track), message, now, &mut channels, setup);
                }
                Message::KeyOutOfRange => self.keys_out_of_range += 1,
                Message::Program(channel, number) => setup.change_program(track, channel, number),
                Message::Port(port) => setup.set_port(track, port),
                Message::Drums(message) => setup.receive(message, now, &mut self.moves),
                Message::Tempo { seconds_per_quarter } => {
                    (anchor_tick, anchor, quarter) = (tick, now, seconds_per_quarter);
                    self.change_tempo(now, Some(quarter));
                }
                Message::Meter(beats, power) => {
                    self.change_signature(Signature { second: now, beats, power });
                }
                Message::LoopEnd => self.loop_end = Some(now),
                Message::EndOfTrack => {}
            }
        }
        // Notes that still sound end with the track, but a note that starts at the very end lasts a
        // quarter note.
        for index in channels.iter_mut().flat_map(Channel::end_all) {
            let note = &mut self.notes[index];
            note.end = if note.start < now { now } else { now + quarter };
        }
        now
    }

    fn read_message(
        &mut self,
        sender @ (own, track): (u8, usize),
        message: ChannelMessage,
        second: f64,
        channels: &mut [Channel<usize>; 16],
        setup: &mut Setup,
    ) {
        let (port, channel) = (setup.port(track), setup.reader(track).manager_of(own));
        if let ChannelMessage::Control(controller, value) = message {
            setup.control(track, own, (controller, value), second);
        }
        let press = |key, velocity| {
            self.notes.push(MidiNote {
                port,
                channel,
                is_drum: setup.is_drum(channel),
                program: setup.program(track, channel),
                mix: ChannelMix::default(),
                key,
                velocity,
                start: second,
                end: second,
            });
            Some(self.notes.len() - 1)
        };
        let keys = &mut channels[usize::from(channel - 1)];
        for index in keys.receive(message, sender, press) {
            self.notes[index].end = second;
        }
        for (reach, expression, value) in setup.reader(track).receive(own, message) {
            let mut add = |moved| self.moves.push(MidiMove { second, moved, expression, value });
            match reach {
                Reach::Instrument => add(Moved::Channel(port, channel)),
                // The limit keeps a file of stuck notes from multiplying its messages.
                Reach::Presses(key) => {
                    keys.presses(own, key).take(8).for_each(|&it| add(Moved::Note(it)))
                }
            }
        }
    }
}
