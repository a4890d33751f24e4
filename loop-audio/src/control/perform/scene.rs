//! Banks, cues, schemes, the soundtrack and the buses.

use std::{
    collections::HashMap,
    sync::{Arc, atomic::Ordering},
};

use loop_core::{Change, InstrumentId, TransportState, Volume, When};
use note_library::{Bank, PresetKind};

use super::{Control, Messages, Prepared};
use crate::{
    Action, Error, SongFile, SoundRef,
    control::{outbox::change, scene::Catalog},
    error::check,
    link::{
        Message,
        patch::{Patch, PatchSlot},
    },
    scene::{MixerChange, Place, Play, SceneChange, Sends, Soundtrack, Table, Tag, Trigger},
};

/// What the control side knows of the scene.
#[derive(Default)]
pub(in crate::control) struct SceneState {
    pub catalog: Arc<Catalog>,
    /// The cues that have gone by the order queue.
    pub cues_played: u64,
    /// Whether something may go on until the scene is stopped.
    pub endless: bool,
    /// The names of every bank so far, since an event may be read after its bank has gone.
    pub names: Vec<Arc<str>>,
    numbers: HashMap<Arc<str>, u32>,
    /// How many of the soundtrack's slots hold a patch.
    soundtrack_patches: usize,
    has_sends: bool,
    /// Whether pausing the scene paused the loop machine.
    paused_loop: bool,
}

/// The samples of a bank or a soundtrack, loaded away from the lock.
pub(in crate::control) enum Loaded {
    Bank(Bank, Vec<Prepared>, Patch),
    Soundtrack(Arc<SongFile>, Vec<Prepared>),
}

impl Control {
    /// Handles an action on the scene or the buses, and says whether this was such.
    pub(super) fn direct_scene(
        &mut self,
        action: &Action,
        when: When,
        out: &mut Messages,
    ) -> Result<bool, Error> {
        use Action::*;

        use crate::scene::Place;
        let wanted = match action {
            Cue(cue, volume) => self.cue(cue, *volume, Place::Centre, when)?,
            CueAt(cue, volume, emitter) => {
                self.cue(cue, *volume, Place::Emitter(self.emitters.find(emitter)?), when)?
            }
            CueFrom(cue, volume, distance) => {
                self.cue(cue, *volume, Place::Distance(check_distance(*distance)?), when)?
            }
            StopCue(cue) => SceneChange::StopEvery(self.scene.catalog.cue(cue.into())?),
            StopNthCue(number) => SceneChange::Trigger(Trigger::Stop(Tag::ordered_note(*number))),
            Schemes(schemes) => SceneChange::Schemes(self.pair(schemes)?),
            Hour(hour) => SceneChange::Hour(check("the hour", *hour, 0, 23)?),
            Combat(on) => SceneChange::Combat(*on),
            StopSoundtrack => SceneChange::Soundtrack(None),
            Sound(on) => SceneChange::Sound(*on),
            PauseMusic(on) => SceneChange::PauseMusic(*on),
            PauseScene(on) => SceneChange::Pause(*on),
            StopScene => SceneChange::Stop,
            _ => return self.mix(action, out),
        };
        match action {
            StopCue(_) | StopNthCue(_) | StopSoundtrack | StopScene => {
                self.outbox.check_room_for_stop()?;
            }
            PauseScene(_) => self.outbox.check_room(2)?,
            // A cue has checked already, and more room can only have come since.
            _ => self.outbox.check_room(1)?,
        }
        match wanted {
            SceneChange::Stop => (self.scene.endless, self.scene.paused_loop) = (false, false),
            SceneChange::Schemes([Some(_), _])
            | SceneChange::PauseMusic(true)
            | SceneChange::Pause(true) => self.scene.endless = true,
            _ => {}
        }
        out.push(Message::Scene(wanted));
        // After the scene's own pause, so that cues go on waiting for their beat.
        if let PauseScene(on) = action {
            out.extend(self.pause_loop(*on).map(|it| change(When::Now, it)));
        }
        Ok(true)
    }

    pub(super) fn install_loaded(
        &mut self,
        loaded: Loaded,
        out: &mut Messages,
    ) -> Result<(), Error> {
        match loaded {
            Loaded::Bank(bank, instruments, patch) => {
                self.install_bank(&bank, instruments, patch, out)
            }
            Loaded::Soundtrack(file, instruments) => {
                self.install_soundtrack(&file, instruments, out)
            }
        }
    }

