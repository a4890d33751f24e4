//! Making a take of what was played without recording.

use super::{Played, Recorder, Take, notes::Fate, take::early_margin};
use crate::{RecordingId, Ticks, Transport, TransportState, machine::Out, time::LoopTime};

impl Recorder {
    /// Keeps the cycle's worth of unrecorded notes that ends with the last of them.
    ///
    /// Returns the tick of their downbeat, or `None` if there are none. Notes played over the loop
    /// keep their places in it; of those played without it, the first is the downbeat.
    pub fn capture(
        &mut self,
        recording: RecordingId,
        transport: &Transport,
        out: &mut Out,
    ) -> Option<Ticks> {
        let unrecorded = || {
            self.recent.iter().chain(&self.held).filter(|played| played.fate == Fate::Unrecorded)
        };
        let last = *unrecorded().max_by_key(|played| played.start)?;
        let length = transport.span.cycle.length();
        // The margin leaves out the last note's twin from the pass before.
        let earliest = last.start - length + early_margin(transport.tempo(), length);
        let run_of = |played: &Played| played.run.map(|run| run.began);
        let belongs = |played: &Played| played.start >= earliest && run_of(played) == run_of(&last);
        let start =
            unrecorded().filter(|played| belongs(played)).map(|played| played.start).min()?;
        let downbeat = last.run.map_or(start, |run| run.downbeat);

        let mut take = Take::new(self.takes_begun, recording, None, start, transport);
        take.window.end = last.start + Ticks(1);
        (take.phase, take.early) = ((start - downbeat).wrapped(length), Ticks::ZERO);
        take.ended = Some(out.frame);
        let in_present_pass = match transport.state() {
            TransportState::Playing => run_of(&last) == Some(transport.unbroken_since),
            // The loop is about to go on from these notes.
            TransportState::Stopped => true,
            TransportState::Paused => false,
        };
        if !in_present_pass {
            take.began = LoopTime::NEVER;
        }
        let index = self.push_take(take, transport);
        self.gather_if(index, out, |_, played| belongs(played));
        // Earlier passes over the same phrase are not for a second capture.
        self.all_played().for_each(Played::pass_over);
        Some(downbeat)
    }
}
