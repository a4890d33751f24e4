//! Fits a free take to the tempo that its length sets.

use super::{Recorder, notes::NoteStatus, take::early_margin};
use crate::{
    limits,
    machine::{
        sink::{MachineEvent, Report, SinkWriter, TakeInfo},
        transport::Transport,
    },
    song::NoteKind,
    time::{Bpm, Cycle, Ticks},
};

/// The cycle and the tempo that make a free take exactly one cycle long.
#[derive(Clone, Copy, Debug)]
pub(in crate::machine) struct FreeFit {
    /// The tick at which the take ends.
    pub end: Ticks,
    pub cycle: Cycle,
    pub tempo: Bpm,
    /// The number of new ticks for each old tick.
    pub scale: f64,
    /// Whether the loop continues at once. If so, the player's last stroke may be meant as the next
    /// downbeat.
    pub keeps_looping: bool,
}

impl Recorder {
    /// Returns the shortest length that includes the start of every note of the take in progress.
    pub fn free_take_extent(&self) -> Ticks {
        let take = self.in_progress().map(|index| self.takes[index].info.id);
        let notes = self.pending.iter().filter(|pending| Some(pending.take) == take);
        notes.map(|pending| pending.note.at + Ticks(1)).max().unwrap_or_default()
    }

    /// Scales the free take's times so that each old tick becomes `scale` new ticks. The tick
    /// `pivot` does not move.
    pub fn rescale_free_take(&mut self, pivot: Ticks, scale: f64) {
        let Some(take) = self.in_progress().map(|index| &mut self.takes[index]) else { return };
        let rescaled = |tick: Ticks| pivot - (pivot - tick).scaled(scale);
        take.window = rescaled(take.window.start)..rescaled(take.window.end);
        for length in [&mut take.length, &mut take.early_margin, &mut take.max_lag] {
            *length = length.scaled(scale);
        }
        for pending in self.pending.of_take(take.info.id) {
            pending.note.at = pending.note.at.scaled(scale);
            if let NoteKind::Sustained(held) = &mut pending.note.kind {
                *held = held.scaled(scale);
            }
        }
        for pending in self.pending_segments.iter_mut().filter(|it| it.take == take.info.id) {
            pending.segment.line = pending.segment.line.scaled(scale);
        }
        let clips = self.pending_clips.iter_mut().filter(|it| it.take == take.info.id);
        clips.map(|it| &mut it.stint).chain(&mut take.stint).for_each(|it| it.rescale(scale));
        for played in &mut self.held {
            if let NoteStatus::Growing { take: id, at, .. } = played.status
                && id == take.info.id
            {
                played.start = rescaled(played.start);
                played.status = take.growing_status(played.start, at.scaled(scale));
            }
        }
    }

    /// Ends the free take. Returns the take and the number of its report, or `None` if the take is
    /// empty.
    pub fn end_free_take(
        &mut self,
        fit: FreeFit,
        transport: &Transport,
        out: &mut SinkWriter,
    ) -> Option<(TakeInfo, u64)> {
        let FreeFit { end, cycle, tempo, scale, keeps_looping } = fit;
        self.rescale_free_take(end, scale);
        let index = self.in_progress()?;
        // Rescaling has rounded the window's start, so a stint may be a tick from filling the cycle.
        let (start, length) = (self.takes[index].window.start, cycle.length());
        let is_whole = end - start >= length - Ticks(2);
        self.end_stint(index, if is_whole { start + length } else { end });
        let take = &mut self.takes[index];
        let id = take.info.id;
        take.began = transport.loop_time(end - length);
        (take.window, take.length, take.info.timing.cycle) = (end - length..end, length, cycle);
        (take.early_margin, take.max_lag) =
            (early_margin(tempo, length), tempo.ticks_in(limits::LAG_SECONDS));
        (take.free, take.ended) = (false, Some(out.frame));

        // A player often closes the loop by playing its first note again. Drop that duplicate.
        self.pending.retain(|pending| {
            let is_repeat =
                take.early_downbeats.contains(&(pending.note.instrument, pending.note.key));
            let closes =
                (length - take.early_margin..length + take.early_margin).contains(&pending.note.at);
            !(pending.take == id && keeps_looping && is_repeat && closes)
        });
        // Any other note at or after the end was played in the loop's next pass, so it wraps.
        let in_cycle =
            |at: Ticks| if keeps_looping { at.wrapped(length) } else { at.min(length - Ticks(1)) };
        for played in &mut self.held {
            if let NoteStatus::Growing { take: its_take, at, .. } = played.status
                && its_take == id
            {
                let start = played.start.min(end - Ticks(1));
                played.status = take.growing_status(start, in_cycle(at));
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
        self.pending.update_positions(take);

        if take.is_empty() {
            self.takes.remove(index).announce_end(MachineEvent::TakeEmpty, out);
            return None;
        }
        let info = take.info;
        self.arm.iter_mut().for_each(|arm| arm.start = Some(end));
        Some((info, self.commit_take(index, Some((tempo, cycle.bars)), out)))
    }
}
