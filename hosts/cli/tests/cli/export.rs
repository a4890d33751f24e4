use midly::{Format, MetaMessage, MidiMessage, Smf, TrackEventKind};

use crate::{Folder, SECTIONS, assert_says};

const QUARTER: f64 = 26_880.0;

/// Exports the song, and returns each track's events as text, with their times in quarter notes.
fn export(folder: &Folder, options: &str) -> Vec<Vec<String>> {
    folder.run(&format!("export song.ron -o out.mid {options}"));
    let bytes = folder.read("out.mid");
    let smf = Smf::parse(&bytes).unwrap();
    assert_eq!(smf.header.format, Format::Parallel);
    let words = |track: &midly::Track| {
        let mut tick = 0;
        let words = track.iter().filter_map(|event| {
            tick += u64::from(event.delta.as_int());
            let what = match event.kind {
                TrackEventKind::Midi { channel, message: MidiMessage::NoteOn { key, vel } } => {
                    format!("ch{} {key} v{vel}", channel.as_int() + 1)
                }
                TrackEventKind::Meta(MetaMessage::Marker(text) | MetaMessage::TrackName(text)) => {
                    String::from_utf8_lossy(text).into()
                }
                TrackEventKind::Meta(MetaMessage::EndOfTrack) => "end".into(),
                _ => return None,
            };
            Some(format!("{} {what}", tick as f64 / QUARTER))
        });
        words.collect()
    };
    smf.tracks.iter().map(words).collect()
}

fn with_recordings(bars: u32, recordings: &str) -> Folder {
    let folder = Folder::new();
    let song = format!(
        r#"(version: 1, tempo: 120.0, meter: "4/4", instruments: {{ "keys": "triangle" }},
            sections: [(name: "main", bars: {bars}, recordings: [{recordings}])])"#
    );
    folder.write("song.ron", song);
    folder
}

#[test]
fn sections_with_no_arrangement_come_once_each() {
    let folder = Folder::new();
    folder.write("song.ron", SECTIONS);
    let expected = [
        &["0 verse", "4 chorus", "12 end"][..],
        &["0 beat (drums)", "0 ch10 36 v127", "3.5 ch10 49 v127", "12 end"],
        &["0 recording 2 (keys)", "5 ch1 60 v127", "12 end"],
    ];
    assert_eq!(export(&folder, ""), expected);
    assert_eq!(
        export(&folder, "--section chorus --cycles 2")[1][1..3],
        ["1 ch1 60 v127", "9 ch1 60 v127"]
    );
    assert_says(&folder.exits(1, "export song.ron -o a.mid --section solo"), &["\"verse\""]);
    assert_says(&folder.exits(1, "export song.ron -o a.mid --cycles 4000000000"), &["hours"]);

    let arranged = r#"arrangement: (steps: [("chorus", 2), ("verse", 1)]), sections:"#;
    folder.write("song.ron", SECTIONS.replace("sections:", arranged));
    assert_eq!(export(&folder, "")[0], ["0 chorus", "16 verse", "20 end"]);
}

#[test]
fn only_what_is_heard_is_written() {
    let recordings = r#"
        (solo: true, transpose: 2, quantize: (grid: "1/4"), notes: { "keys": [
            (0.9, 60, 0.5, 1.0), (1.1, 60, 1.0, 1.0), (2.0, 62, 0.001, 0.000002),
        ] }),
        (solo: true, muted: true, notes: { "keys": [(0.0, 70, 1.0, 1.0)] }),
        (notes: { "keys": [(0.0, 71, 1.0, 1.0)] })"#;
    let tracks = export(&with_recordings(1, recordings), "");
    assert_eq!(tracks[1..], [["0 recording 1 (keys)", "1 ch1 62 v127", "2 ch1 64 v1", "4 end"]]);
}

#[test]
fn overlaps_closing_rests_and_notes_held_past_the_end_come_back() {
    let nested = r#"(notes: { "keys": [(0.0, 60, 1.0, 4.0), (1.0, 60, 0.5, 1.0)] }),
        (notes: { "keys": [(0.5, 60, 0.25, 2.0)] })"#;
    let held = r#"(notes: { "keys": [(3.0, 60, 1.0, 2.0)] })"#;
    let cases = [
        (3, nested, &[(60, 0.0, 2000.0), (60, 250.0, 1250.0), (60, 500.0, 1000.0)][..]),
        (1, held, &[(60, 1500.0, 2500.0)]),
    ];
    for (bars, recordings, notes) in cases {
        let folder = with_recordings(bars, recordings);
        folder.run("export song.ron -o out.mid");
        folder.run("record out.mid -o back.ron");
        assert_eq!(folder.heard("back.ron"), notes);
        assert_says(&folder.text("back.ron"), &[&format!("bars: {bars},")]);
    }
}

#[test]
fn a_rest_too_long_for_one_delta_keeps_its_length() {
    let folder = with_recordings(6000, r#"(notes: { "keys": [(23000.0, 60, 1.0, 1.0)] })"#);
    assert_eq!(export(&folder, "")[1][1..], ["23000 ch1 60 v127", "24000 end"]);
}

#[test]
fn a_script_is_refused_with_the_way_to_make_a_song_of_it() {
    let folder = Folder::new();
    folder.write("script.ron", "(version: 1, steps: [(at: 0.0, do: Metronome(true))])");
    assert_says(&folder.exits(1, "export script.ron -o a.mid"), &["a script", "render --save"]);
}
