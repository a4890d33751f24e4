use serde_json::json;

use crate::{Folder, SONG, assert_says};

fn first_sound(audio: &[[f32; 2]]) -> usize {
    audio.iter().position(|frame| *frame != [0.0; 2]).unwrap()
}

#[test]
fn with_no_output_named_the_wav_goes_to_the_working_directory() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("songs")).unwrap();
    folder.write("songs/take 1.2.ron", SONG);
    let output = folder.command("render").arg("songs/take 1.2.ron").output().unwrap();
    assert_says(&String::from_utf8_lossy(&output.stderr), &["take 1.2.wav"]);
    let (rate, audio) = folder.audio("take 1.2.wav");
    assert_eq!(rate, 48_000);
    assert!(first_sound(&audio).abs_diff(12_000) <= 1 && audio.len() >= 96_000);
}

#[test]
fn the_log_has_every_tick_cycle_and_note() {
    let folder = Folder::new();
    folder.run("render song.ron --events out.jsonl --cycles 2 --rate 8000");
    assert_eq!(folder.names(), ["out.jsonl", "song.ron"]);
    let events = folder.events("out.jsonl");
    let of = |kind| events.iter().filter(move |event| event["kind"] == kind);
    let frames = |kind| of(kind).map(|event| event["frame"].as_u64().unwrap()).collect::<Vec<_>>();
    assert_eq!(frames("tick"), (0..8).map(|beat| beat * 4000).collect::<Vec<_>>());
    assert_eq!(frames("cycle"), [0, 16_000]);
    assert_eq!(frames("note_on"), [2000, 8000, 18_000, 24_000]);
    assert_eq!(frames("note_off").len(), 4);
    let kick = of("note_on").next().unwrap();
    assert_eq!(
        json!([kick["instrument"], kick["note"], kick["velocity"]]),
        json!(["drums", 36, 0.5])
    );
}

#[test]
fn a_dense_song_in_huge_callbacks_misses_no_event() {
    let folder = Folder::new();
    let notes = (0..10_000).map(|index| format!("({}, 42, 0.5),", f64::from(index) / 2500.0));
    folder.write("song.ron", SONG.replace("(0.5, \"kick\", 0.5),", &notes.collect::<String>()));
    folder.run("render song.ron --events out.jsonl --rate 8000 --block 96000");
    assert_eq!(folder.text("out.jsonl").matches("\"note_o").count(), 2 * 10_001);
}

#[test]
fn the_callback_size_changes_no_byte() {
    let folder = Folder::new();
    let render = |block: u32| {
        folder.run(&format!("render song.ron -o out.wav --events out.jsonl --block {block}"));
        (folder.read("out.wav"), folder.read("out.jsonl"))
    };
    let expected = render(4096);
    assert!([1, 63, 441, 96_000].into_iter().all(|block| render(block) == expected));
}

#[test]
fn the_metronome_sounds_when_asked_for() {
    let folder = Folder::new();
    folder.run("render song.ron --metronome");
    assert!(first_sound(&folder.audio("song.wav").1) <= 1);
}

#[test]
fn a_script_logs_sections_by_name_and_saves_what_it_recorded() {
    let folder = Folder::new();
    let script = r#"(version: 1, song: "song.ron", end: 3.0, steps: [
        (at: 0.0, do: AddSection("a \"b\"", 1)),
        (at: 0.0, do: Switch("a \"b\"")),
        (at: 0.0, do: Record(())),
        (at: 0.5, do: Strike("drums", "cowbell", 0.5)),
    ])"#;
    folder.write("script.ron", script);
    folder.run("render script.ron --events out.jsonl --save after.ron");
    assert!(folder.events("out.jsonl").iter().any(|event| event["section"] == "a \"b\""));
    assert_says(&folder.text("after.ron"), &["(1.0, \"cowbell\", 0.5)", "\"kick\""]);
    assert_says(&folder.exits(1, "render script.ron --save song.ron"), &["also an input"]);
}

#[test]
fn notes_that_cannot_sound_get_a_warning() {
    let folder = Folder::new();
    folder.write("song.ron", SONG.replace("\"kick\"", "5").replace("(2.0,", "(4.0,"));
    let stderr = folder.run("render song.ron");
    assert_says(&stderr, &["song.ron", "no note 5", "\"main\" has 1 note past its end"]);
}

#[test]
fn a_render_that_is_too_long_is_refused_from_its_plan() {
    let folder = Folder::new();
    assert_says(&folder.exits(1, "render song.ron --cycles 100001"), &["200000 s", "4 GB"]);
    let stderr = folder.exits(1, "render song.ron --cycles 1000001 --events out.jsonl");
    assert_says(&stderr, &["2000000 s"]);
    folder
        .write("song.ron", SONG.replace("meter:", "arrangement: (steps: [(\"main\", 3)]), meter:"));
    assert_says(&folder.exits(1, "render song.ron --cycles 100001"), &["200000 s"]);
    folder.write("song.ron", "(version: 1, steps: [], end: 20000.0)");
    assert_says(&folder.exits(1, "render song.ron"), &["20000 s"]);
    assert_eq!(folder.names(), ["song.ron"]);
}

#[test]
fn a_faulty_song_names_the_file_the_place_and_the_cause() {
    let folder = Folder::new();
    folder.write("gone.ron", r#"(version: 1, sounds: [(name: "kick", file: "gone.wav")])"#);
    let cases = [
        ("\"kit\"", "\"gone.ron\"", ["gone.ron:1:", "gone.wav"]),
        ("\"4/4\",", "\"4/4\"", ["song.ron:5:", "comma"]),
        ("version: 1", "version: 9", ["song.ron:2:", "version"]),
        ("120.0", "NaN", ["song.ron:3:", "tempo must be from 1 to 999, not NaN"]),
    ];
    for (good, bad, words) in cases {
        folder.write("song.ron", SONG.replace(good, bad));
        assert_says(&folder.exits(1, "render song.ron"), &words);
    }
}

#[test]
fn the_band_demo_plays_its_arrangement_under_full_scale() {
    let folder = Folder::new();
    folder.run("demo band -o band.wav");
    let (_, audio) = folder.audio("band.wav");
    let peak = audio.as_flattened().iter().fold(0.0, |peak: f32, value| peak.max(value.abs()));
    // The arrangement has 30 bars of 2.4 s.
    assert!(audio.len() >= 72 * 48_000 && (0.5..0.99).contains(&peak), "{peak}");
}
