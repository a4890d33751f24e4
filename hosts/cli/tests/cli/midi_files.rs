//! MIDI files as real programs write them: with wrong lengths, RMID wrappers, drums on other
//! channels, or a pickup bar.

use loop_audio::SongFile;

use crate::{
    Folder, assert_says,
    record::{MILLISECONDS, Track, midi},
};

const GM_ON: &[u8] = &[0xf0, 5, 0x7e, 0x7f, 9, 1, 0xf7];
const GM2_ON: &[u8] = &[0xf0, 5, 0x7e, 0x7f, 9, 3, 0xf7];
const GS_RESET: &[u8] = &[0xf0, 10, 0x41, 0x10, 0x42, 0x12, 0x40, 0, 0x7f, 0, 0x41, 0xf7];
const XG_ON: &[u8] = &[0xf0, 8, 0x43, 0x10, 0x4c, 0, 0, 0x7e, 0, 0xf7];

/// The offsets of the last bytes of the header's track count and of the first track's length.
const COUNT: usize = 11;
const FIRST_LENGTH: usize = 21;
const OTHER_CHUNK: &[u8] = b"XFKM\0\0\0\x02\0\0";

/// Returns a file with keys 60 and 64, in one track each.
fn two_tracks() -> Vec<u8> {
    let first: Track = &[(0, &[0x90, 60, 90]), (100, &[0x80, 60, 0])];
    midi(1, MILLISECONDS, &[first, &[(200, &[0x91, 64, 90]), (300, &[0x81, 64, 0])]])
}

fn second_track(file: &[u8]) -> usize {
    FIRST_LENGTH + 1 + usize::from(file[FIRST_LENGTH])
}

fn as_rmid(file: &[u8]) -> Vec<u8> {
    let chunk = |name: &[u8], data: &[u8]| {
        [name, &(data.len() as u32).to_le_bytes(), data, &[0][..data.len() % 2]].concat()
    };
    let chunks = [chunk(b"DISP", b"odd"), chunk(b"data", file), chunk(b"LIST", b"INFO")];
    chunk(b"RIFF", &[b"RMID", &chunks.concat()[..]].concat())
}

fn folder_with(file: Vec<u8>) -> Folder {
    let folder = Folder::new();
    folder.write("in.mid", file);
    folder
}

/// Records a file, and returns each note's instrument, key and velocity.
#[track_caller]
fn recorded(file: Vec<u8>) -> Vec<(String, u8, f32)> {
    let folder = folder_with(file);
    folder.run("record in.mid -o out.ron");
    let file = SongFile::load(folder.path("out.ron")).unwrap();
    let names: Vec<_> = file.instruments().map(|(name, _)| name.to_string()).collect();
    let notes = file.song().recordings().flat_map(|recording| recording.notes());
    let name = |id: u8| names[usize::from(id)].clone();
    notes.map(|it| (name(it.instrument.0), it.key.get(), it.velocity.get())).collect()
}

#[track_caller]
fn assert_has_both_notes(file: Vec<u8>) {
    assert_eq!(recorded(file).iter().map(|note| note.1).collect::<Vec<_>>(), [60, 64]);
}

#[test]
fn a_whole_track_is_read_whatever_length_it_states() {
    let whole = two_tracks();
    for place in [FIRST_LENGTH, second_track(&whole) + 7] {
        for length in [0, whole[place] - 4, whole[place] - 3, whole[place] + 3, 255] {
            let mut file = whole.clone();
            file[place] = length;
            assert_has_both_notes(file);
        }
    }
}

#[test]
fn a_track_may_be_padded_or_lack_its_end() {
    let (mut padded, mut endless) = (two_tracks(), two_tracks());
    let end = second_track(&padded);
    padded.splice(end..end, [0; 3]);
    padded[FIRST_LENGTH] += 3;
    assert_has_both_notes(padded);
    endless.drain(end - 4..end);
    endless[FIRST_LENGTH] -= 4;
    assert_has_both_notes(endless);
}

#[test]
fn the_header_may_count_other_chunks_or_too_few_tracks() {
    let whole = two_tracks();
    for place in [second_track(&whole), whole.len()] {
        for count in 1..=3 {
            let mut file = [&whole[..place], OTHER_CHUNK, &whole[place..], &[0x1a; 9]].concat();
            file[COUNT] = count;
            assert_has_both_notes(file);
        }
    }
}

