//! File names that every file system takes, and tells apart.

use std::collections::HashSet;

use loop_audio::{RecordingId, Song};

/// Two labels of this many four-byte characters leave a name well under 255 bytes.
const LABEL_CHARS: usize = 24;

#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// A name begins with a number or a word of ours, so it is never one that Windows reserves.
    pub fn next(
        &mut self,
        recording: Option<RecordingId>,
        instrument: Option<&str>,
        group: Option<&str>,
        song: &Song,
    ) -> String {
        let mut stem = match (recording, instrument) {
            (Some(id), _) => format!("{:02}", id.0),
            (None, Some(_)) => "live".into(),
            (None, None) => group.unwrap_or("metronome").into(),
        };
        let label = recording.and_then(|id| song.recording(id).ok()).map(|it| &*it.name);
        for label in label.into_iter().chain(instrument) {
            let words = label.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
            stem.extend(words.flat_map(|word| "-".chars().chain(word.chars())).take(LABEL_CHARS));
        }
        let (mut name, mut number) = (format!("{stem}.wav"), 1);
        while !self.0.insert(caseless(&name)) {
            number += 1;
            name = format!("{stem}-{number}.wav");
        }
        name
    }
}

pub fn caseless(name: &str) -> String {
    name.to_lowercase().to_uppercase()
}
