//! Chooses the ids of new sounds, and frees the ids that are no longer needed.

use std::sync::Arc;

use loop_core::{InstrumentId, InstrumentSet, Key};
use note_library::Preset;

use super::{InstrumentTable, NamedInstrument, Provider, Sound};
use crate::{Error, action::SharedPreset, config::INSTRUMENTS};

/// A sound that needs an id.
pub(crate) struct SoundRequest<'a> {
    pub name: &'a Arc<str>,
    /// The preset to load, or `None` to use the instrument's current sound unchanged.
    pub preset: Option<&'a Preset>,
    /// True if the sound is only for recorded notes, and does not become the instrument's current
    /// sound.
    pub is_earlier: bool,
}

/// The ids chosen for a list of requests. Making a plan changes nothing, so the call can still be
/// refused.
pub(crate) struct Plan {
    /// Each request's id.
    pub ids: Vec<InstrumentId>,
    /// The ids whose sounds are removed. A request may reuse one of these ids.
    pub freed: InstrumentSet,
    /// The ids that stay with their instrument, but get a different preset.
    pub replaced: InstrumentSet,
    /// The instruments of earlier songs that are removed to free their ids.
    pub evicted: Vec<Arc<str>>,
}

impl InstrumentTable {
    /// Finds an id for each request. The sounds in `recorded` have notes, so they must be kept.
    pub fn plan(&self, requests: &[SoundRequest], recorded: InstrumentSet) -> Result<Plan, Error> {
        let pedalled = self.sounds().filter(|(_, sound, _)| sound.pedal).map(|(id, ..)| id);
        let mut kept = recorded | pedalled.collect();

        // A reloaded preset keeps its id, so that recordings play the edited version of its file.
        let mut ids: Vec<_> =
            requests.iter().map(|request| self.id_with_same_preset(request)).collect();
        kept = kept | ids.iter().flatten().copied().collect();
        // A different preset reuses the id of the instrument's current sound, if no note needs that
        // sound.
        let mut replaced = InstrumentSet::default();
        for (request, id) in
            requests.iter().zip(&mut ids).filter(|(request, _)| !request.is_earlier)
        {
            let current = self.find(request.name).map(|instrument| instrument.sound);
            if let (None, Ok(current)) = (*id, current)
                && !kept.contains(current)
            {
                *id = Some(current);
                replaced.insert(current);
            }
        }
        kept = kept | ids.iter().flatten().copied().collect();

        let is_requested =
            |name: &Arc<str>| requests.iter().any(|it| !it.is_earlier && it.name == name);
        let staying = self.instruments.iter().filter(|instrument| !is_requested(&instrument.name));
        let (idle, staying): (Vec<_>, Vec<_>) =
            staying.partition(|it| it.provider == Provider::Song && !kept.contains(it.sound));
        let current: InstrumentSet = idle.iter().chain(&staying).map(|it| it.sound).collect();
        let in_use = self.sounds().map(|(id, ..)| id);
        let mut freed: InstrumentSet =
            in_use.filter(|&id| !(kept | current).contains(id)).collect();

        // Events may still be in flight for an id that has just been freed, so such ids are reused
        // last.
        let unused = (self.sounds.len()..INSTRUMENTS).map(|id| InstrumentId(id as u8));
        let mut available = unused.chain(self.freed.iter().copied()).chain(freed.iter());
        let (mut idle, mut evicted) = (idle.into_iter(), vec![]);
        let mut next_id = || {
            available.next().or_else(|| {
                let instrument = idle.next()?;
                evicted.push(instrument.name.clone());
                freed.insert(instrument.sound);
                Some(instrument.sound)
            })
        };
        let ids = ids.into_iter().map(|id| id.or_else(&mut next_id)).collect::<Option<_>>();
        Ok(Plan { ids: ids.ok_or(Error::TOO_MANY_INSTRUMENTS)?, freed, replaced, evicted })
    }

    pub fn free(&mut self, id: InstrumentId) {
        let sound = self.sound_mut(id);
        (sound.preset, sound.came_with_song) = (None, false);
        self.freed.push(id);
    }

    /// Assigns `id` to a preset of the instrument `name`.
    pub fn set_sound(&mut self, id: InstrumentId, name: &Arc<str>, preset: Preset) {
        let old = self.sounds.get(usize::from(id.0));
        let (came_with_song, pedal, has_expressions, switch) = old
            .map(|it| (it.came_with_song, it.pedal, it.has_expressions, it.switch))
            .unwrap_or_default();
        let sound = Sound {
            name: name.clone(),
            preset: Some(preset),
            came_with_song,
            pedal,
            has_expressions,
            switch,
        };
        self.freed.retain(|&freed| freed != id);
        match self.sounds.get_mut(usize::from(id.0)) {
            Some(old) => *old = sound,
            None => self.sounds.push(sound),
        }
    }

    /// Makes `sound` an instrument's current sound, and adds the instrument if it is new.
    pub fn select(&mut self, name: &Arc<str>, sound: InstrumentId, provider: Provider) {
        match self.find_mut(name) {
            Ok(instrument) => {
                instrument.sound = sound;
                // An instrument that the game or a bank added is never evicted.
                instrument.provider = match (instrument.provider, provider) {
                    (Provider::Game | Provider::Bank, Provider::Song) => Provider::Game,
                    _ => provider,
                };
            }
            Err(_) => self.instruments.push(NamedInstrument {
                name: name.clone(),
                sound,
                provider,
                pedal: false,
                player_offset: None,
                emitter: None,
                doppler: None,
                arpeggio: None,
                scale: None,
                expressions: Default::default(),
            }),
        }
    }

    fn id_with_same_preset(&self, request: &SoundRequest) -> Option<InstrumentId> {
        let Some(preset) = request.preset else { return Some(self.find(request.name).ok()?.sound) };
        let mut sounds = self.sounds();
        sounds.find(|(_, it, own)| it.name == *request.name && is_same(own, preset)).map(|it| it.0)
    }
}

/// Returns whether `a` and `b` are versions of the same preset: the same built-in, file or asset,
/// or made in code under the same name. A kit that has moved a drum to another key does not count,
/// because recorded notes would play the wrong drum. A stand-in counts as the preset that it stands
/// for.
fn is_same(a: &Preset, b: &Preset) -> bool {
    if a.is_stand_in() || b.is_stand_in() {
        return SharedPreset::of(a) == SharedPreset::of(b);
    }
    let has_moved = |name| matches!((a.key(name), b.key(name)), (Ok(old), Ok(new)) if old != new);
    let is_from_code = *a.origin() == note_library::Origin::Memory && a.asset_path().is_none();
    a.origin() == b.origin()
        && a.asset_path() == b.asset_path()
        && a.sampling() == b.sampling()
        && (!is_from_code || a.name() == b.name())
        && !(0..=127).flat_map(Key::new).filter_map(|key| a.sound_name(key)).any(has_moved)
}
