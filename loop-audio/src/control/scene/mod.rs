//! The game's side of the scene: cues, schemes, the soundtrack and the buses.

mod catalog;
mod cue_values;

use std::{
    collections::HashMap,
    sync::{Arc, atomic::Ordering},
};

use loop_core::{Bus, Change, InstrumentId, Param, ParamChange, Song, TransportState, When};
use note_library::Bank;

pub(crate) use self::{
    catalog::Catalog,
    cue_values::{checked_change, checked_place, checked_sound},
};
use super::{audio_link::AudioLink, instruments::is_pitched, space::SpaceControl};
use crate::{
    Error,
    action::{Action, CueOptions, SoundRef},
    dsp::{Ducking, Sends},
    error::check,
    link::{CueChange, Message, Play, SceneChange, Tag, Trigger},
    load::LoadedInstrument,
    prepared::{BankTable, Patch, PatchSlot, Soundtrack},
};

#[derive(Default)]
pub(crate) struct SceneControl {
    pub catalog: Arc<Catalog>,
    /// The number of cues that have been sent through the message queue.
    pub cues_played: u64,
    /// True if something may keep sounding until the scene is stopped.
    pub endless: bool,
    /// The names of the cues and schemes of every bank so far, indexed by the number that events
    /// carry. Old names are kept because an event may be read after its bank has been replaced.
    pub names: Vec<Arc<str>>,
    numbers: HashMap<Arc<str>, u32>,
    /// True once the reverb and the delay have been sent to the audio thread.
    has_sends: bool,
    /// True if pausing the scene also paused the loop machine.
    paused_loop: bool,
}

/// Sends a change that stops sound. It may use the reserved room when the queue is full.
pub(super) fn send_stop(change: SceneChange, link: &mut AudioLink) -> Result<(), Error> {
    link.check_room_for_stop().map(|()| link.push(Message::Scene(change)))
}

pub(super) fn duck(
    bus: Bus,
    under: Bus,
    ducking: Option<Ducking>,
    link: &mut AudioLink,
) -> Result<(), Error> {
    if bus == under || [bus, under].contains(&Bus::Master) {
        return Err(Error::CannotDuck);
    }
    if let Some(Ducking { gain, threshold, attack, release }) = ducking {
        check("the gain of ducking", gain, 0.0, 1.0)?;
        check("the threshold of ducking", threshold, 0.0, 1.0)?;
        check("the attack of ducking", attack, 0.005, 60.0)?;
        check("the release of ducking", release, 0.005, 60.0)?;
    }
    link.try_push(Message::Duck(bus, under, ducking))
}

impl SceneControl {
    /// Replaces the bank. The caller has checked that there is room for two messages.
    pub fn set_bank(&mut self, bank: &Bank, patch: Patch, link: &mut AudioLink) {
        let generation = self.catalog.generation + 1;
        let table = BankTable::new(bank, generation, |name| {
            *self.numbers.entry(name.clone()).or_insert_with(|| {
                self.names.push(name.clone());
                self.names.len() as u32 - 1
            })
        });
        self.catalog = Arc::new(Catalog::new(bank, generation));
        link.atomics.triggers.generation.store(generation, Ordering::Relaxed);
        link.push(Message::ScenePatch(PatchSlot::Bank, Box::new(patch)));
        link.push(Message::Scene(SceneChange::Bank(Box::new(table))));
    }

    pub fn play(
        &mut self,
        cue: &SoundRef,
        options: &CueOptions,
        when: When,
        space: &SpaceControl,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        let sound = checked_sound(options)?;
        let place = checked_place(&options.place, |name| space.emitters.find(name))?;
        let cue = self.catalog.cue(cue.into())?;
        link.check_room(1)?;
        self.cues_played += 1;
        self.endless |= options.paused || self.catalog.cues()[usize::from(cue)].looping;
        let play = Play { generation: self.catalog.generation, cue, sound, place, when };
        let trigger = Trigger::Play(Tag::note_of_queued_cue(self.cues_played), play);
        link.push(Message::Scene(SceneChange::Trigger(trigger)));
        Ok(())
    }

