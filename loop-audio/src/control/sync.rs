//! Taking in what the audio thread has done.

use loop_core::{Frames, Snapshot, Song};
use ringbuf::{HeapCons, traits::Consumer};

use super::Control;
use crate::link::{Entry, Message, Spent};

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

    fn add_snapshot(&mut self, snapshot: Option<Box<Snapshot>>) {
        self.spent.extend(snapshot.map(Spent::Snapshot));
    }
}

impl Control {
    /// Takes in all that the audio thread had done by the end of its last callback, and no more.
    /// What a call does then depends only on that frame, which lets a log replay it exactly.
    pub(super) fn sync(&mut self) {
        self.status.update();
        self.read_journal();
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

    /// Gives the machine's reports to the editor, and its inputs to the replica.
    fn read_journal(&mut self) {
        let status = self.status.output_buffer();
        let now = status.transport.now();
        // The rate changes between callbacks, on the frame that the next one begins with.
        let has_happened =
            |frame, entry: &Entry| frame < now || frame == now && matches!(entry, Entry::Rate(_));
        let (replica, mut reports) = (&mut self.outbox.replica, vec![]);
        while let Some((frame, entry)) = pop_if(&mut self.journal, has_happened) {
            match entry {
                Entry::Report(report) => reports.push(report),
                Entry::Rate(rate) => replica.set_rate(frame, rate),
                Entry::Landed { heard, logged, for_machine } => {
                    if let Some(log) = self.log.as_mut().filter(|_| logged) {
                        log.land(frame, heard, &status.span);
                    }
                    if for_machine {
                        self.garbage.add_snapshot(replica.land(frame, heard));
                        let left = &mut self.inputs_before_expected_takes;
                        if std::mem::replace(left, left.saturating_sub(1)) == 1 {
                            self.editor.absorb(reports.drain(..));
                            self.editor.stop_expecting();
                        }
                    }
                }
            }
        }
        self.editor.absorb(reports);
        replica.advance(now);
        debug_assert_eq!(replica.reports(), self.editor.reports(), "the replica is out of step");
    }
}

fn pop_if<T>(
    queue: &mut HeapCons<(Frames, T)>,
    wanted: impl Fn(Frames, &T) -> bool,
) -> Option<(Frames, T)> {
    queue.first().filter(|(frame, item)| wanted(*frame, item))?;
    queue.try_pop()
}
