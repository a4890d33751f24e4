//! Each limit is tried at its value and past it, under caps on memory and time.

use std::{fmt::Display, fs, io::Write, path::Path};

use loop_audio::{
    Bars, Bpm, Config, Cycle, Meter, Offline, Preset, Script, ScriptRender, SeamlessLoop, Song,
    SongFile, note_library::import_sfz,
};

use crate::{
    child::capped,
    songs::{count_notes, on_keys, with_notes},
};

const EMPTY_SONG: &str = r#"(version: 1, sections: [(name: "main", bars: 1)])"#;

#[track_caller]
fn assert_refused<T>(outcome: Result<T, impl Display>, cause: &str) {
    let said = outcome.err().expect("a refusal").to_string();
    assert!(said.contains(cause), "{said}");
}

#[test]
fn a_file_has_at_most_64_megabytes() {
    capped(256, || {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(EMPTY_SONG.as_bytes()).unwrap();
        file.write_all(&vec![b'\n'; (64 << 20) - EMPTY_SONG.len()]).unwrap();
        SongFile::load(&file).unwrap();
        for bytes in [(64 << 20) + 1, 8 << 30] {
            file.as_file().set_len(bytes).unwrap();
            assert_refused(SongFile::load(&file), "over the limit of 64 MB");
        }
    });
}

#[test]
fn brackets_nest_at_most_64_deep() {
    capped(128, || {
        // The reader skips fields of any shape to find the version, since a newer file may have
        // them.
        let nested = |open: &str, close: &str, depth: usize| {
            let (open, close) = (open.repeat(depth - 1), close.repeat(depth - 1));
            SongFile::parse(&format!("(new: {open}1{close}, version: 3)"), "song.ron")
        };
        for (open, close) in [("[", "]"), ("(", ")"), ("(a: ", ")"), ("{1: ", "}")] {
            assert_refused(nested(open, close, 64), "version 3 is newer");
            assert_refused(nested(open, close, 65), "nested too deeply");
            assert_refused(nested(open, close, 100_000), "nested too deeply");
        }
    });
}

#[test]
fn includes_nest_at_most_32_deep() {
    capped(128, || {
        let dir = tempfile::tempdir().unwrap();
        let sfz = |number: u32| dir.path().join(format!("{number}.sfz"));
        write_silence(&dir.path().join("a.wav"), 100);
        fs::write(sfz(0), "<region> sample=a.wav").unwrap();
        for number in 1..=33 {
            fs::write(sfz(number), format!("#include \"{}.sfz\"", number - 1)).unwrap();
        }
        import_sfz(sfz(32), dir.path().join("a.ron")).unwrap();
        assert_refused(import_sfz(sfz(33), dir.path().join("a.ron")), "32 deep");
    });
}

#[test]
#[ignore = "reads two songs of a million notes"]
fn a_song_has_at_most_a_million_notes() {
    capped(512, || {
        let text = with_notes(1_000_000).to_text("song.ron").unwrap();
        assert_eq!(count_notes(SongFile::parse(&text, "song.ron").unwrap().song()), 1_000_000);
        let one_more = text.replacen("\"keys\": [", "\"keys\": [(0, 60, 1),", 1);
        assert_refused(SongFile::parse(&one_more, "song.ron"), "at most 1000000 notes");
    });
}

#[test]
fn a_song_has_at_most_256_sections() {
    capped(256, || {
        let song = |sections: u32| {
            let section = |number| format!("(name: \"{number}\", bars: 1),");
            let sections: String = (0..sections).map(section).collect();
            SongFile::parse(&format!("(version: 1, sections: [{sections}])"), "song.ron")
        };
        assert_refused(song(257), "at most 256 sections");
        assert_refused(song(100_000), "at most 256 sections");

        let offline = Offline::new(Config::default()).unwrap();
        let looper = offline.engine().looper();
        looper.open(song(256).unwrap()).unwrap();
        assert_refused(looper.copy_section("255", "256"), "at most 256 sections");
    });
}

#[test]
fn a_sample_has_at_most_2_to_the_27_frames() {
    capped(1024, || {
        let dir = tempfile::tempdir().unwrap();
        let preset = dir.path().join("long.ron");
        fs::write(&preset, r#"(version: 1, name: "long", notes: [(note: 60, file: "long.wav")])"#)
            .unwrap();
        let load = |frames| {
            write_silence(&dir.path().join("long.wav"), frames);
            Preset::load(&preset)?.zones()[0].samples[0].load()
        };
        assert_eq!(load(1 << 27).unwrap().channels[0].len(), 1 << 27);
        assert_refused(load((1 << 27) + 1), "longer than the limit of 134217728 frames");
        assert_refused(load(2_000_000_000), "longer than the limit of 134217728 frames");
    });
}

#[test]
fn a_script_lasts_at_most_a_week() {
    capped(128, || {
        let start = |seconds: f64| {
            let text = format!("(version: 1, steps: [(at: {seconds:?}, do: Play)])");
            ScriptRender::new(Script::parse(&text, "script.ron")?)
        };
        let mut week = start(604_800.0).unwrap();
        assert!(week.least_seconds() >= 604_800.0);
        assert!(week.next_piece().unwrap().is_some());
        assert_refused(start(604_801.0), "must be from 0 to 604800");
    });
}

#[test]
#[ignore = "renders a gigabyte"]
fn a_seamless_loop_lasts_at_most_2796_seconds() {
    capped(1280, || {
        let render = |seconds, cycles| {
            let cycle = Cycle { meter: Meter::new(1, 4)?, bars: Bars::new(seconds)? };
            let song = on_keys(Song::new(Bpm::new(60.0)?, "main", cycle));
            SeamlessLoop::render(song, Some(cycles), Config::default(), false)
        };
        assert_refused(render(2797, 1), "to 2796, not 2797");
        assert_refused(render(10_000, u32::MAX), "to 2796, not");
        assert_eq!(render(2796, 1).unwrap().audio.len(), 2 * 2796 * 48_000);
    });
}

/// Writes a silent, 16-bit mono WAV as a sparse file, so that it takes no room on the disk.
fn write_silence(path: &Path, frames: u32) {
    let sample_format = hound::SampleFormat::Int;
    let spec =
        hound::WavSpec { channels: 1, sample_rate: 48_000, bits_per_sample: 16, sample_format };
    let mut header = spec.into_header_for_infinite_file();
    let length = header.len() as u32 + 2 * frames;
    header.splice(4..8, (length - 8).to_le_bytes());
    header.splice(header.len() - 4.., (2 * frames).to_le_bytes());
    fs::write(path, header).unwrap();
    fs::File::options().write(true).open(path).unwrap().set_len(length.into()).unwrap();
}
