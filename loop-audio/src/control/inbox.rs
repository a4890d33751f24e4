//! Reads the queues from the audio thread, and updates the game's side from them.

use loop_core::{Edit, Frames, Report};
use ringbuf::{HeapCons, traits::Consumer};

use super::Control;
use crate::link::{Garbage, Message, Notification, Receipt};

/// The queues from the audio thread.
pub(crate) struct Inbox {
    pub reports: HeapCons<(Frames, Report)>,
    pub receipts: HeapCons<(Frames, Receipt)>,
    pub notifications: HeapCons<(Frames, Notification)>,
    pub garbage: HeapCons<Garbage>,
    pub discarded: Discarded,
}

/// Memory that is no longer needed. Freeing it can be slow, so it is freed with the lock released.
#[derive(Default)]
pub(crate) struct Discarded {
    garbage: Vec<Garbage>,
    edits: Vec<Edit>,
}

impl Discarded {
    pub fn is_empty(&self) -> bool {
        self.garbage.is_empty() && self.edits.is_empty()
    }
}

impl Control {
    /// Reads everything that the audio thread had done by the end of its last callback, and nothing
    /// later. The result of a call then depends only on that frame, so a log can replay it exactly.
    pub(crate) fn sync(&mut self) {
        self.link.status.update();
        self.receive_input();
        self.sync_machine();
        self.renew_pages();
        let status = self.link.status();
        let (now, rate) = (status.transport.now(), status.transport.rate());
        while let Some((frame, notification)) =
            pop_if(&mut self.inbox.notifications, |frame, _| frame < now)
        {
            self.channels.publish(frame, notification, rate, &self.instruments);
        }
        self.inbox.discarded.garbage.extend(self.inbox.garbage.pop_iter());
        self.inbox.discarded.edits.append(&mut self.song.editor.take_discarded());
        if self.link.check_room(1).is_ok()
            && let Some(snapshot) = self.song.editor.take_snapshot()
        {
            self.link.send_untimed(Message::Snapshot(snapshot));
        }
        self.send_waiting_poses();
    }

    /// Confirms to the replica the inputs that have taken effect, and passes the machine's reports
    /// to the editor.
    fn sync_machine(&mut self) {
        let status = self.link.status.output_buffer();
        let now = status.transport.now();
        // The rate changes between callbacks, on the frame that the next one begins with.
        let has_happened = |frame, receipt: &Receipt| {
            frame < now || frame == now && matches!(receipt, Receipt::Rate(_))
        };
        let replica = &mut self.link.replica;
        while let Some((frame, receipt)) = pop_if(&mut self.inbox.receipts, has_happened) {
            let (heard, logged, for_machine) = match receipt {
                Receipt::Applied { heard, logged, for_machine } => (heard, logged, for_machine),
                Receipt::Rate(rate) => {
                    replica.set_rate(frame, rate);
                    continue;
                }
                Receipt::Input(span) => {
                    replica.hear_input(frame, span);
                    continue;
                }
            };
            if let Some(log) = self.log.as_mut().filter(|_| logged) {
                log.confirm(frame, heard, &status.span);
            }
            if for_machine {
                self.inbox
                    .discarded
                    .garbage
                    .extend(replica.confirm(frame, heard).map(Garbage::Snapshot));
                let remaining = &mut self.song.inputs_before_expected_takes;
                if std::mem::replace(remaining, remaining.saturating_sub(1)) == 1 {
                    // This is the last input that could end an expected take. A take that has not
                    // been reported by this point will never be reported.
                    let so_far =
                        replica.reports().saturating_sub(self.song.editor.reports()) as usize;
                    self.song
                        .editor
                        .apply_reports(reports_before(now, &mut self.inbox.reports).take(so_far));
                    self.song.editor.stop_expecting();
                }
            }
        }
        self.song.editor.apply_reports(reports_before(now, &mut self.inbox.reports));
        replica.advance(now);
        debug_assert_eq!(
            replica.reports(),
            self.song.editor.reports(),
            "the replica is out of step"
        );
    }
}

fn reports_before(
    end: Frames,
    reports: &mut HeapCons<(Frames, Report)>,
) -> impl Iterator<Item = Report> {
    std::iter::from_fn(move || Some(pop_if(reports, |frame, _| frame < end)?.1))
}

fn pop_if<T>(
    queue: &mut HeapCons<(Frames, T)>,
    wanted: impl Fn(Frames, &T) -> bool,
) -> Option<(Frames, T)> {
    queue.first().filter(|(frame, item)| wanted(*frame, item))?;
    queue.try_pop()
}
