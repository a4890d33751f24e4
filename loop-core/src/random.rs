//! The engine's only random number generator.

/// The SplitMix64 generator. It is written out here so that no update of a dependency can change
/// the music that a seed gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Random(u64);

impl Random {
    /// Makes a generator. The same seed gives the same numbers on every machine.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// Returns the first number that a generator with this seed gives. Use it where the number must
    /// depend only on a key or a counter, and not on how many numbers were drawn before.
    pub fn hash(seed: u64) -> u64 {
        Self(seed).next_u64()
    }

    /// Works like [`hash`](Self::hash), but gives a number from 0 up to but not including 1.
    #[inline]
    pub fn fraction(seed: u64) -> f32 {
        (Self::hash(seed) >> 40) as f32 / (1 << 24) as f32
    }

    /// Returns the next number.
    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// Returns one of the choices, which must not be empty.
    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[(self.next_u64() % choices.len() as u64) as usize]
    }

    /// Returns true `percent` times in a hundred.
    pub(crate) fn chance(&mut self, percent: u8) -> bool {
        self.next_u64() % 100 < percent.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEED: u64 = 1_234_567;
    const PUBLISHED: [u64; 4] = [
        6_457_827_717_110_365_317,
        3_203_168_211_198_807_973,
        9_817_491_932_198_370_423,
        4_593_380_528_125_082_431,
    ];

    #[test]
    fn the_numbers_are_those_of_splitmix64() {
        let mut random = Random::new(SEED);
        assert_eq!([(); 4].map(|()| random.next_u64()), PUBLISHED);
    }

    #[test]
    fn a_pick_among_ten_is_the_last_digit_of_the_number() {
        let mut random = Random::new(SEED);
        assert_eq!([(); 4].map(|()| random.pick(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9])), [7, 3, 3, 1]);
    }

    #[test]
    fn a_chance_comes_up_if_the_last_two_digits_are_below_it() {
        let chances = [0, 17, 18, 100].map(|percent| Random::new(SEED).chance(percent));
        assert_eq!(chances, [false, false, true, true]);
    }
}