    fn install_bank(
        &mut self,
        bank: &Bank,
        mut instruments: Vec<Prepared>,
        patch: Patch,
        out: &mut Messages,
    ) -> Result<(), Error> {
        // Loading a scene's sounds must not change what the player is playing.
        let rack = &self.rack;
        instruments.retain(|it| rack.find(&it.name).map_or(true, |id| rack.slot(id).from_a_bank));
        let brought: Vec<_> = instruments.iter().map(|it| it.name.clone()).collect();
        let replaced = usize::from(self.scene.catalog.bank.is_some());
        self.rack.check_room(instruments.iter().map(|it| &*it.name), replaced)?;
        self.install(instruments, 2, out)?;
        self.rack.retiring += replaced;
        self.rack.slots.iter_mut().for_each(|it| it.from_a_bank |= brought.contains(&it.name));

        let SceneState { catalog, names, numbers, .. } = &mut self.scene;
        let generation = catalog.generation + 1;
        let table = Table::new(bank, generation, |name| {
            *numbers.entry(name.clone()).or_insert_with(|| {
                names.push(name.clone());
                names.len() as u32 - 1
            })
        });
        *catalog = Arc::new(Catalog::new(bank, generation));
        self.outbox.gauges.triggers.generation.store(generation, Ordering::Relaxed);
        out.push(Message::ScenePatch(PatchSlot::Bank, Box::new(patch)));
        out.push(Message::Scene(SceneChange::Bank(Box::new(table))));
        Ok(())
    }

    fn install_soundtrack(
        &mut self,
        file: &SongFile,
        instruments: Vec<Prepared>,
        out: &mut Messages,
    ) -> Result<(), Error> {
        let replaced = self.scene.soundtrack_patches.min(instruments.len());
        self.outbox.check_room(instruments.len() + 1)?;
        self.rack.check_room([].into_iter(), replaced)?;
        let pitched = instruments.iter().map(|it| it.preset.kind() != PresetKind::Kit).collect();
        let soundtrack = Soundtrack::new(file.song(), pitched, self.status().transport.rate())?;

        self.rack.retiring += replaced;
        self.scene.soundtrack_patches += instruments.len() - replaced;
        self.scene.endless = true;
        out.extend(instruments.into_iter().zip(0..=u8::MAX).map(|(Prepared { patch, .. }, id)| {
            Message::ScenePatch(PatchSlot::Soundtrack(InstrumentId(id)), Box::new(patch))
        }));
        out.push(Message::Scene(SceneChange::Soundtrack(Some(Box::new(soundtrack)))));
        Ok(())
    }

    fn cue(
        &mut self,
        cue: &SoundRef,
        volume: Volume,
        place: Place,
        when: When,
    ) -> Result<SceneChange, Error> {
        let SceneState { catalog, cues_played, endless, .. } = &mut self.scene;
        let cue = catalog.cue(cue.into())?;
        self.outbox.check_room(1)?;
        *cues_played += 1;
        *endless |= catalog.cues()[usize::from(cue)].looping;
        let play = Play { generation: catalog.generation, cue, volume, place, when };
        Ok(SceneChange::Trigger(Trigger::Play(Tag::ordered_note(*cues_played), play)))
    }

    fn pair(&self, schemes: &[SoundRef]) -> Result<[Option<u16>; 2], Error> {
        if schemes.len() > 2 {
            return Err(Error::TooMany { what: "schemes at once", limit: 2 });
        }
        let find = |at: usize| schemes.get(at).map(|it| self.scene.catalog.scheme(it.into()));
        let (first, second) = (find(0).transpose()?, find(1).transpose()?);
        Ok([first, second.filter(|_| second != first)])
    }

    /// What the loop machine has to do as the scene pauses or resumes.
    fn pause_loop(&mut self, pause: bool) -> Option<Change> {
        let state = self.transport().state();
        if pause {
            self.scene.paused_loop |= state == TransportState::Playing;
            return (state == TransportState::Playing).then_some(Change::Pause);
        }
        let resumes = std::mem::take(&mut self.scene.paused_loop);
        (resumes && state == TransportState::Paused).then_some(Change::Play)
    }

    fn mix(&mut self, action: &Action, out: &mut Messages) -> Result<bool, Error> {
        let wanted = match *action {
            Action::BusVolume(bus, volume) => MixerChange::Volume(bus, volume.get()),
            Action::Reverb(bus, level) => MixerChange::Reverb(bus, level.get()),
            Action::Delay(bus, level) => MixerChange::Delay(bus, level.get()),
            Action::LowPass(bus, hertz) => {
                let hertz = hertz.map(|it| check("the cutoff", it, 20.0, 20_000.0));
                MixerChange::LowPass(bus, hertz.transpose()?)
            }
            Action::Echo(quarters, feedback) => MixerChange::Echo {
                quarters: check("the delay's time", quarters, 0.125, 4.0)?,
                feedback: check("the delay's feedback", feedback, 0.0, 0.9)?,
            },
            _ => return Ok(false),
        };
        self.outbox.check_room(2)?;
        let is_send = matches!(wanted, MixerChange::Reverb(..) | MixerChange::Delay(..));
        if is_send && !std::mem::replace(&mut self.scene.has_sends, true) {
            out.push(Message::Sends(Box::new(Sends::new(self.status().transport.rate()))));
        }
        out.push(Message::Mixer(wanted));
        Ok(true)
    }
}

pub(in crate::control) fn check_distance(distance: f32) -> Result<f32, Error> {
    check("a distance", distance, 0.0, 1e9)
}
