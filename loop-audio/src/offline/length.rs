//! Works out how much longer the loop will play after a script's last step.

use loop_core::When;

use crate::{action::Action, handles::Looper};

/// Returns the number of cycles left in the arrangement, including the current cycle. With no
/// arrangement, returns 1.
pub(super) fn cycles_left(looper: &Looper) -> u32 {
    let arranged = u64::from(looper.song().arrangement().cycles());
    let rest = looper.arrangement_progress().map(|played| arranged - played % arranged);
    // A queued switch or arrangement is part of the script too, so it must be heard.
    let queued = looper.queued().into_iter().find_map(|(when, action)| {
        let cycles = match action {
            Action::FollowArrangement if arranged > 0 => arranged,
            Action::Switch(_) => 1,
            _ => return None,
        };
        Some(cycles + u64::from(when == When::NextCycle))
    });
    queued.or(rest).unwrap_or(1) as u32
}

/// Returns the time until a playing loop has played `cycles`, counting the current one. With `None`,
/// it counts those that are [left](cycles_left).
pub(super) fn seconds_left(looper: &Looper, cycles: Option<u32>) -> f64 {
    let (song, cycles) = (looper.song(), cycles.unwrap_or_else(|| cycles_left(looper)));
    let length = song.section(&looper.section()).map(|it| it.cycle().length()).unwrap_or_default();
    let cycle = song.tempo.seconds_in(length);
    let later = match looper.queued().is_empty() {
        true => seconds_of_cycles(looper, cycles),
        false => cycle * f64::from(cycles.saturating_sub(1)),
    };
    (1.0 - looper.rendered_t()) * cycle + later
}

/// Returns the shortest time that a playing loop can take to stop after `cycles`. The current cycle
/// may be almost over, so it is not counted.
pub(super) fn seconds_of_cycles(looper: &Looper, cycles: u32) -> f64 {
    if !looper.queued().is_empty() {
        // A queued action may stop the loop, switch the section or change the tempo.
        return 0.0;
    }
    let song = looper.song();
    let seconds = |section: &str| {
        song.section(section).map_or(0.0, |section| song.tempo.seconds_in(section.cycle().length()))
    };
    let Some(played) = looper.arrangement_progress() else {
        return seconds(&looper.section()) * f64::from(cycles.saturating_sub(1));
    };

    let arrangement = song.arrangement();
    let within_pass = |mut left: u64| -> f64 {
        let step_seconds = arrangement.steps.iter().map(|(section, repeats)| {
            let taken = left.min((*repeats).into());
            left -= taken;
            seconds(section) * taken as f64
        });
        step_seconds.sum()
    };
    let pass = u64::from(arrangement.cycles());
    let since_start = |cycles: u64| {
        let passes = if arrangement.repeat { cycles / pass } else { 0 };
        passes as f64 * within_pass(pass) + within_pass(cycles - passes * pass)
    };
    since_start(played + u64::from(cycles)) - since_start(played + 1)
}
