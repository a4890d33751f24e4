use super::{Bpm, Frames, Moment, Ticks};

/// The number of subdivisions of a tick that the anchor stores, so that rounding errors do not
/// accumulate over tempo changes.
const FINE: i128 = Moment::PER_FRAME as i128;
/// The tempo is stored in billionths of a BPM. An error of one billionth adds up to only a fiftieth
/// of a frame in a day.
const TEMPO_SCALE: f64 = 1e9;

/// Converts between the output's time and musical time.
///
/// The clock runs whether or not the loop plays. Every conversion starts from one anchor point and
/// rounds once, so no error accumulates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    anchor: Moment,
    fine_ticks_at_anchor: i128,
    tempo: Bpm,
    /// The number of ticks in [`TEMPO_SCALE`] seconds.
    ticks: i64,
    rate: u32,
}

impl Clock {
    pub fn new(tempo: Bpm, rate: u32) -> Self {
        let ticks = scaled_ticks(tempo.get());
        Self { anchor: Moment(0), fine_ticks_at_anchor: 0, tempo, ticks, rate }
    }

    pub fn tempo(&self) -> Bpm {
        self.tempo
    }

    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// Returns a clock that continues from `moment` at another tempo.
    pub fn with_tempo(&self, moment: Moment, tempo: Bpm) -> Self {
        let fine_ticks_at_anchor = self.fine_ticks_at(moment);
        Self { anchor: moment, fine_ticks_at_anchor, ..Self::new(tempo, self.rate) }
    }

    /// Returns the clock's speed as a multiple of its tempo. It is 1 unless the clock is slewing.
    pub fn speed(&self) -> f64 {
        self.ticks as f64 / scaled_ticks(self.tempo.get()) as f64
    }

    /// Returns a clock that continues from `moment` at a multiple of its tempo.
    pub fn with_speed(&self, moment: Moment, speed: f64) -> Self {
        Self {
            ticks: scaled_ticks(self.tempo.get() * speed),
            ..self.with_tempo(moment, self.tempo)
        }
    }

    /// Returns a clock that continues from `moment` at another frame rate.
    pub fn with_rate(&self, moment: Moment, rate: u32) -> Self {
        Self { rate, ..self.with_tempo(moment, self.tempo) }
    }

    /// Returns a clock with the same tempo, on which `tick` falls exactly at `moment`.
    pub fn aligned(&self, moment: Moment, tick: Ticks) -> Self {
        Self { anchor: moment, fine_ticks_at_anchor: i128::from(tick.0) * FINE, ..*self }
    }

    pub fn nearest_tick(&self, moment: Moment) -> Ticks {
        Ticks((self.fine_ticks_at(moment) + FINE / 2).div_euclid(FINE) as i64)
    }

    pub fn moment_of(&self, tick: Ticks) -> Moment {
        let (ticks, frames) = self.ticks_per_frames();
        let fine_ticks = i128::from(tick.0) * FINE - self.fine_ticks_at_anchor;
        Moment(self.anchor.0 + (fine_ticks * frames).div_euclid(ticks) as i64)
    }

    /// Returns the first tick that sounds on `frame` or later.
    pub fn first_tick_of(&self, frame: Frames) -> Ticks {
        let (ticks, frames) = self.ticks_per_frames();
        let since_anchor = Moment::from(frame).0 - Moment::PER_FRAME / 2 - self.anchor.0;
        let scaled = self.fine_ticks_at_anchor * frames + i128::from(since_anchor) * ticks;
        Ticks(-(-scaled).div_euclid(frames * FINE) as i64)
    }

    fn fine_ticks_at(&self, moment: Moment) -> i128 {
        let (ticks, frames) = self.ticks_per_frames();
        let since_anchor = i128::from(moment.0) - i128::from(self.anchor.0);
        self.fine_ticks_at_anchor + (since_anchor * ticks).div_euclid(frames)
    }

    /// Returns the speed in ticks per frame, as an exact numerator and denominator.
    fn ticks_per_frames(&self) -> (i128, i128) {
        (self.ticks.into(), i128::from(self.rate) * TEMPO_SCALE as i128)
    }
}

/// Returns the number of ticks in [`TEMPO_SCALE`] seconds.
fn scaled_ticks(bpm: f64) -> i64 {
    (bpm * TEMPO_SCALE).round() as i64 * (Ticks::QUARTER.0 / 60)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bpm(value: f64) -> Bpm {
        Bpm::new(value).unwrap()
    }

    #[test]
    fn a_beat_after_a_year_is_on_its_frame() {
        let clock = Clock::new(bpm(130.0), 44_100);
        let beats = 130 * 60 * 24 * 365;
        let frame = clock.moment_of(Ticks::QUARTER * beats).nearest_frame();
        assert_eq!(frame, Frames(44_100 * 3600 * 24 * 365));
    }

    #[test]
    fn every_tick_belongs_to_exactly_one_frame() {
        for tempo in [1.0, 97.3, 999.0] {
            let clock = Clock::new(bpm(120.0), 48_000).with_tempo(Moment(12_345), bpm(tempo));
            for frame in (1..5000).map(Frames) {
                let first = clock.first_tick_of(frame);
                assert!(clock.moment_of(first).nearest_frame() >= frame);
                assert!(clock.moment_of(first - Ticks(1)).nearest_frame() < frame);
            }
        }
    }

    #[test]
    fn a_hundred_thousand_tempo_changes_do_not_drift() {
        let mut clock = Clock::new(bpm(100.0), 48_000);
        for step in 0..100_000 {
            let tempo = if step % 2 == 0 { 100.0 } else { 140.0 };
            clock = clock.with_tempo(Frames(step * 7).into(), bpm(tempo));
        }
        let quarters = clock.nearest_tick(Frames(700_000).into()).quarters();
        assert!((quarters - 700_000.0 / 24_000.0).abs() < 1e-5, "{quarters}");
    }

    #[test]
    fn a_moment_has_the_nearest_tick() {
        // A frame is 26.88 ticks.
        let clock = Clock::new(bpm(120.0), 48_000);
        let ticks =
            [-1.0, 1.0, 4.0, 5.0].map(|frames| clock.nearest_tick(Moment::from_frames(frames)).0);
        assert_eq!(ticks, [-27, 27, 108, 134]);
    }

    #[test]
    fn a_new_tempo_or_rate_goes_on_from_the_same_beat() {
        // The change is on beat 2, and each beat before it lasts 24,000 frames.
        let (clock, change) = (Clock::new(bpm(120.0), 48_000), Frames(48_000).into());
        let slower = clock.with_tempo(change, bpm(90.0));
        assert_eq!(slower.moment_of(Ticks::QUARTER * 3), Frames(48_000 + 32_000).into());
        let coarser = slower.with_rate(change, 30_000);
        assert_eq!(coarser.moment_of(Ticks::QUARTER * 3), Frames(48_000 + 20_000).into());
        assert_eq!((coarser.tempo(), coarser.rate()), (bpm(90.0), 30_000));
    }

    #[test]
    fn aligning_moves_the_beats_and_keeps_the_tempo() {
        let clock = Clock::new(bpm(120.0), 48_000).aligned(Frames(1000).into(), Ticks::QUARTER * 5);
        assert_eq!(clock.moment_of(Ticks::QUARTER * 6), Frames(25_000).into());
    }
}
