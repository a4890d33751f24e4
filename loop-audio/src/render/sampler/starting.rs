//! Chooses the zones that a note plays, and starts their voices.

use note_library::{Trigger, Zone};

use super::{
    Outputs, Sampler, VoiceStart,
    context::VoiceContext,
    expression::key_played,
    note::{NoteFacts, PolyphonyGroup},
    players::PlayerId,
    pool::Pool,
    voice::Voice,
};
use crate::{
    link::Part,
    prepared::{InstrumentMix, PatchSlot},
};

impl Sampler {
    /// Starts a voice in every zone that matches the note.
    pub fn start(&mut self, offset: usize, start: VoiceStart, mut outputs: Outputs) {
        self.settle_releases(offset, &mut outputs);
        let Some(patch) = self.patches.current(slot_of(&start)) else { return };
        let is_legato = patch.follows_held_notes
            && self.held.press(&start, self.playback.frame + offset as u64);
        let trigger = if is_legato { Trigger::Legato } else { Trigger::First };
        self.start_zones(offset, &start, trigger, 0.0, outputs);
    }

    /// Starts the release zones of the notes that ended before `offset`. They wait until all the
    /// events of their frame are known, but still start on that frame.
    #[inline]
    pub(super) fn settle_releases(&mut self, offset: usize, outputs: &mut Outputs) {
        if let Some(ended) = self.held.take_ending_before(self.playback.frame + offset as u64) {
            self.start_release_zones(ended, outputs);
        }
    }

    /// Starts the zones that are triggered by the releases on frame `ended`, which is in this
    /// block.
    fn start_release_zones(&mut self, ended: u64, outputs: &mut Outputs) {
        while let Some((mut start, pressed)) = self.held.take_released(ended) {
            // The emitter is looked up again. If the note's voices have ended, its slot may now
            // belong to another emitter.
            if start.tag.part == Part::Notes {
                let route = outputs.space.route(start.instrument, start.owner, true);
                start.route.emitter = route.emitter;
            }
            let offset = (ended - self.playback.frame) as usize;
            let seconds_held = ended.saturating_sub(pressed) as f32 / self.playback.rate;
            self.start_zones(offset, &start, Trigger::Release, seconds_held, outputs.reborrow());
        }
    }

    #[inline(always)]
    fn start_zones(
        &mut self,
        offset: usize,
        start: &VoiceStart,
        trigger: Trigger,
        seconds_held: f32,
        outputs: Outputs,
    ) {
        let Self { patches, pool, playback, filtering, players, .. } = self;
        let Some(patch) = patches.current(slot_of(start)) else { return };
        let player = players.get(player_of(start));
        let moved = player.and_then(|it| it.controllers_over(&patch.controllers));
        let start = &VoiceStart { key: key_played(start.key, patch, player), ..*start };
        let (&VoiceStart { key, switch, .. }, is_release) = (start, trigger == Trigger::Release);
        let (velocity, seed) = (start.velocity.get(), patch.random.next_u64());
        // A note may have been recorded on a preset with other switches. It then plays the default.
        let switch = switch.filter(|&it| patch.is_switch(it));
        let (pressure, brightness) = (0.0, 0.5);
        let note = || NoteFacts {
            key,
            velocity,
            switch,
            trigger,
            seconds_held,
            seed,
            pressure,
            brightness,
        };
        let context = &mut VoiceContext { playback, outputs };
        context.outputs.open(offset, start);

        let midi_velocity = ((velocity * 127.0 + 0.5) as u8).max(1);
        for index in patch.index.zones_for(key, Some(midi_velocity)) {
            let (zone, controllers) =
                (&patch.zones[index], moved.as_ref().unwrap_or(&patch.controllers));
            let is_played = match zone.is_conditional {
                true => zone.has_its_turn() && note().meets(&zone.settings, controllers),
                false => !is_release,
            };
            if !is_played {
                continue;
            }
            if let Some(group) = zone.basics.chokes {
                pool.choke(start, group, |voice| voice.choke(offset, context));
            }
            if zone.is_modulated {
                keep_to_polyphony(pool, offset, start, &zone.settings, context);
            }
            let Some(voice) = pool.start(offset, start, zone, &patch.use_count, context) else {
                continue;
            };
            if zone.is_modulated {
                voice.modulate((start, &note()), zone, controllers, context.playback);
                *filtering |= voice.lanes() > 0;
            }
            if (player.is_some() || patch.mix != InstrumentMix::PLAIN)
                && voice.follow(offset, player, &patch.mix, context)
            {
                voice.follow_controllers(offset, patch, player, context);
            }
            patch.zones[index].advance_round_robin();
        }
        // A sequence moves on at every velocity, so that all the layers of a key stay in step.
        if patch.has_sequences {
            patch
                .index
                .zones_for(key, None)
                .for_each(|it| patch.zones[it].advance_sequence(is_release));
        }
    }
}

/// Makes room for one more voice of a zone, within its limits on polyphony.
fn keep_to_polyphony(
    pool: &mut Pool,
    offset: usize,
    start: &VoiceStart,
    zone: &Zone,
    context: &mut VoiceContext,
) {
    let group = PolyphonyGroup::of(zone);
    if let Some(most) = zone.key_polyphony {
        let on_key = |it: &Voice| it.polyphony_group() == Some((group, start.key));
        pool.limit((offset, start), most, on_key, context);
    }
    if let Some(most) = zone.polyphony {
        let in_group = |it: &Voice| it.polyphony_group().is_some_and(|it| it.0 == group);
        pool.limit((offset, start), most, in_group, context);
    }
}

fn player_of(start: &VoiceStart) -> PlayerId {
    PlayerId {
        part: start.tag.part,
        owner: start.owner,
        group: start.group,
        instrument: start.instrument,
    }
}

fn slot_of(start: &VoiceStart) -> PatchSlot {
    player_of(start).slot().unwrap_or(PatchSlot::Bank)
}
