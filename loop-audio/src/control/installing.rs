//! Installs what `load` has prepared: instruments, banks and soundtracks. It also removes
//! instruments.

use loop_core::{Command, InstrumentId, InstrumentSet};
use note_library::Bank;

use super::{
    Control,
    instruments::{Plan, Provider, SoundRequest, is_pitched},
};
use crate::{
    Error,
    link::{InstrumentSound, Message, SpaceChange},
    load::{Loaded, LoadedInstrument},
    prepared::Patch,
};

/// Freeing sounds takes one message for each sound, and these two: one to forget their notes, and a
/// copy of the song without their controllers.
const FREEING_MESSAGES: usize = 2;

impl Control {
    /// Puts the result of an action's slow part into the engine.
    pub(super) fn install(&mut self, loaded: Loaded) -> Result<(), Error> {
        match loaded {
            Loaded::Instrument(it) => self.install_instruments(vec![it], Provider::Game, 0),
            Loaded::Song(file, patches, song) => self.open(&file, patches, song),
            Loaded::Edit(it) => {
                self.song.edit(it.edit_for(self.song.editor.song()), &mut self.link)
            }
            Loaded::Bank(bank, instruments, patch) => self.install_bank(&bank, instruments, patch),
            Loaded::Soundtrack(song, instruments) => {
                self.scene.play_soundtrack(&song, instruments, &mut self.link)
            }
            Loaded::Input(source, feed) => self.set_input(Some(source), feed),
            Loaded::RemoteSound(sound) => self.install_remote_sound(sound),
            Loaded::RemoteEdit(delta, before, after) => {
                self.edit_remotely(&delta, Some((before, after)))
            }
            Loaded::Preview(player, delta) => self.set_preview(player, &delta),
            Loaded::Clip(section, clip) => self.insert_clip(&section, clip),
        }
    }

    fn install_remote_sound(&mut self, sound: LoadedInstrument) -> Result<(), Error> {
        let LoadedInstrument { name, preset, patch } = sound;
        let is_earlier = self.instruments.find(&name).is_ok();
        let requests = [SoundRequest { name: &name, preset: Some(&preset), is_earlier }];
        let needed = self.needed_sounds();
        let plan = self.instruments.plan(&requests, needed)?;
        self.install_sounds(&requests, vec![Some(patch)], &plan, Provider::Song, 0)?;
        // The sound has no notes yet, so nothing else would keep it.
        self.remote.kept.insert(plan.ids[0]);
        Ok(())
    }

    fn install_bank(
        &mut self,
        bank: &Bank,
        mut instruments: Vec<LoadedInstrument>,
        patch: Patch,
    ) -> Result<(), Error> {
        // Loading a scene's sounds must not change what the player is playing.
        let may_install = |name: &str| {
            self.instruments.find(name).map_or(true, |it| it.provider == Provider::Bank)
        };
        instruments.retain(|it| may_install(&it.name));
        self.install_instruments(instruments, Provider::Bank, 2)?;
        self.scene.set_bank(bank, patch, &mut self.link);
        Ok(())
    }

    /// Installs instruments if the queue has room for their messages, and for `more_messages` that
    /// the caller will add.
    fn install_instruments(
        &mut self,
        instruments: Vec<LoadedInstrument>,
        provider: Provider,
        more_messages: usize,
    ) -> Result<(), Error> {
        let (described, patches): (Vec<_>, Vec<_>) =
            instruments.into_iter().map(|it| ((it.name, it.preset), Some(it.patch))).unzip();
        let requests: Vec<_> = described
            .iter()
            .map(|(name, preset)| SoundRequest { name, preset: Some(preset), is_earlier: false })
            .collect();
        let needed = self.needed_sounds();
        let plan = self.instruments.plan(&requests, needed)?;
        self.install_sounds(&requests, patches, &plan, provider, more_messages)
    }

