//! Making a take of what was played without recording.

use super::{
    Recorder,
    notes::Played,
    take::{Take, early_margin},
};
use crate::{
    RecordingId,
    machine::{
        sink::Out,
        transport::{Transport, TransportState},
    },
    song::InstrumentSet,
    time::{LoopTime, Ticks},
};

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
        let (last, belongs) = self.last_phrase(transport)?;
        let length = transport.span.cycle.length();
        let start = self.unrecorded().filter(|it| belongs(it)).map(|played| played.start).min()?;
        let downbeat = last.run.map_or(start, |run| run.downbeat);

        let mut take = Take::new(self.next_take, recording, None, start, transport);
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

    /// The instruments of the notes that [`capture`](Self::capture) would keep now.
    pub fn capturable_instruments(&self, transport: &Transport) -> InstrumentSet {
        let Some((_, belongs)) = self.last_phrase(transport) else {
            return InstrumentSet::default();
        };
        self.unrecorded().filter(|played| belongs(played)).map(|it| it.live.instrument).collect()
    }

    pub fn forget_notes(&mut self, instruments: InstrumentSet) {
        self.all_played()
            .filter(|it| instruments.contains(it.live.instrument))
            .for_each(Played::pass_over);
    }

    /// The last unrecorded note, and a test of whether another is in the cycle that ends with it.
    fn last_phrase(
        &self,
        transport: &Transport,
    ) -> Option<(Played, impl Fn(&Played) -> bool + use<>)> {
        let last = *self.unrecorded().max_by_key(|played| played.start)?;
        let length = transport.span.cycle.length();
        // The margin leaves out the last note's twin from the pass before.
        let earliest = last.start - length + early_margin(transport.tempo(), length);
        Some((last, move |it: &Played| it.start >= earliest && run_of(it) == run_of(&last)))
    }
}

fn run_of(played: &Played) -> Option<Ticks> {
    played.run.map(|run| run.began)
}
