//! Playback through ALSA's file plugin, which captures the samples that a sound card would get.

use std::{process::Stdio, time::Duration};

use crate::{Folder, SONG, assert_says};

/// The plugin is not paced, so the file fills as fast as the engine renders.
const CAPTURE: &str = r#"
    pcm.capture { type file; slave.pcm { type null }; file "heard.raw"; format raw; hint.description "Tape" }
"#;

fn heard(folder: &Folder) -> Vec<[f32; 2]> {
    let bytes = folder.read("heard.raw");
    let samples: Vec<_> = bytes.as_chunks().0.iter().map(|&it| f32::from_ne_bytes(it)).collect();
    samples.as_chunks().0.to_vec()
}

fn trimmed(audio: &[[f32; 2]]) -> &[[f32; 2]] {
    let sounds = |frame: &[f32; 2]| *frame != [0.0; 2];
    &audio[audio.iter().position(sounds).unwrap()..=audio.iter().rposition(sounds).unwrap()]
}

#[test]
fn the_device_gets_the_samples_that_render_writes() {
    let folder = Folder::new();
    folder.write("alsa.conf", CAPTURE);
    folder.run("render song.ron --cycles 2 --metronome");
    folder.run("play song.ron --cycles 2 --metronome --host alsa --device capture");
    assert!(trimmed(&heard(&folder)) == trimmed(&folder.audio("song.wav").1));
}

#[test]
fn a_song_loops_on_unless_its_arrangement_ends() {
    let folder = Folder::new();
    folder.write("alsa.conf", format!("{CAPTURE} pcm.default capture"));
    let mut child = folder.command("play song.ron").stderr(Stdio::null()).spawn().unwrap();
    let sounding = || heard(&folder).iter().skip_while(|frame| **frame == [0.0; 2]).count();
    let seconds = || if folder.path("heard.raw").exists() { sounding() / 48_000 } else { 0 };
    while seconds() < 9 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(trimmed(&heard(&folder)).len() > 7 * 48_000);

    folder
        .write("song.ron", SONG.replace("meter:", "arrangement: (steps: [(\"main\", 2)]), meter:"));
    folder.run("play song.ron");
    folder.run("render song.ron --cycles 2");
    assert_eq!(trimmed(&heard(&folder)).len(), trimmed(&folder.audio("song.wav").1).len());
}

#[test]
fn with_no_device_play_fails_in_one_line_and_demo_writes_a_file() {
    let folder = Folder::new();
    folder.write("alsa.conf", "");
    let stderr = folder.exits(1, "play song.ron");
    assert!(
        stderr.starts_with("error: no audio device") && stderr.lines().count() == 1,
        "{stderr}"
    );
    assert_says(&folder.exits(1, "play song.ron --host other"), &["\"other\"", "ALSA"]);

    assert_says(&folder.run("demo"), &["no audio device", "wrote loopwood-demo.wav"]);
    let (_, audio) = folder.audio("loopwood-demo.wav");
    assert!(audio.len() > 10 * 48_000 && audio.iter().any(|[left, _]| left.abs() > 0.1));
}

#[test]
fn in_silent_mode_a_song_plays_through_and_no_device_is_opened() {
    let folder = Folder::new();
    folder.write("alsa.conf", format!("{CAPTURE} pcm.default capture"));
    let mut play = folder.command("play song.ron --cycles 1");
    let output = play.env("LOOPWOOD_SILENT", "1").output().unwrap();
    assert!(output.status.success());
    assert_says(&String::from_utf8(output.stderr).unwrap(), &["silent: LOOPWOOD_SILENT"]);
    assert!(!folder.path("heard.raw").exists());
}

#[test]
fn a_device_that_takes_only_integers_gets_them() {
    let folder = Folder::new();
    let linear = "type linear; slave.format S16_LE; slave.pcm { type null }";
    folder.write("alsa.conf", CAPTURE.replace("type null", linear));
    folder.run("render song.ron --cycles 1");
    folder.run("play song.ron --cycles 1 --device capture");
    let bytes = folder.read("heard.raw");
    let peak = bytes.as_chunks().0.iter().map(|&it| i32::from_ne_bytes(it)).max().unwrap();
    let wanted = folder.audio("song.wav").1.into_flattened().into_iter().fold(0.0, f32::max);
    assert!((peak as f32 / 2f32.powi(31) - wanted).abs() < 1e-4, "{peak} for {wanted}");
}

#[test]
fn devices_lists_each_output_as_the_options_that_pick_it() {
    let folder = Folder::new();
    folder.write("alsa.conf", CAPTURE);
    let output = folder.command("devices").output().unwrap();
    let listed = String::from_utf8(output.stdout).unwrap();
    assert_says(&listed, &["--host ALSA --device \"capture\"  (Tape)", "MIDI inputs:"]);
    assert!(output.status.success() && output.stderr.is_empty());
    assert_says(&folder.exits(1, "play song.ron --device tap"), &["\"tap\"", "\"capture\""]);
}

#[test]
fn a_converter_is_not_listed_and_a_device_that_will_not_open_is_not_called_unknown() {
    let folder = Folder::new();
    let plugins = ["upmix", "speexrate", "a52"];
    let converter = |name| format!(r#"pcm.{name} {{ type null; hint.description "Converter" }} "#);
    let broken = r#"pcm.broken { type plug; slave.pcm "absent"; hint.description "Broken" }"#;
    folder.write("alsa.conf", plugins.map(converter).concat() + broken);
    let listed = String::from_utf8(folder.command("devices").output().unwrap().stdout).unwrap();
    assert!(listed.contains("\"broken\"") && !listed.contains("Converter"), "{listed}");
    let stderr = folder.exits(1, "play song.ron --device broken");
    assert_says(&stderr, &["no audio device can be used", "ALSA: "]);
}
