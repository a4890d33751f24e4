//! Carrying out the game's orders, and giving back the memory that they replace.

use loop_core::InstrumentId;
use ringbuf::traits::Producer;

use super::Renderer;
use crate::{
    dsp::BLOCK,
    link::{InstrumentSound, Landing, Message, Order, Spent},
    spatial::SpaceChange,
};

impl Renderer {
    pub(super) fn obey(&mut self, order: Order) {
        let transport = self.machine.transport();
        let now = transport.now();
        let heard = transport.within_reach(order.heard.moment(now));
        let (logged, for_machine) = (order.logged, order.message.is_for_machine());
        match order.message {
            Message::Command(command) => self.machine.run(command, heard, &mut self.stage),
            Message::Snapshot(snapshot) => {
                let old = self.machine.adopt(snapshot, &mut self.stage);
                self.give_back(Spent::Snapshot(old));
            }
            Message::Instrument(id, sound) => self.set_instrument(id, sound),
            Message::ScenePatch(slot, patch) => {
                self.stage.sampler.set_patch(slot, patch);
                self.give_back_retired_patches();
            }
            Message::Scene(change) => self.change_scene(change),
            Message::Mixer(change) => self.stage.sampler.mixer().change(change),
            Message::Sends(sends) => self.stage.sampler.mixer().sends = Some(sends),
            Message::Space(change) => self.change_space(change),
            Message::RecordingEmitters(placed) => {
                placed
                    .iter()
                    .for_each(|&(id, on)| self.change_space(SpaceChange::Recording(id, on)));
                self.give_back(Spent::RecordingEmitters(placed));
            }
            Message::Hrtf(hrtf) => {
                self.stage.sampler.mixer().spaces().for_each(|space| space.set_hrtf(&hrtf));
                self.give_back(Spent::Hrtf(hrtf));
            }
        }
        if logged || for_machine {
            self.stage.link.note_landing(now, Landing::Order { heard, logged, for_machine });
        }
    }

    pub(super) fn give_back(&mut self, spent: Spent) {
        // Its slot was reserved when it was sent. Even so, a leak would beat freeing it here.
        std::mem::forget(self.stage.link.spent.try_push(spent));
    }

    pub(super) fn give_back_retired_patches(&mut self) {
        while let Some(patch) = self.stage.sampler.take_retired() {
            self.give_back(Spent::Patch(patch));
        }
    }

    fn set_instrument(&mut self, id: InstrumentId, sound: Option<InstrumentSound>) {
        if let Some(InstrumentSound { patch, pitched, emitter, doppler }) = sound {
            self.stage.pitched[usize::from(id.0)] = pitched;
            self.stage.sampler.set_patch(id, patch);
            self.change_space(SpaceChange::Instrument(id, emitter));
            self.change_space(SpaceChange::Doppler(id, doppler));
        } else {
            self.stage.sampler.remove_patch(id);
        }
        self.give_back_retired_patches();
    }

    fn change_space(&mut self, change: SpaceChange) {
        let offset = (self.machine.transport().now().0 % BLOCK as u64) as usize;
        self.stage.sampler.mixer().spaces().for_each(|space| space.change(offset, change));
    }
}
