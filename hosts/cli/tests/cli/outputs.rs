use std::{fs::File, io::Write};

use crate::{Folder, SONG, assert_says};

#[test]
fn a_failure_half_way_leaves_every_output_as_it_was() {
    let folder = Folder::new();
    folder.write("song.ron", r#"(version: 1, steps: [(at: 1.0, do: Switch("nowhere"))])"#);
    let outputs = ["a.wav", "b.jsonl", "c.ron"];
    outputs.iter().for_each(|name| folder.write(name, "old"));
    let stderr = folder.exits(1, "render song.ron -o a.wav --events b.jsonl --save c.ron");
    assert_says(&stderr, &["song.ron:1:", "nowhere"]);
    assert_eq!(outputs.map(|name| folder.text(name)), ["old"; 3]);
    assert_eq!(folder.names().len(), 4);
}

#[test]
fn one_output_that_cannot_be_written_spares_the_others() {
    let folder = Folder::new();
    folder.write("a.wav", "old");
    for events in ["missing/b.jsonl", "."] {
        let stderr = folder.exits(1, &format!("render song.ron -o a.wav --events {events}"));
        assert_says(&stderr, &[&format!("{events}: cannot write")]);
        assert_eq!(folder.text("a.wav"), "old");
    }
}

#[test]
fn an_output_is_neither_an_input_nor_another_output() {
    let folder = Folder::new();
    folder.run("render song.ron -o hit.wav");
    let kit = r#"(version: 1, sounds: [(name: "kick", file: "hit.wav"), (name: "snare", file: "hit.wav")])"#;
    folder.write("own.ron", kit);
    folder.write("song.ron", SONG.replace("\"kit\"", "\"own.ron\""));
    std::os::unix::fs::symlink("song.ron", folder.path("link")).unwrap();
    for output in ["./song.ron", "link", "own.ron", "hit.wav"] {
        assert_says(&folder.exits(1, &format!("render song.ron -o {output}")), &["also an input"]);
    }
    assert_says(&folder.exits(1, "render song.ron -o a --events ./a"), &["another output"]);
}

#[test]
fn stdout_is_written_to_and_not_replaced() {
    let folder = Folder::new();
    folder.run("render song.ron -o out.wav --events out.jsonl");
    let piped = folder.command("render song.ron -o /dev/stdout").output().unwrap();
    assert!(piped.stdout == folder.read("out.wav"));

    let mut log = File::create(folder.path("log")).unwrap();
    log.write_all(b"earlier\n").unwrap();
    folder.command("render song.ron --events /dev/stdout").stdout(log).status().unwrap();
    assert_eq!(folder.text("log"), format!("earlier\n{}", folder.text("out.jsonl")));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (_, closed) = std::io::pipe().unwrap();
    let folder = Folder::new();
    let mut command = folder.command("render song.ron -o /dev/stdout");
    assert!(command.stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap().success());
}

#[test]
fn audio_is_not_written_over_a_file_named_as_a_song() {
    let folder = Folder::new();
    folder.write("other.RON", SONG);
    assert_says(&folder.exits(1, "render song.ron -o other.RON"), &["a .wav file, not a .ron"]);
    assert_eq!(folder.text("other.RON"), SONG);
}
