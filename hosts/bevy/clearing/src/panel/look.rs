//! The caption and the colour of each of the panel's controls.

use bevy::prelude::*;
use loopwood_bevy::loop_audio::{
    Engine, InputState, Looper, RecordState, Recording, TransportState,
};

use super::control::{Control, Panel, RowControl, section_on};
use crate::shelter::Shelter;

pub const PLAIN: Color = Color::srgb(0.17, 0.2, 0.3);
pub const LIT: Color = Color::srgb(0.08, 0.52, 0.46);
const WAITING: Color = Color::srgb(0.75, 0.45, 0.08);
pub const RECORDING: Color = Color::srgb(0.88, 0.16, 0.18);
const READY: Color = Color::srgb(0.48, 0.15, 0.2);
const DARK: Color = Color::srgb(0.11, 0.09, 0.12);

/// The number of letters of a name that fit on a section's tab, and on a recording's title.
const TAB_LETTERS: usize = 11;
const TITLE_LETTERS: usize = 9;

pub fn of(
    control: Control,
    (panel, shelter): (&Panel, &Shelter),
    engine: &Engine,
    recordings: &[Recording],
) -> (String, Color) {
    let looper = &engine.looper();
    let transport = |text: &str, state| lit_if(text, looper.state() == state);
    let possible = |text: &str, possible| (text.into(), if possible { PLAIN } else { DARK });
    match control {
        Control::Play => transport("Play", TransportState::Playing),
        Control::Pause => transport("Pause", TransportState::Paused),
        Control::Stop => transport("Stop", TransportState::Stopped),
        Control::Record => match looper.record_state() {
            RecordState::Idle => ("Record".into(), READY),
            RecordState::Armed => ("Armed".into(), WAITING),
            RecordState::Recording(_) => ("Finish".into(), RECORDING),
        },
        Control::Mic => match engine.input().state() {
            // The button is its own meter, and turns from green to red as the level rises.
            InputState::Open => {
                ("Mic".into(), LIT.mix(&RECORDING, engine.input().level().min(1.0).sqrt()))
            }
            InputState::Lost(_) => ("Mic".into(), WAITING),
            _ => ("Mic".into(), PLAIN),
        },
        Control::Shelter => lit_if("Shelter", shelter.is_wanted),
        Control::Metronome => lit_if("Metronome", looper.metronome()),
        Control::Quantize => match panel.grid() {
            Some(grid) => (format!("Quantise {grid}"), LIT),
            None => ("Quantise off".into(), PLAIN),
        },
        Control::Undo => possible("Undo", looper.can_undo()),
        Control::Redo => possible("Redo", looper.can_redo()),
        Control::Slower => ("-".into(), PLAIN),
        Control::Tempo => (format!("{:.0} BPM", looper.song().tempo.get()), PLAIN),
        Control::Faster => ("+".into(), PLAIN),
        Control::Page => {
            let (page, pages) = panel.pages(recordings);
            possible(&format!("Page {}", page + 1), pages > 1)
        }
        Control::Section(tab) => {
            section_on(tab, looper).map_or((String::new(), DARK), |name| on_tab(&name, looper))
        }
        Control::Row(row, part) => {
            panel.row(row, recordings).map_or((String::new(), DARK), |take| in_row(part, take))
        }
    }
}

fn on_tab(section: &str, looper: &Looper) -> (String, Color) {
    let text = cut(section, TAB_LETTERS);
    match looper.queued_section() {
        Some((_, queued)) if *queued == *section => (text, WAITING),
        _ => lit_if(&text, *looper.section() == *section),
    }
}

fn in_row(part: RowControl, recording: &Recording) -> (String, Color) {
    match part {
        RowControl::Title if recording.name.is_empty() => {
            (format!("Loop {}", recording.id.0), DARK)
        }
        RowControl::Title => (cut(&recording.name, TITLE_LETTERS), DARK),
        RowControl::Mute => ("Mute".into(), if recording.mix.muted { WAITING } else { PLAIN }),
        RowControl::Solo => lit_if("Solo", recording.mix.solo),
        RowControl::Softer => ("-".into(), PLAIN),
        RowControl::Volume => (format!("{:.0}%", recording.mix.volume.get() * 100.0), DARK),
        RowControl::Louder => ("+".into(), PLAIN),
    }
}

fn cut(name: &str, letters: usize) -> String {
    name.chars().take(letters).collect()
}

fn lit_if(text: &str, on: bool) -> (String, Color) {
    (text.into(), if on { LIT } else { PLAIN })
}
