//! Songs with audio, and the formats that a render is written in.

use std::{f64::consts::TAU, fs, process::Command};

use loop_audio::{
    Config, Offline, RecordingId,
    note_library::{SampleReader, SampledKeys},
};

use crate::{Folder, assert_says, corpus, stems::assert_stems_add_up};

/// Returns a folder whose `sung.ron` has one bar, with a tone of 440 Hz on its second beat.
fn with_a_take() -> Folder {
    let folder = Folder::new();
    folder.sine("voice.wav", 440.0, 24_000);
    assert_says(&folder.run("record voice.wav -o sung.ron"), &["2.0 s of audio", "1 bar"]);
    folder
}

/// Returns the second at which the left channel's tone starts, and its frequency soon after.
fn tone_of(frames: &[[f32; 2]]) -> (f64, f64) {
    let start = frames.iter().position(|it| it[0].abs() > 0.1).unwrap();
    let rises: Vec<_> = (start + 2400..start + 14_400)
        .filter(|&at| frames[at][0] < 0.0 && frames[at + 1][0] >= 0.0)
        .collect();
    (
        start as f64 / 48_000.0,
        48_000.0 * (rises.len() - 1) as f64 / (rises[rises.len() - 1] - rises[0]) as f64,
    )
}

#[test]
fn a_recorded_file_renders_at_any_tempo_and_rate_in_step_and_in_tune() {
    let folder = with_a_take();
    fs::remove_file(folder.path("voice.wav")).unwrap();
    for tempo in [90.0, 120.0, 150.0] {
        folder.run(&format!("render sung.ron --tempo {tempo} -o out.wav"));
        let (start, hertz) = tone_of(&folder.audio("out.wav").1);
        assert!(
            (start - 60.0 / tempo).abs() < 0.003 && (hertz - 440.0).abs() < 1.0,
            "{start} s, {hertz} Hz"
        );
    }
    folder.run("render sung.ron --rate 96000 -o out.wav");
    let (start, hertz) = tone_of(&folder.audio("out.wav").1);
    assert!((start - 1.0).abs() < 0.001 && (hertz - 220.0).abs() < 0.5, "{start} s, {hertz} Hz");
    assert_says(&folder.exits(2, "render sung.ron --tempo 0"), &["tempo"]);
}

#[test]
fn audio_is_recorded_onto_a_song_and_has_a_stem_of_its_own() {
    let folder = with_a_take();
    folder.run("record voice.wav --onto song.ron");
    assert_stems_add_up(&folder, "song.ron");
    assert!((tone_of(&folder.audio("stems/02-audio.wav").1).0 - 0.5).abs() < 0.001);
    folder.run("record voice.wav --onto song.ron --bpm 60 --bars 1 -o slow.ron");
    folder.run("render slow.ron --stems stems");
    assert!((tone_of(&folder.audio("stems/03-audio.wav").1).0 - 0.25).abs() < 0.003);
    assert_says(&folder.run("export song.ron -o out.mid"), &["audio"]);
    assert_says(
        &folder.exits(1, "record voice.wav --onto song.ron --quantize 1/8"),
        &["--quantize"],
    );
    folder.wav("silence.wav", 48_000, [0.0; 100].into_iter());
    assert_says(&folder.exits(1, "record silence.wav --onto song.ron"), &["silent"]);
}

