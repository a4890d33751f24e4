//! The CPU time and peak memory of a command.
//!
//! A child's peak memory starts from its parent's. So a fresh copy of this program, which is still
//! small, starts each command and reports on it.
#![allow(unsafe_code)]

use std::{env, path::Path, process::Command};

use crate::{Result, output_of};

/// The first argument of the copy that starts a command.
pub const FLAG: &str = "--usage-of";

/// Runs `loopwood` in a folder, and returns its CPU seconds and its peak bytes.
pub fn of_loopwood(arguments: &str, folder: &Path) -> Result<(f64, f64)> {
    let this = env::current_exe()?;
    let mut copy = Command::new(&this);
    copy.arg(FLAG).arg(this.with_file_name("loopwood")).args(arguments.split(' '));
    let printed = output_of(copy.current_dir(folder))?;
    let (seconds, bytes) = printed.split_once(' ').ok_or("no usage was reported")?;
    Ok((seconds.parse()?, bytes.parse()?))
}

/// Runs a command, and prints its CPU seconds and its peak bytes.
pub fn report(command: &[String]) -> Result<()> {
    output_of(Command::new(&command[0]).args(&command[1..]))?;
    // SAFETY: a `rusage` is all integers, so zeros are valid, and the pointer is to a whole one.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    print!("{} {}", seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss * unit);
    Ok(())
}
