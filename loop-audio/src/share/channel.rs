//! Carries music over a link. It sends each sound and each piece of audio before whatever needs it,
//! and turns the other side's instrument ids into this engine's.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem::take,
    sync::Arc,
};

use loop_core::{Audio, Delta, InstrumentId, InstrumentSet, PlayerNumber, limits};
use note_library::Preset;

use super::{
    allowance::Allowance,
    event::Departure,
    link::{Incoming, Link},
    local::Local,
    wire::{Item, Message, Micros},
};
use crate::action::{RemoteLive, SharedPreset};

/// The most sounds that a peer may name or make this engine load in a second. A burst may have as many
/// as a whole song.
const LOADS_A_SECOND: f64 = 8.0;

pub(super) struct Channel {
    pub link: Link,
    /// The meaning of each id of this engine that the other side has been told.
    own_sounds: BTreeMap<InstrumentId, (Arc<str>, SharedPreset)>,
    /// The meaning of each of the other side's ids.
    other_sounds: BTreeMap<InstrumentId, (Arc<str>, Preset)>,
    /// The parts so far of the audio that is arriving.
    parts: Vec<Audio>,
    /// The audio that has arrived for the next change.
    audio: Vec<Audio>,
    audio_bytes: usize,
    loads: Allowance,
}

impl Channel {
    pub fn new(link: Link) -> Self {
        let (own_sounds, other_sounds, parts, audio, audio_bytes) = Default::default();
        let loads = Allowance::new(LOADS_A_SECOND, 2.0 * 256.0 / LOADS_A_SECOND);
        Self { link, own_sounds, other_sounds, parts, audio, audio_bytes, loads }
    }

    /// Sends what a delta needs, apart from the audio whose fingerprints are `known`.
    pub fn prepare(&mut self, delta: &Delta, known: &BTreeSet<u128>, local: &Local) {
        self.send_sounds(delta.instruments(), local);
        let unknown = delta.audio.iter().filter(|it| !known.contains(&it.fingerprint()));
        unknown.for_each(|audio| self.send_audio(audio));
    }

    pub fn send_live(
        &mut self,
        (player, time): (PlayerNumber, f64),
        mut live: RemoteLive,
        is_recorded: bool,
        local: &Local,
    ) {
        // Sounds are not queued for a peer that has stopped reading.
        if !self.link.is_clogged() {
            self.send_sounds(live.instrument_mut().map(|it| *it).into_iter().collect(), local);
        }
        self.link.send(Message::Live(player, Micros::of(time), live, is_recorded));
    }

    /// Returns the next message, request or update. Sounds and audio are dealt with here.
    pub fn next(
        &mut self,
        most_bytes: usize,
        local: &mut Local,
    ) -> Result<Option<(Incoming, f64)>, Departure> {
        loop {
            match self.link.next()? {
                Some((Incoming::Item(Item::Sound(id, name, preset)), time)) => {
                    if name.len().max(preset.name().len()) > limits::SHARED_NAME_BYTES {
                        return Err(Departure::broken(
                            "the name of an instrument or a preset is too long",
                        ));
                    }
                    self.spend_load(time)?;
                    let audio =
                        matches!(preset, SharedPreset::Sampled { .. }).then(|| self.audio.pop());
                    let audio = audio.flatten().inspect(|it| self.audio_bytes -= size_of_audio(it));
                    self.other_sounds.insert(id, (name, local.find_preset(&preset, audio)?));
                }
                Some((Incoming::Item(Item::Audio(part, is_last)), _)) => {
                    self.add_audio(part, is_last)?
                }
                other => return Ok(other),
            }
            if self.buffered_bytes() > most_bytes {
                return Err(Departure::broken(format!(
                    "over {} MB of audio came at once",
                    most_bytes >> 20
                )));
            }
        }
    }

