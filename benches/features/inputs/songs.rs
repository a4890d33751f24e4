//! Songs and scripts.

use std::f32::consts::TAU;

use super::{BARS, NOTES, RECORDINGS, SECONDS, each};

const BAND: [&str; 4] = ["kit", "bass", "electric-piano", "pad"];
const NOTES_PER_BAR: usize = 8;
const GAME_HERTZ: usize = 72;

/// Returns the name and the text of each file.
pub fn texts(scale: usize) -> Vec<(&'static str, String)> {
    let seconds = SECONDS * scale;
    let sections = NOTES * scale / (4 * 20 * NOTES_PER_BAR);
    vec![
        ("bar.ron", song(&BAND, 1, 1, 4, scale)),
        ("long.ron", song(&BAND, 1, BARS * scale, 4, 1)),
        ("wide.ron", song(&BAND, 1, 4, RECORDINGS * scale, 1)),
        ("dense.ron", song(&BAND, sections, 4, 20, 1)),
        ("sampled.ron", song(&["piano.ron"], 1, 4, 4, 1)),
        ("takes.ron", takes(seconds)),
        ("sticks.ron", sticks(seconds)),
        ("scene.ron", scene(seconds, "None")),
        ("room.ron", scene(seconds, "(size: (12, 4, 9), absorption: \"stone\")")),
    ]
}

/// Returns a song of random notes, whose arrangement plays each section for `cycles`.
fn song(
    presets: &[&str],
    sections: usize,
    bars: usize,
    recordings: usize,
    cycles: usize,
) -> String {
    let recording = |index: usize| {
        let preset = presets[index % presets.len()];
        let notes = each(bars * NOTES_PER_BAR, |step| {
            let beat = (step as f64 + 0.2 * fastrand::f64()) * 4.0 / NOTES_PER_BAR as f64;
            let velocity = 0.3 + 0.6 * fastrand::f32();
            match preset {
                "kit" => format!("({beat:.4}, {}, {velocity:.2}),\n", fastrand::u8(36..47)),
                _ => format!("({beat:.4}, {}, {velocity:.2}, 0.35),\n", fastrand::u8(40..80)),
            }
        });
        format!("(volume: 0.4, notes: {{ {preset:?}: [{notes}] }}),\n")
    };
    let instruments = each(presets.len(), |index| format!("{0:?}: {0:?},", presets[index]));
    let steps = each(sections, |index| format!("(\"s{index}\", {cycles}),"));
    let sections = each(sections, |index| {
        let recordings = each(recordings, recording);
        format!("(name: \"s{index}\", bars: {bars}, recordings: [{recordings}]),\n")
    });
    format!(
        "(version: 1, instruments: {{{instruments}}}, sections: [{sections}],
        arrangement: (steps: [{steps}], repeat: false))"
    )
}

fn script(seconds: usize, steps: &[String]) -> String {
    let steps = steps.concat();
    format!("(version: 1, bank: \"forest\", steps: [{steps}], end: {seconds}.0)")
}

fn step(at: f32, action: &str) -> String {
    format!("(at: {at:.4}, do: {action}),\n")
}

/// Records a take every four seconds, and mutes the one before so that the sound stays as dense.
fn takes(seconds: usize) -> String {
    let take = |index: usize| {
        let start = 4.0 * index as f32;
        let strikes = each(32, |it| step(start + it as f32 / 17.0, "Strike(\"drums\", 42, 0.6)"));
        let mute = step(start + 3.5, &format!("Mute({}, true)", index + 1));
        step(start, "Record((when: Now))") + &strikes + &step(start + 2.0, "FinishTake") + &mute
    };
    script(seconds, &[each(seconds / 4, take)])
}

fn sticks(seconds: usize) -> String {
    let pads = each(16, |index| {
        let face =
            format!("(face: (shape: Disc(0.04), position: ({}, 0, 0)))", index as f32 / 10.0);
        step(0.0, &format!("Pad(\"p{index}\", \"drums\", {}, {face})", 36 + index))
    });
    let moves = each(seconds * GAME_HERTZ, |frame| {
        let at = frame as f32 / GAME_HERTZ as f32;
        let (x, y) = (0.75 + 0.75 * at.sin(), 0.04 + 0.06 * (4.0 * TAU * at).cos());
        step(at, &format!("Stick(0, ({x:.4}, {y:.4}, 0))"))
    });
    script(seconds, &[pads, moves])
}

fn scene(seconds: usize, room: &str) -> String {
    let room = format!("Room({room})");
    let start = ["Headphones(true)", "Schemes([\"day\"])", "Reverb(Effects, 0.3)", &room];
    let emitters = each(8, |index| step(0.0, &format!("Emitter(\"e{index}\", ({index}, 0, -2))")));
    let cues = each(seconds * 4, |index| {
        let (at, emitter, x) = (index as f32 / 4.0, index % 8, fastrand::i8(-5..5));
        step(at, &format!("Move(\"e{emitter}\", ({x}, 0, -2), 1.5)"))
            + &step(at, &format!("CueAt(\"hit\", 0.5, \"e{emitter}\")"))
    });
    script(seconds, &[start.map(|action| step(0.0, action)).concat(), emitters, cues])
}
