//! A named pipe with no writer, in each place where a file is read.

use std::{
    process::{Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use crate::Folder;

/// Runs a command, and returns its exit status and stderr. The command is killed after ten seconds.
fn outcome(folder: &Folder, line: &str) -> String {
    let mut child = folder.command(line).stderr(Stdio::piped()).spawn().unwrap();
    let deadline = Instant::now() + Duration::from_secs(10);
    while child.try_wait().unwrap().is_none() {
        if Instant::now() > deadline {
            child.kill().unwrap();
        }
        sleep(Duration::from_millis(5));
    }
    let output = child.wait_with_output().unwrap();
    format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr))
}

#[test]
fn a_pipe_is_refused_and_never_waited_for() {
    let folder = Folder::new();
    assert!(Command::new("mkfifo").arg(folder.path("f.ron")).status().unwrap().success());
    let script = |fields| format!("(version: 1, end: 0.1, {fields})");
    folder.write("preset.ron", script(r#"instruments: { "a": "f.ron" }, steps: []"#));
    folder.write("song.ron", script(r#"song: "f.ron", steps: []"#));
    folder.write("bank.ron", script(r#"bank: "f.ron", steps: []"#));
    folder.write("sofa.ron", script(r#"steps: [(at: 0, do: Hrtf("f.ron"))]"#));
    folder.write("sample.ron", r#"(version: 1, notes: [(note: 60, file: "f.ron")])"#);
    folder.write("include.sfz", "#include \"f.ron\"");
    folder.write("sample.sfz", "<region> sample=f.ron");
    let lines = [
        "render f.ron -o out.wav",
        "render preset.ron -o out.wav",
        "render song.ron -o out.wav",
        "render bank.ron -o out.wav",
        "render sofa.ron -o out.wav",
        "record f.ron -o out.ron",
        "sample decode f.ron -o out.wav",
        "preset check f.ron",
        "preset check sample.ron",
        "preset import f.ron -o out.ron",
        "preset import include.sfz -o out.ron",
        "preset import sample.sfz -o out.ron",
        "scheme import f.ron f.ron -o out.ron",
        "bank check f.ron",
    ];
    let mut outcomes = Vec::from(lines.map(|line| (line, outcome(&folder, line))));
    outcomes
        .retain(|(_, said)| !said.starts_with("exit status: 1") || !said.contains("not a file"));
    assert_eq!(outcomes, []);
}
