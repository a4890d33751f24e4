//! The lines at the top: the transport, the file and the sections.

use loop_audio::{RecordState, Section, TransportState};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Stylize,
    text::{Line, Span},
};

use crate::{jam::app::App, report::count};

pub fn draw(frame: &mut Frame, area: Rect, app: &App, section: &Section) {
    let state = match (app.looper.record_state(), app.looper.state()) {
        (RecordState::Recording(_), _) => " ● RECORDING ".white().on_red(),
        (RecordState::Armed, _) => " ○ ARMED     ".black().on_yellow(),
        (_, TransportState::Playing) => " ▶ PLAYING   ".black().on_green(),
        _ => " ■ STOPPED   ".reversed(),
    };
    let (tempo, cycle) = (app.looper.song().tempo.get(), section.cycle());
    let bars = count(cycle.bars.get() as usize, "bar");
    let metronome = if app.looper.metronome() { "on" } else { "off" };
    let transport = state
        + Span::from(format!("  {tempo:.0} BPM  {}  {bars}  metronome {metronome} ", cycle.meter));

    let save = app.autosave.state();
    let name = save.source.map_or("untitled".into(), |source| source.name());
    let save_status = match (save.problem, save.autosave_path) {
        (Some(_), _) => " NOT SAVED ".white().on_red(),
        (None, Some(_)) => " autosaved ".dim(),
        (None, None) => " ".into(),
    };
    let widths = [Constraint::Length(transport.width() as u16), Constraint::Fill(1)];
    let [left, right] = Layout::horizontal(widths).areas(area);
    frame.render_widget(transport, left);
    frame.render_widget((name.bold() + save_status).right_aligned(), right);
}

/// Returns the section tabs, scrolled just far enough to keep the playing section in view.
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
