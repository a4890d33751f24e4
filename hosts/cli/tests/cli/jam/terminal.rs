use std::{env, process::Command};

use crate::jam::{SONG, keys_of, tmux::Tmux};

/// No input makes the program panic, so a test takes over the terminal with the same code.
#[path = "../../../src/jam/terminal.rs"]
#[allow(dead_code)]
mod source;

const RESTORED: (&str, &str) = ("#{alternate_on} #{cursor_flag}", "0 1");

#[test]
fn without_a_terminal_it_says_so() {
    let output = Command::new(env!("CARGO_BIN_EXE_loopwood")).arg("jam").output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &[][..]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("jam needs a terminal"));
}

#[test]
#[ignore = "needs tmux"]
fn a_panic_restores_the_terminal() {
    if env::var_os("LOOPWOOD_TEST_PANIC").is_some() {
        let mut terminal = source::Terminal::open().unwrap();
        terminal.draw(|_| {}).unwrap();
        panic!("on purpose");
    }
    let (tmux, tests) = (Tmux::new(), env::current_exe().unwrap());
    let arguments = "--ignored --nocapture a_panic_restores";
    let script = format!("RUST_BACKTRACE=0 LOOPWOOD_TEST_PANIC=1 exec {tests:?} {arguments}");
    let pane = tmux.shell(&script);
    pane.sees("exit 101, cooked").sees("on purpose");
    assert_eq!(pane.shows(RESTORED.0), RESTORED.1);
}

#[test]
#[ignore = "needs tmux"]
fn a_signal_restores_the_terminal_and_keeps_the_take_in_progress() {
    for signal in ["TERM", "HUP"] {
        let tmux = Tmux::new();
        let jam = tmux.jam("");
        // The key is pressed first, so the lane is named after the keyboard even if the drum falls
        // on the same tick.
        jam.sees("press Space").press("Space a z").sees("1 triangle");
        jam.signal(signal).sees("exit 0, cooked");
        assert_eq!(jam.shows(RESTORED.0), RESTORED.1);
        assert_eq!(keys_of(&tmux.unsaved()[0]), [[36, 60]]);
    }
}

#[test]
#[ignore = "needs tmux"]
fn it_plays_on_at_any_size() {
    let tmux = Tmux::new();
    tmux.write("song.ron", SONG);
    let jam = tmux.jam("song.ron");
    jam.sees("1 beat").press("Enter").sees("PLAYING");
    for (width, height) in [(40, 16), (300, 100), (41, 60), (200, 16)] {
        jam.resize(1, 1).resize(20, 3).sees("Too small");
        jam.resize(width, height).sees("1 beat").sees("▼");
    }
    jam.quits();
}

#[test]
#[ignore = "needs tmux"]
fn names_cannot_steer_the_terminal() {
    let tmux = Tmux::new();
    let title = r"\u{1b}]2;X\u{7}\u{202e}";
    let song = SONG.replace("verse", title).replace("beat", title).replace("drums", title);
    tmux.write("song.ron", &song);
    let jam = tmux.jam("song.ron");
    jam.sees("[1 ]2;").sees("›1 ]2;");
    assert_ne!(jam.shows("#{pane_title}"), "X");
    assert!(!jam.screen().contains('\u{202e}'));
}
