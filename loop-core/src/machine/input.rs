//! What the machine knows of the audio input: how far it has arrived, and when it had sound.

use std::ops::Range;

use super::{Machine, sink::SinkWriter};
use crate::{song::PAGE_FRAMES, time::Moment};

/// The facts about one page of the input. The samples themselves never pass through the machine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InputSpan {
    /// The page's [number](crate::InputPage::number).
    pub page: i64,
    /// The round trip, in frames.
    pub lag: i32,
    /// The first and the last frame of the page that are above the threshold, if any is.
    pub sound: Option<(u8, u8)>,
}

impl InputSpan {
    /// Returns the number of the input's next frame.
    pub(super) fn end(self) -> i64 {
        (self.page + 1) * PAGE_FRAMES as i64
    }

    /// Returns the moments of the output at which the player began and ended the sound.
    fn heard_sound(self) -> Option<(Moment, Moment)> {
        let first = self.page * PAGE_FRAMES as i64 - i64::from(self.lag);
        let moment = |frame: i64| Moment::from_frames((first + frame) as f64);
        self.sound.map(|(start, last)| (moment(start.into()), moment(i64::from(last) + 1)))
    }
}

impl Machine {
    /// Returns the frames of the input that no take or capture can need: those before the oldest that
    /// one needs, and those in a pause.
    pub fn unneeded_input(&self) -> [Range<i64>; 2] {
        self.recorder.unneeded_input(&self.transport)
    }

    /// Returns the number of clips that wait for the rest of their input.
    pub fn coming_clips(&self) -> usize {
        self.recorder.coming_clips()
    }

    /// Returns the seconds that the take in progress has recorded, if it has sound from the input.
    pub fn audio_take_seconds(&self) -> Option<f64> {
        self.recorder.audio_take_seconds(self.transport.cursor)
    }

    /// Follows the input by one page, or with `None` learns that it has closed.
    pub(super) fn hear_input(&mut self, span: Option<InputSpan>, out: &mut SinkWriter) {
        self.recorder.follow_input(span, self.transport.rate());
        if let Some((start, end)) = span.and_then(InputSpan::heard_sound) {
            // The input is late, so it may still hold sounds from before the take was armed.
            let starts_take = self.recorder.waits_for_first_note() && start >= self.armed_at;
            if starts_take {
                self.begin_on_first_note(self.transport.clamp_lag(start), out);
            }
            self.recorder.add_sound(start..end, &self.transport, out);
            if starts_take && !self.transport.is_free() {
                self.catch_up(out);
            }
        }
        self.recorder.report_arrived_clips(out);
    }
}
