//! Names for stems that are valid and distinct on every file system.

use std::collections::HashSet;

use loop_audio::{Song, StemSource};

/// The most characters kept from a label. Even with two labels of four-byte characters, a name is
/// well under 255 bytes.
const LABEL_CHARS: usize = 24;

#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// Returns an unused file name for a stem. It begins with a number or a fixed word, so it is
    /// never a name that Windows reserves.
    pub fn next(&mut self, source: &StemSource, song: &Song) -> String {
        let (mut stem, labels) = match source {
            StemSource::Recording(id, instrument) => {
                let label = song.recording(*id).map_or("", |recording| &recording.name);
                (format!("{:02}", id.0), vec![label, instrument])
            }
            StemSource::Live(instrument) => ("live".into(), vec![&**instrument]),
            StemSource::Metronome => ("metronome".into(), vec![]),
            StemSource::Emitters => ("emitters".into(), vec![]),
            StemSource::Bus(bus) => (format!("{bus:?}").to_lowercase(), vec![]),
        };
        for label in labels {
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
