//! What each action does.

use std::sync::Arc;

use loop_core::{
    Change, Command, InstrumentId, Key, LiveNote, MixChange, RecordingId, Song, TakePlan, Tweak,
    When, limits,
};
use note_library::{Preset, parse_key};

use super::{Control, Stamp, outbox::change};
use crate::{
    Action, Error, NoteRef, SongFile,
    error::check,
    link::{Message, patch::Patch},
};

/// An instrument whose samples have been loaded, away from the lock.
pub(super) struct Prepared {
    pub name: Arc<str>,
    pub preset: Preset,
    pub patch: Patch,
}

type Messages = Vec<Message>;

impl Control {
    /// Carries out an action whole, or refuses it and changes nothing.
    pub(super) fn perform(
        &mut self,
        action: Action,
        when: When,
        stamp: Stamp,
        prepared: Vec<Prepared>,
    ) -> Result<(), Error> {
        let action = match action {
            Action::Tap if when == When::Now => {
                let beat = self.editor.song().meter().beat().quarters();
                let tempo = self.timing.tap(stamp, beat, self.status.output_buffer());
                let Some(tempo) = tempo else { return Ok(()) };
                Action::Tempo(tempo)
            }
            Action::Record(plan) if when != When::Now => Action::Record(TakePlan { when, ..plan }),
            action => action,
        };
        let mut messages = std::mem::take(&mut self.messages);
        let player = self.play_live(&action, &mut messages)?;
        if player.is_none() && !self.change(&action, when, &mut messages)? {
            self.act(&action, stamp, prepared, &mut messages)?;
        }

        let own_offset = player.and_then(|id| self.rack.slot(id).player_offset);
        let offset = own_offset.unwrap_or(self.timing.player_offset);
        let status = self.status.output_buffer();
        let (due, heard) = self.timing.resolve(stamp, player.is_some(), offset, status);
        let log = self.log.as_mut().filter(|_| !messages.is_empty());
        let logged = log.is_some_and(|log| log.push(action, when, status.transport.now()));
        self.outbox.send(messages.drain(..), due, heard, logged);
        self.messages = messages;
        Ok(())
    }

    /// Whether an action can wait for a beat, a bar or a cycle.
    pub(super) fn check_when(action: &Action, when: When) -> Result<(), Error> {
        use Action::*;
        let queueable = matches!(action, Play | Pause | Stop | Seek(_) | Tempo(_) | Metronome(_))
            || matches!(action, Record(_) | FinishTake | Switch(_) | FollowArrangement)
            || matches!(action, Mute(..) | Solo(..) | Volume(..) | Pan(..) | Transpose(..));
        if queueable || when == When::Now { Ok(()) } else { Err(Error::NotQueueable) }
    }

    /// Handles the player's notes and pedals, and says on which instrument.
    fn play_live(
        &mut self,
        action: &Action,
        out: &mut Messages,
    ) -> Result<Option<InstrumentId>, Error> {
        use Action::*;
        let (Strike(name, ..)
        | Press(name, ..)
        | Release(name, _)
        | ReleaseNth(name, ..)
        | ReleaseAll(name)
        | Pedal(name, _)) = action
        else {
            return Ok(None);
        };
        let instrument = self.rack.find(name)?;
        let mut send = |command| out.push(Message::Command(command));
        match *action {
            Strike(_, ref note, velocity) | Press(_, ref note, velocity) => {
                let key = self.rack.slot(instrument).preset.key(note)?;
                self.outbox.check_room(1)?;
                let sustained = matches!(action, Press(..));
                let id = if sustained {
                    self.rack.press(instrument, key)?
                } else {
                    self.rack.next_note()
                };
                send(Command::Start(LiveNote { id, instrument, key, velocity, sustained }));
            }
            Release(_, ref note) | ReleaseNth(_, ref note, _) => {
                let older = if let ReleaseNth(.., older) = action { *older } else { 0 };
                let key = self.key_to_release(instrument, note)?;
                self.rack.release(instrument, key, older).map(Command::Release).map(&mut send);
            }
            Pedal(_, true) => self.outbox.check_room(1)?,
            ReleaseAll(_) => {
                self.rack.release_all(instrument).map(Command::Release).for_each(&mut send)
            }
            _ => {}
        }
        if let Pedal(..) | ReleaseAll(_) = action {
            let down = matches!(action, Pedal(_, true));
            if std::mem::replace(&mut self.rack.slot_mut(instrument).pedal, down) != down {
                send(Command::Pedal(instrument, down));
            }
        }
        Ok(Some(instrument))
    }

