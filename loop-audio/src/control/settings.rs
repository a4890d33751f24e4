//! Sets parameters, and reads any setting back.

use std::collections::BTreeMap;

use loop_core::{
    Bus, Change, Param, ParamChange, RecordState, Target, TransportState, Value, When,
};

use super::Control;
use crate::{
    Error,
    action::{Action, SoundRef},
    dsp::{Ducking, Falloff, Room},
    link::Message,
    prepared::Hrtf,
};

/// A copy of the settings that only the audio thread needs, so that the game can read them back.
pub(crate) struct Settings {
    params: BTreeMap<Target, BTreeMap<Param, Value>>,
    pub falloff: Falloff,
    pub room: Option<Room>,
    pub duckings: BTreeMap<(Bus, Bus), Option<Ducking>>,
    pub hrtf: Hrtf,
    pub schemes: [Option<SoundRef>; 2],
    pub combat: bool,
    pub sound: bool,
    pub music_paused: bool,
    pub paused: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let (params, falloff, hrtf, schemes, combat, music_paused, paused) = Default::default();
        let (room, duckings) = Default::default();
        Self {
            params,
            falloff,
            room,
            duckings,
            hrtf,
            schemes,
            combat,
            sound: true,
            music_paused,
            paused,
        }
    }
}

impl Settings {
    /// Puts the parameters of a target back to their defaults.
    pub fn forget(&mut self, target: Target) {
        self.params.remove(&target);
    }

    /// Notes what an action that has been performed has set.
    pub fn follow(&mut self, action: &Action) {
        match action {
            Action::Falloff(falloff) => self.falloff = *falloff,
            Action::Room(room) => self.room = room.as_deref().copied(),
            Action::Duck(bus, under, ducking) => _ = self.duckings.insert((*bus, *under), *ducking),
            Action::Hrtf(hrtf) => self.hrtf = hrtf.clone(),
            Action::Schemes(schemes) => self.schemes = [0, 1].map(|it| schemes.get(it).cloned()),
            Action::Combat(on) => self.combat = *on,
            Action::Sound(on) => self.sound = *on,
            Action::PauseMusic(on) => self.music_paused = *on,
            Action::PauseScene(on) => self.paused = *on,
            Action::StopScene => (self.schemes, self.combat) = Default::default(),
            _ => {}
        }
    }
}

