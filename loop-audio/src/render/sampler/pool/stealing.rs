//! Chooses the voice that gives way when the pool is full.
//!
//! A scene's sound takes only another voice of the scene, and never one of a higher priority. The
//! player's notes take any voice. They take the scene's first if it has more than half of them.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{Pool, Slot};
use crate::{
    link::{Part, Tag},
    render::{
        sampler::{context::VoiceContext, voice::Voice},
        space::Space,
    },
};

/// The candidates for stealing. They are ranked when a block first steals a voice, so that a burst
/// of notes needs only one pass over the voices.
pub(super) struct Victims {
    ranked: BinaryHeap<Reverse<Victim>>,
    /// Whether the ranking is for a scene's sound, or `None` if this block has made no ranking.
    is_for_scene: Option<bool>,
    /// True if the ranking puts the player's notes after all the scene's voices.
    spares_notes: bool,
    /// The lowest class among the candidates that have started since the ranking.
    lowest_new: Class,
}

/// The part of a rank that does not change from moment to moment. From the highest bit down, it has
/// 1 bit for spared, 1 for held, 8 for the priority and 1 for endless.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Class(u16);

impl Class {
    fn new(tag: Tag, is_held: bool, spares_notes: bool) -> Self {
        let priority = u16::from(tag.priority.abs_diff(i8::MIN));
        let held = if is_held { (1 << 8 | priority) << 1 | u16::from(tag.endless) } else { 0 };
        Self(u16::from(spares_notes && !is_of_scene(tag)) << 10 | held)
    }
}

/// A slot and its rank. The lowest class is stolen first, and within it quiet voices and then old
/// voices. The rank is packed into one integer, so that the heap compares without branching.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Victim(u128);

impl Victim {
    /// Packs a rank. From the highest bit down, it has 16 bits for the class, 32 for the loudness,
    /// 64 for the note id and 16 for the slot.
    fn new(slot: usize, voice: &Voice, spares_notes: bool, space: &Space) -> Self {
        let class = Class::new(voice.tag, !voice.is_fading(), spares_notes);
        let gain =
            if is_of_scene(voice.tag) { space.gain_on(voice.tag.bus, voice.route) } else { 1.0 };
        let rank =
            u128::from(class.0) << 32 | u128::from((gain * voice.loudness()).abs().to_bits());
        Self((rank << 64 | u128::from(voice.note.0)) << 16 | slot as u128)
    }

    fn class(self) -> Class {
        Class((self.0 >> 112) as u16)
    }

    fn slot(self) -> usize {
        usize::from(self.0 as u16)
    }
}

impl Victims {
    const NOTHING_NEW: Class = Class(u16::MAX);

    pub fn new(slots: usize) -> Self {
        let ranked = BinaryHeap::with_capacity(slots);
        Self { ranked, is_for_scene: None, spares_notes: false, lowest_new: Self::NOTHING_NEW }
    }

    /// Forgets the ranking, because loudness changes in every block.
    #[inline]
    pub fn clear(&mut self) {
        self.is_for_scene = None;
    }

    #[inline]
    pub fn note_start(&mut self, tag: Tag) {
        if self.is_for_scene.is_some_and(|is_for_scene| !is_for_scene || is_of_scene(tag)) {
            self.lowest_new = self.lowest_new.min(Class::new(tag, true, self.spares_notes));
        }
    }

    /// Returns whether the ranking is for this kind of sound, and no newer voice ranks lower.
    fn is_current(&self, thief: Tag) -> bool {
        let first = self.ranked.peek().map_or(Self::NOTHING_NEW, |victim| victim.0.class());
        self.is_for_scene == Some(is_of_scene(thief)) && first <= self.lowest_new
    }
}

impl Pool {
    /// Makes room for a voice with this tag by fading another, and returns the slot of that one.
    pub(super) fn steal(
        &mut self,
        offset: usize,
        thief: Tag,
        context: &mut VoiceContext,
    ) -> Option<usize> {
        if !self.victims.is_current(thief) {
            self.rank(is_of_scene(thief), context.outputs.space);
        }
        let Reverse(victim) = *self.victims.ranked.peek()?;
        let highest = Class::new(Tag { endless: true, ..thief }, true, false);
        if is_of_scene(thief) && victim.class() > highest {
            return None;
        }
        self.victims.ranked.pop();
        let slot = &mut self.slots[victim.slot()];
        slot.voice.as_mut()?.fade_out(offset, 0, context);
        slot.stolen = true;
        self.room += 1;
        Some(victim.slot())
    }

    fn rank(&mut self, is_for_scene: bool, space: &Space) {
        let voices = self.used.iter().filter_map(|&slot| match &self.slots[slot] {
            Slot { voice: Some(voice), stolen: false } => Some((slot, voice)),
            _ => None,
        });
        let share = |(_, voice): (usize, &Voice)| if is_of_scene(voice.tag) { 1 } else { -1 };
        let spares_notes = voices.clone().map(share).sum::<i32>() > 0;
        let candidates = voices.filter(|(_, voice)| !is_for_scene || is_of_scene(voice.tag));
        let victims = &mut self.victims;
        victims.ranked.clear();
        victims.ranked.extend(
            candidates.map(|(slot, it)| Reverse(Victim::new(slot, it, spares_notes, space))),
        );
        (victims.is_for_scene, victims.spares_notes) = (Some(is_for_scene), spares_notes);
        victims.lowest_new = Victims::NOTHING_NEW;
    }
}

fn is_of_scene(tag: Tag) -> bool {
    tag.part != Part::Notes
}
