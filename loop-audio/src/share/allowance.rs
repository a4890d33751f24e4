/// A token bucket, which limits how often something may happen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Allowance {
    each_second: f64,
    most: f64,
    left: f64,
    /// The time of the last refill, in seconds.
    refilled: f64,
}

impl Allowance {
    /// Makes a full allowance, which can save up `seconds` of its rate for a burst.
    pub fn new(each_second: f64, seconds: f64) -> Self {
        let most = each_second * seconds;
        Self { each_second, most, left: most, refilled: 0.0 }
    }

    /// Spends an amount and returns true, unless there is not that much left.
    pub fn spend(&mut self, amount: usize, now: f64) -> bool {
        let elapsed = (now - self.refilled).max(0.0);
        self.left = (self.left + elapsed * self.each_second).min(self.most);
        self.refilled += elapsed;
        let is_enough = amount as f64 <= self.left;
        self.left -= if is_enough { amount as f64 } else { 0.0 };
        is_enough
    }
}
