//! Fitting a free take to the tempo that its length sets.

use super::{Recorder, notes::Fate, take::early_margin};
use crate::{Bpm, Cycle, NoteKind, Report, Ticks, limits, machine::Out};

impl Recorder {
    /// Ends the free take at `end` as one `cycle` at `tempo`, in which each old tick is `scale`
    /// new ones. Returns the number of its report, or `None` if it is empty and stays armed.
    pub fn end_free_take(
        &mut self,
        end: Ticks,
        scale: f64,
        cycle: Cycle,
        tempo: Bpm,
        out: &mut Out,
    ) -> Option<u64> {
        let index = self.in_progress()?;
        let take = &mut self.takes[index];
        let (id, length) = (take.info.id, cycle.length());
        take.began = take.began + (end - length - take.window.start);
        (take.window, take.length, take.cycle) = (end - length..end, length, cycle);
        (take.early, take.lag) = (early_margin(tempo, length), tempo.ticks_in(limits::LAG_SECONDS));
        (take.free, take.ended) = (false, Some(out.frame));

        let rescaled = |tick: Ticks| end - (end - tick).scaled(scale);
        for loose in self.loose.of_take(id) {
            let note = &mut loose.note;
            note.at = note.at.scaled(scale);
            note.played.0 = take.began + note.at;
            if let NoteKind::Sustained(held) = &mut note.kind {
                *held = held.scaled(scale).clamp(Ticks(1), length);
            }
        }
        for played in &mut self.held {
            played.start = rescaled(played.start);
            if matches!(played.fate, Fate::Growing { take, .. } if take == id) {
                played.fate = take.growing_from(played.start);
            }
        }
        // The stroke with which the player closed the loop is its downbeat again.
        self.loose.retain(|loose| {
            let again = take.early_downbeats.contains(&(loose.note.instrument, loose.note.key));
            let limit = if again { length - take.early } else { length };
            loose.take != id || loose.note.at < limit
        });
        self.loose.place_again(take);

        take.notes = 0;
        for loose in self.loose.of_take(id) {
            take.notes += 1;
            if loose.complete {
                loose.report = Some(out.report(Report::Note(take.info, loose.note)));
            }
        }
        if take.is_empty() {
            self.takes.remove(index);
            return None;
        }
        self.arm.iter_mut().for_each(|arm| arm.start = Some(end));
        Some(self.keep(index, Some((tempo, cycle.bars)), out))
    }
}