    /// Performs an action that changes one sound of a cue.
    pub fn change_cue(&mut self, action: &Action, link: &mut AudioLink) -> Result<(), Error> {
        let (number, change) = checked_change(action)?;
        if !(1..=self.cues_played).contains(&number) {
            return Err(Error::NoCue(format!("number {number} among those that have been played")));
        }
        let trigger = Trigger::Change(Tag::note_of_queued_cue(number), change);
        link.try_push(Message::Scene(SceneChange::Trigger(trigger)))?;
        self.endless |= matches!(change, CueChange::Pause(true));
        Ok(())
    }

    pub fn set_schemes(&mut self, schemes: &[SoundRef], link: &mut AudioLink) -> Result<(), Error> {
        if schemes.len() > 2 {
            return Err(Error::TooMany { what: "schemes at once", limit: 2 });
        }
        let find = |at: usize| schemes.get(at).map(|it| self.catalog.scheme(it.into())).transpose();
        let (first, second) = (find(0)?, find(1)?);
        let pair = [first, second.filter(|_| second != first)];
        link.try_push(Message::Scene(SceneChange::Schemes(pair)))?;
        self.endless |= first.is_some();
        Ok(())
    }

    pub fn play_soundtrack(
        &mut self,
        song: &Song,
        instruments: Vec<LoadedInstrument>,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        self.provide_effects_for(song, link)?;
        link.check_room(instruments.len() + 1)?;
        let pitched = instruments.iter().map(|it| is_pitched(&it.preset)).collect();
        let soundtrack = Soundtrack::new(song, pitched, link.status().transport.rate())?;
        self.endless = true;
        link.kept.keep_song(song);
        link.extend(instruments.into_iter().zip(0..=u8::MAX).map(|(instrument, id)| {
            let (id, mut patch) = (InstrumentId(id), Box::new(instrument.patch));
            patch.set_up(song, id, is_pitched(&instrument.preset));
            Message::ScenePatch(PatchSlot::Soundtrack(id), patch)
        }));
        link.push(Message::Scene(SceneChange::Soundtrack(Some(Box::new(soundtrack)))));
        Ok(())
    }

    pub fn pause_music(&mut self, pause: bool, link: &mut AudioLink) -> Result<(), Error> {
        link.try_push(Message::Scene(SceneChange::PauseMusic(pause)))?;
        self.endless |= pause;
        Ok(())
    }

    /// Pauses or resumes the scene, and the loop machine with it.
    pub fn pause(
        &mut self,
        pause: bool,
        is_loop_own: bool,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        link.check_room(2)?;
        self.endless |= pause;
        // The scene pauses before the loop, so that queued cues keep waiting for their beat.
        link.push(Message::Scene(SceneChange::Pause(pause)));
        let state = link.transport().state();
        // One player's pause menu must not halt a loop that others share.
        if pause && is_loop_own && state == TransportState::Playing {
            self.paused_loop = true;
            link.push_change(When::Now, Change::Pause);
        } else if !pause && std::mem::take(&mut self.paused_loop) && state == TransportState::Paused
        {
            link.push_change(When::Now, Change::Play);
        }
        Ok(())
    }

    pub fn stop(&mut self, link: &mut AudioLink) -> Result<(), Error> {
        send_stop(SceneChange::Stop, link)?;
        (self.endless, self.paused_loop) = (false, false);
        Ok(())
    }

    /// Sends the audio thread the reverb and the delay, unless it has them.
    ///
    /// They are silent until something is sent to them, so they go at once, whether or not the
    /// action that needs them is then refused.
    pub fn provide_effects(&mut self, link: &mut AudioLink) -> Result<(), Error> {
        if !self.has_sends {
            link.check_room(2)?;
            link.send_untimed(Message::Sends(Box::new(Sends::new(link.status().transport.rate()))));
            self.has_sends = true;
        }
        Ok(())
    }

    /// Provides the effects if a song sends anything to them.
    pub fn provide_effects_for(&mut self, song: &Song, link: &mut AudioLink) -> Result<(), Error> {
        let is_send = |it: ParamChange| matches!(it.param(), Param::ReverbSend | Param::DelaySend);
        if song.mix().iter().any(is_send) { self.provide_effects(link) } else { Ok(()) }
    }
}
