//! Long runs, kills, a full disk, and input at its limits. The figures are in docs/limits.md.

// Memory is read from /proc, and capped with the shell's `ulimit`.
#![cfg(target_os = "linux")]

mod child;
mod full_song;
mod limits;
mod saving;
mod soak;
mod songs;