#[test]
fn a_script_feeds_a_file_to_the_input_and_saves_its_take() {
    let folder = with_a_take();
    folder.write(
        "script.ron",
        r#"(version: 2, steps: [
        (at: 0, do: Bars("main", 1)), (at: 0, do: Input("VOICE.wav")), (at: 0, do: Record),
        (at: 2.1, do: MeasureRoundTrip), (at: 2.0, do: MakeKeyboard(1, "voice")),
    ], end: 5)"#,
    );
    folder.run("render script.ron --save saved.ron --events events.jsonl");
    assert_says(&folder.text("events.jsonl"), &[r#""kind":"round_trip","seconds":null"#]);
    folder.run("render saved.ron -o saved.wav");
    folder.run("render sung.ron -o sung.wav");
    assert_eq!(folder.audio("saved.wav"), folder.audio("sung.wav"));
}

#[test]
fn a_render_replaces_neither_the_file_that_was_recorded_nor_one_that_a_script_reads() {
    let folder = with_a_take();
    let voice = folder.read("voice.wav");
    folder.run("record voice.wav -o voice.ron");
    assert_says(&folder.run("render voice.ron"), &["voice-mix.wav"]);
    for action in [r#"Input("voice.wav")"#, r#"AddAudio("main", "Voice.wav", 2)"#] {
        folder.write("script.ron", format!("(version: 2, steps: [(at: 0, do: {action})], end: 1)"));
        assert_says(&folder.exits(1, "render script.ron -o voice.wav"), &["also an input"]);
    }
    assert!(folder.read("voice.wav") == voice);
}

#[test]
fn a_recorded_loop_does_not_click_when_it_is_stretched_and_may_be_a_little_too_long() {
    let folder = Folder::new();
    for frames in [96_000, 96_003] {
        let tone =
            (0..frames).map(|frame| 0.3 * (TAU * 220.0 * f64::from(frame) / 48_000.0).cos() as f32);
        folder.wav("tone.wav", 48_000, tone);
        assert_says(&folder.run("record tone.wav -o tone.ron"), &["1 bar "]);
        for tempo in [90, 100, 119, 150] {
            folder.run(&format!("render tone.ron --tempo {tempo} --cycles 2 -o out.wav"));
            let audio = folder.audio("out.wav").1;
            let step = audio.windows(2).map(|it| (it[1][0] - it[0][0]).abs()).fold(0.0, f32::max);
            assert!(step < 0.008, "{step} at {tempo} BPM");
        }
    }
}

#[test]
fn a_song_and_its_folder_can_be_renamed_together_and_audio_past_the_end_gets_a_warning() {
    let folder = with_a_take();
    folder.write("ré nommé.ron", folder.text("sung.ron").replace("beat: 0.0", "beat: 1.0"));
    fs::rename(folder.path("sung.audio"), folder.path("ré nommé.audio")).unwrap();
    let output = folder.command("render -o out.wav").arg("ré nommé.ron").output().unwrap();
    assert_says(&String::from_utf8(output.stderr).unwrap(), &["wrote", "audio past its end"]);
}

#[test]
fn a_song_whose_audio_is_missing_names_the_file() {
    let folder = with_a_take();
    fs::remove_dir_all(folder.path("sung.audio")).unwrap();
    assert_says(&folder.exits(1, "render sung.ron"), &["sung.ron:", "sung.audio/"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn flac_and_opus_decode_to_the_mix() {
    let folder = with_a_take();
    folder.run("record voice.wav --onto song.ron");
    folder.run("render song.ron -o mix.wav");
    let mix = folder.audio("mix.wav").1;
    for (name, least_db) in [("mix.FLAC", 110.0), ("mix.opus", 20.0)] {
        folder.run(&format!("render song.ron -o {name}"));
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-v", "error", "-y", "-i", name, "-c:a", "pcm_f32le", "decoded.wav"]);
        let output = ffmpeg.current_dir(folder.path("")).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        let decoded = folder.audio("decoded.wav").1;
        assert_eq!(decoded.len(), mix.len(), "{name}");
        let pairs = || mix.as_flattened().iter().zip(decoded.as_flattened());
        let error: f32 = pairs().map(|(a, b)| (a - b).powi(2)).sum();
        let db = 10.0 * (pairs().map(|(a, _)| a * a).sum::<f32>() / error).log10();
        println!("{name}: the error is {db:.1} dB below the mix");
        assert!(db > least_db, "{name}");
    }
    assert_says(&folder.exits(1, "render song.ron -o mix.opus --rate 44100"), &["Opus"]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_beat_of_real_drums_is_stretched_in_step_and_sliced_at_each_stroke() {
    let folder = Folder::new();
    let drums = [
        "bass_hard",
        "cymbal_closed",
        "snare_hard",
        "cowbell",
        "bass_soft",
        "tom_hi_hard",
        "snare_soft",
        "tom_lo_hard",
    ];
    let mut beat = vec![0.0; 192_000];
    for (index, drum) in drums.iter().enumerate() {
        let path = corpus("drums").join(format!("drum_{drum}.flac"));
        let audio = SampleReader::from_file(path, None).unwrap().load_audio().unwrap();
        beat[index * 22_050..]
            .iter_mut()
            .zip(audio.run(0, 0))
            .for_each(|(sum, it)| *sum += 0.5 * it);
    }
    folder.wav("beat.wav", 44_100, beat.into_iter().take(176_400));
    folder.run("record beat.wav -o beat.ron");

    // A stroke starts where the signal first passes a third of its peak near the beat.
    let errors = |tempo: f64| -> Vec<f64> {
        folder.run(&format!("render beat.ron --tempo {tempo} --cycles 2 -o out.wav"));
        let audio = folder.audio("out.wav").1;
        let error = |beat: u32| {
            let near = &audio[(f64::from(beat) * 48_000.0 * 60.0 / tempo) as usize - 960..][..2400];
            let peak = near.iter().map(|it| it[0].abs()).fold(0.0, f32::max);
            near.iter().position(|it| it[0].abs() > peak / 3.0).unwrap() as f64 / 48.0
        };
        (8..16).map(error).collect()
    };
    let own = errors(120.0);
    for tempo in [90.0, 96.0, 150.0, 160.0] {
        let moved: Vec<_> = errors(tempo).iter().zip(&own).map(|(it, own)| it - own).collect();
        println!("At {tempo} BPM the strokes move by {moved:.2?} ms");
        assert!(moved.iter().all(|it| it.abs() < 3.0));
    }

    let offline = Offline::new(Config::default()).unwrap();
    let looper = offline.engine().looper();
    looper.load(folder.path("beat.ron")).unwrap();
    let kit = looper.make_kit(RecordingId(1), "slices").unwrap();
    let SampledKeys::Sliced(starts) = kit.preset().sampling().unwrap().keys.clone() else {
        panic!()
    };
    let is_on_its_beat = |(beat, start): (usize, &usize)| start.abs_diff(beat * 22_050) < 44;
    assert!(
        starts.len() == drums.len() && starts.iter().enumerate().all(is_on_its_beat),
        "{starts:?}"
    );
}
