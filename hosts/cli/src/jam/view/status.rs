//! The bottom line: the levels, the load, MIDI and the output.

use loop_audio::{Bus, InputState, OutputState, share::SessionState};
use loopwood_net::Network;
use ratatui::{
    style::{Color, Stylize},
    text::{Line, Span},
};

use super::FAINT;
use crate::{jam::app::App, report::count};

/// Each cell of the level meter stands for this many decibels.
const METER_STEP: f32 = 4.0;
const METER_CELLS: u8 = 10;

pub fn line(app: &App) -> Line<'static> {
    let midi = match app.instruments.midi.as_ref().map(|input| input.connected()).as_deref() {
        None => "off".into(),
        Some([]) => "none".into(),
        Some([port]) => format!("{port:.12}"),
        Some(ports) => count(ports.len(), "port"),
    };
    let stats = app.engine.stats();
    let mut line = Line::from(" ");
    line.extend(meter(app.engine.mixer().level(Bus::Master)));
    match app.engine.input().state() {
        InputState::Lost(_) if app.input.is_on() => line += " MIC LOST".light_red(),
        InputState::Open => {
            line.extend([" mic ".into()].into_iter().chain(meter(app.engine.input().level())))
        }
        _ => {}
    }
    line += format!(" voices {:<3} load {:>2.0}%  ", stats.voices, 100.0 * stats.load).dim();
    if stats.late_callbacks > 0 {
        line += format!("late {}  ", stats.late_callbacks).yellow();
    }
    if let Some(session) = app.network.as_ref().map(Network::session) {
        line += match session.state() {
            SessionState::Joining | SessionState::Alone => "ALONE  ".yellow(),
            _ => format!("{}  ", count(session.players().len(), "player")).cyan(),
        };
    }
    let output = match app.output.state() {
        OutputState::Playing(info) => format!("{} {} Hz", info.host, info.rate).dim(),
        OutputState::Silent(_) => "NO SOUND".light_red(),
        OutputState::Lost(_) => "SOUND LOST, retrying".light_red(),
    };
    line.extend([format!("MIDI {midi}  ").dim(), output]);
    line
}

fn meter(level: f32) -> impl Iterator<Item = Span<'static>> {
    let cell = move |below_full: u8| match below_full {
        _ if 20.0 * level.log10() <= -METER_STEP * f32::from(below_full) => {
            Span::styled("■", FAINT)
        }
        1 => "■".fg(Color::Red),
        2 | 3 => "■".fg(Color::Yellow),
        _ => "■".fg(Color::Green),
    };
    (1..=METER_CELLS).rev().map(cell)
}
