//! `First` and `Legato` zones, when several keys move on one frame.

use super::*;

/// A preset that plays `LOW` for a first note, and `HIGH` for a legato note.
const LEGATO: &str = r#"(version: 1, velocity_tracking: 0, release: 0.01, zones: [
    (keys: (0, 127), file: "low.wav", trigger: First),
    (keys: (0, 127), file: "high.wav", trigger: Legato),
])"#;

const PRESS_60: &str = r#"Press("keys", 60, 1)"#;
const PRESS_62: &str = r#"Press("keys", 62, 1)"#;
const RELEASE_60: &str = r#"Release("keys", 60)"#;
const RELEASE_62: &str = r#"Release("keys", 62)"#;

/// Checks the voices that sound at 0.6 s, both live and on replay.
#[track_caller]
fn assert_plays(steps: &[(f64, &str)], expected: [u8; 3]) {
    let folder = Folder::new();
    folder.preset("legato.ron", LEGATO);
    assert_eq!(folder.live_and_replayed("legato.ron", steps, [0.6]), [[expected]; 2]);
}

#[test]
fn a_note_that_starts_as_another_ends_is_legato_in_either_order() {
    for [one, other] in [[PRESS_62, RELEASE_60], [RELEASE_60, PRESS_62]] {
        assert_plays(&[(0.1, PRESS_60), (0.5, one), (0.5, other), (1.0, RELEASE_62)], [0, 1, 0]);
    }
}

#[test]
fn notes_that_start_together_are_all_first() {
    let steps = [(0.5, PRESS_62), (0.5, PRESS_60), (1.0, RELEASE_60), (1.0, RELEASE_62)];
    assert_plays(&steps, [2, 0, 0]);
}

#[test]
fn a_note_that_follows_its_own_key_is_first() {
    let steps = [(0.1, PRESS_60), (0.5, RELEASE_60), (0.5, PRESS_60), (1.0, RELEASE_60)];
    assert_plays(&steps, [1, 0, 0]);
}