    /// The preset may have been replaced by one without the key since it was pressed.
    fn key_to_release(&self, instrument: InstrumentId, note: &NoteRef) -> Result<Key, Error> {
        match note {
            NoteRef::Key(key) => Ok(*key),
            NoteRef::Name(name) => {
                let own = self.rack.slot(instrument).preset.key(note);
                Ok(own.or_else(|unknown| parse_key(name).ok_or(unknown))?)
            }
        }
    }

    /// Handles what the machine can do by itself on a boundary, and says whether this was such.
    fn change(&mut self, action: &Action, when: When, out: &mut Messages) -> Result<bool, Error> {
        let song = self.editor.song();
        let mix = |id, mix| song.recording(id).map(|_| Change::Tweak(Tweak::Mix(id, mix)));
        let wanted = match *action {
            Action::Play => Change::Play,
            Action::Pause => Change::Pause,
            Action::Stop => Change::Stop,
            Action::StopAfter(cycles) => {
                check("the number of cycles", cycles.into(), 1.0, u32::MAX.into())?;
                Change::StopAfter(cycles)
            }
            Action::Seek(t) => Change::Seek(t),
            Action::Metronome(on) => Change::Metronome(on),
            Action::FinishTake => Change::FinishTake,
            Action::Switch(ref name) => Change::Switch(song.section(name)?.id()),
            Action::FollowArrangement => Change::Arrange,
            Action::Tempo(tempo) => Change::Tweak(Tweak::Tempo(tempo)),
            Action::Mute(id, on) => mix(id, MixChange::Muted(on))?,
            Action::Solo(id, on) => mix(id, MixChange::Solo(on))?,
            Action::Volume(id, volume) => mix(id, MixChange::Volume(volume))?,
            Action::Pan(id, pan) => mix(id, MixChange::Pan(pan))?,
            Action::Transpose(id, by) => mix(id, MixChange::Transpose(by))?,
            _ => return Ok(false),
        };
        match (when, wanted) {
            (When::Now, Change::Stop | Change::Pause) => {
                out.extend(self.outbox.needs_halt(wanted).then(|| change(when, wanted)));
            }
            (When::Now, Change::Tweak(tweak)) => self.edit(out, |song| {
                tweak.apply(song);
                Ok(())
            })?,
            _ => {
                self.outbox.check_room(1)?;
                if when != When::Now && !self.transport().has_room_for(wanted) {
                    let limit = limits::QUEUED_CHANGES;
                    return Err(Error::TooMany { what: "queued changes", limit });
                }
                out.push(change(when, wanted));
            }
        }
        Ok(true)
    }

    fn act(
        &mut self,
        action: &Action,
        stamp: Stamp,
        prepared: Vec<Prepared>,
        out: &mut Messages,
    ) -> Result<(), Error> {
        use Action::*;
        let seconds = |what, value, min| check(what, value, min, 1.0);
        match action {
            Instrument(..) => self.install(prepared, 0, out)?,
            Open(file) => self.open(file, prepared, out)?,
            Record(plan) => self.record(*plan, out)?,
            Capture => {
                self.outbox.check_room(1)?;
                self.reserved = self.editor.reserve_recordings(1)?;
                out.push(Message::Command(Command::Capture(self.reserved)));
            }
            CancelTake => self.command(Command::CancelTake, out)?,
            CancelSwitch => self.command(Command::CancelSwitch, out)?,
            CancelQueued => self.command(Command::CancelQueued, out)?,

            Latency(latency) => {
                self.timing.latency =
                    latency.map(|it| seconds("the latency", it, 0.0)).transpose()?;
            }
            PlayerOffset(offset) => {
                self.timing.player_offset = seconds("the offset", *offset, -1.0)?
            }
            InstrumentOffset(name, offset) => {
                let offset = offset.map(|it| seconds("the offset", it, -1.0)).transpose()?;
                let id = self.rack.find(name)?;
                self.rack.slot_mut(id).player_offset = offset;
            }
            SteadyLatency(margin) => {
                let margin = margin.map(|it| check("the margin", it, 0.0, 0.1)).transpose()?;
                self.timing.steady_margin = margin;
            }
            Calibrate => self.timing.calibrate(stamp, self.status.output_buffer()),
            edit => self.edit_song(edit, out)?,
        }
        Ok(())
    }

