//! Tests of long runs, killed processes, a full disk, and input at the limits in `docs/limits.md`.
//! `docs/performance.md` describes them.

// Memory is read from /proc, and capped with the shell's `ulimit`.
#![cfg(target_os = "linux")]

mod audio;
mod child;
mod full_song;
mod limits;
mod saving;
mod soak;
mod songs;