#[test]
fn an_rmid_file_is_unwrapped() {
    assert_has_both_notes(as_rmid(&two_tracks()));
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_refused() {
    let (plain, wrapped) = (two_tracks(), as_rmid(&two_tracks()));
    let start = wrapped.windows(4).position(|name| name == b"MThd").unwrap();
    for length in 4..plain.len() {
        for cut in [&plain[..length], &wrapped[..start + length]] {
            let stderr = folder_with(cut.into()).exits(1, "record in.mid -o out.ron");
            assert_says(&stderr, &["in.mid", "cut short"]);
        }
    }
}

#[test]
fn zeros_do_not_stand_in_for_missing_tracks() {
    let mut file = [two_tracks(), vec![0; 16]].concat();
    file[COUNT] = 4;
    let stderr = folder_with(file).exits(1, "record in.mid -o out.ron");
    assert_says(&stderr, &["cut short", "track 3 of 4 is missing"]);
}

#[test]
fn a_file_that_may_be_cut_short_gives_a_warning() {
    let mut lacks_a_track = [&two_tracks(), OTHER_CHUNK].concat();
    lacks_a_track[COUNT] = 3;
    let ends_early: Track =
        &[(0, &[0x90, 60, 90]), (100, &[0xff, 0x2f, 0]), (200, &[0x90, 62, 90])];
    let mut lacks_its_tail = midi(0, MILLISECONDS, &[ends_early]);
    lacks_its_tail.truncate(lacks_its_tail.len() - 6);
    for (file, cause) in [(lacks_a_track, "2 of the 3 tracks"), (lacks_its_tail, "last track")] {
        let stderr = folder_with(file).run("record in.mid -o out.ron");
        assert_says(&stderr, &["may be cut short", cause]);
    }
    assert!(!folder_with(two_tracks()).run("record in.mid -o out.ron").contains("cut short"));
}

#[test]
fn padding_may_begin_like_the_name_of_a_track() {
    for padding in ["M", "MT", "MTr"] {
        assert_has_both_notes([&two_tracks(), padding.as_bytes()].concat());
    }
}

#[test]
fn a_byte_over_127_spoils_only_its_own_message() {
    let track: Track = &[(0, &[0x90, 60, 200]), (100, &[0x90, 130, 90]), (200, &[0x80, 130, 0])];
    let file = midi(0, MILLISECONDS, &[track]);
    assert_eq!(recorded(file.clone()), [("triangle".into(), 60, 1.0)]);
    let stderr = folder_with(file).run("record in.mid -o out.ron");
    assert_says(&stderr, &["1 note left out for a key above 127"]);
}

/// Returns the channels that play on the kit after the messages in `set_up`.
#[track_caller]
fn drum_channels(set_up: &[&[u8]]) -> Vec<u8> {
    // Each channel plays the key 40 above its number.
    let presses: Vec<_> = (0..16).map(|channel| [0x90 + channel, 41 + channel, 90]).collect();
    let events = set_up.iter().copied().chain(presses.iter().map(|press| &press[..]));
    let notes = recorded(midi(0, MILLISECONDS, &[&Vec::from_iter((0..).zip(events))]));
    assert_eq!(notes.len(), 16);
    notes.into_iter().filter(|note| note.0 == "kit").map(|note| note.1 - 40).collect()
}

/// Returns a bank select and, after a delta time of 0, a program change.
fn bank(channel: u8, bank: u8) -> [u8; 6] {
    [0xb0 + channel - 1, 0, bank, 0, 0xc0 + channel - 1, 0]
}

fn gs_rhythm_part(block: u8, map: u8) -> [u8; 12] {
    let checksum = 0u8.wrapping_sub(0x40 + 0x10 + block + 0x15 + map) & 0x7f;
    [0xf0, 10, 0x41, 0x10, 0x42, 0x12, 0x40, 0x10 + block, 0x15, map, checksum, 0xf7]
}

#[test]
fn gs_names_its_rhythm_parts_and_no_bank_is_drums() {
    let [first, ninth, eleventh, last] = [1, 9, 10, 15].map(|block| gs_rhythm_part(block, 2));
    assert_eq!(drum_channels(&[GS_RESET, &first, &ninth, &eleventh, &last]), [1, 9, 10, 11, 16]);
    assert_eq!(drum_channels(&[&last, &gs_rhythm_part(0, 0)]), [16]);
    assert_eq!(drum_channels(&[GS_RESET, &bank(2, 127), &bank(3, 120), &bank(10, 0)]), [10]);
    assert_eq!(drum_channels(&[&last, GS_RESET]), [10]);
    assert_eq!(drum_channels(&[XG_ON, &last]), [10]);
    assert_eq!(drum_channels(&[GS_RESET, XG_ON, &last]), [10, 16]);
}

#[test]
fn xg_goes_by_its_banks_and_part_modes() {
    assert_eq!(drum_channels(&[XG_ON, &bank(2, 127), &bank(3, 126), &bank(4, 120)]), [2, 3, 10]);
    assert_eq!(drum_channels(&[XG_ON, &bank(2, 127), &bank(2, 0), &bank(10, 0)]), [0; 0]);
    let part_mode = [0xf0, 8, 0x43, 0x10, 0x4c, 8, 4, 7, 1, 0xf7];
    assert_eq!(drum_channels(&[XG_ON, &part_mode, &[0xc4, 8], &[0xc9, 8]]), [5, 10]);
    // A bank select takes effect only at the next program change.
    assert_eq!(drum_channels(&[XG_ON, &[0xb1, 0, 127]]), [10]);
}

#[test]
fn bank_0_keeps_the_rhythm_parts_of_a_file_for_both_gs_and_xg() {
    assert_eq!(drum_channels(&[GS_RESET, XG_ON, &bank(10, 0)]), [10]);
    assert_eq!(drum_channels(&[GS_RESET, XG_ON, &gs_rhythm_part(15, 2), &bank(16, 0)]), [10, 16]);
    let banks = [bank(2, 127), bank(3, 127), bank(3, 0)];
    assert_eq!(drum_channels(&[GS_RESET, XG_ON, &banks[0], &banks[1], &banks[2]]), [2, 10]);
}

#[test]
fn general_midi_2_goes_by_its_own_banks_and_general_midi_1_by_none() {
    assert_eq!(drum_channels(&[GM2_ON, &bank(11, 120), &bank(2, 127), &bank(10, 0)]), [10, 11]);
    assert_eq!(drum_channels(&[GM2_ON, &bank(11, 120), &bank(10, 121)]), [11]);
    assert_eq!(drum_channels(&[&bank(2, 127), &bank(11, 120), &bank(10, 121)]), [10]);
    assert_eq!(drum_channels(&[XG_ON, GM_ON, &bank(2, 127)]), [10]);
}

#[test]
fn a_channel_can_turn_to_drums_between_two_notes() {
    let kit = bank(1, 127);
    let track: Track = &[(0, XG_ON), (0, &[0x90, 36, 90]), (100, &kit), (200, &[0x90, 36, 90])];
    let notes = recorded(midi(0, MILLISECONDS, &[track]));
    assert_eq!(notes.iter().map(|note| &note.0).collect::<Vec<_>>(), ["triangle", "kit"]);
}

/// Writes a file with a kick at the start, and a snare where the time signature changes.
fn two_signatures(first: [u8; 2], change: u32, then: [u8; 2]) -> Folder {
    let [first, then] = [first, then].map(|[beats, power]| [0xff, 0x58, 4, beats, power, 24, 8]);
    let track: Track =
        &[(0, &first), (0, &[0x99, 36, 90]), (change, &then), (change, &[0x99, 38, 90])];
    folder_with(midi(0, MILLISECONDS, &[track]))
}

#[test]
fn a_pickup_leads_into_a_bar_line_of_the_metre_that_follows() {
    let folder = two_signatures([1, 3], 250, [3, 2]);
    assert_says(&folder.run("record in.mid -o out.ron"), &["2 bars of 3/4", "taken for a pickup"]);
    assert_eq!(folder.starts("out.ron"), [(36, 1250.0), (38, 1500.0)]);

    folder.run("record in.mid --onto song.ron --section beats");
    assert_eq!(folder.starts("song.ron --section beats"), [(36, 1750.0), (38, 2000.0)]);
    folder.run("record in.mid --onto song.ron --section seconds --keep-seconds");
    assert_eq!(folder.starts("song.ron --section seconds"), [(36, 0.0), (38, 250.0)]);
}

#[test]
fn the_tempo_is_that_of_the_first_full_bar() {
    let track: Track = &[
        (0, &[0xff, 0x58, 4, 1, 2, 24, 8]),
        (0, &[0xff, 0x51, 3, 0x03, 0xd0, 0x90]),
        (500, &[0xff, 0x58, 4, 4, 2, 24, 8]),
        (500, &[0xff, 0x51, 3, 0x0f, 0x42, 0x40]),
        (500, &[0x99, 36, 90]),
    ];
    let folder = folder_with(midi(0, MILLISECONDS, &[track]));
    assert_says(&folder.run("record in.mid -o out.ron"), &["of 4/4 at 60.0 BPM"]);
    assert_eq!(folder.starts("out.ron"), [(36, 4000.0)]);
}

#[test]
fn neither_a_long_first_bar_nor_two_short_ones_are_a_pickup() {
    for (first, meter) in [([4, 2], "of 4/4"), ([2, 2], "of 2/4")] {
        let folder = two_signatures(first, 2000, [3, 2]);
        assert_says(&folder.run("record in.mid -o out.ron"), &[meter]);
        assert_eq!(folder.starts("out.ron"), [(36, 0.0), (38, 2000.0)]);
    }
}

#[test]
fn a_short_first_bar_is_no_pickup_if_its_metre_soon_returns() {
    let [three, four] = [3, 4].map(|beats| [0xff, 0x58, 4, beats, 2, 24, 8]);
    for (bars_of_four, is_pickup) in [(1, false), (2, false), (8, true)] {
        let returns = 1500 + 2000 * bars_of_four;
        let track: Track = &[
            (0, &three),
            (0, &[0x99, 36, 90]),
            (1500, &four),
            (returns, &three),
            (returns + 1500, &four),
        ];
        let folder = folder_with(midi(0, MILLISECONDS, &[track]));
        assert_eq!(folder.run("record in.mid -o out.ron").contains("pickup"), is_pickup);
        assert_eq!(folder.starts("out.ron"), [(36, if is_pickup { 500.0 } else { 0.0 })]);
    }
}
