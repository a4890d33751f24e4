//! Routes each action to the part of [`Control`] that handles it.

use loop_core::{Change, Command, Edit, Expression, NoteId, TakePlan, Target, Ticks, When};

use super::{
    Control,
    instruments::{Articulation, HeldKeys},
    scene::{duck, send_stop},
    song::send_change,
    space::{listener_pose, send_pose},
    surfaces::Role,
    timing::Stamp,
};
use crate::{
    Error,
    action::{Action, CueOptions, CuePlace, Logged, NoteTime, kind_of},
    error::check,
    link::{Message, SceneChange, SpaceChange, Tag, Trigger},
    load::Loaded,
};

impl Control {
    /// Performs an action completely, or refuses it and changes nothing.
    pub(crate) fn perform(
        &mut self,
        action: Action,
        when: When,
        stamp: Stamp,
    ) -> Result<(), Error> {
        self.perform_loaded(action, None, when, stamp)
    }

    /// Performs an action as [`perform`](Self::perform) does. `loaded` is the result of the
    /// action's slow part, if it has one.
    pub(crate) fn perform_loaded(
        &mut self,
        action: Action,
        loaded: Option<Loaded>,
        when: When,
        stamp: Stamp,
    ) -> Result<(), Error> {
        // These actions are logged as what they stand for, so that the log replays without the
        // original timing.
        let action = match action {
            Action::Queue(when, action) if action.can_wait() => {
                return self.perform(*action, when, stamp);
            }
            Action::Toggle(action) => {
                // Disarming cannot wait for a beat.
                let action = self.toggled(&action)?;
                let when = if action.can_wait() { when } else { When::Now };
                return self.perform(action, when, stamp);
            }
            Action::Tap => {
                let beat = self.song.editor.song().meter().beat().quarters();
                self.timing.tap(stamp, beat, self.link.status()).map_or(Action::Tap, Action::Tempo)
            }
            Action::Record(plan) if when != When::Now => Action::Record(TakePlan { when, ..plan }),
            Action::MakeKeyboard(..) | Action::MakeKit(..) => match &loaded {
                Some(Loaded::Instrument(it)) => {
                    Action::Instrument(it.name.clone(), it.preset.clone())
                }
                _ => action,
            },
            action => action,
        };
        self.check_rights(&action)?;
        self.dispatch(&action, loaded, when, stamp).inspect_err(|error| self.link.refuse(error))?;
        self.settings.follow(&action);
        self.send(action, when, stamp);
        Ok(())
    }

    /// Performs a note's start or its release. If its time is still to come, it is scheduled.
    pub(crate) fn perform_note(&mut self, action: Action, stamp: Stamp) -> Result<(), Error> {
        // An arpeggio's keys are not scheduled, because its notes wait for the grid anyway.
        let has_arpeggio = |name| self.instruments.find(name).is_ok_and(|it| it.arpeggio.is_some());
        let can_wait = || !matches!(&action, Action::Press(name, ..) if has_arpeggio(name));
        let future = self.timing.future_second(stamp, self.link.status());
        let Some(second) = future.filter(|_| can_wait()) else {
            return self.perform(action, When::Now, stamp);
        };
        let late = Stamp::Before(self.offset_of(&action), None);
        self.perform(Action::Schedule(NoteTime::Second(second), action.into()), When::Now, late)
    }

    /// Moves an expression of one press of a key, if that key is still down.
    pub(crate) fn express_press(
        &mut self,
        note: NoteId,
        (expression, value): (Expression, Option<f32>),
        stamp: Stamp,
    ) -> Result<(), Error> {
        let action = match self.instruments.keys.find(note) {
            None => return Ok(expression.check_for_a_note(value)?),
            Some((name, key, 0)) => Action::ExpressNote(name, key.into(), expression, value),
            Some((name, key, older)) => {
                Action::ExpressNth(name, key.into(), older, expression, value)
            }
        };
        self.perform(action, When::Now, stamp)
    }

