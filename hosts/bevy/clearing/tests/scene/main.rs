//! Plays the real program, on an X server and an OpenXR runtime that `scripts/test-scene` starts.

mod clearing;
mod monado;

use std::{fs, process::Command};

use clearing::{Clearing, RATE};
use monado::{Hand, Monado};

/// General MIDI's snare drum.
const SNARE: &str = "38";
/// One bar of 4/4 at 120 BPM.
const CYCLE: usize = 2 * RATE;

#[test]
#[ignore = "needs Monado: run scripts/test-scene"]
fn in_a_headset_one_hand_presses_record_and_the_other_loops_a_drum() {
    let mut monado = Monado::connect();
    let mut clearing = Clearing::start(monado::program(), 180);
    assert_ne!(clearing.find("xr"), ["Unavailable"], "it fell back to the window");
    clearing.find("xr Running");

    monado.tap(&mut clearing, Hand::Left, "Record");
    monado.tap(&mut clearing, Hand::Right, "snare");

    assert_snare_loops(&mut clearing);
    assert_eq!(clearing.all("touch"), [["Record", "left"], ["snare", "right"]]);
    assert_eq!(clearing.all("xr").last().unwrap(), &["Running"]);
    let printed = clearing.printed();
    let pulsed: Vec<_> =
        printed.lines().filter_map(|line| Some(line.split_once("pulsed the ")?.1)).collect();
    assert_eq!(pulsed, ["left controller", "right controller"]);
    assert_poses_are_timed_by_the_runtime(&printed);
}

fn assert_poses_are_timed_by_the_runtime(printed: &str) {
    assert!(!printed.contains("estimated"), "the runtime's clock was not read");
    let lead = |line: &str| line.split_once("poses hold ")?.1.split_once(' ')?.0.parse().ok();
    let mut leads: Vec<i64> = printed.lines().filter_map(lead).collect();
    leads.sort();
    let [least, median, most] = [0, leads.len() / 2, leads.len() - 1].map(|at| leads[at] / 1000);
    println!("poses lead by {least} to {most} us, and {median} us in the median frame");
    // A busy machine can make any one frame late, but not all of them.
    assert!(most > 0, "no pose is ahead of its frame's start");
    // If two clocks were mixed up, they would differ by the machine's uptime.
    assert!(median.abs() < 10_000_000, "the display time is on another clock");
}

#[test]
#[ignore = "needs an X server: run scripts/test-scene"]
fn without_a_headset_clicks_press_record_and_loop_a_drum() {
    let mut program = Command::new(clearing::PROGRAM);
    program.env("XR_RUNTIME_JSON", "no-runtime.json");
    let mut clearing = Clearing::start(program, 180);
    assert_eq!(clearing.find("xr"), ["Unavailable"]);

    click(&mut clearing, "Record");
    click(&mut clearing, "snare");

    assert_snare_loops(&mut clearing);
    assert_eq!(clearing.all("touch"), [["Record", "desk"], ["snare", "desk"]]);
}

#[test]
#[ignore = "needs an X server: run scripts/test-scene"]
fn a_take_in_progress_is_there_again_after_the_program_is_killed() {
    let folder = tempfile::tempdir().unwrap();
    let song = folder.path().join("mine.ron");
    let start = || {
        let mut program = Command::new(clearing::PROGRAM);
        program.args(["--flat", "--song"]).arg(&song);
        Clearing::start(program, 180)
    };
    let mut killed = start();
    // The pause keeps the take from ending.
    for name in ["Record", "snare", "Pause"] {
        click(&mut killed, name);
    }
    killed.wait_until("save", |_| fs::read_to_string(&song).ok().filter(|it| it.contains("snare")));
    assert!(killed.all("recording").is_empty(), "the take has ended");
    drop(killed);

    let mut clearing = start();
    assert_eq!(clearing.find("recording")[1..], [SNARE]);
    click(&mut clearing, "Play");
    clearing.find(&format!("replayed kit {SNARE}"));
}

fn click(clearing: &mut Clearing, name: &str) {
    let [x, y] = clearing.surface(name).pixel;
    // With no window manager, the window is at the screen's corner.
    xdotool(&["mousemove", &x.to_string(), &y.to_string()]);
    clearing.wait_frames(3);
    xdotool(&["click", "1"]);
    clearing.find(&format!("touch {name}"));
}

fn xdotool(arguments: &[&str]) {
    assert!(Command::new("xdotool").args(arguments).status().unwrap().success());
}

fn assert_snare_loops(clearing: &mut Clearing) {
    assert_eq!(clearing.find("recording")[1..], [SNARE]);
    let [live, replayed] = ["live", "replayed"]
        .map(|source| clearing.find(&format!("{source} kit {SNARE}"))[0].parse::<usize>().unwrap());
    // A stroke is recorded at the moment it hit, which is up to two video frames before it is
    // heard.
    let expected = live + CYCLE - RATE / 10..=live + CYCLE + 1;
    assert!(expected.contains(&replayed), "played at {live}, replayed at {replayed}");

    clearing.wait_frames(3);
    let audio = clearing.audio();
    let window = RATE / 50;
    let level = |from: usize| {
        let samples = &audio[2 * from..2 * (from + window)];
        (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt()
    };
    let (ambience, drum) = (level(replayed - window), level(replayed));
    println!("live at {live}, replayed at {replayed} with {drum} over {ambience} RMS");
    assert!(ambience > 1e-5, "no ambient scheme plays");
    assert!(drum > 4.0 * ambience, "the replayed drum is not heard");
    assert!((0.5..2.0).contains(&(drum / level(live))), "it is not as loud as it was played");
}
