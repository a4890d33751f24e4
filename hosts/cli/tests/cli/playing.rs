//! Bends, pedals, pressure and the mix, on their way from MIDI files to songs and back.

use loop_audio::{Expression, SongFile};

use crate::{
    Folder, assert_says,
    record::{Track, midi},
};

/// Records events that are each a time in eighths of a second and a message.
fn recorded(track: Track) -> Folder {
    let folder = Folder::new();
    folder.write("in.mid", midi(0, [0, 4], &[track]));
    folder.run("record in.mid -o song.ron");
    folder
}

impl Folder {
    /// Checks expectations about the song, each at its second. It checks them again a cycle later,
    /// and once more after the song has been exported and recorded again.
    fn expect(&self, expectations: &[(f64, &str)]) {
        self.run("export song.ron -o out.mid");
        self.run("record out.mid -o again.ron");
        let step = |(at, it): (f64, &str)| format!("(at: {at}, do: Expect({it})),\n");
        let later = expectations.iter().map(|&(at, it)| (at + 2.0, it));
        let steps: String = expectations.iter().copied().chain(later).map(step).collect();
        for song in ["song.ron", "again.ron"] {
            let steps = format!("(at: 0, do: Play),\n{steps}");
            self.write(
                "test.ron",
                format!("(version: 2, song: {song:?}, steps: [{steps}], end: 4)"),
            );
            let output = self.command("test test.ron").output().unwrap();
            assert!(output.status.success(), "{song}: {}", String::from_utf8_lossy(&output.stdout));
        }
    }

    /// Returns the decibels on the left and on the right over the 0.1 s from a time.
    fn decibels(&self, song: &str, second: f64) -> [f64; 2] {
        self.run(&format!("render {song} -o out.wav"));
        let (rate, audio) = self.audio("out.wav");
        let frames = &audio[(second * f64::from(rate)) as usize..][..rate as usize / 10];
        [0, 1].map(|side| {
            10.0 * frames.iter().map(|it| f64::from(it[side]).powi(2)).sum::<f64>().log10()
        })
    }
}

const A4: &[u8] = &[0x90, 69, 100];
const A4_UP: &[u8] = &[0x80, 69, 0];
const FULLY_UP: &[u8] = &[0xe0, 127, 127];

#[test]
fn a_bend_has_two_semitones_until_its_range_is_set() {
    let range: [&[u8]; 3] = [&[0xb0, 101, 0], &[0xb0, 100, 0], &[0xb0, 6, 12]];
    let folder = recorded(&[
        (0, A4),
        (4, FULLY_UP),
        (8, range[0]),
        (8, range[1]),
        (8, range[2]),
        (8, &[0xe0, 0, 0]),
        (12, &[0xb0, 121, 0]),
        (15, A4_UP),
    ]);
    let pitches = ["Pitch(hertz: 440)", "Pitch(hertz: 493.9)", "Pitch(hertz: 220)"];
    folder.expect(&[(0.1, pitches[0]), (0.6, pitches[1]), (1.1, pitches[2]), (1.6, pitches[0])]);
}

#[test]
fn an_mpe_member_bends_its_own_note_and_the_manager_bends_them_all() {
    let zone: [&[u8]; 3] = [&[0xb0, 101, 0], &[0xb0, 100, 6], &[0xb0, 6, 15]];
    let folder = recorded(&[
        (0, zone[0]),
        (0, zone[1]),
        (0, zone[2]),
        (0, &[0xe9, 0, 0x30]),
        (0, &[0x99, 69, 100]),
        (0, &[0x91, 69, 100]),
        (4, &[0x89, 69, 0]),
        (8, FULLY_UP),
        (12, &[0xb1, 74, 127]),
        (12, &[0xd1, 127]),
        (15, &[0x81, 69, 0]),
    ]);
    folder.expect(&[
        (0.1, "Pitch(hertz: 220)"),
        (0.7, "Pitch(hertz: 440)"),
        (1.1, "Pitch(hertz: 493.9)"),
    ]);
    let song = SongFile::load(folder.path("again.ron")).unwrap();
    let recording = song.song().recordings().next().unwrap();
    let curves = recording.notes().iter().flat_map(|note| recording.curves_of_note(note));
    let moved = std::collections::BTreeSet::from_iter(curves.map(|curve| curve.expression));
    assert!(moved.contains(&Expression::Brightness) && moved.contains(&Expression::Pressure));
}

#[test]
fn the_sostenuto_pedal_holds_only_the_keys_that_were_down() {
    let folder = recorded(&[
        (0, &[0x90, 48, 100]),
        (1, &[0xb0, 66, 127]),
        (2, &[0x80, 48, 0]),
        (4, &[0x90, 72, 100]),
        (6, &[0x80, 72, 0]),
        (12, &[0xb0, 66, 0]),
    ]);
    assert_eq!(folder.heard("song.ron"), [(48, 0.0, 1500.0), (72, 500.0, 750.0)]);
}

#[test]
fn key_pressure_grabs_a_cymbal_and_never_cuts_a_keyboards_note() {
    let drums = recorded(&[(0, &[0x99, 49, 100]), (4, &[0xa9, 49, 127]), (5, &[0xa9, 49, 0])]);
    drums.expect(&[(0.3, "Level(db: -35, within: 15, seconds: 0.1)"), (0.75, "Silence(0.5)")]);
    recorded(&[(0, A4), (4, &[0xa0, 69, 127]), (12, A4_UP)]).expect(&[(1.0, "Pitch(hertz: 440)")]);
}

#[test]
fn volume_pan_and_swells_are_kept_through_an_export() {
    let folder = recorded(&[
        (0, &[0xb0, 7, 127]),
        (0, &[0xb1, 7, 64]),
        (0, &[0xb1, 10, 0]),
        (0, A4),
        (4, &[0xb0, 11, 64]),
        (7, A4_UP),
        (10, &[0x91, 69, 100]),
        (14, &[0x81, 69, 0]),
    ]);
    folder.run("export song.ron -o out.mid");
    assert_says(&folder.run("record out.mid -o again.ron"), &["2 notes"]);
    for song in ["song.ron", "again.ron"] {
        let [loud, swelled, left] = [0.3, 0.7, 1.55].map(|second| folder.decibels(song, second));
        // The centre gives each side half the power, which is 3 dB.
        let differences = [loud[0] - swelled[0], loud[0] + 3.0 - left[0]];
        assert!(differences.iter().all(|it| (it - 11.9).abs() < 0.3), "{song}: {differences:?}");
        assert!(left[1] < left[0] - 60.0);
    }
}
