//! Routes each action to the part of [`Control`] that handles it.

use loop_core::{Change, Command, Edit, NoteId, Param, ParamChange, TakePlan, Target, When};

use super::{
    Control,
    scene::{check_distance, send_stop},
    song::send_change,
    space::{listener_pose, send_pose},
    surfaces::Role,
    timing::Stamp,
};
use crate::{
    Error,
    action::Action,
    error::check,
    link::{Message, Place, SceneChange, SpaceChange, Tag, Trigger},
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
        // `Tap` becomes `Tempo`, and `Record` takes its `when`, so that the log replays without the
        // original timing.
        let action = match action {
            Action::Tap => {
                let beat = self.song.editor.song().meter().beat().quarters();
                self.timing.tap(stamp, beat, self.link.status()).map_or(Action::Tap, Action::Tempo)
            }
            Action::Record(plan) if when != When::Now => Action::Record(TakePlan { when, ..plan }),
            action => action,
        };
        self.dispatch(&action, loaded, when, stamp).inspect_err(|error| self.link.refuse(error))?;
        self.send(action, when, stamp);
        Ok(())
    }

    /// Ends one press of a key, if that key is still down.
    pub(crate) fn release_press(&mut self, note: NoteId, stamp: Stamp) {
        let action = match self.instruments.keys.find(note) {
            None => return,
            Some((name, key, 0)) => Action::Release(name, key.into()),
            Some((name, key, older)) => Action::ReleaseNth(name, key.into(), older),
        };
        // This cannot fail: the key is down, and a full queue never refuses a release.
        let _ = self.perform(action, When::Now, stamp);
    }

    /// Logs an action, and sends the messages that it has pushed.
    pub(super) fn send(&mut self, action: Action, when: When, stamp: Stamp) {
        let player = action.live_instrument();
        let own_offset = player.and_then(|name| self.instruments.find(name).ok()?.player_offset);
        let offset = own_offset.unwrap_or(self.timing.player_offset);
        let (status, has_message) = (self.link.status(), !self.link.batch().is_empty());
        let (due, heard) = self.timing.resolve(stamp, player.is_some(), offset, status);
        let logged =
            self.log.as_mut().is_some_and(|log| log.push(action, when, has_message, status));
        self.link.send(due, heard, logged);
    }

    /// Calls the action's handler. The match has no wildcard arm, so an action that lacks a handler
    /// does not compile.
    #[deny(clippy::wildcard_enum_match_arm)]
    fn dispatch(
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
            A::RemoveInstrument(ref name) => self.remove_instrument(name),

            // The player's notes.
            A::Strike(ref name, ref note, velocity) => {
                instruments.start(name, note, velocity, false, link)
            }
            A::Press(ref name, ref note, velocity) => {
                instruments.start(name, note, velocity, true, link)
            }
            A::Release(ref name, ref note) => instruments.release(name, note, 0, link),
            A::ReleaseNth(ref name, ref note, older) => {
                instruments.release(name, note, older, link)
            }
            A::ReleaseAll(ref name) => instruments.release_all(name, link),
            A::Pedal(ref name, down) => instruments.set_pedal(name, down, link),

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

            // Parameters.
            A::Tempo(tempo) => self.set(Target::Song, Param::Tempo, tempo, when),
            A::Mute(id, on) => self.set(Target::Recording(id), Param::Mute, on, when),
            A::Solo(id, on) => self.set(Target::Recording(id), Param::Solo, on, when),
            A::Volume(id, gain) => self.set(Target::Recording(id), Param::Volume, gain, when),
            A::Pan(id, pan) => self.set(Target::Recording(id), Param::Pan, pan, when),
            A::Transpose(id, by) => self.set(Target::Recording(id), Param::Transpose, by, when),
            A::BusVolume(bus, gain) => self.set(Target::Bus(bus), Param::BusVolume, gain, when),
            A::Reverb(bus, gain) => self.set(Target::Bus(bus), Param::ReverbSend, gain, when),
            A::Delay(bus, gain) => self.set(Target::Bus(bus), Param::DelaySend, gain, when),
            A::LowPass(bus, hertz) => self.set_optional(Target::Bus(bus), Param::LowPass, hertz),
            A::Echo(quarters, feedback) => {
                self.set(Target::SendEffects, Param::DelayTime, quarters, when)?;
                self.set(Target::SendEffects, Param::DelayFeedback, feedback, when)
            }
            A::Headphones(on) => self.set(Target::Listener, Param::Headphones, on, when),
            A::Rolloff(rolloff) => self.set(Target::Listener, Param::Rolloff, rolloff, when),
            A::Floor(gain) => self.set(Target::Listener, Param::Floor, gain, when),
            A::DopplerScale(scale) => self.set(Target::Listener, Param::DopplerScale, scale, when),
            A::DistanceScale(by) => self.set(Target::Listener, Param::DistanceScale, by, when),
            A::Hour(hour) => self.set(Target::Scene, Param::Hour, hour, when),
            A::Latency(seconds) => self.set_optional(Target::Timing, Param::Latency, seconds),
            A::PlayerOffset(late) => self.set(Target::Timing, Param::PlayerOffset, late, when),
            A::SteadyLatency(margin) => {
                self.set_optional(Target::Timing, Param::SteadyLatency, margin)
            }
            A::SampleBudget(size) => self.set(Target::Memory, Param::SampleBudget, size, when),
            A::Doppler(ref name, on) => {
                let instrument = Target::Instrument(instruments.find(name)?.sound);
                self.set(instrument, Param::Doppler, on, when)
            }
            A::InstrumentOffset(ref name, late) => {
                let instrument = Target::Instrument(instruments.find(name)?.sound);
                self.set_optional(instrument, Param::InstrumentOffset, late)
            }
            A::Controller(ref name, number, value) => {
                let controller = Target::Controller(instruments.find(name)?.sound, number);
                self.set_optional(controller, Param::Controller, value)
            }
            A::Calibrate => {
                timing.calibrate(stamp, link.status());
                Ok(())
            }

            // Edits of the song.
            // A button has no chance to precompute these edits, so it makes them under the lock.
            A::Meter(_) | A::Bars(..) | A::Double(_) | A::Quantize(..) => match loaded {
                Some(precomputed) => self.install(precomputed),
                None => song.edit(action.retiming_edit().ok_or(Error::NotForAButton)?, link),
            },
            A::SwapInstrument(id, ref from, ref to) => {
                let (from, to) = (instruments.known_sounds_of(from)?, instruments.find(to)?.sound);
                song.edit(Edit::SwapInstruments(id, from, to), link)
            }
            A::Rename(id, ref name) => song.edit(Edit::RenameRecording(id, name.clone()), link),
            A::Delete(id) => song.edit(Edit::DeleteRecording(id), link),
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
            A::Emitter(ref name, position) => space.add_emitter(name, position, song, link),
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
            A::Poses(_) => Err(Error::PackedPoses),
            A::Falloff(falloff) => link.try_push(Message::Space(SpaceChange::Falloff(falloff))),
            A::Hrtf(ref hrtf) => link.try_push(Message::Hrtf(hrtf.clone())),

            // Cues, schemes and the soundtrack.
            A::Cue(ref cue, volume) => scene.play(cue, volume, Place::Centre, when, link),
            A::CueAt(ref cue, volume, ref emitter) => {
                scene.play(cue, volume, Place::Emitter(space.emitters.find(emitter)?), when, link)
            }
            A::CueFrom(ref cue, volume, distance) => {
                scene.play(cue, volume, Place::Distance(check_distance(distance)?), when, link)
            }
            A::StopCue(ref cue) => {
                send_stop(SceneChange::StopEvery(scene.catalog.cue(cue.into())?), link)
            }
            A::StopNthCue(number) => send_stop(
                SceneChange::Trigger(Trigger::Stop(Tag::note_of_queued_cue(number))),
                link,
            ),
            A::Schemes(ref schemes) => scene.set_schemes(schemes, link),
            A::Combat(on) => link.try_push(Message::Scene(SceneChange::Combat(on))),
            A::StopSoundtrack => send_stop(SceneChange::Soundtrack(None), link),
            A::Sound(on) => link.try_push(Message::Scene(SceneChange::Sound(on))),
            A::PauseMusic(on) => scene.pause_music(on, link),
            A::PauseScene(on) => scene.pause(on, link),
            A::StopScene => scene.stop(link),
        }
    }

    fn set(
        &mut self,
        target: Target,
        param: Param,
        value: impl Into<f64>,
        when: When,
    ) -> Result<(), Error> {
        self.apply_change(ParamChange::new(target, param, value)?, when)
    }

    /// Sets a parameter that `None` unsets. No such parameter can wait for a beat.
    fn set_optional(
        &mut self,
        target: Target,
        param: Param,
        value: Option<impl Into<f64>>,
    ) -> Result<(), Error> {
        self.apply_change(ParamChange::optional(target, param, value)?, When::Now)
    }

    /// Passes a parameter to the part of the engine that holds it.
    fn apply_change(&mut self, change: ParamChange, when: When) -> Result<(), Error> {
        let link = &mut self.link;
        match change.target() {
            Target::Song | Target::Recording(_) | Target::Controller(..) => {
                self.song.set(change, when, link)
            }
            Target::Instrument(sound) => self.instruments.set(sound, change, link),
            Target::Bus(_) | Target::SendEffects => self.scene.set_mixer(change, link),
            Target::Listener | Target::Scene => link.try_push(Message::Set(change)),
            Target::Memory => {
                self.memory.set_budget(change.value());
                Ok(())
            }
            Target::Timing => {
                self.timing.set(change);
                Ok(())
            }
        }
    }
}
