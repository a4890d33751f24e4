//! Runs the current test again in a process of its own.

use std::{env, process::Command};

const CHILD: &str = "LOOPWOOD_STRESS_CHILD";

pub fn is_child() -> bool {
    env::var_os(CHILD).is_some()
}

/// Returns a command in which `shell` runs the `setup` commands and then the current test.
pub fn command(shell: &[&str], setup: &str) -> Command {
    let mut command = Command::new(shell[0]);
    command
        .args(&shell[1..])
        .args(["-c", &format!("set -e\n{setup}\nexec \"$@\""), "sh"])
        .arg(env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .args(["--include-ignored", "--nocapture"])
        .env(CHILD, "1");
    command
}

pub fn assert_passes(command: &mut Command) {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    print!("{}", String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && said.contains("1 passed"), "{}\n{said}", output.status);
}

/// Runs `test` in a child process limited to `megabytes` of address space and two minutes of CPU.
pub fn capped(megabytes: u32, test: impl FnOnce()) {
    if is_child() {
        return test();
    }
    let caps = format!("ulimit -v {}; ulimit -t 120", megabytes * 1024);
    // Otherwise glibc sets aside 64 MB of addresses for each thread.
    assert_passes(command(&["sh"], &caps).env("MALLOC_ARENA_MAX", "1"));
}
