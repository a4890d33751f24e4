/// SplitMix64, written out so that a seed's music never changes with a dependency.
pub(super) struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[(self.roll() % choices.len() as u64) as usize]
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.roll() % 100 < percent.into()
    }

    fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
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
    fn the_rolls_are_those_of_splitmix64() {
        let mut dice = Dice::new(SEED);
        assert_eq!([(); 4].map(|()| dice.roll()), PUBLISHED);
    }

    #[test]
    fn a_pick_among_ten_is_the_last_digit_of_the_roll() {
        let mut dice = Dice::new(SEED);
        assert_eq!([(); 4].map(|()| dice.pick(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9])), [7, 3, 3, 1]);
    }

    #[test]
    fn a_chance_comes_up_if_the_last_two_digits_are_below_it() {
        let chances = [0, 17, 18, 100].map(|percent| Dice::new(SEED).chance(percent));
        assert_eq!(chances, [false, false, true, true]);
    }
}
