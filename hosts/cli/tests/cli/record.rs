use crate::{Folder, assert_says};

/// Each event's bytes, at its tick.
pub type Track<'a> = &'a [(u32, &'a [u8])];

/// The time division that makes a tick last a millisecond at 120 BPM.
pub const MILLISECONDS: [u8; 2] = 500u16.to_be_bytes();

pub fn midi(format: u8, division: [u8; 2], tracks: &[Track]) -> Vec<u8> {
    let mut file = [b"MThd\0\0\0\x06\0", &[format, 0, tracks.len() as u8][..], &division].concat();
    for track in tracks {
        let (mut data, mut last) = (vec![], 0);
        for &(tick, event) in *track {
            let delta = tick - std::mem::replace(&mut last, tick);
            data.extend([21, 14, 7].map(|shift| (delta >> shift) as u8 | 0x80));
            data.push(delta as u8 & 0x7f);
            data.extend(event);
        }
        data.extend([0, 0xff, 0x2f, 0]);
        file.extend([b"MTrk", &(data.len() as u32).to_be_bytes()[..], &data].concat());
    }
    file
}

/// A file that has been recorded and rendered.
struct Outcome {
    /// Each note's key, and its start and end in milliseconds.
    notes: Vec<(u8, f64, f64)>,
    song: String,
    stderr: String,
}

fn record_file(file: Vec<u8>, options: &str) -> Outcome {
    let folder = Folder::new();
    folder.write("in.mid", file);
    let stderr = folder.run(&format!("record in.mid -o out.ron {options}"));
    Outcome { notes: folder.heard("out.ron"), song: folder.text("out.ron"), stderr }
}

fn record(track: Track, options: &str) -> Outcome {
    record_file(midi(0, MILLISECONDS, &[track]), options)
}

impl Outcome {
    fn starts(&self) -> Vec<(u8, f64)> {
        self.notes.iter().map(|&(key, start, _)| (key, start)).collect()
    }
}

#[test]
fn notes_follow_the_tempo_map_of_another_track() {
    let tempos: Track =
        &[(0, &[0xff, 0x51, 3, 0x0f, 0x42, 0x40]), (500, &[0xff, 0x51, 3, 0x03, 0xd0, 0x90])];
    let notes: Track = &[(250, &[0x90, 60, 90]), (1000, &[0x80, 60, 0])];
    let outcome = record_file(midi(1, MILLISECONDS, &[tempos, notes]), "");
    assert_eq!(outcome.notes, [(60, 500.0, 1250.0)]);
    assert_says(&outcome.song, &["tempo: 60.0", "bars: 1", "\"triangle\""]);
}

#[test]
fn running_status_carries_across_meta_and_system_events() {
    let track: Track = &[
        (0, &[0x90, 60, 90]),
        (10, &[0xff, 0x01, 1, b'a']),
        (100, &[60, 0]),
        (110, &[0xf0, 2, 0x7e, 0xf7]),
        (200, &[62, 90]),
        (300, &[62, 0]),
    ];
    assert_eq!(record(track, "").notes, [(60, 0.0, 100.0), (62, 200.0, 300.0)]);
}

#[test]
fn tracks_of_type_2_play_one_after_another() {
    let track: Track = &[(100, &[0x90, 60, 90]), (300, &[0x80, 60, 0])];
    let outcome = record_file(midi(2, MILLISECONDS, &[track, track]), "");
    assert_eq!(outcome.notes, [(60, 100.0, 300.0), (60, 400.0, 600.0)]);
}

#[test]
fn smpte_time_ignores_the_tempo() {
    let track: Track = &[(0, &[0xff, 0x51, 3, 0x0f, 0x42, 0x40]), (300, &[0x99, 36, 90])];
    let outcome = record_file(midi(0, [-25i8 as u8, 4], &[track]), "");
    assert_eq!(outcome.starts(), [(36, 3000.0)]);
}

#[test]
fn channels_on_one_instrument_keep_their_own_keys_and_pedals() {
    let track: Track = &[
        (0, &[0xb0, 64, 127]),
        (0, &[0x90, 60, 90]),
        (100, &[0x91, 60, 80]),
        (200, &[0x80, 60, 0]),
        (300, &[0x81, 60, 0]),
        (400, &[0xb1, 64, 0]),
        (500, &[0x91, 60, 70]),
        (600, &[0xb1, 123, 0]),
        (900, &[0xb0, 64, 0]),
        (990, &[0xc0, 1]),
    ];
    assert_eq!(record(track, "").notes, [(60, 0.0, 900.0), (60, 100.0, 300.0), (60, 500.0, 600.0)]);
}

#[test]
fn overlapping_presses_end_oldest_first_and_unreleased_ones_with_the_file() {
    let track: Track = &[(0, &[0x90, 60, 90]), (100, &[60, 80]), (200, &[60, 0]), (700, &[64, 80])];
    let expected = [(60, 0.0, 200.0), (60, 100.0, 700.0), (64, 700.0, 1200.0)];
    assert_eq!(record(track, "").notes, expected);
}

#[test]
fn a_note_of_no_length_is_kept() {
    assert_eq!(record(&[(100, &[0x90, 60, 90]), (100, &[60, 0])], "").starts(), [(60, 100.0)]);
}

#[test]
fn a_note_on_the_last_bar_line_gets_another_bar_but_a_release_does_not() {
    let outcome = record(&[(0, &[0x99, 36, 90]), (2000, &[36, 90])], "");
    assert_eq!(outcome.starts(), [(36, 0.0), (36, 2000.0)]);
    assert_says(&outcome.song, &["bars: 2"]);
    assert_says(&record(&[(0, &[0x90, 60, 90]), (2000, &[60, 0])], "").song, &["bars: 1"]);
}

#[test]
fn a_first_note_just_before_the_end_of_a_take_stays_there() {
    assert_eq!(record(&[(1980, &[0x99, 36, 90])], "").starts(), [(36, 1980.0)]);
    let outcome = record(&[(1980, &[0x99, 36, 90]), (3990, &[36, 90])], "--takes 2");
    assert_eq!(outcome.starts(), [(36, 1980.0), (36, 1990.0)]);
}

#[test]
fn each_take_holds_its_own_notes_and_later_ones_are_counted() {
    let track: Track =
        &[(100, &[0x99, 36, 90]), (4200, &[38, 90]), (6000, &[42, 90]), (6500, &[42, 90])];
    let outcome = record(track, "--bars 1 --takes 3");
    assert_eq!(outcome.starts(), [(36, 100.0), (38, 200.0)]);
    assert_says(&outcome.stderr, &["2 notes left out after the last take", "in 2 recordings"]);
}

#[test]
fn tempo_counts_quarter_notes_in_six_eight() {
    let outcome = record(&[(0, &[0xff, 0x58, 4, 6, 3, 24, 8]), (1600, &[0x99, 36, 90])], "");
    assert_eq!(outcome.starts(), [(36, 1600.0)]);
    assert_says(&outcome.song, &["tempo: 120.0", "\"6/8\"", "bars: 2"]);
}

#[test]
fn notes_are_quantised_to_the_chosen_tempo() {
    let outcome = record(&[(270, &[0x99, 36, 90])], "--bpm 60 --meter 3/4 --quantize 1/8");
    assert_eq!(outcome.starts(), [(36, 500.0)]);
    assert_says(&outcome.song, &["\"3/4\""]);
}

#[test]
fn notes_that_the_instrument_lacks_are_counted() {
    let outcome = record(&[(0, &[0x90, 36, 90]), (1, &[5, 90]), (2, &[5, 90])], "--instrument kit");
    assert_eq!(outcome.starts(), [(36, 0.0)]);
    assert_says(&outcome.stderr, &["in.mid", "no note 5", "2 notes left out"]);
}

#[test]
fn a_bad_file_names_its_fault_and_writes_nothing() {
    let whole = midi(0, MILLISECONDS, &[&[(0, &[0x99, 36, 90])]]);
    let cases = [
        (midi(0, MILLISECONDS, &[&[]]), "no notes"),
        (midi(0, MILLISECONDS, &[&[(0, &[0x99, 5, 90])]]), "no note 5"),
        (midi(0, MILLISECONDS, &[&[(0x0fff_ffff, &[0x99, 36, 90])]]), "24 hours"),
        (midi(0, [0, 0], &[&[]]), "time division"),
        (whole[..25].to_vec(), "at byte 22"),
        (b"RIFF".to_vec(), "not a MIDI file"),
    ];
    for (file, cause) in cases {
        let folder = Folder::new();
        folder.write("in.mid", file);
        assert_says(&folder.exits(1, "record in.mid -o out.ron"), &["in.mid", cause]);
        assert_eq!(folder.names(), ["in.mid", "song.ron"]);
    }
}

#[test]
fn options_out_of_range_are_wrong_usage() {
    for option in ["--bpm NaN", "--bars 0", "--takes 0", "--meter 4/5", "--quantize 1/7"] {
        Folder::new().exits(2, &format!("record in.mid -o out.ron {option}"));
    }
}
