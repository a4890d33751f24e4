//! A soak test: many minutes of random commands. Each minute begins with a take whose notes are
//! counted, goes on with commands of any kind, and ends with a rest in which all must fall silent.
//!
//! Set `LOOPWOOD_SOAK_MINUTES=1440` to simulate a day, and `LOOPWOOD_SOAK_SEED` for a different
//! run.

mod commands;
mod ledger;
mod output;
mod player;

use std::{env, fs};

use self::{commands::COMMANDS, ledger::Ledger, player::Player};
use crate::child;

/// This rate comes to ten million commands a day.
const COMMANDS_A_MINUTE: u64 = 6945;
/// The second of each minute at which the rest begins.
const REST: f64 = 36.0;

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().expect(name))
}

/// Returns the size of the process's data segment. Resident memory would be a poor measure, because
/// it creeps up for hours as the pages of the queues are first used.
fn allocated_megabytes() -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmData:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
}

#[test]
fn random_commands_leave_no_stuck_voice_lost_recording_bad_sample_or_leak() {
    // Run in a child process, because other tests would add to the measured memory.
    if !child::is_child() {
        return child::assert_passes(&mut child::command(&["sh"], ""));
    }
    let minutes = setting("LOOPWOOD_SOAK_MINUTES", 20);
    let mut player = Player::new(setting("LOOPWOOD_SOAK_SEED", 1));
    let mut ledger = Ledger::default();
    let mut memory = vec![];
    for minute in 0..minutes {
        let start = 60.0 * minute as f64;
        ledger.record_counted_take(&mut player);
        player.give_commands_until(COMMANDS_A_MINUTE * (minute + 1), start + REST);
        player.release_everything();
        player.output.assert_silent_at(start + 60.0);
        ledger.assert_kept_in(&player.looper.song_file());
        // Opening clears the undo history, which would hide a leak, so it is done only once.
        ledger.assert_saved(&player.looper, minute == 1);
        memory.push(allocated_megabytes());
        if minute % 60 == 59 {
            eprintln!("hour {}: {:.1} MB", minute / 60 + 1, allocated_megabytes());
        }
    }

    let undone = player.undo_everything();
    let (stats, output) = (player.engine.stats(), &player.output);
    // The undo history is full after the first quarter of the run, so memory should then be steady.
    let warm_from = minutes / 4;
    let warm = &memory[warm_from as usize..];
    let (settled, most) = (warm[0], warm.iter().copied().fold(0.0, f64::max));
    eprintln!("{minutes} minutes, {} commands, {} refused", player.commands, player.refused);
    eprintln!("{} floods met a full queue {} times", player.floods, stats.dropped_commands);
    eprintln!("{} notes counted in {minutes} takes; {} takes in all", ledger.notes, output.takes);
    eprintln!("{} notes sounded; a stalled reader missed {} events", output.notes, output.missed());
    eprintln!("{settled:.1} MB once warm, {most:.1} MB at most, {undone} steps of undo");

    assert_eq!(player.lost, []);
    assert_eq!(stats.unrecorded_notes, 0);
    assert!(stats.dropped_commands > 0 && output.missed() > 0 && output.peak > 0.5);
    assert!(undone > 1900, "the undo history never filled");
    assert!(most < settled + 4.0, "memory grew");
    for (command, accepted) in COMMANDS.iter().zip(&player.accepted) {
        assert!(*accepted > 0, "{} never went through", command.name);
    }
}
