//! The keys and pads, lit while they sound.

use loop_audio::{Instrument, Key, note_library::pitch_name};
use ratatui::{
    style::{Style, Stylize},
    text::{Line, Span},
};

use crate::jam::{
    app::App,
    keyboard::{PIANO, pads},
};

pub fn lines(app: &App) -> [Line<'static>; 3] {
    let (keys, kit) = (&app.instruments.keys, &app.instruments.kit);
    let cap = |letter: char, instrument: &Instrument, key: Option<Key>, unlit: Style| {
        let mut notes = app.sounding.values();
        let lit = notes.any(|note| Some(note.key) == key && *note.instrument == *instrument.name());
        Span::styled(
            format!(" {letter} "),
            if lit { Style::new().black().on_yellow() } else { unlit },
        )
    };

    let (mut black, mut white) = (Line::from("         "), Line::from(" keys  "));
    for (semitone, letter) in PIANO.chars().enumerate() {
        let pitch = app.keyboard.pitch(letter);
        if matches!(semitone % 12, 1 | 3 | 6 | 8 | 10) {
            black.extend([
                cap(letter, keys, pitch, Style::new().white().on_dark_gray()),
                " ".into(),
            ]);
        } else {
            white.extend([cap(letter, keys, pitch, Style::new().black().on_gray()), " ".into()]);
            // E and B have no black key after them.
            if matches!(semitone % 12, 4 | 11) {
                black += "    ".into();
            }
        }
    }
    black.extend(["  Tab ".cyan().bold(), keys.name().to_owned().into()]);
    white.extend(["    [ ] ".cyan().bold(), format!("octave {}", app.keyboard.octave).into()]);

    let (preset, mut drums) = (kit.preset(), Line::from(" drums "));
    for (letter, key) in pads(&preset) {
        let name = match preset.sound_name(key) {
            Some("hat-closed") => "hat".into(),
            Some("tom-low") => "tom".into(),
            Some("hat-open") => "open".into(),
            name => name.map_or_else(|| pitch_name(key), String::from),
        };
        drums += cap(letter, kit, Some(key), Style::new().black().on_gray());
        drums += format!(" {name:.6} ").into();
    }
    [black, white, drums]
}
