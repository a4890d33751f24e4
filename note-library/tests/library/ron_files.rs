use std::fs::File;

use note_library::{Problem, RonFile};
use ron::value::RawValue;

use crate::{Folder, assert_says};

fn version(text: &str) -> Result<u32, Problem> {
    RonFile::embedded("a.ron", text).check_version(2)
}

#[test]
fn the_version_is_found_wherever_it_stands() {
    assert_eq!(version("// Mine.\nSong(inner: (version: 9), list: [1.5], version: 2)"), Ok(2));
}

#[test]
fn a_newer_version_is_reported_whatever_follows_it() {
    let expected = "a.ron:2:11: version 3 is newer than this Loopwood, which reads up to version 2";
    assert_eq!(version("(novel: 1,\n version: 3, ?!").unwrap_err().to_string(), expected);
    let preset = Folder::new();
    let problem = note_library::Preset::load(preset.write("p.ron", "(novel: 1, version: 2)"));
    assert_says(problem.unwrap_err(), "version 2 is newer");
}

#[test]
fn a_missing_or_impossible_version_is_refused() {
    assert_says(version("(tempo: 1)").unwrap_err(), "`version` is missing");
    assert_says(version("()").unwrap_err(), "`version` is missing");
    assert_says(version("(version: 0)").unwrap_err(), "versions start at 1");
    assert_says(version("(version: \"one\")").unwrap_err(), "a.ron:1:");
    assert_says(version("").unwrap_err(), "a.ron:1:1");
}

#[test]
fn places_count_lines_and_characters_from_the_start_of_the_file() {
    let entry = "\"é\", ";
    let text = format!("\u{feff}[\r\n{}/* note */ 7]", entry.repeat(1000));
    let file = RonFile::embedded("a.ron", text);
    let parts: Vec<&RawValue> = file.parse().unwrap();
    for (index, part) in parts[..1000].iter().enumerate() {
        assert_eq!(file.place_of(part).position, Some((2, 1 + 5 * index)));
    }
    assert_eq!(file.place_of(parts[1000]).position, Some((2, 5012)));
}

#[test]
fn an_error_inside_a_part_is_placed_in_the_file() {
    let file = RonFile::embedded("a.ron", "[\n  [1, 300],\n  [1,\n 400]]");
    let parts: Vec<&RawValue> = file.parse().unwrap();
    let position = |part| file.parse_part::<Vec<u8>>(part).unwrap_err().place.position;
    assert_eq!((position(parts[0]), position(parts[1])), (Some((2, 7)), Some((4, 2))));
}

#[test]
fn a_typical_mistake_is_explained_at_its_place_without_rusts_words() {
    let folder = Folder::new();
    // Each place is marked with a §.
    for (fields, cause) in [
        (r#"gain: §"loud""#, "`gain`: expected a number"),
        ("offset: 1§.5", "`offset`: expected a whole number"),
        ("offset: -§1", "`offset`: the number is out of range"),
        ("one_shot: §1", "`one_shot`: expected true or false"),
        ("name: kick§.wav", "`name`: expected text in double quotes"),
        ("gain: 1 §pan: 0", "expected a comma or a closing bracket"),
        ("looping: §whole", "unknown value `whole`; did you mean `Whole`?"),
        ("looping: Frames(1§)", "expected 2 values here, not 1"),
        (r#"notes: §"a""#, "`notes`: expected a list in `[` and `]`"),
        (r#"recipes: {"é": Hit(drive: §"1")}"#, "`drive`: expected a number"),
        (r#"recipes: {"r": Hit(drive: 1§)}"#, "`parts` is missing"),
        (r#"recipes: {"r": §Saw}"#, "unknown value `Saw`; the values here are Wave, Hit, Loop"),
    ] {
        let problem = folder.preset(&fields.replace('§', "")).unwrap_err();
        let column = fields.chars().position(|c| c == '§').unwrap() + 1;
        assert_eq!((problem.place.position, &*problem.cause), (Some((2, column)), cause));
    }
}

#[test]
fn deep_nesting_is_an_error_and_not_a_stack_overflow() {
    let text = format!("(list: {}", "[".repeat(100_000));
    assert_says(version(&text).unwrap_err(), "nested too deeply");
}

#[test]
fn an_oversized_or_undecodable_file_is_refused() {
    let folder = Folder::new();
    File::create(folder.path("big.ron")).unwrap().set_len(65 << 20).unwrap();
    assert_says(RonFile::read(folder.path("big.ron")).unwrap_err(), "over the limit of 64 MB");
    let utf_16 = folder.write("wide.ron", b"\xff\xfe(\0)\0");
    assert_says(
        RonFile::read(utf_16).unwrap_err(),
        "wide.ron: not a RON file, or not saved as UTF-8",
    );
}

#[test]
fn a_problem_shows_control_characters_as_text() {
    let problem = Problem::in_file("a\nb", "\x1b[2Jé\u{202e}");
    assert_eq!(problem.to_string(), r"a\nb: \u{1b}[2Jé\u{202e}");
}

#[test]
fn a_comment_ends_at_any_kind_of_line_end() {
    let file = RonFile::embedded("list.ron", "[1, // a\r2, // b\r\n3, // c\n4]");
    assert_eq!(file.parse::<Vec<u8>>().unwrap(), [1, 2, 3, 4]);
}
