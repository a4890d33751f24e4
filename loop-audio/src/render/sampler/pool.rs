use std::{cmp::Reverse, collections::BinaryHeap};

use loop_core::InstrumentId;

use super::{VoiceStart, chains::Chains, change::Voices, context::VoiceContext, voice::Voice};
use crate::{
    config::voice_slots,
    dsp::prefetch,
    prepared::{Lease, PatchZone},
};

/// The points of this many voices are asked for together, before they are mixed. Among thousands,
/// each voice's page has to be looked up afresh, and the processor can do several at once.
const PREFETCHED_TOGETHER: usize = 16;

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

/// A slot with its rank. The least is stolen first: released, then quiet, then old, and a scene's
/// loops last. It is one number, so that the heap compares without a branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Victim(u128);

impl Victim {
    /// From the top: a bit each for endless and held, 31 of loudness, 64 of note and 31 of slot.
    fn new(slot: usize, voice: &Voice) -> Self {
        let held = !voice.is_fading();
        let state = u128::from(held && voice.tag.endless) << 1 | u128::from(held);
        let rank = state << 31 | u128::from(voice.loudness().abs().to_bits());
        Self((rank << 64 | u128::from(voice.note.0)) << 31 | slot as u128)
    }

    fn is_endless(self) -> bool {
        self.0 >> 127 == 1
    }

    fn slot(self) -> usize {
        (self.0 % (1 << 31)) as usize
    }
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
            victims: BinaryHeap::with_capacity(slots),
        }
    }

    pub fn len(&self) -> usize {
        self.used.len()
    }

    pub fn room(&self) -> usize {
        self.room
    }

    /// The most voices that it holds, counting those that fade after being stolen.
    pub fn capacity(&self) -> usize {
        self.slots.len()
    }

    /// Starts a voice at `offset`, stealing another if there is no room.
    pub fn start(
        &mut self,
        offset: usize,
        start: &VoiceStart,
        zone: &mut PatchZone,
        lease: &Lease,
        context: &mut VoiceContext,
    ) -> Option<&Voice> {
        let full = self.room == 0 || self.free.is_empty();
        let stolen = if full { self.steal(offset, context) } else { None };
        let slot = if let Some(free) = self.free.pop() {
            self.used.push(free);
            free
        } else {
            // With every spare slot fading already, the stolen voice has to go without its fade.
            self.cut_off(stolen?, context);
            stolen?
        };
        self.room -= 1;

        self.by_note.insert(start.note.0, slot);
        if let Some(group) = zone.settings.choked_by {
            self.by_choke_group.insert(choke_key(start.instrument, group), slot);
        }
        let Slot { voice, stolen } = &mut self.slots[slot];
        *stolen = false;
        let voice = voice.insert(Voice::new(offset, start, zone, lease, context));
        zone.pass_turn();
        Some(voice)
    }

    /// Visits the selected voices. They can all be found again afterwards.
    #[inline]
    pub fn visit(&mut self, voices: Voices, mut act: impl FnMut(&mut Voice)) {
        let mut act_if_selected = |voice: &mut Voice| {
            let is_selected = match voices {
                Voices::OfNote(note) => voice.note == note,
                Voices::OfRecording(recording) => voice.owner == Some(recording),
                Voices::Matching(test) => test(voice.note, voice.tag),
            };
            if is_selected {
                act(voice);
            }
        };
        let Voices::OfNote(note) = voices else { return self.for_each(act_if_selected) };
        for slot in self.by_note.slots(note.0) {
            self.slots[slot].voice.as_mut().map(&mut act_if_selected);
        }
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

    pub fn for_each(&mut self, mut act: impl FnMut(&mut Voice)) {
        for &slot in &self.used {
            self.slots[slot].voice.as_mut().map(&mut act);
        }
    }

    /// Visits every voice, and frees those for which `keep` is false.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(&mut Voice) -> bool) {
        self.victims.clear();
        let mut kept = 0;
        for index in 0..self.used.len() {
            if index % PREFETCHED_TOGETHER == 0 {
                self.prefetch(index + 1);
            }
            let slot = self.used[index];
            if self.slots[slot].voice.as_mut().is_some_and(&mut keep) {
                self.used[kept] = slot;
                kept += 1;
            } else {
                self.slots[slot].voice = None;
                self.room += usize::from(!self.slots[slot].stolen);
                self.unlink(slot);
                self.free.push(slot);
            }
        }
        self.used.truncate(kept);
    }

    /// Asks for the points of the voices from `first` on, and for the voices after those.
    #[inline(always)]
    fn prefetch(&self, first: usize) {
        let mut batches = self.used[first..].chunks(PREFETCHED_TOGETHER);
        for &slot in batches.next().unwrap_or_default() {
            self.slots[slot].voice.iter().for_each(|voice| voice.source.prefetch());
        }
        for &slot in batches.next().unwrap_or_default() {
            prefetch(&raw const self.slots[slot], 1);
        }
    }

    fn cut_off(&mut self, slot: usize, context: &mut VoiceContext) {
        self.slots[slot].voice.iter_mut().for_each(|voice| voice.source.close(context.playback));
        self.unlink(slot);
    }

    fn unlink(&mut self, slot: usize) {
        self.by_note.remove(slot);
        self.by_choke_group.remove(slot);
    }

    /// Makes room by fading the voice that will be missed least, and gives its slot.
    fn steal(&mut self, offset: usize, context: &mut VoiceContext) -> Option<usize> {
        // Voices that have started since the ranking must go before a loop does.
        if self.victims.peek().is_none_or(|Reverse(victim)| victim.is_endless()) {
            self.victims.clear();
            self.victims.extend(self.used.iter().filter_map(|&slot| {
                let Slot { voice: Some(voice), stolen: false } = &self.slots[slot] else {
                    return None;
                };
                Some(Reverse(Victim::new(slot, voice)))
            }));
        }
        let slot = self.victims.pop()?.0.slot();
        self.slots[slot].voice.as_mut()?.fade_out(offset, 0, context);
        self.slots[slot].stolen = true;
        self.room += 1;
        Some(slot)
    }
}

fn choke_key(instrument: InstrumentId, group: u32) -> u64 {
    u64::from(group) << 8 | u64::from(instrument.0)
}
