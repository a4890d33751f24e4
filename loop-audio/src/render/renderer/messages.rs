//! Applies the game's messages, and sends back the memory that they replace.

use loop_core::{InstrumentId, ParamChange, Song, Target};
use ringbuf::traits::Producer;

use super::Renderer;
use crate::{
    link::{Garbage, InstrumentSound, Message, Receipt, SceneChange, SpaceChange, TimedMessage},
    prepared::InstrumentMix,
};

impl Renderer {
    pub(super) fn apply(&mut self, timed: TimedMessage) {
        let transport = self.machine.transport();
        let now = transport.now();
        let heard = transport.clamp_lag(timed.heard.moment(now));
        let (logged, for_machine) = (timed.logged, timed.message.is_for_machine());
        match timed.message {
            Message::Command(command) => self.machine.run(command, heard, &mut self.sink),
            Message::Snapshot(snapshot) => {
                let old = self.machine.set_snapshot(snapshot, &mut self.sink);
                self.follow_settings(old.song());
                self.send_garbage(Garbage::Snapshot(old));
            }
            Message::Timeline(timeline, seen) => {
                self.machine.follow(&timeline, heard, seen, &mut self.sink);
                self.send_garbage(Garbage::Timeline(timeline));
            }
            Message::Instrument(id, sound) => self.set_instrument(id, sound),
            Message::ScenePatch(slot, patch) => {
                self.sink.chain.sampler.set_patch(slot, patch);
                self.send_retired_patches();
            }
            Message::Scene(change) => self.change_scene(change),
            Message::Set(change) => self.set(change),
            Message::Sends(sends) => self.sink.chain.mixer.sends = Some(sends),
            Message::Duck(bus, under, ducking) => self.sink.chain.mixer.duck(bus, under, ducking),
            Message::Space(change) => self.change_space(change),
            Message::RoomMemory(memory) => self.sink.chain.space.room_memory = Some(memory),
            Message::Room(room) => {
                self.sink.chain.space.set_room(room.as_deref());
                room.into_iter().for_each(|room| self.send_garbage(Garbage::Room(room)));
            }
            Message::RecordingEmitters(placed) => {
                placed
                    .iter()
                    .for_each(|&(id, on)| self.change_space(SpaceChange::Recording(id, on)));
                self.send_garbage(Garbage::RecordingEmitters(placed));
            }
            Message::Hrtf(hrtf) => {
                self.sink.chain.space.set_hrtf(&hrtf);
                self.send_garbage(Garbage::Hrtf(hrtf));
            }
            Message::InputPages(pages) => self.sink.chain.input.pages = Some(pages),
            Message::Input(source) => {
                let old = self.sink.chain.input.open(source, now);
                old.into_iter().for_each(|old| self.send_garbage(Garbage::Input(old)));
            }
            Message::InputTiming(timing) => self.sink.chain.input.timing = timing,
            Message::Clicks(clicks) => {
                self.sink.chain.clips.play_once(now, clicks);
                self.clicks_began = Some(now);
            }
            Message::Stretched(copies) => {
                let old = std::mem::replace(&mut self.sink.chain.clips.copies, copies);
                self.send_garbage(Garbage::Stretched(old));
                self.machine.repeat_clip_list();
            }
        }
        if logged || for_machine {
            self.sink.link.send_receipt(now, Receipt::Applied { heard, logged, for_machine });
        }
    }

    pub(super) fn send_garbage(&mut self, garbage: Garbage) {
        // The garbage queue is sized never to fill. If it did, leaking would be better than freeing
        // on the audio thread.
        std::mem::forget(self.sink.link.garbage.try_push(garbage));
    }

    pub(super) fn send_retired_patches(&mut self) {
        while let Some(patch) = self.sink.chain.sampler.take_retired() {
            self.send_garbage(Garbage::Patch(patch));
        }
    }

    fn set_instrument(&mut self, id: InstrumentId, sound: Option<InstrumentSound>) {
        if let Some(InstrumentSound { mut patch, pitched, emitter, doppler }) = sound {
            patch.set_up(self.machine.song(), id, pitched);
            self.sink.pitched[usize::from(id.0)] = pitched;
            self.sink.chain.sampler.set_patch(id, patch);
            self.change_space(SpaceChange::Instrument(id, emitter));
            self.sink.chain.space.set_doppler(id, doppler);
        } else {
            self.sink.chain.sampler.remove_patch(id);
        }
        self.send_retired_patches();
    }

    /// Applies the controllers and the mix that differ between the machine's song and the last.
    /// This one path serves an edit, an undo and the opening of a song.
    fn follow_settings(&mut self, earlier: &Song) {
        let (offset, controllers) = (self.offset(), self.machine.song().controllers());
        for (instrument, number, value) in controllers.changes_since(earlier.controllers()) {
            self.sink.chain.set_controller(offset, instrument, number, value);
        }
        let (mix, chain) = (self.machine.song().mix(), &mut self.sink.chain);
        for change in mix.changes_since(earlier.mix()) {
            match change.target() {
                Target::Instrument(id) => chain.sampler.set_mix(id, InstrumentMix::new(mix, id)),
                _ => chain.mixer.set(change),
            }
        }
    }

    /// Passes a parameter to the part of the renderer that holds it.
    fn set(&mut self, change: ParamChange) {
        let offset = self.offset();
        match change.target() {
            Target::Bus(_) | Target::SendEffects => self.sink.chain.mixer.set(change),
            Target::Listener | Target::Emitter(_) | Target::Instrument(_) => {
                self.sink.chain.space.set(offset, change)
            }
            Target::Input => self.sink.chain.input.set(change),
            Target::Scene => self.change_scene(SceneChange::Set(change)),
            // The machine gets the song's parameters in a command or a snapshot. The others stay on
            // the control side.
            Target::Song
            | Target::Recording(_)
            | Target::Controller(..)
            | Target::Timing
            | Target::Memory => {}
        }
    }

    fn change_space(&mut self, change: SpaceChange) {
        if matches!(change, SpaceChange::Recording(..) | SpaceChange::ForgetRecordings) {
            self.machine.repeat_clip_list();
        }
        self.sink.chain.space.change(self.offset(), change);
    }
}
