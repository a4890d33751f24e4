//! The demo song and every scene keep their event logs and their audio, bit for bit.
//!
//! A failure prints the table as it would have to be. Paste that in only if the sound was meant to
//! change.

use std::{fs, path::Path};

use crate::Folder;

/// Each file's path, and the CRC-32 of its event log.
const EVENTS: &str = "\
presets/demo.ron edd5c794
tests/fixtures/version-1/script.ron 401a16fe
tests/scenes/doppler.ron 3a775d87
tests/scenes/falloff-gentle.ron 71d3faef
tests/scenes/falloff-inverse.ron 71d3faef
tests/scenes/falloff-power.ron 71d3faef
tests/scenes/forest.ron 58840536
tests/scenes/orbit.ron 0afa7324
tests/scenes/sticks.ron 0f57fd43
tests/scenes/two-layers.ron ef650d1a
";

/// Each file's path, and the CRC-32 of its WAV file with vectors of 128, 256 and 512 bits.
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
const AUDIO: &str = "\
presets/demo.ron 8f68c027 db27a681 3a559836
tests/fixtures/version-1/script.ron 6db01432 a60c43d9 2c1095da
tests/scenes/doppler.ron ae221610 7dc2f261 4c706972
tests/scenes/falloff-gentle.ron 2d6f75b4 5668caf7 874452ff
tests/scenes/falloff-inverse.ron c1f473b3 bf5ac1a7 a832faf8
tests/scenes/falloff-power.ron a9a9208c c0e39697 781dfab2
tests/scenes/forest.ron 79464351 51f60f89 ee8dc3fd
tests/scenes/orbit.ron 78c666bb 239c18ff 239c18ff
tests/scenes/sticks.ron 6f303360 a69beab7 cb3ba8ac
tests/scenes/two-layers.ron 891a7824 73a70d82 77cd61c0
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
