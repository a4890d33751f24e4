//! The two lines that say what went wrong, or else what to do next.

use loop_audio::{OutputState, RecordState, Section, TransportState};
use ratatui::{
    Frame,
    layout::{Margin, Rect},
    style::Stylize,
    text::{Line, Span},
    widgets::{Clear, Paragraph, Wrap},
};

use crate::jam::app::{App, Mode};

pub fn draw(frame: &mut Frame, area: Rect, app: &App, section: &Section) {
    let notice = app.notice.as_ref().map(|notice| match &*notice.text {
        text if notice.is_error => text.light_red(),
        text => text.green(),
    });
    let mut lines: Vec<Line> = match &app.mode {
        Mode::Saving(name) => vec![
            "Save as: ".bold() + Span::from(format!("{name}▏")),
            notice.unwrap_or("Enter saves, Esc goes back.".dim()).into(),
        ],
        Mode::ConfirmingQuit => {
            let text =
                "This jam could not be kept. Ctrl+S saves it elsewhere; Ctrl+Q again loses it.";
            vec![text.light_red().bold().into()]
        }
        _ => vec![
            notice.or_else(|| problem(app)).unwrap_or_else(|| hint(app, section).bold()).into(),
        ],
    };
    // While the section is empty, there is room to explain why there is no sound.
    if let (OutputState::Silent(why), []) = (app.output.state(), section.recordings()) {
        lines.insert(0, format!("No sound: {why}").light_red().into());
    }

    // The area grows upwards to fit an error with a long path, so that the cause stays visible. A
    // line that wraps gets one spare row, because it breaks between words.
    let inner = area.inner(Margin::new(1, 0));
    let rows = |line: &Line| match line.width().div_ceil(inner.width.into()) {
        rows @ ..2 => rows,
        rows => rows + 1,
    };
    let height = lines.iter().map(rows).sum::<usize>().clamp(2, 7) as u16;
    let area = Rect { y: area.bottom().saturating_sub(height), height, ..area };
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines).wrap(Wrap::default()), area.inner(Margin::new(1, 0)));
}

fn problem(app: &App) -> Option<Span<'static>> {
    let save = app.autosave.state().problem.map(|it| format!("Ctrl+S saves elsewhere. {it}"));
    Some(save.or_else(|| app.preset_problem.clone())?.light_red())
}

fn hint(app: &App, section: &Section) -> &'static str {
    let playing = app.looper.state() == TransportState::Playing;
    match (app.looper.record_state(), section.recordings().len()) {
        (RecordState::Recording(_), _) => "Keep playing. After one cycle the take loops by itself.",
        (RecordState::Armed, _) if app.input.is_on() => {
            "Sing or play. The take starts with your first sound."
        }
        (RecordState::Armed, 0) => "Play a beat on z x c. The take starts with your first note.",
        (RecordState::Armed, _) => {
            "Play a tune on a s d f g. The take starts with your first note."
        }
        (_, 0) => "Try the drums on z x c. Then press Space to record a loop.",
        _ if !playing => "Press Enter to play, or Space to record another layer.",
        (_, 1) => "It loops! Press Space to record a second layer on the keys a s d f g.",
        _ => "Space adds a layer, Backspace takes it back, and a number queues a section.",
    }
}