    fn edit_song(&mut self, action: &Action, out: &mut Messages) -> Result<(), Error> {
        use Action::*;
        self.outbox.check_room(2)?;
        let editor = &mut self.editor;
        match action {
            Undo => editor.undo(),
            Redo => editor.redo(),
            Meter(meter) => editor.edit(|song| {
                song.set_meter(*meter);
                Ok(())
            })?,
            Quantize(id, quantize) => {
                editor.edit(|song| song.recording_mut(*id).map(|it| it.set_quantize(*quantize)))?;
            }
            SwapInstrument(id, from, to) => {
                let (from, to) = (self.rack.find(from)?, self.rack.find(to)?);
                editor
                    .edit(|song| song.recording_mut(*id).map(|it| it.swap_instrument(from, to)))?;
            }
            Rename(id, name) => {
                editor.edit(|song| song.recording_mut(*id).map(|it| it.name = name.clone()))?;
            }
            Delete(id) => editor.edit(|song| song.delete_recording(*id))?,
            AddSection(name, bars) => editor.edit(|song| song.add_section(name, *bars))?,
            CopySection(from, to) => editor.copy_section(from, to)?,
            RenameSection(from, to) => editor.edit(|song| song.rename_section(from, to))?,
            MoveSection(name, index) => editor.edit(|song| song.move_section(name, *index))?,
            DeleteSection(name) => editor.edit(|song| song.delete_section(name))?,
            ClearSection(name) => editor.edit(|song| song.clear_section(name))?,
            Bars(name, bars) => editor.edit(|song| song.set_bars(name, *bars))?,
            Double(name) => editor.edit(|song| song.double(name))?,
            Arrange(arrangement) => {
                editor.edit(|song| song.set_arrangement(arrangement.clone()))?
            }
            _ => {}
        }
        out.extend(editor.take_snapshot().map(Message::Snapshot));
        if let Arrange(_) = action {
            out.push(change(When::NextCycle, Change::Arrange));
        }
        Ok(())
    }

    fn edit(
        &mut self,
        out: &mut Messages,
        edit: impl FnOnce(&mut Song) -> Result<(), loop_core::Error>,
    ) -> Result<(), Error> {
        self.outbox.check_room(1)?;
        self.editor.edit(edit)?;
        out.extend(self.editor.take_snapshot().map(Message::Snapshot));
        Ok(())
    }

    fn command(&mut self, command: Command, out: &mut Messages) -> Result<(), Error> {
        self.outbox.check_room(1)?;
        out.push(Message::Command(command));
        Ok(())
    }

    fn record(&mut self, plan: TakePlan, out: &mut Messages) -> Result<(), Error> {
        self.outbox.check_room(1)?;
        check("the number of takes", plan.takes.into(), 1.0, limits::RECORDINGS as f64)?;
        let song = self.editor.song();
        plan.overdub.map(|id| song.recording(id)).transpose()?;
        let section = song.section_by_id(self.transport().section());
        if plan.free && section.is_some_and(|section| !section.recordings().is_empty()) {
            return Err(loop_core::Error::SectionNotEmpty.into());
        }
        let first: RecordingId = self.editor.reserve_recordings(plan.takes)?;
        self.reserved = plan.overdub.unwrap_or(first);
        out.push(Message::Command(Command::Record(plan, first)));
        Ok(())
    }

    fn install(
        &mut self,
        prepared: Vec<Prepared>,
        more: usize,
        out: &mut Messages,
    ) -> Result<(), Error> {
        self.outbox.check_room(prepared.len() + more)?;
        self.rack.check_room(prepared.iter().map(|instrument| &*instrument.name))?;
        for Prepared { name, preset, patch } in prepared {
            out.push(self.rack.install(&name, &preset, patch));
        }
        Ok(())
    }

    fn open(
        &mut self,
        file: &SongFile,
        prepared: Vec<Prepared>,
        out: &mut Messages,
    ) -> Result<(), Error> {
        for (name, _) in file.instruments().filter(|(_, preset)| preset.is_none()) {
            self.rack.find(name)?;
        }
        self.install(prepared, 6, out)?;
        let ids = file.instruments().map(|(name, _)| self.rack.find(name));
        let ids = ids.collect::<Result<Vec<_>, _>>()?;
        let mut song = file.song().clone();
        song.map_instruments(|id| ids[usize::from(id.0)]);
        let first = song.sections()[0].id();
        self.editor.open(song);

        out.extend([Command::CancelTake, Command::CancelQueued].map(Message::Command));
        out.push(change(When::Now, Change::Stop));
        out.extend(self.editor.take_snapshot().map(Message::Snapshot));
        out.extend([Change::Switch(first), Change::Arrange].map(|it| change(When::Now, it)));
        Ok(())
    }
}
