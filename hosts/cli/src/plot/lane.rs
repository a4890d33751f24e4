//! One instrument's part of the piano roll.

use loop_audio::{Instrument, Key, PresetKind, note_library::pitch_name};

use super::{
    roll::Rows,
    svg::{LEFT, RIGHT, Svg, shortened},
};

const DRUM_ROW: f64 = 16.0;
/// The height of a keyboard's rows. They shrink if the lane would be taller than `KEYBOARD_HEIGHT`.
const KEY_ROW: f64 = 10.0;
const KEYBOARD_HEIGHT: f64 = 360.0;
const BLACK_KEYS: [u8; 5] = [1, 3, 6, 8, 10];

/// Draws a lane from `top` down, and returns its bottom.
pub fn draw(svg: &mut Svg, instrument: &Instrument, rows: &Rows, top: f64) -> f64 {
    let preset = instrument.preset();
    let is_kit = preset.kind() == PresetKind::Kit;
    let mut keys: Vec<Key> = rows.keys().rev().copied().collect();
    if let (false, Some(high), Some(low)) = (is_kit, keys.first(), keys.last()) {
        keys = (low.get()..=high.get()).rev().flat_map(Key::new).collect();
    }
    let count = keys.len() as f64;
    let row = if is_kit { DRUM_ROW } else { KEY_ROW.min(KEYBOARD_HEIGHT / count) };
    svg.text("name", LEFT, top - 7.0, &shortened(instrument.name(), 80));
    svg.rect("panel", [LEFT, top, RIGHT - LEFT, row * count], "");

    let mut labelled = f64::MIN;
    for (index, key) in keys.into_iter().enumerate() {
        let y = top + row * index as f64;
        if if is_kit { index % 2 == 1 } else { BLACK_KEYS.contains(&(key.get() % 12)) } {
            svg.rect("shade", [LEFT, y, RIGHT - LEFT, row], "");
        }
        let Some(marks) = rows.get(&key) else { continue };
        if y - labelled > KEY_ROW - 0.5 {
            let name = preset.sound_name(key).map_or(pitch_name(key), |name| shortened(name, 20));
            svg.text("key", LEFT - 8.0, y + row / 2.0 + 3.5, &name);
            labelled = y;
        }
        for mark in marks {
            let x = svg.x(mark.start);
            let width = (svg.x(mark.end) - x - 0.5).max(if is_kit { 4.0 } else { 2.0 });
            let share = if is_kit { 0.35 + 0.6 * f64::from(mark.velocity) } else { 0.9 };
            let area = [x, y + row * (1.0 - share) / 2.0, width, row * share];
            note(svg, area, mark.velocity);
        }
    }
    top + row * count
}

pub fn note(svg: &mut Svg, area: [f64; 4], velocity: f32) {
    svg.rect("note", area, &format!(" rx=\"1.5\" fill-opacity=\"{:.2}\"", 0.25 + 0.75 * velocity));
}