    /// Returns the memory that the other side has made this channel hold.
    pub fn buffered_bytes(&self) -> usize {
        let sampled = self.other_sounds.values().filter_map(|(_, preset)| preset.sampling());
        let sampled = sampled.map(|it| size_of_audio(&it.audio)).sum::<usize>();
        self.audio_bytes + sampled + self.link.buffered_bytes()
    }

    /// Returns the audio that has arrived since the last call.
    pub fn take_audio(&mut self) -> Vec<Audio> {
        self.audio_bytes = self.parts.iter().map(size_of_audio).sum();
        take(&mut self.audio)
    }

    /// Checks a delta from the other side, loads its sounds and gives it this engine's ids.
    pub fn translate(
        &mut self,
        delta: &mut Delta,
        now: f64,
        local: &mut Local,
    ) -> Result<(), Departure> {
        delta.check()?;
        let mut ids = BTreeMap::new();
        for id in delta.instruments().iter() {
            let own = self.own_id(id, now, local)?;
            ids.insert(
                id,
                own.ok_or_else(|| Departure::broken("a change names an unknown sound"))?,
            );
        }
        delta.map_instruments(|id| ids.get(&id).copied().unwrap_or(id));
        Ok(())
    }

    /// Does the same for a live note. Returns `None` if it came before its sound's definition.
    pub fn translate_live(
        &mut self,
        mut live: RemoteLive,
        now: f64,
        local: &mut Local,
    ) -> Result<Option<RemoteLive>, Departure> {
        live.check()?;
        if let Some(id) = live.instrument_mut() {
            let Some(own) = self.own_id(*id, now, local)? else { return Ok(None) };
            *id = own;
        }
        Ok(Some(live))
    }

    fn own_id(
        &mut self,
        id: InstrumentId,
        now: f64,
        local: &mut Local,
    ) -> Result<Option<InstrumentId>, Departure> {
        let Some((name, preset)) = self.other_sounds.get(&id).cloned() else { return Ok(None) };
        if let Some(own) = local.find_sound(&name, &preset) {
            return Ok(Some(own));
        }
        self.spend_load(now)?;
        local.add_sound(&name, &preset)?;
        Ok(local.find_sound(&name, &preset))
    }

    fn spend_load(&mut self, now: f64) -> Result<(), Departure> {
        let is_allowed = self.loads.spend(1, now);
        is_allowed.then_some(()).ok_or_else(|| Departure::broken("new sounds came too fast"))
    }

    fn send_sounds(&mut self, ids: InstrumentSet, local: &Local) {
        for (id, name, preset) in ids.iter().filter_map(|id| local.sound(id)) {
            let meaning = (name, SharedPreset::of(&preset));
            if self.own_sounds.get(&id) == Some(&meaning) {
                continue;
            }
            if let (SharedPreset::Sampled { .. }, Some(sampling)) = (&meaning.1, preset.sampling())
            {
                self.send_audio(&sampling.audio);
            }
            self.link.send_item(Item::Sound(id, meaning.0.clone(), meaning.1.clone()));
            self.own_sounds.insert(id, meaning);
        }
    }

    fn send_audio(&mut self, audio: &Audio) {
        for (index, part) in audio.parts().iter().enumerate() {
            self.link.send_item(Item::Audio(part.clone(), index + 1 == audio.parts().len()));
        }
    }

    fn add_audio(&mut self, part: Audio, is_last: bool) -> Result<(), Departure> {
        self.audio_bytes += size_of_audio(&part);
        self.parts.push(part);
        if is_last {
            let parts = take(&mut self.parts);
            self.audio_bytes -= parts.iter().map(size_of_audio).sum::<usize>();
            let whole = Audio::join(&parts)?;
            self.audio_bytes += size_of_audio(&whole);
            self.audio.push(whole);
        }
        Ok(())
    }
}

/// Returns the bytes that audio takes. Even the shortest takes some, so a flood of those counts too.
fn size_of_audio(audio: &Audio) -> usize {
    audio.shared_memory().1 + 1024
}
