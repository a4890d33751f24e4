//! A preset with a filter, an LFO, a sequence and a release zone, in each way of rendering.

use loop_audio::{Quality, SeamlessLoop};
use loopwood_tests::greatest_difference;

use super::*;
use crate::stems::{mix_and_sum, sum};

const SHAPED: &str = r#"(version: 1, looping: Whole, release: 0.2, curve: Exponential,
    filter: (cutoff: 500, resonance: 6), lfo: (rate: 5),
    modulations: [
        (from: Lfo(1), to: Cutoff(1), depth: 1200),
        (from: Lfo(1), to: Pitch, depth: 30),
        (from: Controller(30), to: Cutoff(1), depth: 2400),
    ],
    zones: [
        (keys: (0, 127), root: 60, file: "low.wav", sequence: (1, 2)),
        (keys: (0, 127), root: 60, file: "high.wav", sequence: (2, 2)),
        // This dies away before its sample ends. A filter's ring stops with the voice, and a voice
        // in high quality outlasts its sample by a few milliseconds.
        (keys: (0, 127), root: 60, file: "thud.wav", trigger: Release, decay: 0.4, sustain: 0),
    ])"#;

const PERFORMANCE: [(f64, &str); 11] = [
    (0.0, r#"Bars("main", 1)"#),
    (0.0, "Record"),
    (0.0101, r#"Press("keys", 60, 0.9)"#),
    (0.2003, r#"Press("keys", 67, 0.6)"#),
    (0.3007, r#"Controller("keys", 30, 0.7)"#),
    (0.4001, r#"Pedal("keys", true)"#),
    (0.5009, r#"Release("keys", 60)"#),
    (1.3003, r#"Pedal("keys", false)"#),
    (1.6001, r#"Release("keys", 67)"#),
    (2.3005, r#"Press("keys", 55, 0.8)"#),
    (2.7002, r#"Release("keys", 55)"#),
];

fn folder() -> Folder {
    let folder = Folder::new();
    folder.preset("shaped.ron", SHAPED);
    folder
}

fn performance(folder: &Folder, set_up: &[(f64, &str)]) -> Script {
    folder.script("shaped.ron", &[set_up, &PERFORMANCE].concat())
}

const ON_AN_EMITTER: [(f64, &str); 3] = [
    (0.0, "Rolloff(0)"),
    (0.0, r#"Emitter("ahead", (0, 0, -1))"#),
    (0.0, r#"InstrumentEmitter("keys", "ahead")"#),
];

/// Returns the level of the difference between two renders, in decibels below the first.
fn difference_db(reference: &[f32], other: &[f32]) -> f32 {
    let at = |audio: &[f32], index: usize| audio.get(index).copied().unwrap_or(0.0);
    let samples = 0..reference.len().max(other.len());
    let error: f32 = samples.map(|it| (at(reference, it) - at(other, it)).powi(2)).sum();
    10.0 * (error / reference.iter().map(|it| it * it).sum::<f32>()).log10()
}

#[test]
fn every_callback_size_gives_the_same_bits() {
    let folder = folder();
    let script = performance(&folder, &[]);
    let render = |frames| {
        let mut render = ScriptRender::new(script.clone()).unwrap();
        render.set_callback_frames(frames);
        render.into_audio().unwrap()
    };
    let expected = render(96_000);
    assert!(peak(&expected) > 0.1);
    for frames in [1, 63, 64, 441] {
        assert!(render(frames) == expected, "callbacks of {frames}");
    }
}

#[test]
fn the_stems_add_up_to_the_mix_and_leave_it_as_it_was() {
    let folder = folder();
    for (set_up, stems) in [(&[][..], 2), (&ON_AN_EMITTER[..], 1)] {
        let mut render = ScriptRender::new(performance(&folder, set_up)).unwrap();
        let (mix, summed) = mix_and_sum(&mut render);
        assert_eq!(render.stems().len(), stems);
        assert!(greatest_difference(&mix, &summed) < 1e-6);
        assert!(mix == audio_of(performance(&folder, set_up)));
    }
}

#[test]
fn an_emitter_ahead_with_no_rolloff_sounds_as_the_centre_does() {
    let folder = folder();
    let [plain, placed] = [&[][..], &ON_AN_EMITTER].map(|it| audio_of(performance(&folder, it)));
    let decibels = difference_db(&plain, &placed);
    assert!(decibels < -120.0, "{decibels} dB");
}

#[test]
fn high_quality_differs_only_by_its_precision() {
    let folder = folder();
    let script = performance(&folder, &[]);
    let config = Config { quality: Quality::High, ..script.config };
    let decibels = difference_db(&audio_of(Script { config, ..script.clone() }), &audio_of(script));
    assert!((-140.0..-80.0).contains(&decibels), "{decibels} dB");
}

#[test]
fn streamed_samples_sound_as_resident_ones() {
    let folder = folder();
    let resident = audio_of(performance(&folder, &[]));
    // A file of over 20 seconds streams. These hold the same tones as the looped ones.
    folder.write_tone("low.wav", LOW, 21);
    folder.write_tone("high.wav", HIGH, 21);
    let decibels = difference_db(&resident, &audio_of(performance(&folder, &[])));
    assert!((-140.0..-80.0).contains(&decibels), "{decibels} dB");
}

#[test]
fn a_log_replays_bit_for_bit() {
    let folder = folder();
    folder.assert_log_replays(performance(&folder, &[]));
}

#[test]
fn a_seamless_loop_is_a_pass_from_the_middle_of_a_long_render() {
    let folder = folder();
    // The second note is held over the seam, and its release rings on from there.
    let recording = r#"(notes: {"keys": [(0.5, 60, 1, 1), (3, 64, 1, 1.25)]})"#;
    let song = folder.song("shaped.ron", r#"controllers: {"keys": {30: 0.5}},"#, recording);
    let long = audio_of(Script::of_song(song.clone(), Some(4)).unwrap());
    let looped = SeamlessLoop::render(song, None, Config::default(), true).unwrap();
    let pass = looped.audio.len();
    assert!(greatest_difference(&looped.audio, &long[2 * pass..3 * pass]) < 1e-5);
    assert!(greatest_difference(&looped.audio, &long[..pass]) > 0.05);
    assert!(greatest_difference(&looped.audio, &sum(&looped.stems, pass)) < 1e-6);
}