    /// Carries out a plan, unless the queue has no room for it. `patches` has one entry for each
    /// request.
    pub(crate) fn install_sounds(
        &mut self,
        requests: &[SoundRequest],
        patches: Vec<Option<Patch>>,
        plan: &Plan,
        provider: Provider,
        more_messages: usize,
    ) -> Result<(), Error> {
        let changed = plan.freed | plan.ids.iter().copied().collect();
        self.link.check_room(changed.iter().count() + FREEING_MESSAGES + more_messages)?;
        // An instrument keeps its mix when it is given another preset. A song brings its own.
        let succession = |(request, &id): (&SoundRequest, &InstrumentId)| {
            Some((self.instruments.find(request.name).ok()?.sound, id))
                .filter(|_| provider != Provider::Song)
        };
        let successions: Vec<_> = requests.iter().zip(&plan.ids).filter_map(succession).collect();
        for name in &plan.evicted {
            let evicted = self.instruments.remove(name)?;
            self.space.emitters.move_reference(evicted.emitter, None);
        }
        self.free_sounds(plan, &successions);

        let mut sent = InstrumentSet::default();
        for ((request, patch), &id) in requests.iter().zip(patches).zip(&plan.ids) {
            let Some((preset, patch)) = request.preset.zip(patch) else { continue };
            self.instruments.set_sound(id, request.name, preset.clone());
            if !request.is_earlier {
                self.instruments.select(request.name, id, provider);
            }
            // A song may list one preset twice for one instrument.
            if sent.insert(id) {
                let message = self.sound_message(id, patch, is_pitched(preset));
                self.link.push(message);
            }
        }
        // The song has lost the controllers of the sounds that are gone. It is sent after their
        // patches have been replaced, so that their last notes ring out unchanged.
        self.song.push_snapshot(&mut self.link);
        Ok(())
    }

    pub(crate) fn remove_instrument(&mut self, name: &str) -> Result<(), Error> {
        self.instruments.find(name)?;
        // There has to be room for one message for each sound, to free it or clear its emitter.
        self.link.check_room(self.instruments.sounds().count() + FREEING_MESSAGES)?;
        for expression in self.instruments.find(name)?.expressions.clone().into_keys() {
            self.instruments.express(name, expression, None, &mut self.link)?;
        }
        self.instruments.release_all(name, &mut self.link)?;
        let removed = self.instruments.remove(name)?;
        let needed = self.needed_sounds();
        let plan = self.instruments.plan(&[], needed)?;
        self.free_sounds(&plan, &[]);
        self.song.push_snapshot(&mut self.link);
        if removed.emitter.is_some() {
            self.space.emitters.move_reference(removed.emitter, None);
            let sounds = self.instruments.sounds_of(name).iter();
            self.link.extend(sounds.map(|id| Message::Space(SpaceChange::Instrument(id, None))));
        }
        Ok(())
    }

    /// Returns the sounds that are used by the song, its undo history, the take in progress, or
    /// notes that could still be captured.
    fn needed_sounds(&mut self) -> InstrumentSet {
        let replica = &mut self.link.replica;
        let played = replica.instruments() | replica.capturable_instruments();
        played
            | self.remote.kept
            | self.song.editor.instruments()
            | self.song.closed_songs.sounds(self.song.editor.song_numbers())
    }

    fn free_sounds(&mut self, plan: &Plan, successions: &[(InstrumentId, InstrumentId)]) {
        // The machine must forget recent notes on these sounds. Otherwise a capture of a longer
        // cycle could record notes whose sound no longer exists.
        let gone = plan.freed | plan.replaced;
        self.link
            .extend((!gone.is_empty()).then_some(Message::Command(Command::ForgetNotes(gone))));
        // The sound that gets one of these ids next must start from its own defaults.
        for id in gone.iter() {
            let sound = self.instruments.sound_mut(id);
            (sound.switch, sound.has_expressions) = (None, false);
        }
        if !gone.is_empty() || !successions.is_empty() {
            self.song.editor.hand_on_settings(gone, successions);
        }
        for id in plan.freed.iter() {
            self.channels.count_missed(id, &self.instruments);
            self.instruments.free(id);
            self.link.extend((!plan.ids.contains(&id)).then_some(Message::Instrument(id, None)));
        }
    }

    fn sound_message(&self, id: InstrumentId, patch: Patch, pitched: bool) -> Message {
        let instrument = self.instruments.find(&self.instruments.sound(id).name).ok();
        let emitter = instrument.and_then(|instrument| instrument.emitter);
        let doppler = instrument.and_then(|instrument| instrument.doppler);
        let sound = InstrumentSound { patch: Box::new(patch), pitched, emitter, doppler };
        Message::Instrument(id, Some(sound))
    }
}
