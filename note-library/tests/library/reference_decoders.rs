//! Compares the decoding of real and generated files with ffmpeg, sox, oggdec and the AIFF test
//! suite's own values.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use note_library::{Sample, SampleReader};

use crate::{Folder, assert_says, corpus, decoding::assert_seeks_exactly};

const FFMPEG: &str = "ffmpeg -v error -i FILE -f f32le -";
const SOX: &str = "sox FILE -t f32 -L -";
const OGGDEC: &str = "oggdec -Q -R -o - FILE";

fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path())
}

fn run(line: &str, file: &Path) -> Vec<u8> {
    let mut words = line.split(' ').map(|word| if word == "FILE" { file } else { Path::new(word) });
    let output = Command::new(words.next().unwrap()).args(words).output().expect(line);
    assert!(output.status.success(), "{line} {file:?}: {output:?}");
    output.stdout
}

fn decoded_by(line: &str, file: &Path) -> Vec<f32> {
    let bytes = run(line, file);
    if line == OGGDEC {
        let value = |bytes: &[u8; 2]| f32::from(i16::from_le_bytes(*bytes)) / 32_768.0;
        return bytes.as_chunks().0.iter().map(value).collect();
    }
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

fn load(path: &Path) -> Sample {
    SampleReader::from_file(path, None).unwrap().load().unwrap()
}

fn assert_decodes_to(path: &Path, interleaved: &[f32], tolerance: f32) {
    let channels = load(path).channels;
    assert_eq!(channels.len() * channels[0].len(), interleaved.len(), "{path:?}");
    for (index, expected) in interleaved.iter().enumerate() {
        let value = channels[index % channels.len()][index / channels.len()];
        let error = value.clamp(-1.0, 1.0) - expected.clamp(-1.0, 1.0);
        assert!(error.abs() <= tolerance, "{path:?} at {index}: {value} for {expected}");
    }
    assert_seeks_exactly(&fs::read(path).unwrap(), &path.to_string_lossy());
}

fn assert_matches_its_json(path: &Path) {
    let json = fs::read(path.with_extension("json")).unwrap();
    let json: serde_json::Value = serde_json::from_slice(&json).unwrap();
    let sample = load(path);
    assert_eq!(json["sampleRate"].as_f64(), Some(sample.rate), "{path:?}");
    assert_eq!(json["channels"], sample.channels.len(), "{path:?}");
    assert_eq!(json["samplesPerChannel"], sample.channels[0].len(), "{path:?}");
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS, ffmpeg, sox and oggdec"]
fn every_real_file_decodes_as_the_reference_does() {
    let folders = entries(corpus("formats")).chain([corpus("retro")]);
    let mut checked = 0;
    for path in folders.flat_map(entries) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let (expected, tolerance) = match path.extension().and_then(|it| it.to_str()) {
            None | Some("json" | "txt" | "md") => {
                assert_says(SampleReader::from_file(&path, None).unwrap_err(), "not readable as");
                continue;
            }
            _ if ["DPPISTOL.lmp", "DSFLAME.lmp"].contains(&name) => {
                assert_says(SampleReader::from_file(&path, None).unwrap_err(), "not a sample");
                continue;
            }
            // ffmpeg and sox misread these files. They come from hound, whose tests expect these
            // values.
            _ if name.contains("24bit-4byte") => (
                [-96.0, 23_052.0, 8_388_607.0, -8_360_672.0].map(|it| it / 8_388_608.0).into(),
                0.0,
            ),
            Some("lmp") => (decoded_by("sox -t u8 -r 8000 FILE -t f32 -L - trim 8s", &path), 0.0),
            Some("ogg") => (decoded_by(OGGDEC, &path), 4e-5),
            Some("mp3") => (decoded_by(FFMPEG, &path), 1e-5),
            Some("aiff" | "aifc") => {
                assert_matches_its_json(&path);
                (decoded_by(FFMPEG, &path), 1e-7)
            }
            // sox refuses an extensible big-endian WAV. Each has a little-endian twin.
            _ if name.contains("-be") => {
                (decoded_by(FFMPEG, &path.with_file_name(name.replace("-be", "-le"))), 1e-7)
            }
            _ => (decoded_by(FFMPEG, &path), 1e-7),
        };
        assert_decodes_to(&path, &expected, tolerance);
        checked += 1;
    }
    assert!(checked >= 70, "{checked}");
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS"]
fn real_files_give_their_loops_and_root_keys() {
    for (name, looped, root) in [
        ("ogg-loop/carrousel.ogg", Some(14_227..2_233_451), None),
        ("aiff/aiff-chunk-inst.aiff", Some(10..130), Some(60)),
        ("sfizz/root_key_38.wav", None, Some(38)),
        ("sfizz/root_key_38.flac", None, Some(38)),
    ] {
        let reader = SampleReader::from_file(corpus("formats").join(name), None).unwrap();
        let found = (reader.sustain_loop(), reader.root_key().map(|root| root.key.get()));
        assert_eq!(found, (looped, root), "{name}");
    }
}

#[test]
#[ignore = "needs ffmpeg, sox and oggdec"]
fn what_encoders_write_decodes_as_the_reference_does() {
    let folder = Folder::new();
    for (name, options, reference, tolerance) in [
        ("alaw.wav", "-c:a pcm_alaw", FFMPEG, 0.0),
        ("rf64.wav", "-rf64 always", FFMPEG, 0.0),
        ("ima.wav", "-t 0.5 -c:a adpcm_ima_wav", SOX, 0.0),
        ("microsoft.wav", "-t 0.5 -c:a adpcm_ms", FFMPEG, 0.0),
        ("mulaw.aifc", "-c:a pcm_mulaw", FFMPEG, 0.0),
        ("long.flac", "-ac 2", FFMPEG, 0.0),
        ("long.ogg", "-ac 2", OGGDEC, 4e-5),
        ("one-page.ogg", "-t 0.01", OGGDEC, 4e-5),
        ("gapless.mp3", "-q:a 5", FFMPEG, 1e-4),
        ("no-header.mp3", "-q:a 5 -write_xing 0", FFMPEG, 1e-4),
        ("thin.mp3", "-ar 24000 -b:a 8k", FFMPEG, 1e-4),
    ] {
        let path = folder.path(name);
        let bursts = "aevalsrc=0.4*sin(2000*t)*lt(mod(t\\,0.3)\\,0.2)|0.3*random(0)*t/5:d=5";
        run(&format!("ffmpeg -v error -f lavfi -i {bursts} {options} FILE"), &path);
        assert_decodes_to(&path, &decoded_by(reference, &path), tolerance);
    }
}

#[test]
#[ignore = "needs Debian's freedoom"]
fn every_sound_in_freedoom_is_its_bytes_or_a_stub() {
    for path in ["freedoom1", "freedoom2"].map(|name| format!("/usr/share/games/doom/{name}.wad")) {
        let wad = fs::read(&path).unwrap();
        let word = |bytes: &[u8]| u32::from_le_bytes(bytes[..4].try_into().unwrap()) as usize;
        let entries = wad[word(&wad[8..])..].chunks(16).take(word(&wad[4..]));
        let sounds: Vec<_> = entries.filter(|entry| entry[8..].starts_with(b"DS")).collect();
        assert!(sounds.len() > 50);
        for entry in sounds {
            let name = str::from_utf8(&entry[8..]).unwrap().trim_end_matches('\0');
            let opened = SampleReader::from_file(&path, Some(name));
            match wad[word(entry)..][..word(&entry[4..])].get(8..) {
                Some(bytes) => {
                    let frames = bytes.iter().map(|byte| f32::from(*byte) / 128.0 - 1.0);
                    assert!(
                        frames.eq(opened.unwrap().load().unwrap().channels.remove(0)),
                        "{name}"
                    );
                }
                None => assert_says(opened.unwrap_err(), "not a sample"),
            }
        }
    }
}
