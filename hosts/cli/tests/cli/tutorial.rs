//! Follows the manual's tutorials as a reader would. Their Rust blocks run as doctests.

use std::{env, iter, path::Path, process::Command};

use crate::{Folder, assert_says};

/// Runs a page's code blocks in order, in an empty folder, and returns the folder.
///
/// A `ron` block is saved under the name in its opening comment. An `sh` block must succeed. A
/// `text` block must appear in the standard output of the last `sh` block.
fn follow(page: &str) -> Folder {
    let folder = Folder(tempfile::tempdir().unwrap());
    let mut printed = String::new();
    for block in page.split("```").skip(1).step_by(2) {
        let (language, code) = block.split_once('\n').unwrap();
        match language {
            "ron" => {
                let name = code.lines().next().and_then(|line| line.strip_prefix("// "));
                folder.write(name.expect("a RON block opens with its file's name"), code);
            }
            "sh" => printed = run_shell(&folder, code),
            "text" => assert_says(&printed, &[code]),
            "rust" => {}
            _ => panic!("no test runs a block of {language:?}"),
        }
    }
    folder
}

/// Runs commands with the built `loopwood` on the path, and returns their standard output.
fn run_shell(folder: &Folder, commands: &str) -> String {
    let binaries = Path::new(env!("CARGO_BIN_EXE_loopwood")).parent().unwrap();
    let inherited = env::var_os("PATH").unwrap();
    let path = iter::once(binaries.to_owned()).chain(env::split_paths(&inherited));
    let output = Command::new("sh")
        .args(["-ec", commands])
        .current_dir(folder.0.path())
        .env("PATH", env::join_paths(path).unwrap())
        .env("LOOPWOOD_SILENT", "1")
        .output()
        .unwrap();
    assert!(output.status.success(), "{commands}{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn is_audible(folder: &Folder, name: &str) -> bool {
    folder.audio(name).1.as_flattened().iter().any(|sample| sample.abs() > 0.01)
}

#[test]
fn the_preset_tutorial_ends_with_a_tune_on_the_new_instrument() {
    let folder = follow(include_str!("../../../../docs/tutorial-presets.md"));
    assert!(is_audible(&folder, "tune.wav"));
    assert_eq!(folder.starts("tune.ron"), [(48, 0.0), (55, 500.0), (64, 1000.0)]);
}

#[test]
fn the_testing_tutorials_script_repeats_its_note() {
    let folder = follow(include_str!("../../../../docs/tutorial-testing.md"));
    assert!(is_audible(&folder, "repeat.wav"));
    assert_eq!(folder.starts("repeat.ron"), [(48, 500.0), (48, 2500.0)]);
}
