//! The cycle: a ruler of beats, a lane for each recording, and the playhead.

use std::collections::BTreeSet;

use loop_audio::{Cycle, RecordState, Recording, Section, Ticks, TransportState};
use ratatui::{
    Frame,
    buffer::Buffer,
    layout::{Constraint, Layout, Rect},
    style::{Color, Style, Stylize},
    text::Line,
};

use super::FAINT;
use crate::jam::app::App;

const COLOURS: [Color; 5] =
    [Color::Cyan, Color::Yellow, Color::Magenta, Color::Green, Color::LightBlue];
const LABEL_WIDTH: u16 = 25;
const TALLEST_LANE: usize = 7;

pub fn draw(frame: &mut Frame, area: Rect, app: &App, section: &Section) {
    let widths = [Constraint::Length(LABEL_WIDTH), Constraint::Fill(1)];
    let [labels, roll] = Layout::horizontal(widths).areas(area);
    let axis = Axis { cycle: section.cycle(), width: roll.width };
    draw_beats(frame.buffer_mut(), roll, axis);

    let (recordings, selected) = (section.recordings(), app.selected_in(section));
    let room = usize::from(area.height - 1);
    let height = (room / recordings.len().max(1)).clamp(1, TALLEST_LANE);
    let shown = room / height;
    let first = (selected + 1).saturating_sub(shown);
    if recordings.len() > shown {
        let range = format!(" {}-{} of {}", first + 1, first + shown, recordings.len());
        frame.render_widget(range.dim(), labels);
    }
    for (index, recording) in recordings.iter().enumerate().skip(first).take(shown) {
        let y = area.y + 1 + ((index - first) * height) as u16;
        let colour = match app.looper.record_state() {
            RecordState::Recording(id) if id == recording.id => Color::LightRed,
            _ if !recording.mix.is_audible(section.has_solo()) => Color::DarkGray,
            _ => COLOURS[index % COLOURS.len()],
        };
        let label = label(app, recording, colour, index == selected);
        frame.render_widget(label, Rect { y, height: 1, ..labels });
        // A tall lane leaves a row between itself and the next.
        let height = height as u16 - u16::from(height > 2);
        draw_audio(frame.buffer_mut(), Rect { y, height, ..roll }, axis, (app, recording), colour);
        draw_notes(frame.buffer_mut(), Rect { y, height, ..roll }, axis, recording, colour);
    }
    if app.looper.state() != TransportState::Stopped {
        draw_playhead(frame.buffer_mut(), roll, app.looper.t());
    }
}

/// Maps times in a cycle to screen columns.
#[derive(Clone, Copy)]
struct Axis {
    cycle: Cycle,
    width: u16,
}

impl Axis {
    /// Returns the column of a time. For a time past the cycle's end, the column is past the width.
    fn column(self, at: Ticks) -> usize {
        (at.0 as f64 * f64::from(self.width) / self.cycle.length().0 as f64) as usize
    }
}

/// Draws bar numbers and beat marks, skipping some if there is no room for all.
fn draw_beats(buffer: &mut Buffer, area: Rect, axis: Axis) {
    let Cycle { meter, bars } = axis.cycle;
    let bars_apart = (bars.get() * 6).div_ceil(area.width.into()).next_power_of_two();
    let beats = if axis.column(meter.beat()) >= 2 { meter.beats() } else { 1 };
    for bar in (0..bars.get()).step_by(bars_apart as usize) {
        for beat in 0..beats {
            let at = meter.bar() * bar.into() + meter.beat() * beat.into();
            let x = area.x + axis.column(at) as u16;
            let (mark, line) =
                if beat == 0 { ((bar + 1).to_string(), "│") } else { ("·".into(), "┊") };
            buffer.set_stringn(x, area.y, mark, (area.right() - x).into(), Style::new());
            (area.y + 1..area.bottom()).for_each(|y| buffer.set_string(x, y, line, FAINT));
        }
    }
}

