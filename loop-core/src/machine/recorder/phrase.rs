//! Remembers the sound that the input had while no take was running, for a capture.

use std::ops::Range;

use super::{LoopRun, Recorder, clips::Stint};
use crate::{
    limits,
    machine::transport::Transport,
    song::Placement,
    time::{Clock, Moment, Ticks},
};

/// A phrase is forgotten after this much silence, so that its audio can be freed.
const REMEMBERED_SECONDS: f64 = 60.0;

/// The last cycle's worth of sound that is in no take.
#[derive(Clone, Debug)]
pub(super) struct Phrase {
    pub ticks: Range<Ticks>,
    /// The run of the loop during which the sound was made, or `None` if the loop was halted.
    pub run: Option<LoopRun>,
    /// The input's lag in seconds.
    pub lag: f64,
    /// The tick of the last change of tempo, or of the first sound if there has been none.
    steady_from: Ticks,
    /// The clock since that tick.
    clock: Clock,
    /// The output's frames in each tick before then, on average.
    earlier_pace: f64,
}

impl Phrase {
    /// Returns the phrase as stints of a loop that has this downbeat and this length.
    pub fn stints(&self, downbeat: Ticks, length: Ticks) -> impl Iterator<Item = Stint> {
        let start = self.ticks.start.max(self.ticks.end - length);
        let (change, rate) = (self.steady_from.max(start), self.clock.rate());
        let earlier_tempo = 60.0 * f64::from(rate) / (self.earlier_pace * Ticks::QUARTER.0 as f64);
        let parts =
            [(start..change, earlier_tempo), (change..self.ticks.end, self.clock.tempo().get())];
        parts.into_iter().filter(|(ticks, _)| !ticks.is_empty()).map(move |(ticks, tempo)| {
            let placement = Placement::new(
                (ticks.start - downbeat).wrapped(length),
                ticks.end - ticks.start,
                tempo,
            );
            Stint { start: self.moment_of(ticks.start), rate, placement }
        })
    }

    fn moment_of(&self, tick: Ticks) -> Moment {
        let steady = tick.max(self.steady_from);
        Moment::from_frames(
            self.clock.moment_of(steady).frames() - (steady - tick).0 as f64 * self.earlier_pace,
        )
    }

    pub fn is_remembered(&self, transport: &Transport) -> bool {
        let silence = transport.now.0 as f64 - self.clock.moment_of(self.ticks.end).frames();
        silence < REMEMBERED_SECONDS * f64::from(transport.rate())
    }

    /// Returns the phrase that ends with a new sound. It continues `earlier` if that belongs with it.
    pub fn with_sound(
        earlier: Option<Self>,
        heard: Range<Moment>,
        lag: f64,
        transport: &Transport,
    ) -> Self {
        let (clock, run) = (transport.span.clock, LoopRun::at(heard.start, transport));
        let [start, end] = [heard.start, heard.end].map(|it| clock.nearest_tick(it));
        let longest = clock.tempo().ticks_in(limits::FREE_TAKE_SECONDS);
        let length = transport.span.cycle.length().min(longest);
        let continues = |it: &Self| {
            (it.clock.rate(), it.run.map(|run| run.began))
                == (clock.rate(), run.map(|run| run.began))
                && end - it.ticks.end < length
                && it.is_remembered(transport)
        };
        let (first, steady_from, earlier_pace) = match earlier.filter(continues) {
            None => (start, start, 0.0),
            Some(it)
                if it.clock.tempo() == clock.tempo()
                    && (it.clock.moment_of(end).frames() - clock.moment_of(end).frames()).abs()
                        < 1.0 =>
            {
                (it.ticks.start, it.steady_from, it.earlier_pace)
            }
            Some(it) => {
                let change = start.max(it.ticks.start + Ticks(1));
                let frames =
                    clock.moment_of(change).frames() - it.moment_of(it.ticks.start).frames();
                (it.ticks.start, change, frames.max(1.0) / (change - it.ticks.start).0 as f64)
            }
        };
        let ticks = first.max(end - length)..end.max(steady_from + Ticks(1));
        Self { ticks, run, lag, steady_from, clock, earlier_pace }
    }
}

impl Recorder {
    pub(super) fn phrase_start(&self, transport: &Transport) -> Option<Moment> {
        let phrase = self.phrase.as_ref().filter(|it| it.is_remembered(transport))?;
        Some(phrase.moment_of(phrase.ticks.start))
    }
}
