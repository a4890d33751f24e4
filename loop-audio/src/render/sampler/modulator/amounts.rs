use note_library::{ModTarget, Zone};

/// The greatest factor that modulations can give a gain. It keeps their product finite.
const MAX_GAIN: f32 = 1024.0;

/// The place of a target among the [`Amounts`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Slot(u8);

impl Slot {
    pub const GAIN: Self = Self(0);
    pub const VOLUME: Self = Self(1);
    pub const PAN: Self = Self(2);
    pub const PITCH: Self = Self(3);
    pub const WIDTH: Self = Self(4);
    /// The first of three slots for each filter: its cutoff, its resonance and its gain.
    const FILTERS: u8 = 5;

    /// Returns the slot as a set of slots, with one bit for each.
    pub const fn bit(self) -> u32 {
        1 << self.0
    }

    /// Returns a target's slot, or `None` if the target cannot move while a note sounds.
    pub fn of(target: ModTarget) -> Option<Self> {
        let of_filter = |number: u8, part| Self(Self::FILTERS + 3 * (number - 1) + part);
        Some(match target {
            ModTarget::Gain => Self::GAIN,
            ModTarget::Volume => Self::VOLUME,
            ModTarget::Pan => Self::PAN,
            ModTarget::Width => Self::WIDTH,
            ModTarget::Pitch => Self::PITCH,
            ModTarget::Cutoff(number) => of_filter(number, 0),
            ModTarget::Resonance(number) => of_filter(number, 1),
            ModTarget::FilterGain(number) => of_filter(number, 2),
            _ => return None,
        })
    }
}

/// The value of each target that can move while a note sounds, in the target's unit.
#[derive(Clone, Copy)]
pub(super) struct Amounts([f32; Slot::FILTERS as usize + 3 * Zone::MAX_FILTERS]);

impl Amounts {
    /// Returns the values that a zone has with no modulation. A cutoff is in cents above 1 Hz.
    pub fn of(zone: &Zone) -> Self {
        let mut amounts = Self([0.0; _]);
        let (levels, filters) = amounts.0.split_at_mut(Slot::FILTERS.into());
        levels.copy_from_slice(&[zone.gain, 0.0, zone.pan.get(), 0.0, zone.width]);
        for (slots, filter) in filters.as_chunks_mut().0.iter_mut().zip(&zone.filters) {
            *slots = [1200.0 * filter.cutoff.log2(), filter.resonance, filter.gain];
        }
        amounts
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> f32 {
        self.0[usize::from(slot.0)]
    }

    /// Returns a slot's value, and resets it to 1 for the gain or to 0 for any other.
    pub fn take(&mut self, slot: Slot) -> f32 {
        std::mem::replace(&mut self.0[usize::from(slot.0)], f32::from(slot == Slot::GAIN))
    }

    /// Returns each filter's cutoff, resonance and gain.
    #[inline(always)]
    pub fn filters(&self) -> &[[f32; 3]] {
        self.0[Slot::FILTERS.into()..].as_chunks().0
    }

    /// Multiplies a gain by a modulation's amount, or adds the amount to any other target.
    #[inline(always)]
    pub fn modulate(&mut self, slot: Slot, amount: f32) {
        let Some(value) = self.0.get_mut(usize::from(slot.0)) else { return };
        *value = match slot {
            Slot::GAIN => (*value * amount).clamp(-MAX_GAIN, MAX_GAIN),
            _ => *value + amount,
        };
    }
}
