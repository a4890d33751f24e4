//! Checks and converts the plain numbers that the host passes for enums, flags and times.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use loop_audio::When;

use crate::status::{Failure, Outcome};

/// The moment at which a queued action happens.
#[repr(i32)]
#[expect(dead_code, reason = "only the host makes these")]
pub enum LwWhen {
    /// At once.
    Now = 0,
    /// On the next tick of the metronome.
    NextBeat = 1,
    /// On the first beat of the next bar.
    NextBar = 2,
    /// At the start of the next cycle.
    NextCycle = 3,
}

/// The source of a preset or a bank.
#[repr(i32)]
#[derive(Clone, Copy)]
pub enum LwSource {
    /// One of the library's built-ins, given by name.
    Builtin = 0,
    /// A file, given by path.
    File = 1,
    /// One of the engine's assets, given by the path under which `lw_asset_add` added it.
    Asset = 2,
}

pub fn choose<T: Copy>(what: &str, number: i32, choices: &[T]) -> Outcome<T> {
    let choice = usize::try_from(number).ok().and_then(|index| choices.get(index));
    let last = choices.len() - 1;
    let refusal = || Failure::refused(format!("{what} is from 0 to {last}, not {number}"));
    choice.copied().ok_or_else(refusal)
}

pub fn flag(number: i32) -> Outcome<bool> {
    choose("a flag", number, &[false, true])
}

pub fn when_of(number: i32) -> Outcome<When> {
    choose("an LwWhen", number, &[When::Now, When::NextBeat, When::NextBar, When::NextCycle])
}

pub fn source_of(number: i32) -> Outcome<LwSource> {
    choose("an LwSource", number, &[LwSource::Builtin, LwSource::File, LwSource::Asset])
}

pub fn narrow<T: TryFrom<u32>>(what: &str, number: u32) -> Outcome<T> {
    number.try_into().map_err(|_| Failure::refused(format!("{number} is too large for {what}")))
}

pub fn duration(seconds: f64) -> Outcome<Duration> {
    let duration = (0.0..=1e9).contains(&seconds).then(|| Duration::from_secs_f64(seconds));
    duration.ok_or(Failure::refused("a number of seconds is out of range"))
}

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

/// Converts a time from the host to an `Instant`. Returns `None` for 0, which means "now".
pub fn instant(time: f64) -> Outcome<Option<Instant>> {
    if time == 0.0 {
        return Ok(None);
    }
    let apart = duration(time.abs())?;
    let instant = if time > 0.0 { EPOCH.checked_add(apart) } else { EPOCH.checked_sub(apart) };
    instant.map(Some).ok_or(Failure::refused("a time is outside the system's clock"))
}

pub fn instant_or_now(time: f64) -> Outcome<Instant> {
    Ok(instant(time)?.unwrap_or_else(Instant::now))
}

pub fn seconds(time: Instant) -> f64 {
    time.duration_since(*EPOCH).as_secs_f64() - EPOCH.duration_since(time).as_secs_f64()
}

/// Returns the time in seconds on the monotonic clock that every `time` argument uses. It cannot
/// fail.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_time() -> f64 {
    // The result must never be 0, because a `time` of 0 means "now".
    EPOCH.elapsed().as_secs_f64().max(1e-9)
}
