//! The game's clock, as the engine sees it.

use std::{
    ops::{Add, Sub},
    sync::{
        OnceLock,
        atomic::{AtomicI64, Ordering},
    },
    time::{Duration, Instant},
};

/// A time on the game's clock, in nanoseconds from an origin that the [`ClockSource`] chooses.
///
/// Every call that takes a time also takes an [`Instant`], which converts to the time of the
/// default [`SystemClock`]. If you give the engine another clock, pass it that clock's times
/// instead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HostTime(pub i64);

impl HostTime {
    /// Returns the time that is this many seconds after the clock's origin.
    pub fn from_seconds(seconds: f64) -> Self {
        Self::default().plus_seconds(seconds)
    }

    /// Returns the seconds from `earlier` to this time. They are negative if `earlier` is later.
    pub fn seconds_since(self, earlier: Self) -> f64 {
        self.0.saturating_sub(earlier.0) as f64 / 1e9
    }

    /// Returns the time from `earlier` to this time, or zero if `earlier` is later.
    pub fn duration_since(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(earlier.0).max(0) as u64)
    }

    pub(crate) fn plus_seconds(self, seconds: f64) -> Self {
        Self(self.0.saturating_add((seconds * 1e9).round() as i64))
    }
}

impl Add<Duration> for HostTime {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(nanoseconds(duration)))
    }
}

impl Sub<Duration> for HostTime {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(nanoseconds(duration)))
    }
}

fn nanoseconds(duration: Duration) -> i64 {
    duration.as_nanos().try_into().unwrap_or(i64::MAX)
}

/// The clock from which an engine reads the time. Give one to
/// [`Engine::with_clock`](crate::Engine::with_clock) where there is no [`Instant`], as in a
/// browser, or where the game keeps time by another clock.
///
/// ```
/// use std::{
///     sync::{Arc, atomic::{AtomicI64, Ordering::Relaxed}},
///     time::Duration,
/// };
///
/// use loop_audio::{ClockSource, Config, Engine, HostTime};
///
/// #[derive(Default)]
/// struct GameClock(AtomicI64);
///
/// impl ClockSource for GameClock {
///     fn now(&self) -> HostTime {
///         HostTime(self.0.load(Relaxed))
///     }
/// }
///
/// let clock = Arc::new(GameClock::default());
/// let (engine, mut renderer) = Engine::with_clock(Config::default(), clock.clone())?;
/// let looper = engine.looper();
/// looper.play()?;
/// renderer.render_timed(&mut [0.0; 2 * 48_000], clock.now(), Duration::ZERO);
///
/// // Half a second later on that clock, the player is an eighth of the way through the cycle.
/// clock.0.store(500_000_000, Relaxed);
/// assert_eq!(looper.t(), 0.125);
/// # Ok::<(), loop_audio::Error>(())
/// ```
pub trait ClockSource: Send + Sync {
    /// Returns the time now. The audio thread calls this too, so it must not lock, wait or
    /// allocate. The time must never go backwards.
    ///
    /// While an output plays, the clock must run in real time and be finer than a millisecond,
    /// because it also times the callbacks and paces an output that has no device. A clock that
    /// the game steps suits only a game that renders the sound itself.
    fn now(&self) -> HostTime;

    /// Converts one of this clock's times to an [`Instant`], for the `heard_at` of events. By
    /// default there is no such conversion.
    fn instant_at(&self, _time: HostTime) -> Option<Instant> {
        None
    }
}

/// The default [`ClockSource`]: the system's monotonic clock, which is the clock of [`Instant`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SystemClock;

impl SystemClock {
    /// Returns the instant that is time 0. The first call in the process fixes it.
    pub(crate) fn origin() -> Instant {
        static ORIGIN: OnceLock<Instant> = OnceLock::new();
        *ORIGIN.get_or_init(Instant::now)
    }
}

impl ClockSource for SystemClock {
    fn now(&self) -> HostTime {
        Instant::now().into()
    }

    fn instant_at(&self, time: HostTime) -> Option<Instant> {
        let distance = Duration::from_nanos(time.0.unsigned_abs());
        if time.0 < 0 {
            Self::origin().checked_sub(distance)
        } else {
            Self::origin().checked_add(distance)
        }
    }
}

/// The clock of an offline engine, which shows how much has been rendered.
///
/// It starts a century after the system's clock. A game may also pass an offline engine the
/// system's times, and those must be told apart, because they say nothing about its output.
#[derive(Debug, Default)]
pub(crate) struct VirtualClock(AtomicI64);

impl VirtualClock {
    const START: HostTime = HostTime(100 * 365 * 86_400 * 1_000_000_000);

    pub fn set(&self, seconds: f64) {
        self.0.store(HostTime::from_seconds(seconds).0, Ordering::Relaxed);
    }

    /// Returns whether a time is on this clock rather than the system's.
    pub fn owns(time: HostTime) -> bool {
        time.0 > Self::START.0 / 2
    }

    /// Returns the seconds of output before a time on this clock.
    pub fn seconds_at(time: HostTime) -> f64 {
        time.seconds_since(Self::START)
    }
}

impl ClockSource for VirtualClock {
    fn now(&self) -> HostTime {
        HostTime(Self::START.0 + self.0.load(Ordering::Relaxed))
    }
}

impl From<Instant> for HostTime {
    fn from(instant: Instant) -> Self {
        let origin = SystemClock::origin();
        match instant.checked_duration_since(origin) {
            Some(after) => Self::default() + after,
            None => Self::default() - origin.duration_since(instant),
        }
    }
}
