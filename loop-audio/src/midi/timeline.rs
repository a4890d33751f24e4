//! From ticks to seconds, through the tempo map.

use super::{
    MidiFile,
    channel::Channel,
    smf::{Division, Message, Smf, Track},
};

/// A quarter note lasts this long until a file says otherwise.
const DEFAULT_QUARTER_SECONDS: f64 = 0.5;

impl MidiFile {
    pub(super) fn play_through(&mut self, Smf { sequential, division, mut tracks }: Smf) {
        if !sequential {
            let mut merged = tracks.concat();
            merged.sort_by_key(|&(tick, _)| tick);
            tracks = vec![merged];
        }
        tracks.iter().fold(0.0, |start, track| self.play_track(track, division, start));
    }

    /// Plays a track from the second `start`, and returns the second at which it ends.
    fn play_track(&mut self, track: &Track, division: Division, start: f64) -> f64 {
        let mut channels: [Channel; 16] = std::array::from_fn(|number| Channel::new(number as u8));
        // Times count from the last tempo change, so that rounding does not add up.
        let (mut anchor_tick, mut anchor, mut quarter) = (0, start, DEFAULT_QUARTER_SECONDS);
        let mut now = start;
        for &(tick, message) in track {
            let ticks = (tick - anchor_tick) as f64;
            now = match division {
                Division::TicksPerQuarter(count) => anchor + ticks / count * quarter,
                Division::TicksPerSecond(count) => anchor + ticks / count,
            };
            // At the very start, a later value overrules one that never had any effect.
            match message {
                Message::Channel(number, message) => {
                    channels[usize::from(number)].receive(message, now, &mut self.notes);
                }
                Message::Tempo { seconds_per_quarter } => {
                    (anchor_tick, anchor, quarter) = (tick, now, seconds_per_quarter);
                    self.tempo = self.tempo.filter(|_| now > 0.0).or(Some(60.0 / quarter));
                }
                Message::Meter(beats, power) => {
                    self.meter = self.meter.filter(|_| now > 0.0).or(Some((beats, power)));
                }
                Message::EndOfTrack => {}
            }
        }
        channels.into_iter().for_each(|channel| channel.finish(now, quarter, &mut self.notes));
        now
    }
}
