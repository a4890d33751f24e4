use std::{cmp::Reverse, collections::BinaryHeap};

use loop_core::{InstrumentId, NoteId, RecordingId};

use super::{VoiceStart, bus::Bus, chains::Chains, voice::Voice};

/// Even a small pool has this many slots for the fades of stolen voices.
const FEWEST_SPARE_SLOTS: usize = 64;

/// The sounding voices, and the choice of which to steal when there are too many.
pub(super) struct Pool {
    slots: Box<[Slot]>,
    /// The slots in use, in the order in which they are mixed, and the rest.
    used: Vec<usize>,
    free: Vec<usize>,
    /// How many more voices can start before one is stolen. Stolen ones no longer count.
    room: usize,
    by_note: Chains,
    by_choke_group: Chains,
    /// Ranked when a block first needs one, so that a burst of notes pays for one pass.
    victims: BinaryHeap<Reverse<Victim>>,
}

#[derive(Default)]
struct Slot {
    voice: Option<Voice>,
    stolen: bool,
}

/// The least is stolen first: released, then quiet, then old, and a scene's loops last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Victim {
    endless: bool,
    held: bool,
    loudness_bits: u32,
    note: NoteId,
    slot: usize,
}

impl Pool {
    pub fn new(voices: usize) -> Self {
        let voices = voices.max(1);
        let slots = voices + voices.max(FEWEST_SPARE_SLOTS);
        Self {
            slots: (0..slots).map(|_| Slot::default()).collect(),
            used: Vec::with_capacity(slots),
            free: (0..slots).rev().collect(),
            room: voices,
            by_note: Chains::new(slots),
            by_choke_group: Chains::new(slots),
            victims: BinaryHeap::with_capacity(slots),
        }
    }

    pub fn len(&self) -> usize {
        self.used.len()
    }

    /// The most voices that it holds, counting those that fade after being stolen.
    pub fn capacity(&self) -> usize {
        self.slots.len()
    }

    /// Adds a voice that starts at `offset`, stealing another if there is no room.
    pub fn add(&mut self, offset: usize, voice: Voice, bus: &mut Bus) {
        let full = self.room == 0 || self.free.is_empty();
        let stolen = if full { self.steal(offset, bus) } else { None };
        let free = self.free.pop().inspect(|&slot| self.used.push(slot));
        // With every spare slot fading already, the stolen voice has to go without its fade.
        let Some(slot) = free.or(stolen) else { return };
        self.room -= 1;

        self.by_note.remove(slot);
        self.by_note.insert(voice.note.0, slot);
        self.by_choke_group.remove(slot);
        if let Some(group) = voice.choked_by {
            self.by_choke_group.insert(choke_key(voice.instrument, group), slot);
        }
        self.slots[slot].voice.iter_mut().for_each(|cut_off| cut_off.end(bus));
        self.slots[slot] = Slot { voice: Some(voice), stolen: false };
    }

    pub fn for_note(&mut self, note: NoteId, mut act: impl FnMut(&mut Voice)) {
        self.by_note.retain(note.0, |slot| {
            let voice = self.slots[slot].voice.as_mut();
            voice.filter(|voice| voice.note == note).map(&mut act).is_none()
        });
    }

    /// Visits the voices of a choke group, except those of the note that chokes it. Each is visited
    /// once in its life, so a roll costs no more for each hit than a single one.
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

    pub fn for_owner(&mut self, owner: RecordingId, mut act: impl FnMut(&mut Voice)) {
        self.for_each(|voice| {
            if voice.owner == Some(owner) {
                act(voice);
            }
        });
    }

    pub fn for_each(&mut self, mut act: impl FnMut(&mut Voice)) {
        for &slot in &self.used {
            self.slots[slot].voice.as_mut().map(&mut act);
        }
    }

    /// Visits every voice, and frees those for which `keep` is false.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(&mut Voice) -> bool) {
        self.victims.clear();
        self.used.retain(|&slot| {
            let kept = self.slots[slot].voice.as_mut().is_some_and(&mut keep);
            if !kept {
                self.room += usize::from(!std::mem::take(&mut self.slots[slot]).stolen);
                self.by_note.remove(slot);
                self.by_choke_group.remove(slot);
                self.free.push(slot);
            }
            kept
        });
    }

    /// Makes room by fading the voice that will be missed least, and gives its slot.
    fn steal(&mut self, offset: usize, bus: &mut Bus) -> Option<usize> {
        // Voices that have started since the ranking must go before a loop does.
        if self.victims.peek().is_none_or(|Reverse(victim)| victim.endless) {
            self.victims.clear();
            self.victims.extend(self.used.iter().filter_map(|&slot| {
                let Slot { voice: Some(voice), stolen: false } = &self.slots[slot] else {
                    return None;
                };
                let (held, loudness_bits) = (!voice.is_fading(), voice.loudness().to_bits());
                let endless = held && voice.tag.endless;
                Some(Reverse(Victim { endless, held, loudness_bits, note: voice.note, slot }))
            }));
        }
        let Reverse(Victim { slot, .. }) = self.victims.pop()?;
        self.slots[slot].voice.as_mut()?.fade_out(offset, 0, bus);
        self.slots[slot].stolen = true;
        self.room += 1;
        Some(slot)
    }
}

fn choke_key(instrument: InstrumentId, group: u32) -> u64 {
    u64::from(group) << 8 | u64::from(instrument.0)
}
