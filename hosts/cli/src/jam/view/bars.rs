//! The lines above and below: the transport, the sections and the output.

use loop_audio::{Bus, OutputState, RecordState, Section, TransportState};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::{Color, Stylize},
    text::{Line, Span},
};

use super::lanes::FAINT;
use crate::{jam::app::App, report::count};

/// Each cell of the level meter stands for this many decibels.
const METER_STEP: f32 = 4.0;
const METER_CELLS: u8 = 10;

pub fn draw_header(frame: &mut Frame, area: Rect, app: &App, section: &Section) {
    let state = match (app.looper.record_state(), app.looper.state()) {
        (RecordState::Recording(_), _) => " ● RECORDING ".white().on_red(),
        (RecordState::Armed, _) => " ○ ARMED     ".black().on_yellow(),
        (_, TransportState::Playing) => " ▶ PLAYING   ".black().on_green(),
        _ => " ■ STOPPED   ".reversed(),
    };
    let (tempo, cycle) = (app.looper.song().tempo.get(), section.cycle());
    let bars = count(cycle.bars.get() as usize, "bar");
    let click = if app.looper.metronome() { "on" } else { "off" };
    let transport =
        state + Span::from(format!("  {tempo:.0} BPM  {}  {bars}  click {click} ", cycle.meter));

    let save = app.autosave.state();
    let name = save.source.map_or("untitled".into(), |source| source.name());
    let kept = match (save.problem, save.kept_in) {
        (Some(_), _) => " NOT SAVED ".white().on_red(),
        (None, Some(_)) => " autosaved ".dim(),
        (None, None) => " ".into(),
    };
    let widths = [Constraint::Length(transport.width() as u16), Constraint::Fill(1)];
    let [left, right] = Layout::horizontal(widths).areas(area);
    frame.render_widget(transport, left);
    frame.render_widget((name.bold() + kept).right_aligned(), right);
}

/// The sections, from as far left as keeps the playing one in sight.
pub fn tabs(app: &App, width: u16) -> Line<'static> {
    let (song, playing) = (app.looper.song(), app.looper.section());
    let queued = app.looper.queued_section().map(|(_, name)| name);
    let tab = |(section, number): (&Section, usize)| match section.name() {
        name if *name == playing => format!(" [{number} {name:.16}] ").reset().bold().reversed(),
        name if Some(name) == queued.as_ref() => {
            format!(" {number} {name:.16} (next) ").black().on_yellow()
        }
        name => format!(" {number} {name:.16} ").reset(),
    };
    let mut tabs: Vec<Span> = song.sections().iter().zip(1..).map(tab).collect();
    let index = song.sections().iter().position(|it| *it.name() == playing).unwrap_or(0);
    let end = tabs.len().min(index + 2);
    let fits =
        |&from: &usize| tabs[from..end].iter().map(Span::width).sum::<usize>() + 2 <= width.into();
    let from = (0..index).find(fits).unwrap_or(index);
    if tabs.len() < 9 {
        tabs.push(format!(" {} +new ", tabs.len() + 1).reset().dim());
    }
    tabs.split_off(from).into()
}

pub fn status(app: &App) -> Line<'static> {
    let decibels = 20.0 * app.engine.mixer().level(Bus::Master).log10();
    let cell = |below_full: u8| match below_full {
        _ if decibels <= -METER_STEP * f32::from(below_full) => Span::styled("■", FAINT),
        1 => "■".fg(Color::Red),
        2 | 3 => "■".fg(Color::Yellow),
        _ => "■".fg(Color::Green),
    };
    let midi = match app.band.midi.as_ref().map(|input| input.connected()).as_deref() {
        None => "off".into(),
        Some([]) => "none".into(),
        Some([port]) => format!("{port:.12}"),
        Some(ports) => count(ports.len(), "port"),
    };
    let stats = app.engine.stats();
    let mut line = Line::from(" ");
    line.extend((1..=METER_CELLS).rev().map(cell));
    line += format!(" voices {:<3} load {:>2.0}%  ", stats.voices, 100.0 * stats.load).dim();
    if stats.late_callbacks > 0 {
        line += format!("late {}  ", stats.late_callbacks).yellow();
    }
    let output = match app.output.state() {
        OutputState::Playing(info) => format!("{} {} Hz", info.host, info.rate).dim(),
        OutputState::Silent(_) => "NO SOUND".light_red(),
        OutputState::Lost(_) => "SOUND LOST, retrying".light_red(),
    };
    line.extend([format!("MIDI {midi}  ").dim(), output]);
    line
}
