use std::ops::RangeInclusive;

use loop_core::Key;
use note_library::Zone;

/// Finds the zones that cover a key and a velocity, without testing the zones one by one.
pub(crate) struct ZoneIndex {
    /// One page for every 64 zones. A page holds a bit mask of the zones that cover each key, and a
    /// bit mask of the zones that cover each velocity.
    pages: Box<[[[u64; 128]; 2]]>,
}

impl ZoneIndex {
    pub fn new(zones: &[Zone]) -> Self {
        let page = |zones: &[Zone]| {
            let keys = |zone: &Zone| zone.keys.start().get()..=zone.keys.end().get();
            [
                covering(zones.iter().map(keys)),
                covering(zones.iter().map(|it| it.velocities.clone())),
            ]
        };
        Self { pages: zones.chunks(64).map(page).collect() }
    }

    /// Returns the indices of the matching zones, in the preset's order. `velocity` is a MIDI
    /// velocity, up to 127, or `None` for any.
    #[inline]
    pub fn zones_for(&self, key: Key, velocity: Option<u8>) -> impl Iterator<Item = usize> {
        self.pages.iter().enumerate().flat_map(move |(page, [keys, velocities])| {
            let mut both = keys[usize::from(key.get())]
                & velocity.map_or(u64::MAX, |it| velocities[usize::from(it)]);
            std::iter::from_fn(move || {
                let bit = both.trailing_zeros() as usize;
                both &= both.checked_sub(1)?;
                Some(64 * page + bit)
            })
        })
    }
}

/// Returns a mask for each MIDI value, in which bit `i` is set if range `i` contains the value.
fn covering(ranges: impl Iterator<Item = RangeInclusive<u8>>) -> [u64; 128] {
    let mut table = [0; 128];
    for (bit, range) in ranges.enumerate() {
        range
            .take_while(|&value| value < 128)
            .for_each(|value| table[usize::from(value)] |= 1 << bit);
    }
    table
}

#[cfg(test)]
mod tests {
    use note_library::Preset;

    use super::*;

    #[test]
    fn a_note_finds_exactly_the_zones_that_cover_it() {
        let model = Preset::builtin("triangle").unwrap().zones()[0].clone();
        let key = |number| Key::new(number).unwrap();
        let zone = |i: u8| {
            model.clone().with(|it| {
                (it.keys, it.velocities) =
                    (key(i % 100)..=key(i % 100 + i % 29), i % 7 * 18..=i % 7 * 18 + i % 90)
            })
        };
        let zones: Vec<_> = (0..200).map(zone).collect();
        let index = ZoneIndex::new(&zones);
        for (key, velocity) in (0..128).flat_map(|n| [1, 18, 64, 127].map(|it| (key(n), it))) {
            let covers = |&i: &usize| {
                zones[i].keys.contains(&key) && zones[i].velocities.contains(&velocity)
            };
            assert!(
                index.zones_for(key, Some(velocity)).eq((0..200).filter(covers)),
                "{key:?} {velocity}"
            );
        }
    }
}
