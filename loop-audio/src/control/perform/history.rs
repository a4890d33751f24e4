//! Undo and redo, kept in order with the takes that the audio thread has yet to end.

use loop_core::{Command, Editor};

use super::{Control, Messages, songs::RESTART_MESSAGES};
use crate::{Error, dsp::BLOCK, link::Message};

impl Control {
    /// In a take that has notes, this takes back that take, which is the last thing the player did.
    pub(super) fn undo(&mut self, out: &mut Messages) -> Result<(), Error> {
        self.outbox.check_room(RESTART_MESSAGES)?;
        if !self.withdraw_take(out) && self.transport().is_free() {
            // Undo ends a free take even if it has no notes, since no loop runs meanwhile.
            out.push(Message::Command(Command::WithdrawTake));
        } else {
            self.walk_history(Editor::undo, out);
        }
        Ok(())
    }

    pub(super) fn redo(&mut self, out: &mut Messages) -> Result<(), Error> {
        self.outbox.check_room(RESTART_MESSAGES)?;
        self.expect_ending_takes();
        self.walk_history(Editor::redo, out);
        Ok(())
    }

    pub(in crate::control) fn can_undo(&mut self) -> bool {
        self.editor.can_undo() || self.has_unreported_take() || self.transport().is_free()
    }

    pub(in crate::control) fn has_unsaved_work(&mut self) -> bool {
        self.editor.has_unsaved_work() || self.has_unreported_take()
    }

    /// Whether the take that is armed or in progress has a note.
    pub(in crate::control) fn is_take_under_way(&mut self) -> bool {
        !self.outbox.replica.takes_to_withdraw(BLOCK as u64).is_empty()
    }

    /// Gives each take that the orders on their way will end its step of undo. Every edit does
    /// this first, so that the steps are in the order of the player's calls.
    pub(super) fn expect_ending_takes(&mut self) {
        let replica = &mut self.outbox.replica;
        let inputs = replica.inputs_on_their_way();
        for take in replica.ending_takes() {
            self.editor.expect(take);
            self.inputs_before_expected_takes = inputs;
        }
    }

    /// Ends a take that has notes and makes it the newest step of undo. Says whether there was one.
    pub(super) fn withdraw_take(&mut self, out: &mut Messages) -> bool {
        self.expect_ending_takes();
        // An offline call lands up to a block after the last one that was rendered.
        let takes = self.outbox.replica.takes_to_withdraw(BLOCK as u64);
        if takes.is_empty() {
            return false;
        }
        takes.iter().for_each(|take| self.editor.expect_withdrawn(take));
        out.push(Message::Command(Command::WithdrawTake));
        let unsent = out.iter().filter(|message| message.is_for_machine()).count();
        self.inputs_before_expected_takes = self.outbox.replica.inputs_on_their_way() + unsent;
        true
    }

    /// Whether there is a take with notes that the editor has no step of undo for.
    pub(super) fn has_unreported_take(&mut self) -> bool {
        let ending = self.outbox.replica.ending_takes();
        ending.iter().any(|take| !self.editor.expects(take)) || self.is_take_under_way()
    }
}