fn label(app: &App, recording: &Recording, colour: Color, selected: bool) -> Line<'static> {
    let first = recording.notes().first().filter(|_| recording.name.is_empty());
    let instrument = first.and_then(|note| app.engine.instrument_of(note.instrument).ok());
    let name = instrument.as_ref().map_or(&*recording.name, |instrument| instrument.name());
    let name = if name.is_empty() && !recording.clips().is_empty() { "audio" } else { name };
    // A guest's ids are long, so a shared recording goes by its author.
    let owner = match &*recording.author {
        "" => recording.id.0.to_string(),
        author => format!("{author:.6}"),
    };
    let name = format!("{}{owner} {name}", if selected { '›' } else { ' ' });
    let name = format!("{name:<13.13} ").fg(colour);
    let flag =
        |on, letter: &'static str| if on { letter.bold().reversed() } else { "-".dark_gray() };
    let notes = app.sounding.values().filter(|note| note.recording == Some(recording.id));
    let level = notes.map(|note| note.velocity).fold(0.0, f32::max) * recording.mix.volume.get();
    let meter = [" ", "▂", "▄", "▆", "█"][(level.min(1.0) * 4.0).ceil() as usize];
    Line::from(vec![
        if selected { name.bold() } else { name },
        flag(recording.mix.muted, "M"),
        flag(recording.mix.solo, "S"),
        flag(recording.quantize().is_some(), "Q"),
        format!(" {:>3.0}% ", 100.0 * recording.mix.volume.get()).into(),
        meter.fg(colour),
    ])
}

/// Draws a recording's notes, with half a cell for each step of pitch. Only the keys in use get a
/// step, so that even a short lane shows the shape of a tune.
fn draw_notes(buffer: &mut Buffer, area: Rect, axis: Axis, recording: &Recording, colour: Color) {
    let keys: BTreeSet<_> = recording.schedule().map(|(_, note)| note.key).collect();
    let keys = Vec::from_iter(keys);
    let (width, steps) = (usize::from(area.width), 2 * usize::from(area.height));
    // A recording with a length of its own is drawn as it falls in the section's first cycle.
    let (cycle, length) = (axis.cycle.length(), recording.length());
    let passes = (0..cycle.0).step_by(length.0 as usize).take(width).map(Ticks);
    let notes = passes.flat_map(|pass| recording.schedule().map(move |(at, it)| (pass + at, it)));
    for (at, note) in notes.take_while(|&(at, _)| at < cycle) {
        let higher = keys.len() - keys.partition_point(|&key| key <= note.key);
        let step = (2 * higher + 1) * steps / (2 * keys.len());
        let (half, other_half) =
            if step.is_multiple_of(2) { ("▀", "▄") } else { ("▄", "▀") };
        let columns = note.kind.length().map_or(1, |length| axis.column(length).clamp(1, width));
        for column in (axis.column(at)..).take(columns) {
            let cell = &mut buffer[(area.x + (column % width) as u16, area.y + (step / 2) as u16)];
            let full = [other_half, "█"].contains(&cell.symbol());
            cell.set_symbol(if full { "█" } else { half }).set_fg(colour);
        }
    }
}

/// Draws the level of a recording's audio as bars, on a scale of decibels.
fn draw_audio(
    buffer: &mut Buffer,
    area: Rect,
    axis: Axis,
    (app, recording): (&App, &Recording),
    colour: Color,
) {
    const BARS: [&str; 8] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
    const DECIBELS: f32 = 40.0;
    let mut outline = vec![0.0; axis.column(recording.length()).clamp(1, 1 << 16)];
    app.looper.outline(recording.id, &mut outline);
    for (x, level) in (area.x..area.right()).zip(outline.iter().cycle()) {
        let eighths =
            ((1.0 + 20.0 * level.log10() / DECIBELS) * f32::from(8 * area.height)) as usize;
        for (y, below) in (area.y..area.bottom()).rev().zip((0..eighths).step_by(8)) {
            buffer[(x, y)].set_symbol(BARS[(eighths - below).min(8) - 1]).set_fg(colour);
        }
    }
}

fn draw_playhead(buffer: &mut Buffer, area: Rect, t: f64) {
    let x = area.x + ((t * f64::from(area.width)) as u16).min(area.width - 1);
    buffer.set_string(x, area.y, "▼", Style::new().fg(Color::Reset));
    for y in area.y + 1..area.bottom() {
        let cell = &mut buffer[(x, y)];
        if !["▀", "▄", "█"].contains(&cell.symbol()) {
            cell.set_symbol("┃");
        }
        cell.set_fg(Color::Reset);
    }
}
