use crate::{Folder, assert_says, corpus};

impl Folder {
    /// Checks a preset whose fields start on line 2. Returns the key map and the findings.
    #[track_caller]
    fn check(&self, code: i32, fields: &str) -> (String, String) {
        self.write("p.ron", format!("(version: 1,\n{fields}\n)"));
        let output = self.command("preset check p.ron").output().unwrap();
        let [map, said] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_eq!(output.status.code(), Some(code), "{said}");
        assert!(map.lines().all(|line| line.chars().count() <= 80), "{map}");
        (map, said)
    }
}

#[test]
fn every_problem_is_reported_at_once_at_its_line() {
    let folder = Folder::new();
    folder.sine("piano-A3.wav", 220.0, 0);
    folder.sine("sharp.wav", 440.0 * 2_f32.powf(0.4 / 12.0), 0);
    folder.sine("late.wav", 523.25, 4800);
    folder.write("text.wav", "not audio");
    let (_, said) = folder.check(
        1,
        r#"relase: 0.2, notes: [
            (note: "A3", flie: "paino-A3.wav", gian: 99),
            (octave: 4, index: 3, name: "C", file: "piano-A3.wav"),
            (note: "E4", file: "text.wav"),
            (note: "A4", file: "sharp.wav"),
            (note: "C5", file: "late.wav"),
        ]"#,
    );
    for (line, cause) in [
        ("2:1", "unknown field `relase`; did you mean `release`?"),
        ("3:26", "did you mean `file`?"),
        ("3:48", "did you mean `gain`?"),
        ("3", "gain must be from 0 to 16"),
        ("3", "no such file; the nearest name is \"piano-A3.wav\""),
        ("4", "index 3 contradicts name \"C\""),
        ("4", "it is A3, not C4"),
        ("5", "sample \"text.wav\""),
        ("6", "40 cents sharp of A4; `tune: -40`"),
        ("7", "100 ms of leading silence"),
    ] {
        let place = format!("p.ron:{line}:");
        assert!(
            said.lines().any(|it| it.contains(&place) && it.contains(cause)),
            "{cause}\n{said}"
        );
    }
    assert_says(&said, &["    2 | relase: 0.2, notes: [\n      | ^\n", "7 errors, 3 warnings"]);
}

#[test]
fn the_suggested_tune_clears_the_warning() {
    let folder = Folder::new();
    folder.sine("flat.wav", 440.0 * 2_f32.powf(-0.3 / 12.0), 0);
    let note = |tune| format!(r#"notes: [(note: "A4", file: "flat.wav", tune: {tune})]"#);
    assert_says(&folder.check(0, &note(0)).1, &["30 cents flat", "`tune: 30`"]);
    assert_says(&folder.check(0, &note(30)).1, &["no problems"]);
}

#[test]
fn a_loop_clicks_unless_it_holds_whole_periods() {
    let folder = Folder::new();
    folder.sine("a.wav", 440.0, 0);
    // 1,200 frames are 11 periods.
    let note = |end| format!(r#"notes: [(note: 69, file: "a.wav", looping: Frames(1200, {end}))]"#);
    assert_says(&folder.check(0, &note(13_200)).1, &["no problems"]);
    assert_says(&folder.check(0, &note(13_227)).1, &["from 1200 to 13227 clicks"]);
}

#[test]
fn gaps_and_overlaps_are_warned_of_and_drawn() {
    let folder = Folder::new();
    folder.sine("a.wav", 440.0, 0);
    let zones = r#"zones: [
        (keys: ("G4", "B4"), root: "A4", file: "a.wav"),
        (keys: ("B4", "C5"), root: "A4", file: "a.wav", velocities: (1, 99)),
        (key: "D#5", root: "A4", files: ["a.wav", "a.wav"]),
    ]"#;
    let (map, said) = folder.check(0, zones);
    let overlap = "line 3 both sound on B4 at velocities 1 to 99";
    assert_says(&said, &[overlap, "on C5 at velocities 100 to 127", "nothing sounds on C#5 to D5"]);
    assert_says(&map, &["<     <     O     >     >+\n", "5  >?    .     .     >x2\n"]);
    assert!(!folder.check(0, &zones.replace("99)", "99), stacked: true")).1.contains("overlap"));
}

#[test]
fn a_note_left_out_of_a_regular_keyboard_is_a_gap() {
    let folder = Folder::new();
    for key in 60..=66_u8 {
        folder.sine(&format!("{key}.wav"), 440.0 * 2_f32.powf((f32::from(key) - 69.0) / 12.0), 0);
    }
    let run = |from, to| format!(r#"(pattern: "{{midi}}.wav", from: {from}, to: {to})"#);
    let said = folder.check(0, &format!("notes: [{}, {}]", run(60, 62), run(64, 66))).1;
    assert_says(&said, &["no sample for D#4", "1 warning"]);
}

#[test]
fn a_presets_text_cannot_steer_the_terminal() {
    let fields = "sounds: [(name: \"\u{1b}[2J\u{202e}\", key: 36, file: \"\u{1b}[31m\")]";
    let (map, said) = Folder::new().check(1, fields);
    assert_says(&map, &[" 36  C2    \\u{1b}[2J", "no file"]);
    assert!(!(map + &said).contains(['\u{1b}', '\u{202e}']));
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS"]
fn a_real_piano_and_real_drums_raise_no_alarm() {
    let path = |name: &str| corpus(name).canonicalize().unwrap();
    let notes = ["A3", "D#4", "A4", "F#5"].map(|note| {
        let [soft, hard] = ["L", "H"].map(|layer| path(&format!("piano/{note}v{layer}.flac")));
        format!("(note: {note:?}, layers: [(file: {soft:?}), (file: {hard:?})])")
    });
    let drums = path("drums").read_dir().unwrap().zip(40..).map(|(file, key)| {
        format!("(name: \"{key}\", key: {key}, file: {:?})", file.unwrap().path())
    });
    for (list, entries) in [("notes", notes.to_vec()), ("sounds", drums.collect())] {
        let said = Folder::new().check(0, &format!("{list}: [{}]", entries.join(",\n"))).1;
        assert_says(&said, &["no problems"]);
    }
}

#[test]
fn a_wrong_type_names_its_field_and_a_misnamed_note_leaves_no_gap() {
    let folder = Folder::new();
    folder.sine("a.wav", 220.0, 0);
    let check = |middle: &str| {
        let ends = r#"(note: "A3", file: "a.wav", pan: "left"), (note: "A5", file: "a.wav")"#;
        folder.check(1, &format!("notes: [{ends}, {middle}]")).1
    };
    assert_says(&check(""), &["`pan`: expected a number", "gap: no sample"]);
    assert!(!check(r#"(note: "H4", file: "a.wav")"#).contains("gap:"));
}
