//! Adding and removing instruments, and giving them presets.

use loop_core::{Command, InstrumentId, InstrumentSet};

use super::{Control, Messages};
use crate::{
    Error,
    control::{
        loaded::LoadedInstrument,
        rack::{Claim, Plan, Provider, is_pitched},
    },
    link::{InstrumentSound, Message, patch::Patch},
    spatial::SpaceChange,
};

impl Control {
    /// Installs them if there is room for them, and for the messages that the caller will add.
    pub(super) fn install_instruments(
        &mut self,
        instruments: Vec<LoadedInstrument>,
        provider: Provider,
        more_messages: usize,
        out: &mut Messages,
    ) -> Result<(), Error> {
        let (described, patches): (Vec<_>, Vec<_>) =
            instruments.into_iter().map(|it| ((it.name, it.preset), Some(it.patch))).unzip();
        let claims: Vec<_> = described
            .iter()
            .map(|(name, preset)| Claim { name, preset: Some(preset), is_earlier: false })
            .collect();
        let needed = self.needed_sounds();
        let plan = self.rack.plan(&claims, needed)?;
        self.install_sounds(&claims, patches, &plan, provider, more_messages, out)
    }

    /// Carries out a plan, unless the queue has no room for it. Each claim comes with its patch.
    pub(super) fn install_sounds(
        &mut self,
        claims: &[Claim],
        patches: Vec<Option<Patch>>,
        plan: &Plan,
        provider: Provider,
        more_messages: usize,
        out: &mut Messages,
    ) -> Result<(), Error> {
        let changed = plan.freed | plan.ids.iter().copied().collect();
        self.outbox.check_room(changed.iter().count() + 1 + more_messages)?;
        for name in &plan.evicted {
            let evicted = self.rack.remove(name)?;
            self.emitters.exchange(evicted.emitter, None);
        }
        self.free_sounds(plan, out);

        let mut sent = InstrumentSet::default();
        for ((claim, patch), &id) in claims.iter().zip(patches).zip(&plan.ids) {
            let Some((preset, patch)) = claim.preset.zip(patch) else { continue };
            self.rack.set_sound(id, claim.name, preset.clone());
            if !claim.is_earlier {
                self.rack.select(claim.name, id, provider);
            }
            // A song may list one preset twice for one instrument.
            if sent.insert(id) {
                out.push(self.sound_message(id, patch, is_pitched(preset)));
            }
        }
        Ok(())
    }

    pub(super) fn remove_instrument(
        &mut self,
        name: &str,
        out: &mut Messages,
    ) -> Result<(), Error> {
        self.rack.find(name)?;
        // There has to be room for one message for each sound, to free it or clear its emitter.
        self.outbox.check_room(self.rack.sounds().count() + 1)?;
        self.release_all(name, out)?;
        let removed = self.rack.remove(name)?;
        let needed = self.needed_sounds();
        let plan = self.rack.plan(&[], needed)?;
        self.free_sounds(&plan, out);
        if removed.emitter.is_some() {
            self.emitters.exchange(removed.emitter, None);
            let sounds = self.rack.sounds_of(name).iter();
            out.extend(sounds.map(|id| Message::Space(SpaceChange::Instrument(id, None))));
        }
        Ok(())
    }

    /// The sounds of the song and its history, of a take, and of what could still be captured.
    fn needed_sounds(&mut self) -> InstrumentSet {
        let replica = &mut self.outbox.replica;
        let played = replica.instruments() | replica.capturable_instruments();
        played | self.editor.instruments() | self.left_songs.sounds(self.editor.song_numbers())
    }

    fn free_sounds(&mut self, plan: &Plan, out: &mut Messages) {
        // A capture of a longer cycle could otherwise keep old notes on a sound that has gone.
        let gone = plan.freed | plan.replaced;
        out.extend((!gone.is_empty()).then_some(Message::Command(Command::ForgetNotes(gone))));
        for id in plan.freed.iter() {
            self.channels.count_missed(id, &self.rack);
            self.rack.free(id);
            out.extend((!plan.ids.contains(&id)).then_some(Message::Instrument(id, None)));
        }
    }

    fn sound_message(&self, id: InstrumentId, patch: Patch, pitched: bool) -> Message {
        let instrument = self.rack.find(&self.rack.sound(id).name).ok();
        let emitter = instrument.and_then(|instrument| instrument.emitter);
        let doppler = instrument.and_then(|instrument| instrument.doppler);
        let sound = InstrumentSound { patch: Box::new(patch), pitched, emitter, doppler };
        Message::Instrument(id, Some(sound))
    }
}
