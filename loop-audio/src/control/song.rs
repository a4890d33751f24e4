//! The game's side of the loop machine: edits, takes, and changes that wait for a beat.

use loop_core::{
    Change, ClipNoteId, Command, Edit, Editor, InstrumentSet, ParamChange, RecordState,
    RecordingId, TakePlan, Target, TransportState, When, limits,
};

use super::{audio_link::AudioLink, opening::ClosedSongs};
use crate::{Error, error::check, link::Message};

pub(crate) struct SongControl {
    pub editor: Editor,
    /// The number of queued inputs, up to the last one that could end an expected take. When this
    /// reaches 0, any take that is still expected is dropped.
    pub inputs_before_expected_takes: usize,
    /// The id that the last `Record`, `Capture` or `Insert` gave its recording.
    pub reserved: RecordingId,
    /// The id that the last `AddNote` gave its note.
    pub last_note: ClipNoteId,
    pub closed_songs: ClosedSongs,
}

impl Default for SongControl {
    fn default() -> Self {
        let (editor, inputs_before_expected_takes, closed_songs, last_note) = Default::default();
        Self {
            editor,
            inputs_before_expected_takes,
            reserved: RecordingId(0),
            last_note,
            closed_songs,
        }
    }
}

/// Sends the machine a change to make now, or on a beat, a bar or a cycle.
pub(super) fn send_change(change: Change, when: When, link: &mut AudioLink) -> Result<(), Error> {
    if when == When::Now && matches!(change, Change::Stop | Change::Pause) {
        // A stop or a pause is sent even when the queue is full.
        if link.needs_halt(change) {
            link.push_change(when, change);
        }
        return Ok(());
    }
    link.check_room(1)?;
    if when != When::Now && !link.transport().has_room_for(change) {
        return Err(Error::TooMany { what: "queued actions", limit: limits::QUEUED_CHANGES });
    }
    link.push_change(when, change);
    Ok(())
}

impl SongControl {
    /// Makes an edit as one step of undo.
    pub fn edit(&mut self, edit: Edit, link: &mut AudioLink) -> Result<(), Error> {
        self.with_editor(2, link, |editor| editor.apply(edit))
    }

    /// Merges one recording into another. This is refused while `from` is being overdubbed, because
    /// the take would recreate it.
    pub fn merge(
        &mut self,
        into: RecordingId,
        from: RecordingId,
        pitched: InstrumentSet,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        self.editor.song().recording(from)?;
        if link.transport().record_state() == RecordState::Recording(from)
            || link.replica.ending_takes().iter().any(|take| take.recording() == from)
        {
            return Err(loop_core::Error::BeingOverdubbed(from).into());
        }
        self.edit(Edit::Merge(into, from, pitched), link)
    }

    pub fn copy_section(
        &mut self,
        from: &str,
        to: &str,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        self.with_editor(2, link, |editor| editor.copy_section(from, to))
    }

    /// Sets the tempo, a controller or a recording's parameter, now or on a boundary.
    pub fn set(
        &mut self,
        change: ParamChange,
        when: When,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        if let Target::Recording(id) = change.target() {
            self.editor.song().recording(id)?;
        }
        self.editor.check_right_to_set(change)?;
        // A stopped loop would apply the change at once, so it is applied here instead. That keeps
        // it in the right order in the undo history.
        if when != When::Now && link.transport().state() != TransportState::Stopped {
            return send_change(Change::Set(change), when, link);
        }
        self.set_together(&[change], link)
    }

    /// Sets parameters of the song now, as one step of undo.
    pub fn set_together(
        &mut self,
        changes: &[ParamChange],
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        // The editor groups a slider's moves by time. The log records this same frame, so a replay
        // groups them into the same steps of undo.
        let transport = &link.status().transport;
        let seconds = transport.now().0 as f64 / f64::from(transport.rate());
        self.with_editor(1, link, |editor| editor.set_together(changes, seconds))
    }

    pub fn record(&mut self, plan: TakePlan, link: &mut AudioLink) -> Result<(), Error> {
        link.check_room(1)?;
        check("the number of takes", plan.takes, 1, limits::RECORDINGS as u32)?;
        let song = self.editor.song();
        plan.overdub.map(|id| song.recording(id)).transpose()?;
        let section = song.section_by_id(link.transport().section());
        if plan.free && section.is_some_and(|section| !section.recordings().is_empty()) {
            return Err(loop_core::Error::SectionNotEmpty.into());
        }
        let first = self.editor.reserve_recordings(plan.takes)?;
        self.reserved = plan.overdub.unwrap_or(first);
        link.push(Message::Command(Command::Record(plan, first)));
        Ok(())
    }

    pub fn capture(&mut self, link: &mut AudioLink) -> Result<(), Error> {
        link.check_room(1)?;
        self.reserved = self.editor.reserve_recordings(1)?;
        link.push(Message::Command(Command::Capture(self.reserved)));
        Ok(())
    }

    pub fn can_undo(&self, link: &mut AudioLink) -> bool {
        self.editor.can_undo() || self.has_unreported_take(link) || link.transport().is_free()
    }

    pub fn has_unsaved_work(&self, link: &mut AudioLink) -> bool {
        self.editor.has_unsaved_work() || self.has_unreported_take(link)
    }

    /// Returns whether there is a take with notes for which the editor has no step of undo yet.
    pub fn has_unreported_take(&self, link: &mut AudioLink) -> bool {
        link.replica.ending_takes().iter().any(|take| !self.editor.expects(take))
            || link.take_has_notes()
    }

    /// Makes a step of undo for each take that the queued messages will end. Every edit does this
    /// first, so that the steps are in the order of the player's calls.
    pub fn expect_ending_takes(&mut self, link: &mut AudioLink) {
        let inputs = link.replica.inputs_in_flight();
        for take in link.replica.ending_takes() {
            self.editor.expect(take);
            self.inputs_before_expected_takes = inputs;
        }
    }

    /// Ends a take that has notes, and makes it the newest step of undo. Returns whether there was
    /// such a take.
    pub fn withdraw_take(&mut self, link: &mut AudioLink) -> bool {
        self.expect_ending_takes(link);
        let takes = link.takes_to_withdraw();
        if takes.is_empty() {
            return false;
        }
        takes.iter().for_each(|take| self.editor.expect_withdrawn(take));
        link.push(Message::Command(Command::WithdrawTake));
        let unsent = link.batch().iter().filter(|message| message.is_for_machine()).count();
        self.inputs_before_expected_takes = link.replica.inputs_in_flight() + unsent;
        true
    }

    /// Sends the machine a copy of the song, if the song has changed.
    pub fn push_snapshot(&mut self, link: &mut AudioLink) {
        link.extend(self.editor.take_snapshot().map(Message::Snapshot));
    }

    /// Changes the song if the queue has room for this many `messages`, and sends the result.
    pub fn with_editor<T>(
        &mut self,
        messages: usize,
        link: &mut AudioLink,
        change: impl FnOnce(&mut Editor) -> Result<T, loop_core::Error>,
    ) -> Result<T, Error> {
        link.check_room(messages)?;
        self.expect_ending_takes(link);
        let result = change(&mut self.editor)?;
        self.push_snapshot(link);
        Ok(result)
    }
}
