//! The voices that are sounding.

mod rendering;
mod stealing;

use loop_core::InstrumentId;

use self::{rendering::Batches, stealing::Victims};
use super::{VoiceStart, change::Voices, context::VoiceContext, voice::Voice};
use crate::{
    config::voice_slots,
    prepared::{PatchZone, UseCount},
    render::chains::Chains,
};

/// The sounding voices, and the choice of which to steal when there are too many.
pub(super) struct Pool {
    slots: Box<[Slot]>,
    /// The slots in use, in the order in which they are mixed.
    used: Vec<usize>,
    free: Vec<usize>,
    /// The number of voices that can still start before one is stolen. A stolen voice that is still
    /// fading takes up no room.
    room: usize,
    by_note: Chains,
    by_choke_group: Chains,
    victims: Victims,
    batches: Box<Batches>,
}

#[derive(Default)]
struct Slot {
    voice: Option<Voice>,
    stolen: bool,
}

impl Pool {
    pub fn new(voices: usize) -> Self {
        let voices = voices.max(1);
        let slots = voice_slots(voices);
        Self {
            slots: (0..slots).map(|_| Slot::default()).collect(),
            used: Vec::with_capacity(slots),
            free: (0..slots).rev().collect(),
            room: voices,
            by_note: Chains::new(slots),
            by_choke_group: Chains::new(slots),
            batches: Batches::new().into(),
            victims: Victims::new(slots),
        }
    }

    pub fn len(&self) -> usize {
        self.used.len()
    }

    pub fn room(&self) -> usize {
        self.room
    }

    /// Returns the most voices that the pool can hold, including stolen voices that are fading.
    pub fn capacity(&self) -> usize {
        self.slots.len()
    }

    /// Starts a voice at `offset`, stealing another if there is no room. Returns `None` if there is
    /// none that it may steal.
    pub fn start(
        &mut self,
        offset: usize,
        start: &VoiceStart,
        zone: &PatchZone,
        use_count: &UseCount,
        context: &mut VoiceContext,
    ) -> Option<&mut Voice> {
        let full = self.room == 0 || self.free.is_empty();
        let stolen = if full { Some(self.steal(offset, start.tag, context)?) } else { None };
        let slot = if let Some(free) = self.free.pop() {
            self.used.push(free);
            free
        } else {
            // Every spare slot already holds a fading voice, so cut the stolen voice off with no
            // fade.
            self.cut_off(stolen?, context);
            stolen?
        };
        self.room -= 1;
        self.victims.note_start(start.tag);

        self.by_note.insert(start.note.0, slot);
        if let Some(group) = zone.basics.choked_by {
            self.by_choke_group.insert(choke_key(start.instrument, group), slot);
        }
        let Slot { voice, stolen } = &mut self.slots[slot];
        *stolen = false;
        Some(voice.insert(Voice::new(offset, start, zone, use_count, context)))
    }

    /// Visits the selected voices. Unlike [`choke`](Self::choke), this leaves them in the indexes.
    #[inline]
    pub fn visit(&mut self, voices: Voices, mut act: impl FnMut(&mut Voice)) {
        let mut act_if_selected = |voice: &mut Voice| {
            if voices.include(voice.note, voice.owner, voice.tag) {
                act(voice);
            }
        };
        let Voices::OfNote(note) = voices else { return self.for_each(act_if_selected) };
        for slot in self.by_note.slots(note.0) {
            self.slots[slot].voice.as_mut().map(&mut act_if_selected);
        }
    }

    /// Visits the voices of a choke group, except those of the note that chokes it. Each visited
    /// voice leaves the group's index, so a hit in a drum roll costs no more than a single hit.
    pub fn choke(
        &mut self,
        &VoiceStart { instrument, note, tag, .. }: &VoiceStart,
        group: u32,
        mut act: impl FnMut(&mut Voice),
    ) {
        self.by_choke_group.retain(choke_key(instrument, group), |slot| {
            let choked = self.slots[slot].voice.as_mut().filter(|voice| {
                voice.instrument == instrument
                    && voice.tag.part == tag.part
                    && voice.choked_by == Some(group)
                    && voice.note != note
            });
            choked.map(&mut act).is_none()
        });
    }

    /// Chokes the oldest notes until fewer than `limit` voices pass the test `counts`. Only the
    /// voices of `start`'s own player count, and those of its own note are never choked.
    pub fn limit(
        &mut self,
        (offset, start): (usize, &VoiceStart),
        limit: u16,
        counts: impl Fn(&Voice) -> bool,
        context: &mut VoiceContext,
    ) {
        let player = (start.instrument, start.owner, start.tag.part);
        let counts = |it: &Voice| (it.instrument, it.owner, it.tag.part) == player && counts(it);
        loop {
            // The slots are in the order in which their voices started.
            let voices = self.used.iter().filter_map(|&slot| self.slots[slot].voice.as_ref());
            let counted = voices.filter(|voice| counts(voice));
            let is_full = counted.clone().count() >= limit.into();
            let oldest = counted.map(|voice| voice.note).find(|&note| note != start.note);
            let Some(oldest) = oldest.filter(|_| is_full) else { return };
            self.visit(Voices::OfNote(oldest), |voice| {
                if counts(voice) {
                    voice.choke(offset, context);
                }
            });
        }
    }

    pub fn for_each(&mut self, mut act: impl FnMut(&mut Voice)) {
        for &slot in &self.used {
            self.slots[slot].voice.as_mut().map(&mut act);
        }
    }

    fn cut_off(&mut self, slot: usize, context: &mut VoiceContext) {
        self.slots[slot].voice.iter_mut().for_each(|voice| voice.close(context.playback));
        self.by_note.remove(slot);
        self.by_choke_group.remove(slot);
    }
}

fn choke_key(instrument: InstrumentId, group: u32) -> u64 {
    u64::from(group) << 8 | u64::from(instrument.0)
}