impl Control {
    /// Returns the change that an action makes, if it sets one parameter.
    pub(super) fn change_of(&self, action: &Action) -> Result<ParamChange, Error> {
        use {Action as A, Param as P, Target as T};
        fn some(value: impl Into<f64>) -> Option<f64> {
            Some(value.into())
        }
        let sound = |name: &str| self.instruments.find(name).map(|it| it.sound);
        let instrument = |name: &str| sound(name).map(T::Instrument);
        let emitter = |name: &str| self.space.emitters.find(name).map(|id| T::Emitter(id.0));
        let (target, param, value) = match *action {
            A::Tempo(tempo) => (T::Song, P::Tempo, some(tempo)),
            A::Mute(id, on) => (T::Recording(id), P::Mute, some(on)),
            A::Solo(id, on) => (T::Recording(id), P::Solo, some(on)),
            A::Volume(id, gain) => (T::Recording(id), P::Volume, some(gain)),
            A::Pan(id, pan) => (T::Recording(id), P::Pan, some(pan)),
            A::Transpose(id, by) => (T::Recording(id), P::Transpose, some(by)),
            A::InstrumentVolume(ref name, gain) => (instrument(name)?, P::Volume, some(gain)),
            A::InstrumentPan(ref name, pan) => (instrument(name)?, P::Pan, some(pan)),
            A::InstrumentMute(ref name, on) => (instrument(name)?, P::Mute, some(on)),
            A::InstrumentLowPass(ref name, hertz) => {
                (instrument(name)?, P::LowPass, hertz.and_then(some))
            }
            A::InstrumentReverb(ref name, gain) => (instrument(name)?, P::ReverbSend, some(gain)),
            A::InstrumentDelay(ref name, gain) => (instrument(name)?, P::DelaySend, some(gain)),
            A::Doppler(ref name, on) => (instrument(name)?, P::Doppler, some(on)),
            A::InstrumentOffset(ref name, late) => (instrument(name)?, P::InstrumentOffset, late),
            A::Controller(ref name, number, value) => {
                (T::Controller(sound(name)?, number), P::Controller, value.and_then(some))
            }
            A::BusVolume(bus, gain) => (T::Bus(bus), P::BusVolume, some(gain)),
            A::Reverb(bus, gain) => (T::Bus(bus), P::ReverbSend, some(gain)),
            A::Delay(bus, gain) => (T::Bus(bus), P::DelaySend, some(gain)),
            A::LowPass(bus, hertz) => (T::Bus(bus), P::LowPass, hertz.and_then(some)),
            A::EchoTime(quarters) => (T::SendEffects, P::DelayTime, some(quarters)),
            A::EchoFeedback(gain) => (T::SendEffects, P::DelayFeedback, some(gain)),
            A::Headphones(on) => (T::Listener, P::Headphones, some(on)),
            A::Rolloff(rolloff) => (T::Listener, P::Rolloff, some(rolloff)),
            A::Floor(gain) => (T::Listener, P::Floor, some(gain)),
            A::DopplerScale(scale) => (T::Listener, P::DopplerScale, some(scale)),
            A::DistanceScale(metres) => (T::Listener, P::DistanceScale, some(metres)),
            A::Air(scale) => (T::Listener, P::Air, some(scale)),
            A::Occlusion(ref name, share) => (emitter(name)?, P::Occlusion, some(share)),
            A::EmitterSize(ref name, metres) => (emitter(name)?, P::EmitterSize, some(metres)),
            A::EmitterRange(ref name, metres) => {
                (emitter(name)?, P::EmitterRange, metres.and_then(some))
            }
            A::EmitterRolloff(ref name, it) => {
                (emitter(name)?, P::EmitterRolloff, it.and_then(some))
            }
            A::Hour(hour) => (T::Scene, P::Hour, some(hour)),
            A::Latency(seconds) => (T::Timing, P::Latency, seconds),
            A::PlayerOffset(late) => (T::Timing, P::PlayerOffset, some(late)),
            A::SteadyLatency(margin) => (T::Timing, P::SteadyLatency, margin),
            A::InputGain(gain) => (T::Input, P::InputGain, some(gain)),
            A::InputThreshold(level) => (T::Input, P::InputThreshold, some(level)),
            A::Monitor(volume) => (T::Input, P::Monitor, some(volume)),
            A::RoundTrip(seconds) => (T::Input, P::RoundTrip, seconds),
            A::SampleBudget(size) => (T::Memory, P::SampleBudget, some(size)),
            _ => return Err(Error::NotASetting),
        };
        Ok(ParamChange::optional(target, param, value)?)
    }

    /// Passes a parameter to the part of the engine that holds it.
    pub(super) fn set(&mut self, change: ParamChange, when: When) -> Result<(), Error> {
        if matches!(change.param(), Param::ReverbSend | Param::DelaySend) {
            self.scene.provide_effects(&mut self.link)?;
        }
        let link = &mut self.link;
        match change.target() {
            Target::Song | Target::Recording(_) | Target::Controller(..) => {
                return self.song.set(change, when, link);
            }
            // Every sound of the instrument gets the change, so that it applies to recordings too.
            Target::Instrument(sound) if change.is_of_the_mix() => {
                let sounds = self.instruments.sounds_of(&self.instruments.sound(sound).name);
                let changes = sounds.iter().map(|id| change.with_target(Target::Instrument(id)));
                return self.song.set_together(&Vec::from_iter(changes), link);
            }
            _ if change.is_of_the_mix() => return self.song.set_together(&[change], link),
            Target::Instrument(sound) => return self.instruments.set(sound, change, link),
            // The round trip reaches the audio thread as part of the input's timing.
            Target::Input if change.param() == Param::RoundTrip => {}
            // A game sets this in every frame, so it shares the room that poses have.
            Target::Emitter(_) if change.param() == Param::Occlusion => {
                link.check_room_for_pose()?;
                link.push(Message::Set(change));
            }
            Target::Bus(_)
            | Target::Emitter(_)
            | Target::SendEffects
            | Target::Listener
            | Target::Scene
            | Target::Input => link.try_push(Message::Set(change))?,
            Target::Memory => self.memory.set_budget(change.value()),
            Target::Timing => self.timing.set(change),
        }
        self.settings
            .params
            .entry(change.target())
            .or_default()
            .insert(change.param(), change.value());
        Ok(())
    }

