//! Signals that come while a command writes.

use std::{
    fs,
    process::{Child, Command, Stdio},
    time::Duration,
};

use crate::{Folder, assert_says};

/// A render that blocks once its outputs are staged, since nothing reads the pipe.
const BLOCKED_RENDER: &str = "render song.ron --stems new/stems --save old.ron --events pipe";

fn folder_with_a_pipe() -> Folder {
    let folder = Folder::new();
    folder.write("old.ron", "old");
    assert!(Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    folder
}

/// Starts a command with an option of `env` that sets how it inherits signals.
fn start(folder: &Folder, signals: &str, line: &str) -> Child {
    let mut command = Command::new("env");
    command.args([signals, env!("CARGO_BIN_EXE_loopwood")]).args(line.split(' '));
    command.current_dir(folder.path("")).stderr(Stdio::null()).spawn().unwrap()
}

fn wait_for_a_stage(folder: &Folder, child: &mut Child) {
    while !folder.names().iter().any(|name| name.starts_with(".loopwood")) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(1));
    }
}

fn send(signals: &[&str], child: &Child) {
    let line = signals.iter().map(|signal| format!("kill -{signal} {};", child.id()));
    Command::new("sh").args(["-c", &line.collect::<String>()]).output().unwrap();
}

#[track_caller]
fn assert_leaves_nothing(folder: &Folder, line: &str, signals: &[&str]) {
    let before = folder.names();
    let mut child = start(folder, "--default-signal", line);
    wait_for_a_stage(folder, &mut child);
    send(signals, &child);
    assert_eq!(child.wait().unwrap().code(), Some(1), "{line} on {signals:?}");
    assert_eq!((folder.names(), folder.text("old.ron")), (before, "old".into()));
}

#[test]
fn every_signal_that_ends_a_render_leaves_nothing_behind() {
    let folder = folder_with_a_pipe();
    for signal in ["HUP", "INT", "QUIT", "TERM", "ALRM", "USR1", "USR2", "XCPU"] {
        assert_leaves_nothing(&folder, BLOCKED_RENDER, &[signal]);
    }
}

/// Signals do come in pairs. `timeout` signals both a command and its process group, and a terminal
/// and its shell both send a hang-up.
#[test]
fn a_second_signal_does_not_cut_the_cleanup_short() {
    let line = "render song.ron --events out.jsonl --cycles 200000";
    assert_leaves_nothing(&folder_with_a_pipe(), line, &["INT", "TERM", "TERM"]);
}

#[test]
fn other_commands_leave_nothing_behind_either() {
    let folder = folder_with_a_pipe();
    // The header of 8-bit mono at 8 kHz, and then 2^26 frames that take no room on the disk.
    let format = b"fmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0";
    folder.write("long.wav", [b"RIFF\x24\0\0\x04WAVE", &format[..], b"data\0\0\0\x04"].concat());
    let long = fs::File::options().write(true).open(folder.path("long.wav")).unwrap();
    long.set_len(44 + (1 << 26)).unwrap();
    for line in ["sample decode long.wav -o out.wav", "preset bake triangle -o out --seconds 60"] {
        assert_leaves_nothing(&folder, line, &["HUP"]);
    }
}

#[test]
fn a_command_under_nohup_outlives_a_hang_up() {
    let folder = folder_with_a_pipe();
    let mut child = start(&folder, "--ignore-signal=HUP", BLOCKED_RENDER);
    wait_for_a_stage(&folder, &mut child);
    send(&["HUP"], &child);
    // With both of its ends open here, the pipe blocks neither side.
    let _pipe = fs::File::options().read(true).write(true).open(folder.path("pipe")).unwrap();
    assert!(child.wait().unwrap().success());
    assert!(folder.text("old.ron").contains("kick"));
}

#[test]
fn a_limit_on_the_size_of_files_is_an_ordinary_error() {
    let folder = Folder::new();
    let line = r#"ulimit -f 16; exec "$0" render song.ron"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", line, env!("CARGO_BIN_EXE_loopwood")]).current_dir(folder.path(""));
    let stderr = String::from_utf8(shell.output().unwrap().stderr).unwrap();
    assert_says(&stderr, &["song.wav: cannot write", "too large"]);
    assert_eq!(folder.names(), ["song.ron"]);
}