    /// Ends one press of a key, if that key is still down.
    pub(crate) fn release_press(&mut self, note: NoteId, stamp: Stamp) {
        let action = match self.instruments.keys.find(note) {
            None => return,
            Some((name, key, 0)) => Action::Release(name, key.into()),
            Some((name, key, older)) => Action::ReleaseNth(name, key.into(), older),
        };
        // This cannot fail: the key is down, and a full queue never refuses a release.
        let _ = self.perform_note(action, stamp);
    }

    /// Logs an action, and sends the messages that it has pushed.
    pub(super) fn send(&mut self, action: Action, when: When, stamp: Stamp) {
        let (status, has_message) = (self.link.status(), !self.link.batch().is_empty());
        let (due, heard) = match action {
            Action::Schedule(..) => self.timing.resolve_schedule(stamp, status),
            // A clock is not a player, so it is never late.
            Action::Follow(_) => self.timing.resolve(stamp, false, 0.0, status),
            _ => self.timing.resolve(
                stamp,
                action.live_instrument().is_some(),
                self.offset_of(&action),
                status,
            ),
        };
        let logged =
            self.log.as_mut().is_some_and(|log| log.push(action, when, has_message, status));
        if self.remote.has_session {
            self.remote.collect_expressions(self.link.batch());
        }
        self.link.send(due, heard, logged);
    }

    /// Returns the seconds by which the player of an action is usually late.
    fn offset_of(&self, action: &Action) -> f64 {
        let instrument = action.live_instrument().and_then(|name| self.instruments.find(name).ok());
        instrument.and_then(|it| it.player_offset).unwrap_or(self.timing.player_offset)
    }