    /// Returns a parameter's value, or `None` if it is unset.
    pub(crate) fn param(&self, target: Target, param: Param) -> Option<f64> {
        let named = |sound| self.instruments.find(&self.instruments.sound(sound).name).ok();
        match (target, param) {
            (Target::Instrument(sound), Param::InstrumentOffset) => named(sound)?.player_offset,
            (Target::Instrument(sound), Param::Doppler) => {
                let is_kit = !self.instruments.pitched().contains(sound);
                Some(named(sound)?.doppler.unwrap_or(is_kit).into())
            }
            // Calibrating sets this too.
            (_, Param::PlayerOffset) => Some(self.timing.player_offset),
            _ => match self.settings.params.get(&target).and_then(|params| params.get(&param)) {
                Some(value) => value.optional(),
                None => self.song.editor.song().get(target, param),
            },
        }
    }

    /// Returns the present value of the number or the switch that an action sets.
    pub(crate) fn setting(&mut self, action: &Action) -> Result<Option<f64>, Error> {
        let is_on = match action {
            Action::Metronome(_) => self.transport().metronome(),
            Action::Pedal(name, _) => self.instruments.find(name)?.pedal,
            Action::Combat(_) => self.settings.combat,
            Action::Sound(_) => self.settings.sound,
            Action::PauseMusic(_) => self.settings.music_paused,
            Action::PauseScene(_) => self.settings.paused,
            Action::Express(name, expression, _) => {
                return Ok(self.instruments.find(name)?.expression(*expression).map(f64::from));
            }
            action => {
                let change = self.change_of(action)?;
                if let Target::Recording(id) = change.target() {
                    self.song.editor.song().recording(id)?;
                }
                return Ok(self.param(change.target(), change.param()));
            }
        };
        Ok(Some(is_on.into()))
    }

    /// Returns the action that a toggle stands for at present.
    pub(crate) fn toggled(&mut self, action: &Action) -> Result<Action, Error> {
        let (state, record_state) = (self.transport().state(), self.transport().record_state());
        Ok(match (action, record_state) {
            (Action::Play, _) if state == TransportState::Playing => Action::Pause,
            (Action::Play, _) | (Action::Record(_), RecordState::Idle) => action.clone(),
            (Action::Record(_), RecordState::Armed) if !self.link.take_has_notes() => {
                Action::CancelTake
            }
            (Action::Record(_), _) => Action::FinishTake,
            _ if !action.is_a_switch() => return Err(Error::NotASwitch),
            _ => {
                // A second press before the beat takes back the first.
                let on = action.with_value(1.0)?;
                let is_on = self.queued_switch(&on).unwrap_or(self.setting(&on)? == Some(1.0));
                action.with_value((!is_on).into())?
            }
        })
    }

    /// Returns the value that waits for a beat for the switch that an action sets, if one does.
    fn queued_switch(&mut self, action: &Action) -> Option<bool> {
        let own = self.change_of(action).ok().map(|it| (it.target(), it.param()));
        self.transport().queued().iter().find_map(|&(_, change)| match change {
            Change::Set(it) | Change::RemoteSet(it) if own == Some((it.target(), it.param())) => {
                Some(it.value().is_on())
            }
            Change::Metronome(on) if matches!(action, Action::Metronome(_)) => Some(on),
            _ => None,
        })
    }
}
