//! `loopwood test`, and the scenes that are written for it.

use crate::{Folder, assert_says};

/// Returns the exit code, and all that was printed.
fn test(folder: &Folder, paths: &str) -> (i32, String) {
    let output = folder.command("test").args(paths.split('|')).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn every_scene_meets_its_expectations() {
    let (code, text) =
        test(&Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/scenes"));
    assert_eq!(code, 0, "{text}");
}

#[test]
fn each_failure_is_shown_with_its_line_and_what_was_found() {
    let folder = Folder::new();
    let wrong = [
        (r#"Note("keys", "A4", 1)"#, "got it on beat 0"),
        (r#"Notes("keys", 2, 1)"#, "got 1"),
        ("State(Stopped)", "got Playing and Idle"),
        ("Recordings(1)", "got 0"),
        (r#"Section("verse")"#, r#"got "main""#),
        ("Is(Tempo(90))", "got 120"),
        ("Silence(0.5)", "got a peak of -"),
        ("Level(db: -60)", "got -"),
        ("Pitch(hertz: 220)", "(+1200.0 cents)"),
        (r#"Refused(Undo, "x")"#, "got no refusal"),
    ];
    let steps: String =
        wrong.iter().map(|(it, _)| format!("\n(at: 0, do: Expect({it})),")).collect();
    let start = r#"(at: 0, do: Play), (at: 0, do: Press("keys", "A4", 1)),"#;
    let script = format!(
        r#"(version: 2, instruments: {{"keys": "triangle"}}, steps: [{start}{steps}], end: 1)"#
    );
    folder.write("wrong.RON", script);
    folder.write("broken.ron", "(version: 2, steps: [(at: 0, do: Expect(Sunshine))])");
    folder.write("song.ron", "(version: 2, sections: [])");

    let (code, text) = test(&folder, ".");
    assert_eq!(code, 1);
    assert_says(
        &text,
        &["broken.ron:1:", "Sunshine", "0 of 10 expectations", "2 of 2 scripts failed"],
    );
    for ((_, got), line) in wrong.iter().zip(2..) {
        let place = format!("wrong.RON:{line}:");
        assert_says(text.lines().find(|it| it.contains(&place)).unwrap(), &["expected", got]);
    }
}

#[test]
fn testing_nothing_is_a_failure() {
    let folder = Folder::new();
    folder.write("quiet.ron", "(version: 2, steps: [(at: 0, do: Play)], end: 1)");
    for (path, cause) in [(".", "no script"), ("quiet.ron", "no Expect"), ("lost.ron", "lost.ron")]
    {
        let (code, text) = test(&folder, path);
        assert!(code == 1 && text.contains(cause), "{text}");
    }
}

#[test]
fn a_folder_is_searched_for_expectations_however_they_are_spaced() {
    for space in [" ", "\r\n\t"] {
        let folder = Folder::new();
        let step = format!("(at: 0, do: Expect{space}(State(Playing)))");
        folder.write("spaced.ron", format!("(version: 2, steps: [{step}], end: 1)"));
        assert_says(&test(&folder, ".").1, &["expected Playing, got Stopped"]);
    }
}
