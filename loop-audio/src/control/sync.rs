//! Taking in what the audio thread has done.

use loop_core::{Frames, Report, Song};
use ringbuf::{HeapCons, traits::Consumer};

use super::Control;
use crate::link::{Landing, Message, Spent};

/// Memory that is no longer needed. Freeing it can take long, so that is done with the lock free.
#[derive(Default)]
pub(super) struct Garbage {
    spent: Vec<Spent>,
    songs: Vec<Song>,
}

impl Garbage {
    pub fn is_empty(&self) -> bool {
        self.spent.is_empty() && self.songs.is_empty()
    }
}

impl Control {
    /// Takes in all that the audio thread had done by the end of its last callback, and no more.
    /// What a call does then depends only on that frame, which lets a log replay it exactly.
    pub(super) fn sync(&mut self) {
        self.status.update();
        self.follow_machine();
        let status = self.status.output_buffer();
        let (now, rate) = (status.transport.now(), status.transport.rate());
        while let Some((frame, news)) = pop_if(&mut self.news, |frame, _| frame < now) {
            self.channels.publish(frame, news, rate, &self.rack);
        }
        self.garbage.spent.extend(self.spent.pop_iter());
        self.garbage.songs.append(&mut self.editor.take_discarded());
        if self.outbox.check_room(1).is_ok()
            && let Some(snapshot) = self.editor.take_snapshot()
        {
            self.outbox.send_untimed(Message::Snapshot(snapshot));
        }
        self.send_waiting_poses();
    }

    /// Gives the replica the inputs that have landed, and the editor the machine's reports.
    fn follow_machine(&mut self) {
        let status = self.status.output_buffer();
        let now = status.transport.now();
        // The rate changes between callbacks, on the frame that the next one begins with.
        let has_happened = |frame, landing: &Landing| {
            frame < now || frame == now && matches!(landing, Landing::Rate(_))
        };
        let replica = &mut self.outbox.replica;
        while let Some((frame, landing)) = pop_if(&mut self.landings, has_happened) {
            let (heard, logged, for_machine) = match landing {
                Landing::Order { heard, logged, for_machine } => (heard, logged, for_machine),
                Landing::Rate(rate) => {
                    replica.set_rate(frame, rate);
                    continue;
                }
            };
            if let Some(log) = self.log.as_mut().filter(|_| logged) {
                log.land(frame, heard, &status.span);
            }
            if for_machine {
                self.garbage.spent.extend(replica.land(frame, heard).map(Spent::Snapshot));
                let left = &mut self.inputs_before_expected_takes;
                if std::mem::replace(left, left.saturating_sub(1)) == 1 {
                    // An expected take that has not been reported by this input is not coming.
                    let so_far = replica.reports().saturating_sub(self.editor.reports()) as usize;
                    self.editor.absorb(reports_before(now, &mut self.journal).take(so_far));
                    self.editor.stop_expecting();
                }
            }
        }
        self.editor.absorb(reports_before(now, &mut self.journal));
        replica.advance(now);
        debug_assert_eq!(replica.reports(), self.editor.reports(), "the replica is out of step");
    }
}

fn reports_before(
    end: Frames,
    journal: &mut HeapCons<(Frames, Report)>,
) -> impl Iterator<Item = Report> {
    std::iter::from_fn(move || Some(pop_if(journal, |frame, _| frame < end)?.1))
}

fn pop_if<T>(
    queue: &mut HeapCons<(Frames, T)>,
    wanted: impl Fn(Frames, &T) -> bool,
) -> Option<(Frames, T)> {
    queue.first().filter(|(frame, item)| wanted(*frame, item))?;
    queue.try_pop()
}
