//! Tests the error for a name that is not a built-in, but would name a file if `.ron` were added.

use crate::{
    Folder, SONG, assert_says,
    record::{MILLISECONDS, midi},
};

#[test]
fn the_error_suggests_the_file_only_if_it_is_there() {
    let folder = Folder::new();
    folder.write("in.mid", midi(0, MILLISECONDS, &[&[(0, &[0x90, 60, 90])]]));
    std::fs::create_dir(folder.path("sub")).unwrap();
    folder.write("sub/song.ron", SONG.replace("\"kit\"", "\"piano\""));
    folder.write("sub/bank.ron", r#"(version: 1, instruments: { "keys": "piano" })"#);
    for (name, action) in
        [("preset", r#"Instrument("keys", "piano")"#), ("bank", r#"Bank("piano")"#)]
    {
        let script = format!("(version: 1, steps: [(at: 0.0, do: {action})])");
        folder.write(&format!("sub/{name}-script.ron"), script);
    }
    for (line, file) in [
        ("record in.mid -o out.ron --instrument piano", "piano.ron"),
        ("preset bake piano -o out", "piano.ron"),
        ("bank check piano", "piano.ron"),
        ("render sub/song.ron -o out.wav", "sub/piano.ron"),
        ("render sub/preset-script.ron", "sub/piano.ron"),
        ("render sub/bank-script.ron", "sub/piano.ron"),
        ("bank check sub/bank.ron", "sub/piano.ron"),
    ] {
        assert!(!folder.exits(1, line).contains("piano.ron"), "{line}");
        folder.write(file, "");
        assert_says(&folder.exits(1, line), &["the built-ins are", "write \"piano.ron\""]);
        std::fs::remove_file(folder.path(file)).unwrap();
    }
}