    /// Calls the action's handler. The match has no wildcard arm, so an action that lacks a handler
    /// does not compile.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub(super) fn dispatch(
        &mut self,
        action: &Action,
        loaded: Option<Loaded>,
        when: When,
        stamp: Stamp,
    ) -> Result<(), Error> {
        use Action as A;
        let Self { song, instruments, scene, space, timing, link, .. } = self;
        match *action {
            // `Engine::load` has already loaded these. Only a button passes no `loaded`, and a
            // button refuses these actions.
            A::Instrument(..) | A::Open(_) | A::Bank(_) | A::Soundtrack(_) => {
                self.install(loaded.ok_or(Error::NotForAButton)?)
            }
            A::Input(Some(_)) | A::AddAudio(..) | A::MakeKeyboard(..) | A::MakeKit(..) => {
                self.install(loaded.ok_or(Error::NotForAButton)?)
            }
            A::RemoteSound(..) | A::RemoteEdit(..) => {
                self.install(loaded.ok_or(Error::NotForAButton)?)
            }
            A::RemoveInstrument(ref name) => self.remove_instrument(name),

            // The player's notes.
            A::Strike(ref name, ref note, velocity) => {
                instruments.start(name, note, velocity, Articulation::Strike, link)
            }
            A::Press(ref name, ref note, velocity) => {
                instruments.start(name, note, velocity, Articulation::Press, link)
            }
            A::Hold(ref name, ref note, velocity, beats) => {
                let length = Articulation::Hold(Ticks::checked("a note's length", beats)?);
                self.check_room_in_schedule()?;
                self.instruments.start(name, note, velocity, length, &mut self.link)
            }
            A::Release(ref name, ref note) => instruments.release(name, note, 0, link),
            A::ReleaseNth(ref name, ref note, older) => {
                instruments.release(name, note, older, link)
            }
            A::ReleaseAll(ref name) => instruments.release_all(name, link),
            A::Pedal(ref name, down) => instruments.set_pedal(name, down, link),
            A::Express(ref name, expression, value) => {
                instruments.express(name, expression, value, link)
            }
            A::ExpressNote(ref name, ref note, expression, value) => {
                instruments.express_note((name, note, 0), expression, value, link)
            }
            A::ExpressNth(ref name, ref note, older, expression, value) => {
                instruments.express_note((name, note, older), expression, value, link)
            }
            A::Schedule(time, ref action) => self.schedule(time, action, stamp),
            A::Unschedule(number) => link.try_push(Message::Command(Command::Unschedule(
                number.map(HeldKeys::scheduled_note),
            ))),
            A::Arpeggio(ref name, arpeggio) => instruments.set_arpeggio(name, arpeggio, link),
            A::Scale(ref name, scale) => instruments.find_mut(name).map(|it| it.scale = scale),

            // The transport and takes.
            A::Play => send_change(Change::Play, when, link),
            A::Pause => send_change(Change::Pause, when, link),
            A::Stop => send_change(Change::Stop, when, link),
            A::StopAfter(cycles) => {
                let cycles = check("the number of cycles", cycles, 1, u32::MAX)?;
                send_change(Change::StopAfter(cycles), when, link)
            }
            A::Seek(t) => send_change(Change::Seek(t), when, link),
            A::Metronome(on) => send_change(Change::Metronome(on), when, link),
            A::Switch(ref name) => {
                send_change(Change::Switch(song.editor.song().section(name)?.id()), when, link)
            }
            A::FollowArrangement => send_change(Change::Arrange, when, link),
            A::CancelSwitch => link.try_push(Message::Command(Command::CancelSwitch)),
            A::CancelQueued => link.try_push(Message::Command(Command::CancelQueued)),
            A::Record(plan) => song.record(plan, link),
            A::Capture => song.capture(link),
            A::FinishTake => send_change(Change::FinishTake, when, link),
            A::CancelTake => link.try_push(Message::Command(Command::CancelTake)),
            // `perform_loaded` has already turned a tap that sets the tempo into `Tempo`.
            A::Tap => Ok(()),
            // It has also unwrapped every toggle, and every action that can be queued.
            A::Queue(..) | A::Toggle(_) => Err(Error::NotQueueable),
            A::Expect(_) | A::Nothing => Ok(()),

            // The audio input, and the engine's own work on audio.
            A::Input(None) => self.set_input(None, None),
            A::MeasureRoundTrip => self.play_clicks(),
            A::Logged(Logged::InputTiming(round_trip, delay)) => {
                self.set_input_timing(round_trip, delay)
            }
            A::Logged(Logged::Stretched(ref recordings)) => self.send_stretched(recordings),
            A::Logged(ref edge @ (Logged::Begin | Logged::End)) => {
                self.is_replaying_log = *edge == Logged::Begin;
                Ok(())
            }

            // Other players, and outside clocks.
            A::Follow(reading) => self.follow_clock(reading),
            A::Remote(ref remote) => self.perform_remote(remote),
            A::Rights(ref guest, rights) => {
                self.remote.rights.insert(guest.clone(), rights);
                Ok(())
            }
            A::RemoteNotes(delay) => {
                self.remote.note_delay = delay;
                Ok(())
            }

            // Parameters.
            A::Tempo(_)
            | A::Mute(..)
            | A::Solo(..)
            | A::Volume(..)
            | A::Pan(..)
            | A::Transpose(..)
            | A::InstrumentVolume(..)
            | A::InstrumentPan(..)
            | A::InstrumentMute(..)
            | A::InstrumentLowPass(..)
            | A::InstrumentReverb(..)
            | A::InstrumentDelay(..)
            | A::Doppler(..)
            | A::InstrumentOffset(..)
            | A::Controller(..)
            | A::BusVolume(..)
            | A::Reverb(..)
            | A::Delay(..)
            | A::LowPass(..)
            | A::EchoTime(_)
            | A::EchoFeedback(_)
            | A::Headphones(_)
            | A::Rolloff(_)
            | A::Floor(_)
            | A::DopplerScale(_)
            | A::DistanceScale(_)
            | A::Air(_)
            | A::Occlusion(..)
            | A::EmitterSize(..)
            | A::EmitterRange(..)
            | A::EmitterRolloff(..)
            | A::Hour(_)
            | A::Latency(_)
            | A::PlayerOffset(_)
            | A::SteadyLatency(_)
            | A::InputGain(_)
            | A::InputThreshold(_)
            | A::Monitor(_)
            | A::RoundTrip(_)
            | A::SampleBudget(_) => self.set(self.change_of(action)?, when),
            A::Echo(quarters, feedback) => {
                let changes = [
                    self.change_of(&A::EchoTime(quarters))?,
                    self.change_of(&A::EchoFeedback(feedback))?,
                ];
                self.song.set_together(&changes, &mut self.link)
            }
            A::Duck(bus, under, ducking) => duck(bus, under, ducking, link),
            A::Calibrate => {
                timing.calibrate(stamp, link.status());
                Ok(())
            }

            // Edits of the song.
            // A button has no chance to precompute these edits, so it makes them under the lock.
            A::Meter(_)
            | A::Bars(..)
            | A::Double(_)
            | A::Quantize(..)
            | A::Length(..)
            | A::Shift(..)
            | A::Reverse(_)
            | A::Speed(..) => match loaded {
                Some(precomputed) => self.install(precomputed),
                None => song.edit(action.retiming_edit()?.ok_or(Error::NotForAButton)?, link),
            },
            A::SwapInstrument(id, ref from, ref to) => {
                let (from, to) = (instruments.known_sounds_of(from)?, instruments.find(to)?.sound);
                song.edit(Edit::SwapInstruments(id, from, to), link)
            }
            A::Rename(id, ref name) => song.edit(Edit::RenameRecording(id, name.clone()), link),
            A::Delete(id) => song.edit(Edit::DeleteRecording(id), link),
            A::Merge(into, from) => song.merge(into, from, instruments.pitched(), link),
            A::Insert(ref section, ref notes) => self.insert_recording(section, notes),
            A::Curves(id, ref name, ref curves) => self.set_curves(id, name, curves),
            A::AddNote(recording, ref note) => self.add_note(recording, note),
            A::ChangeNote(recording, id, ref new) => {
                self.edit_note((recording, id), |it, note| it.note_of(new, Some(note)).map(Some))
            }
            A::MoveNote(recording, id, beat) => self.edit_note((recording, id), |_, mut note| {
                note.at = Ticks::checked("a note's beat", beat)?;
                Ok(Some(note))
            }),
            A::ResizeNote(recording, id, length) => {
                self.edit_note((recording, id), |_, mut note| {
                    note.kind = kind_of(length)?;
                    Ok(Some(note))
                })
            }
            A::DeleteNote(recording, id) => self.edit_note((recording, id), |_, _| Ok(None)),
            A::AddSection(ref name, bars) => song.edit(Edit::AddSection(name.clone(), bars), link),
            A::CopySection(ref from, ref to) => {
                song.copy_section(from, to, link)?;
                space.copy_emitters(song.editor.song(), from, to, link)
            }
            A::RenameSection(ref from, ref to) => {
                song.edit(Edit::RenameSection(from.clone(), to.clone()), link)
            }
            A::MoveSection(ref name, index) => {
                song.edit(Edit::MoveSection(name.clone(), index), link)
            }
            A::DeleteSection(ref name) => song.edit(Edit::DeleteSection(name.clone()), link),
            A::ClearSection(ref name) => song.edit(Edit::ClearSection(name.clone()), link),
            A::Arrange(ref arrangement) => {
                song.edit(Edit::SetArrangement(arrangement.clone()), link)?;
                link.push_change(When::NextCycle, Change::Arrange);
                Ok(())
            }
            A::Undo => self.undo(),
            A::Redo => self.redo(),
            A::ClearHistory => song.with_editor(0, link, |editor| {
                editor.clear_history();
                Ok(())
            }),
            A::MarkSaved => {
                song.editor.mark_saved();
                Ok(())
            }

            // Surfaces and sticks. These send nothing themselves: the notes and actions that a
            // stick causes are performed and logged in its place.
            A::Pad(ref name, ref instrument, ref note, pad) => {
                self.add_named_surface(name, pad.into(), self.note_role(instrument, note)?, stamp)
            }
            A::Key(ref name, ref instrument, ref note, key) => {
                self.add_named_surface(name, key.into(), self.note_role(instrument, note)?, stamp)
            }
            A::Button(ref name, button, ref action) => {
                let role = Role::of_action((**action).clone())?;
                self.add_named_surface(name, button.into(), role, stamp)
            }
            A::Slider(ref name, region, ref axis) => {
                let role = self.region_role(None, [Some(axis.clone()), None, None])?;
                self.add_named_surface(name, region.into(), role, stamp)
            }
            A::Region(ref name, region, ref note, ref axes) => {
                let role = self.region_role(note.clone(), axes.clone())?;
                self.add_named_surface(name, region.into(), role, stamp)
            }
            A::MoveSurface(ref name, position, orientation) => {
                let id = self.surfaces.find(name)?;
                Ok(self.surfaces.tracker.move_surface(id, position, orientation)?)
            }
            A::RemoveSurface(ref name) => {
                self.remove_surface(self.surfaces.find(name)?, stamp);
                Ok(())
            }
            A::Stick(stick, tip) => self.move_scripted_stick(stick, Some(tip), stamp),
            A::LoseStick(stick) => self.move_scripted_stick(stick, None, stamp),

            // The listener and emitters.
            A::Emitter(ref name, position) => {
                let id = space.add_emitter(name, position, song, link)?;
                self.settings.forget(Target::Emitter(id.0));
                Ok(())
            }
            A::RemoveEmitter(ref name) => space.emitters.remove(name),
            A::InstrumentEmitter(ref name, ref emitter) => {
                space.put_instrument(name, emitter.as_deref(), instruments, link)
            }
            A::RecordingEmitter(id, ref emitter) => {
                space.put_recording(id, emitter.as_deref(), song, link)
            }
            A::Place(ref name, to) => send_pose(space.emitter_pose(name, to, 0.0)?, link),
            A::Move(ref name, to, seconds) => {
                send_pose(space.emitter_pose(name, to, seconds)?, link)
            }
            A::PlaceListener(to, facing) => send_pose(listener_pose(to, facing, 0.0)?, link),
            A::MoveListener(to, facing, seconds) => {
                send_pose(listener_pose(to, facing, seconds)?, link)
            }
            A::Aim(ref name, direction) => send_pose(space.aim(name, direction)?, link),
            A::Cone(ref name, cone) => link.try_push(Message::Space(space.cone(name, cone)?)),
            A::EmitterFalloff(ref name, falloff) => {
                let id = space.emitters.find(name)?;
                link.try_push(Message::Space(SpaceChange::EmitterFalloff(id, falloff)))
            }
            A::Room(ref room) => space.set_room(room.as_deref(), link),
            A::Poses(_) => Err(Error::PackedPoses),
            A::Falloff(falloff) => link.try_push(Message::Space(SpaceChange::Falloff(falloff))),
            A::Hrtf(ref hrtf) => link.try_push(Message::Hrtf(hrtf.clone())),

            // Cues, schemes and the soundtrack.
            A::Cue(ref cue, volume) => {
                scene.play(cue, &CueOptions::new(volume, CuePlace::Centre), when, space, link)
            }
            A::CueAt(ref cue, volume, ref emitter) => {
                let options = CueOptions::new(volume, CuePlace::Emitter(emitter.clone()));
                scene.play(cue, &options, when, space, link)
            }
            A::CueFrom(ref cue, volume, distance) => {
                let options = CueOptions::new(volume, CuePlace::Distance(distance));
                scene.play(cue, &options, when, space, link)
            }
            A::CueWith(ref cue, ref options) => scene.play(cue, options, when, space, link),
            A::StopCue(ref cue) => {
                send_stop(SceneChange::StopEvery(scene.catalog.cue(cue.into())?), link)
            }
            A::StopNthCue(number) => send_stop(
                SceneChange::Trigger(Trigger::Stop(Tag::note_of_queued_cue(number))),
                link,
            ),
            A::NthCueVolume(..)
            | A::NthCuePitch(..)
            | A::NthCueLowPass(..)
            | A::MoveNthCue(..)
            | A::PauseNthCue(..)
            | A::FadeNthCue(..) => scene.change_cue(action, link),
            A::Schemes(ref schemes) => scene.set_schemes(schemes, link),
            A::Combat(on) => link.try_push(Message::Scene(SceneChange::Combat(on))),
            A::StopSoundtrack => send_stop(SceneChange::Soundtrack(None), link),
            A::Sound(on) => link.try_push(Message::Scene(SceneChange::Sound(on))),
            A::PauseMusic(on) => scene.pause_music(on, link),
            A::PauseScene(on) => scene.pause(on, song.editor.player().is_none(), link),
            A::StopScene => scene.stop(link),
        }
    }
}
