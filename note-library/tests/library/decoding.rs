use std::{f32::consts::TAU, fs};

use note_library::SampleReader;

use crate::{Folder, assert_says, corpus};

/// Each is 4,410 frames of a 441 Hz sine at half scale and 44.1 kHz, encoded by ffmpeg.
const SINES: [(&str, &[u8], f32); 3] = [
    ("FLAC", include_bytes!("fixtures/sine.flac"), 1e-4),
    ("Ogg Vorbis", include_bytes!("fixtures/sine.ogg"), 0.02),
    ("MP3", include_bytes!("fixtures/sine.mp3"), 0.025),
];

#[test]
fn formats_go_by_content_and_keep_their_exact_start_and_length() {
    let folder = Folder::new();
    for (format, bytes, tolerance) in SINES {
        folder.write("misnamed.wav", bytes);
        let sample = folder.decode("misnamed.wav").unwrap();
        let frames = &sample.channels[0];
        assert_eq!((sample.rate, frames.len()), (44_100.0, 4410), "{format}");
        let error =
            |(frame, value): (usize, &f32)| value - 0.5 * (TAU * frame as f32 / 100.0).sin();
        let power = frames.iter().enumerate().map(|pair| error(pair).powi(2)).sum::<f32>() / 4410.0;
        assert!(power.sqrt() < tolerance, "{format}: {}", power.sqrt());
    }
}

#[test]
fn every_channel_is_kept() {
    let folder = Folder::new();
    folder.wav("three.wav", 3, &[0.1, 0.2, 0.3, 0.4, 0.5, 0.6]);
    assert_eq!(folder.decode("three.wav").unwrap().channels, [[0.1, 0.4], [0.2, 0.5], [0.3, 0.6]]);
}

#[test]
fn an_unplayable_file_names_the_preset_the_line_and_the_sample() {
    let folder = Folder::new();
    folder.write("text.wav", "not audio");
    folder.wav("nan.wav", 1, &[0.0, 0.0, f32::NAN]);
    folder.wav("empty.wav", 1, &[]);
    for (name, cause) in [
        ("text.wav", "not readable as WAV"),
        ("nan.wav", "frame 2 is not a finite number"),
        ("empty.wav", "the sample holds no audio"),
    ] {
        let expected = format!("test.ron:2:9: sample \"{name}\": {cause}");
        assert_says(folder.decode(name).unwrap_err(), &expected);
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let folder = Folder::new();
    let wav = fs::read(folder.wav("whole.wav", 1, &[0.5; 4000])).unwrap();
    for bytes in SINES.iter().map(|sine| sine.1).chain([&wav[..]]) {
        folder.write("cut", &bytes[..bytes.len() - 100]);
        assert_says(folder.decode("cut").unwrap_err(), "sample \"cut\": ");
    }
}

/// Builds a plain WAV header for 16-bit audio, followed by two bytes of audio.
fn wav_claiming(channels: u16, data_bytes: u32) -> Vec<u8> {
    let riff_bytes = data_bytes.saturating_add(36).to_le_bytes();
    let layout = [1, channels, 8000, 0, 16_000, 0, 2, 16].map(u16::to_le_bytes).concat();
    let data = data_bytes.to_le_bytes();
    [b"RIFF", &riff_bytes[..], b"WAVEfmt \x10\0\0\0", &layout, b"data", &data, &[0, 64]].concat()
}

#[test]
fn a_header_may_leave_the_length_open_but_not_claim_gigabytes() {
    let folder = Folder::new();
    folder.write("piped.wav", wav_claiming(1, u32::MAX));
    assert_eq!(folder.decode("piped.wav").unwrap().channels, [[0.5]]);
    folder.write("huge.wav", wav_claiming(1, 3 << 30));
    assert_says(folder.decode("huge.wav").unwrap_err(), "longer than the limit");
}

#[test]
fn a_damaged_header_is_an_error_and_not_a_panic() {
    let folder = Folder::new();
    folder.write("damaged.wav", wav_claiming(u16::MAX, 2));
    assert_says(folder.decode("damaged.wav").unwrap_err(), "sample \"damaged.wav\": ");
}

#[test]
fn a_loop_past_the_end_is_refused_when_the_sample_loads() {
    let folder = Folder::new();
    let preset = folder.preset(r#"notes: [(note: 60, file: "4.wav", looping: Frames(1, 5))]"#);
    let problem = preset.unwrap().zones()[0].samples[0].load().unwrap_err();
    assert_says(problem, "the loop from 1 to 5 does not fit the sample's 4 frames");
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS"]
fn real_recordings_have_the_length_in_their_flac_header() {
    let folder = Folder::new();
    let entries = ["drums", "piano"].map(|name| corpus(name).read_dir().unwrap());
    let mut paths: Vec<_> =
        entries.into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "flac"));
    assert!(!paths.is_empty());
    for path in paths {
        let stated = u32::from_be_bytes(fs::read(&path).unwrap()[22..26].try_into().unwrap());
        let sample = folder.decode(path.to_str().unwrap()).unwrap();
        assert_eq!(sample.channels[0].len(), stated as usize, "{path:?}");
    }
}

/// Seeks forwards and backwards, and compares each read with a full decode, bit for bit.
pub fn assert_seeks_exactly(bytes: &[u8], name: &str) {
    let open = || SampleReader::from_bytes(bytes.to_vec(), None).unwrap();
    let (whole, mut reader) = (open().load().unwrap().channels, open());
    let frames = whole[0].len();
    assert_eq!(reader.frames(), frames, "{name}");
    let scattered = (1..12).map(|step| step * 7 % 12 * frames / 12);
    for start in scattered.chain([frames - 1, 0, frames, 1]) {
        let mut part = vec![Vec::new(); whole.len()];
        reader.seek(start).unwrap();
        let count = reader.read(1500, &mut part).unwrap();
        assert_eq!(count, 1500.min(frames - start), "{name}");
        for (part, whole) in part.iter().zip(&whole) {
            let expected = whole[start..][..count].iter().map(|value| value.to_bits());
            assert!(part.iter().map(|value| value.to_bits()).eq(expected), "{name} from {start}");
        }
    }
    assert_says(reader.seek(frames + 1).unwrap_err(), "is past its");
}

#[test]
fn a_frame_has_the_same_bits_wherever_reading_starts() {
    SINES.iter().for_each(|(format, bytes, _)| assert_seeks_exactly(bytes, format));
    let ramp: Vec<_> = (0..9000).map(|frame| frame as f32).collect();
    assert_seeks_exactly(&fs::read(Folder::new().wav("ramp.wav", 2, &ramp)).unwrap(), "WAV");
}

#[test]
fn ogg_files_joined_end_to_end_are_refused_and_not_cut_to_the_first() {
    let mut second = SINES[1].1.to_vec();
    let last_page = second.windows(4).rposition(|bytes| bytes == b"OggS").unwrap();
    second[last_page + 14] ^= 1;
    let opened = SampleReader::from_bytes([SINES[1].1, &second].concat(), None);
    assert_says(opened.unwrap_err(), "several Ogg streams");
}
