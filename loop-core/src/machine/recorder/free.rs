//! Fitting a free take to the tempo that its length sets.

use super::{Recorder, notes::Fate, take::early_margin};
use crate::{
    limits,
    machine::{
        sink::{MachineEvent, Out, Report, TakeInfo},
        transport::Transport,
    },
    song::NoteKind,
    time::{Bpm, Cycle, Ticks},
};

/// How a free take becomes one cycle.
#[derive(Clone, Copy, Debug)]
pub(in crate::machine) struct FreeFit {
    /// The tick at which the take ends.
    pub end: Ticks,
    pub cycle: Cycle,
    pub tempo: Bpm,
    /// The new ticks in each old one.
    pub scale: f64,
    /// Whether the loop goes straight on, so that the player's last stroke may be its downbeat.
    pub loops_on: bool,
}

impl Recorder {
    /// The least length that holds the start of every note of the take in progress.
    pub fn free_take_extent(&self) -> Ticks {
        let take = self.in_progress().map(|index| self.takes[index].info.id);
        let notes = self.pending.iter().filter(|pending| Some(pending.take) == take);
        notes.map(|pending| pending.note.at + Ticks(1)).max().unwrap_or_default()
    }

    /// Counts the free take in new ticks, `scale` to each old one. The tick `pivot` stays put.
    pub fn rescale_free_take(&mut self, pivot: Ticks, scale: f64) {
        let Some(take) = self.in_progress().map(|index| &mut self.takes[index]) else { return };
        let rescaled = |tick: Ticks| pivot - (pivot - tick).scaled(scale);
        take.window = rescaled(take.window.start)..rescaled(take.window.end);
        for length in [&mut take.length, &mut take.early, &mut take.lag] {
            *length = length.scaled(scale);
        }
        for pending in self.pending.of_take(take.info.id) {
            pending.note.at = pending.note.at.scaled(scale);
            if let NoteKind::Sustained(held) = &mut pending.note.kind {
                *held = held.scaled(scale);
            }
        }
        for played in &mut self.held {
            if let Fate::Growing { take: id, at, .. } = played.fate
                && id == take.info.id
            {
                played.start = rescaled(played.start);
                played.fate = take.growing_from(played.start, at.scaled(scale));
            }
        }
    }

    /// Ends the free take. Returns it with the number of its report, or `None` if it is empty.
    pub fn end_free_take(
        &mut self,
        fit: FreeFit,
        transport: &Transport,
        out: &mut Out,
    ) -> Option<(TakeInfo, u64)> {
        let FreeFit { end, cycle, tempo, scale, loops_on } = fit;
        self.rescale_free_take(end, scale);
        let index = self.in_progress()?;
        let take = &mut self.takes[index];
        let (id, length) = (take.info.id, cycle.length());
        take.began = transport.loop_time(end - length);
        (take.window, take.length, take.cycle) = (end - length..end, length, cycle);
        (take.early, take.lag) = (early_margin(tempo, length), tempo.ticks_in(limits::LAG_SECONDS));
        (take.free, take.ended) = (false, Some(out.frame));

        // The stroke with which the player closed the loop is its first note again.
        self.pending.retain(|pending| {
            let again = take.early_downbeats.contains(&(pending.note.instrument, pending.note.key));
            let closes = (length - take.early..length + take.early).contains(&pending.note.at);
            !(pending.take == id && loops_on && again && closes)
        });
        // Any other note from the end on has been played into the loop's next pass.
        let in_cycle =
            |at: Ticks| if loops_on { at.wrapped(length) } else { at.min(length - Ticks(1)) };
        for played in &mut self.held {
            if let Fate::Growing { take: its_take, at, .. } = played.fate
                && its_take == id
            {
                let start = played.start.min(end - Ticks(1));
                played.fate = take.growing_from(start, in_cycle(at));
            }
        }
        take.notes = 0;
        for pending in self.pending.of_take(id) {
            let note = &mut pending.note;
            (note.played.0, note.at) = (take.began + note.at, in_cycle(note.at));
            if let NoteKind::Sustained(held) = &mut note.kind {
                *held = (*held).clamp(Ticks(1), length);
            }
            take.notes += 1;
            if pending.complete {
                pending.report = Some(out.report(Report::Note(take.info, pending.note)));
            }
        }
        self.pending.place_again(take);

        if take.is_empty() {
            self.takes.remove(index).announce_end(MachineEvent::TakeEmpty, out);
            return None;
        }
        let info = take.info;
        self.arm.iter_mut().for_each(|arm| arm.start = Some(end));
        Some((info, self.keep(index, Some((tempo, cycle.bars)), out)))
    }
}
