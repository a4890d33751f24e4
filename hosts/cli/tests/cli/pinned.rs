//! The demo song and every scene keep their event logs and their audio, bit for bit.
//!
//! A failure prints the table as it would have to be. Paste that in only if the sound was meant to
//! change.

use std::{fs, path::Path};

use crate::Folder;

/// Each file's path, and the CRC-32 of its event log.
const EVENTS: &str = "\
presets/demo.ron edd5c794
tests/fixtures/version-1/script.ron 127452a6
tests/scenes/doppler.ron 3a775d87
tests/scenes/falloff-gentle.ron 71d3faef
tests/scenes/falloff-inverse.ron 71d3faef
tests/scenes/falloff-power.ron 71d3faef
tests/scenes/forest.ron f81b244d
tests/scenes/orbit.ron 0afa7324
tests/scenes/sticks.ron 0f57fd43
tests/scenes/two-layers.ron ef650d1a
";

/// Each file's path, and the CRC-32 of its WAV file with vectors of 128, 256 and 512 bits.
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
const AUDIO: &str = "\
presets/demo.ron 721570c5 49cac51d 49cac51d
tests/fixtures/version-1/script.ron bb160315 58fd5511 034690ec
tests/scenes/doppler.ron dcfe32fb ba3bd546 ba3bd546
tests/scenes/falloff-gentle.ron 90fc9a1d 7a413196 7a413196
tests/scenes/falloff-inverse.ron cb717abb b94d622d b94d622d
tests/scenes/falloff-power.ron cb717abb b94d622d b94d622d
tests/scenes/forest.ron 32906eb5 e8f6ce92 e8f6ce92
tests/scenes/orbit.ron fb66228d df1c4018 1595eb18
tests/scenes/sticks.ron 4e39e3e8 d5afcfcb d5afcfcb
tests/scenes/two-layers.ron 9b644134 48f200fd 48f200fd
";

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

/// The paths of the demo, the version-1 script and the scenes, from the top of the repository.
fn pinned_files() -> Vec<String> {
    let scenes = fs::read_dir(repository().join("tests/scenes")).unwrap();
    let scenes = scenes.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let scenes = scenes.filter(|name| name.ends_with(".ron"));
    let mut files: Vec<_> = scenes.map(|name| format!("tests/scenes/{name}")).collect();
    files.extend(["presets/demo.ron", "tests/fixtures/version-1/script.ron"].map(String::from));
    files.sort();
    files
}

/// Renders a file, and returns the checksum of one of the outputs.
fn checksum(file: &str, vector_bits: u32, output: &str) -> String {
    let folder = Folder::new();
    let mut render = folder.command("render -o audio.wav --events events.jsonl");
    render.arg(repository().join(file)).env("LOOPWOOD_VECTOR_BITS", vector_bits.to_string());
    let outcome = render.output().unwrap();
    assert!(outcome.status.success(), "{}", String::from_utf8_lossy(&outcome.stderr));
    format!("{:08x}", crc32fast::hash(&folder.read(output)))
}

#[test]
fn event_logs_are_as_pinned() {
    let line = |file: &String| format!("{file} {}\n", checksum(file, 512, "events.jsonl"));
    let table: String = pinned_files().iter().map(line).collect();
    assert!(table == EVENTS, "the event logs have changed:\n{table}");
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[ignore = "the last bit depends on the system's maths library; these are from glibc 2.36"]
fn audio_is_as_pinned_at_every_vector_width() {
    let widths = [
        (128, true),
        (256, is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")),
        (512, is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vbmi")),
    ];
    let line = |file: &String| {
        let pinned = AUDIO.lines().find_map(|line| line.strip_prefix(file));
        let mut pinned = pinned.unwrap_or_default().split_whitespace();
        // A width that this processor lacks keeps its pinned value.
        let sums = widths.map(|(bits, is_available)| match (pinned.next(), is_available) {
            (Some(sum), false) => sum.to_owned(),
            _ => checksum(file, bits, "audio.wav"),
        });
        format!("{file} {}\n", sums.join(" "))
    };
    let table: String = pinned_files().iter().map(line).collect();
    assert!(table == AUDIO, "the audio has changed:\n{table}");
}
