//! What a zone can know of a note: whether it plays the note, and the amounts of its modulations.

use loop_core::{Key, Random};
use note_library::{ModSource, Modulation, Trigger, Zone};

use crate::prepared::Controllers;

/// The facts about a note. All but its pressure and its brightness are fixed when it starts.
#[derive(Clone, Copy, Debug)]
pub(super) struct NoteFacts {
    pub key: Key,
    pub velocity: f32,
    /// The key switch that the player had last pressed.
    pub switch: Option<Key>,
    /// How the note came about: `First`, `Legato` or `Release`.
    pub trigger: Trigger,
    pub seconds_held: f32,
    /// The seed of the note's random numbers.
    pub seed: u64,
    pub pressure: f32,
    pub brightness: f32,
}

/// The voices that count against each other in a limit on polyphony. Release voices are counted
/// apart, so that the end of one note never stops another that is still held.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PolyphonyGroup {
    number: u32,
    is_release: bool,
}

impl PolyphonyGroup {
    pub fn of(zone: &Zone) -> Self {
        Self { number: zone.polyphony_group, is_release: zone.trigger == Trigger::Release }
    }
}

impl NoteFacts {
    /// Returns whether the note meets a zone's conditions, apart from its keys, its velocities and
    /// its sequence.
    pub fn meets(&self, zone: &Zone, controllers: &Controllers) -> bool {
        let is_triggered = match zone.trigger {
            Trigger::Start => self.trigger != Trigger::Release,
            trigger => trigger == self.trigger,
        };
        let switch = self.switch.or(zone.default_switch);
        // A controller's value is rounded, so that whole-numbered ranges leave no gaps.
        let is_in_range = |(&number, &(low, high)): (&u8, &(f32, f32))| {
            (low.round()..=high.round()).contains(&(controllers.get(number, zone) * 127.0).round())
        };
        is_triggered
            && (zone.chance.0..zone.chance.1).contains(&self.random(0))
            && zone.switches.as_ref().is_none_or(|keys| switch.is_some_and(|it| keys.contains(&it)))
            && zone.when.iter().all(is_in_range)
    }

    /// Returns the amount of each of a zone's modulations. An LFO or an envelope counts as 1.
    pub fn amounts<'a>(
        &'a self,
        zone: &'a Zone,
        controllers: &'a Controllers,
    ) -> impl Iterator<Item = (&'a Modulation, f32)> {
        zone.modulations.iter().zip(1..).map(move |(modulation, number)| {
            let value = |source| match source {
                ModSource::Velocity => self.velocity,
                ModSource::Key => f32::from(self.key.get()) / 127.0,
                ModSource::KeysAbove(key) => f32::from(self.key.get()) - f32::from(key),
                ModSource::Controller(controller) => controllers.get(controller, zone),
                ModSource::Pressure => self.pressure,
                ModSource::Brightness => self.brightness,
                ModSource::Chance => self.random(number),
                ModSource::SecondsHeld => self.seconds_held,
                _ => 1.0,
            };
            let via = modulation.via.map_or(1.0, |via| modulation.via_curve.at(value(via)));
            (modulation, modulation.curve.at(value(modulation.from)) * via * modulation.depth)
        })
    }

    /// Returns one of the note's random numbers, from 0 up to but not including 1.
    fn random(&self, number: u64) -> f32 {
        Random::fraction(self.seed.wrapping_add(number))
    }
}
