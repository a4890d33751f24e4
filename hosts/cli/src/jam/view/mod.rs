//! Draws the jam's screen. This module lays out the rows, and each submodule draws one part from
//! the state in `App`.

mod guide;
mod header;
mod instruments;
mod lanes;
mod status;

use ratatui::{
    Frame,
    layout::{Constraint, Layout},
    style::{Color, Style, Stylize},
    text::Line,
    widgets::{Block, Paragraph, Wrap},
};

use super::{
    app::{App, Mode},
    command::HELP,
};

const FAINT: Style = Style::new().fg(Color::DarkGray);
const SMALLEST: (u16, u16) = (40, 16);
const MAIN_KEYS: [&[(&str, &str)]; 2] = [
    &[
        ("Space", "record"),
        ("Enter", "play/stop"),
        ("Bksp", "undo"),
        ("1-9", "section"),
        ("-+", "tempo"),
        ("?", "all keys"),
    ],
    &[
        ("↑↓", "select"),
        ("←→", "volume"),
        ("Shift+M", "mute"),
        ("Shift+S", "solo"),
        ("Ctrl+S", "save"),
        ("Ctrl+Q", "quit"),
    ],
];

pub fn draw(frame: &mut Frame, app: &App) {
    let screen = frame.area();
    if screen.width < SMALLEST.0 || screen.height < SMALLEST.1 {
        let text = Paragraph::new("Too small to draw. The keys still work; Ctrl+Q quits.");
        return frame.render_widget(text.wrap(Wrap::default()), screen);
    }
    if app.mode == Mode::Help {
        let lines = HELP.map(|(key, does)| format!(" {key:>8}  ").cyan().bold() + does.reset());
        let block = Block::bordered().title(" Keys ");
        return frame.render_widget(Paragraph::new(lines.to_vec()).block(block), screen);
    }

    use Constraint::{Fill, Length};
    let rows = [Length(1), Fill(1), Length(2), Length(3), Length(2), Length(1)];
    let [header, cycle, guide, instruments, keys, status] = Layout::vertical(rows).areas(screen);
    let section = app.section();
    let block = Block::bordered().title(header::tabs(app, cycle.width)).border_style(FAINT);
    header::draw(frame, header, app, &section);
    lanes::draw(frame, block.inner(cycle), app, &section);
    frame.render_widget(block, cycle);
    guide::draw(frame, guide, app, &section);
    frame.render_widget(Paragraph::new(instruments::lines(app).to_vec()), instruments);
    frame.render_widget(Paragraph::new(MAIN_KEYS.map(key_hints).to_vec()), keys);
    frame.render_widget(status::line(app), status);
}

pub fn key_hints(hints: &[(&'static str, &'static str)]) -> Line<'static> {
    let spans = |&(key, does)| [format!(" {key}").cyan().bold(), format!(" {does} ").into()];
    hints.iter().flat_map(spans).collect()
}
