//! The keys that are not notes.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    Record,
    PlayOrStop,
    Cancel,
    Capture,
    Undo,
    Redo,
    Section(usize),
    CopySection,
    Double,
    Bars(i32),
    Tempo(f64),
    Tap,
    Metronome,
    Microphone,
    Monitor,
    MeasureLatency,
    Select(isize),
    Edit(Edit),
    Octave(i8),
    NextKeyboard,
    Save,
    Help,
    Quit,
}

/// A change to the selected recording.
#[derive(Clone, Copy, PartialEq)]
pub enum Edit {
    Mute,
    Solo,
    Volume(f32),
    Quantize,
    Delete,
}

pub const HELP: [(&str, &str); 21] = [
    ("Space", "record one cycle from your next note; again, end the take early"),
    ("Enter", "play or stop"),
    ("Esc", "cancel the take and the queued section"),
    ("K", "keep what you just played without recording"),
    ("Bksp ^Y", "undo, redo"),
    ("1-9", "queue a section; the next free number adds one"),
    ("N", "queue a new copy of this section"),
    ("< > D", "a bar less, a bar more, double the cycle"),
    ("- + T", "slower, faster, tap the tempo"),
    ("C", "metronome on or off"),
    ("↑ ↓", "select a recording"),
    ("← →", "its volume"),
    ("M S", "mute it, solo it"),
    ("Q Del", "quantise it to sixteenths or back, delete it"),
    ("I O L", "microphone on or off, hear it, measure its latency"),
    ("[ ]", "octave down, up"),
    ("Tab", "next keyboard sound"),
    ("^S", "save as a song file"),
    ("^Q", "quit; an unsaved jam is offered at the next start"),
    ("", "A capital is that letter with Shift, and ^ is Ctrl."),
    ("?", "close this list"),
];

impl Command {
    pub fn of(key: KeyEvent) -> Option<Self> {
        Some(match key.code {
            KeyCode::Char(letter) if is_control(key) => match letter.to_ascii_lowercase() {
                'c' | 'q' => Self::Quit,
                's' => Self::Save,
                'z' | 'h' => Self::Undo,
                'y' => Self::Redo,
                _ => return None,
            },
            KeyCode::Char(' ') => Self::Record,
            KeyCode::Enter => Self::PlayOrStop,
            KeyCode::Esc => Self::Cancel,
            KeyCode::Char('K') => Self::Capture,
            KeyCode::Backspace => Self::Undo,
            KeyCode::Char(digit @ '1'..='9') => Self::Section(digit as usize - '1' as usize),
            KeyCode::Char('N') => Self::CopySection,
            KeyCode::Char('D') => Self::Double,
            KeyCode::Char('<') => Self::Bars(-1),
            KeyCode::Char('>') => Self::Bars(1),
            KeyCode::Char('-') => Self::Tempo(-2.0),
            KeyCode::Char('+' | '=') => Self::Tempo(2.0),
            KeyCode::Char('T') => Self::Tap,
            KeyCode::Char('C') => Self::Metronome,
            KeyCode::Char('I') => Self::Microphone,
            KeyCode::Char('O') => Self::Monitor,
            KeyCode::Char('L') => Self::MeasureLatency,
            KeyCode::Up => Self::Select(-1),
            KeyCode::Down => Self::Select(1),
            KeyCode::Left => Self::Edit(Edit::Volume(-0.1)),
            KeyCode::Right => Self::Edit(Edit::Volume(0.1)),
            KeyCode::Char('M') => Self::Edit(Edit::Mute),
            KeyCode::Char('S') => Self::Edit(Edit::Solo),
            KeyCode::Char('Q') => Self::Edit(Edit::Quantize),
            KeyCode::Delete => Self::Edit(Edit::Delete),
            KeyCode::Char('[') => Self::Octave(-1),
            KeyCode::Char(']') => Self::Octave(1),
            KeyCode::Tab => Self::NextKeyboard,
            KeyCode::Char('?') => Self::Help,
            _ => return None,
        })
    }

    /// Returns true if the command repeats while its key is held.
    pub fn repeats(self) -> bool {
        matches!(self, Self::Tempo(_) | Self::Select(_) | Self::Edit(Edit::Volume(_)))
    }
}

/// Returns true if Ctrl is held without Alt. Windows reports AltGr, which types `[` on many
/// keyboards, as Ctrl with Alt.
pub fn is_control(key: KeyEvent) -> bool {
    key.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT) == KeyModifiers::CONTROL
}
