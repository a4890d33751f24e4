//! Tests of Windows' paths and of WASAPI. `scripts/test-windows` runs them under wine, and sets up
//! the drives, the share and the sound server that they use.
#![cfg(windows)]

#[path = "../servers/demo.rs"]
mod demo;
#[path = "../servers/output.rs"]
mod output;
mod paths;
mod wasapi;

use self::output::wait_for;

/// Returns a path that the script has put in the environment.
fn provided(variable: &str) -> std::path::PathBuf {
    std::env::var_os(variable).expect("run scripts/test-windows").into()
}
