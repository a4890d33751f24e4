//! Tests of `preset scan` and `preset import`, and of the sound of the presets that they write.

use std::{f64::consts::TAU, fs};

use crate::{Folder, assert_says, corpus};

fn hertz(key: u8) -> f64 {
    440.0 * ((f64::from(key) - 69.0) / 12.0).exp2()
}

fn write_sine(folder: &Folder, name: &str, key: u8) {
    let phase = |frame: u16| TAU * hertz(key) * f64::from(frame) / 8000.0;
    folder.wav(name, 8000, (0..4000).map(|frame| 0.5 * phase(frame).sin() as f32));
}

/// Renders script steps on the instrument "it" at 44.1 kHz, and returns the left channel.
fn render(folder: &Folder, steps: &str) -> Vec<f64> {
    let script = format!(r#"(version: 1, instruments: {{"it": "it.ron"}}, steps: [{steps}])"#);
    folder.write("script.ron", script);
    folder.run("render script.ron -o out.wav --rate 44100");
    folder.audio("out.wav").1.iter().map(|frame| frame[0].into()).collect()
}

fn play(folder: &Folder, key: u8, velocity: f64) -> Vec<f64> {
    let press = format!(r#"(at: 0.0, do: Press("it", {key}, {velocity:?}))"#);
    render(folder, &format!(r#"{press}, (at: 0.4, do: Release("it", {key}))"#))
}

/// Returns the distance in cents from `key` to the strongest frequency near it or an octave below.
/// It uses plain Fourier sums.
fn cents_off(frames: &[f64], key: u8) -> i32 {
    let frames = &frames[2000..14_000];
    let power = |cents: &i32| {
        let step = TAU * hertz(key) * (f64::from(*cents) / 1200.0).exp2() / 44_100.0;
        let (sine, cosine) = frames.iter().zip(0..).fold((0.0, 0.0), |(s, c), (value, frame)| {
            let (sine, cosine) = (step * f64::from(frame)).sin_cos();
            (s + value * sine, c + value * cosine)
        });
        (1e6 * (sine * sine + cosine * cosine)) as u64
    };
    // The second partial may be the stronger, so the search stops short of it.
    (-1250..-1150).step_by(10).chain(-110..=110).max_by_key(power).unwrap()
}

/// Returns the cosine similarity between the starts of a render and a sample. It is 1 if the render
/// plays that sample.
fn likeness(frames: &[f64], folder: &Folder, sample: &str) -> f64 {
    let reader = loop_audio::note_library::SampleReader::from_file(folder.path(sample), None);
    let sample = reader.unwrap().load().unwrap().channels.remove(0);
    let pairs = || frames.iter().zip(&sample).take(8000).map(|(a, b)| (*a, f64::from(*b)));
    let sum = |term: fn((f64, f64)) -> f64| pairs().map(term).sum::<f64>();
    sum(|(a, b)| a * b) / (sum(|(a, _)| a * a) * sum(|(_, b)| b * b)).sqrt()
}

/// Copies part of the corpus into `in` in a new folder, and scans it to `it.ron`.
fn scanned(part: &str) -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("in")).unwrap();
    for entry in fs::read_dir(corpus(part)).unwrap().map(Result::unwrap) {
        folder.copy_in(&entry.path(), &format!("in/{}", entry.file_name().display()));
    }
    folder.run("preset scan in -o it.ron");
    folder
}

#[test]
fn a_daw_export_is_copied_to_note_names_and_no_file_is_replaced() {
    let folder = Folder::new();
    (1..=12)
        .for_each(|number| write_sine(&folder, &format!("in/Lead-{number:03}.wav"), 47 + number));
    folder.run("preset scan in -o it.ron");
    assert_says(
        &folder.text("it.ron"),
        &[r#"from: "C3", to: "B3", pattern: "in/Lead-{number:03}"#],
    );
    assert_says(&folder.exits(1, "preset scan in -o in/Lead-001.wav"), &["also an input"]);

    for _ in 0..2 {
        folder.run("preset scan in -o it.ron --copy-to in/named");
    }
    assert_eq!(folder.read("in/named/lead-3-10-A#.wav"), folder.read("in/Lead-011.wav"));
    assert!(cents_off(&play(&folder, 58, 0.8), 58).abs() <= 1);

    folder.write("in/named/lead-3-0-C.wav", "a retake");
    let refusal = folder.exits(1, "preset scan in -o it.ron --copy-to in/named");
    assert_says(&refusal, &["lead-3-0-C.wav", "another file has that name"]);
}

#[test]
#[cfg(unix)]
fn more_samples_are_copied_than_files_may_be_open() {
    let folder = Folder::new();
    (40..80).for_each(|key| write_sine(&folder, &format!("in/Lead-{key:03}.wav"), key));
    let line = r#"ulimit -n 24 && exec "$0" preset scan in -o it.ron --copy-to named"#;
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", line, env!("CARGO_BIN_EXE_loopwood")]).current_dir(folder.path(""));
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(fs::read_dir(folder.path("named")).unwrap().count(), 40);
}

#[test]
fn a_preset_is_not_written_under_the_name_of_another_format() {
    let folder = Folder::new();
    write_sine(&folder, "in/Lead-C4.wav", 60);
    folder.write("mix.wav", "a mix");
    assert_says(&folder.exits(1, "preset scan in -o mix.wav"), &["not a .wav file"]);
    assert_eq!(folder.text("mix.wav"), "a mix");
}

#[test]
fn an_import_plays_in_tune_and_keeps_the_preset_that_it_replaces() {
    let folder = Folder::new();
    write_sine(&folder, "a.wav", 69);
    folder.write("in.sfz", "<region> sample=a.wav pitch_keycenter=a4 tune=25 effect1=50");
    folder.write("it.ron", "edited by hand");
    assert_says(&folder.run("preset import in.sfz -o it.ron"), &["effect1 (1)", "it.ron.1.bak"]);
    assert_eq!(folder.text("it.ron.1.bak"), "edited by hand");
    assert!((cents_off(&play(&folder, 64, 0.8), 64) - 25).abs() <= 1);
    for input in ["in.sfz", "a.wav"] {
        assert_says(&folder.exits(1, &format!("preset import in.sfz -o {input}")), &["an input"]);
    }
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS"]
fn a_scanned_piano_is_in_tune_with_its_layers_in_order() {
    let folder = scanned("piano");
    for (velocity, layer) in [(0.3, "vL"), (0.8, "vH")] {
        for key in 57..=78 {
            let cents = cents_off(&play(&folder, key, velocity), key);
            assert!(cents.abs() <= 15, "key {key} at {velocity} is {cents} cents off");
        }
        for (key, name) in [(57, "A3"), (63, "D#4"), (69, "A4"), (78, "F#5")] {
            let sample = format!("in/{name}{layer}.flac");
            assert!(likeness(&play(&folder, key, velocity), &folder, &sample) > 0.995, "{sample}");
        }
    }
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS"]
fn a_scanned_kit_has_its_layers_chokes_and_plays_real_drummers() {
    let folder = scanned("drums");
    let strike = |at: f64, key: u8, velocity: f64| {
        format!(r#"(at: {at:?}, do: Strike("it", {key}, {velocity:?})),"#)
    };
    for (key, name) in [(36, "bass"), (38, "snare"), (45, "tom_lo"), (50, "tom_hi"), (51, "cymbal")]
    {
        for (velocity, layer) in [(0.3, "soft"), (0.7, "hard")] {
            let (heard, sample) = (
                render(&folder, &strike(0.0, key, velocity)),
                format!("in/drum_{name}_{layer}.flac"),
            );
            assert!(likeness(&heard, &folder, &sample) > 0.995, "{sample}");
        }
    }

    let tail =
        |steps: String| render(&folder, &steps).iter().skip(22_050).map(|v| v * v).sum::<f64>();
    let ringing = tail(strike(0.0, 46, 0.7));
    for key in [42, 44, 22] {
        assert!(tail(strike(0.0, 46, 0.7) + &strike(0.1, key, 0.7)) < ringing / 100.0, "{key}");
    }

    let midi = fs::read_dir(corpus("midi/groove")).unwrap().map(|entry| entry.unwrap().path());
    for path in midi.filter(|path| path.extension().is_some_and(|end| end == "mid")) {
        folder.copy_in(&path, "in.mid");
        let said = folder.run("record in.mid -o song.ron --instrument it.ron");
        assert!(!said.contains("warning"), "{said}");
    }
}

#[test]
fn a_scanned_preset_plays_a_six_note_chord_without_the_limiter() {
    // Full-scale square waves that start together are the worst case, because they overshoot.
    for channels in [1, 2] {
        let folder = Folder::new();
        fs::create_dir(folder.path("in")).unwrap();
        let sample_format = hound::SampleFormat::Int;
        let spec =
            hound::WavSpec { channels, sample_rate: 44_100, bits_per_sample: 16, sample_format };
        let mut wav = hound::WavWriter::create(folder.path("in/C4.wav"), spec).unwrap();
        for frame in 0..22_050 {
            let is_high = (hertz(60) * f64::from(frame) / 44_100.0).fract() < 0.5;
            (0..channels)
                .for_each(|_| wav.write_sample(if is_high { 32_767 } else { -32_767 }).unwrap());
        }
        wav.finalize().unwrap();
        folder.run("preset scan in -o it.ron");

        let play = |keys: &[u8]| {
            let steps =
                keys.iter().map(|key| format!(r#"(at: 0.0, do: Strike("it", {key}, 1.0)),"#));
            render(&folder, &String::from_iter(steps))
        };
        let keys = [48, 55, 60, 64, 67, 72];
        let (chord, notes) = (play(&keys), keys.map(|key| play(&[key])));
        for (frame, heard) in chord.iter().enumerate() {
            let sum: f64 = notes.iter().filter_map(|note| note.get(frame)).sum();
            assert!((heard - sum).abs() < 1e-5, "frame {frame} is {heard}, not {sum}");
        }
        let peak = chord.iter().fold(0.0, |peak, value| value.abs().max(peak));
        assert!((0.8..1.0).contains(&peak), "the chord peaks at {peak}");
    }
}

#[test]
fn a_report_has_one_line_for_each_cause() {
    let folder = Folder::new();
    for key in 60..72_u8 {
        let phase = |frame: u16| TAU * hertz(key) * 1.01 * f64::from(frame) / 8000.0;
        let name = loop_audio::note_library::pitch_name(loop_audio::Key::new(key).unwrap());
        folder.wav(&format!("in/{name}.wav"), 8000, (0..4000).map(|at| phase(at).sin() as f32));
    }
    (0..300).for_each(|number| folder.write(&format!("in/{number:03}.txt"), "not audio"));
    let said = folder.run("preset scan in -o it.ron");
    assert!(said.starts_with("left out") && said.lines().count() == 6, "{said}");
    assert_says(&said, &["and 299 more like it", "by -17 cents and 7 more"]);

    let missing = String::from_iter((0..500).map(|n| format!("<region> sample=no{n}.wav\n")));
    folder.write("in.sfz", format!("<region> sample=in/C4.wav\n{missing}"));
    let said = folder.run("preset import in.sfz -o sfz.ron");
    assert!(said.contains("and 499 more like it: no1.wav,") && said.lines().count() < 6, "{said}");

    folder.write("p.ron", r#"(version: 1, notes: [(pattern: "{midi}.wav", from: 1, to: 100)])"#);
    let lines = |options| folder.exits(1, &format!("preset check p.ron {options}")).lines().count();
    assert_eq!([lines(""), lines("--all")], [5, 401]);
}
