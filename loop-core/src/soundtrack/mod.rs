//! Generates a song from a seed. One ostinato (a short repeating figure) runs throughout. Stabs
//! (short accents) play over it, and change from section to section.
//!
//! Thread: game. Imports: `song`.

mod parts;

use self::parts::Passage;
use crate::{
    Error, Random, RecordingId,
    song::{Arrangement, MusicalKey, Pan, Recording, Song, Volume},
    time::{Bars, Bpm, Cycle},
};

const TEMPO: f64 = 125.0;
const BARS: u32 = 4;

/// Each section's name, its energy from 0 to 3, and which of the song's progressions it follows.
const FORM: [(&str, u8, usize); 8] = [
    ("intro", 0, 0),
    ("groove", 1, 0),
    ("theme", 2, 1),
    ("answer", 2, 1),
    ("break", 0, 2),
    ("build", 2, 2),
    ("peak", 3, 1),
    ("return", 1, 0),
];

/// The ostinatos to choose from. Each is a bar of eighth notes, in scale degrees above the chord's
/// root. Stabs fall on the steps that play the root.
const OSTINATOS: [[u8; 8]; 6] = [
    [0, 0, 7, 0, 0, 4, 0, 2],
    [0, 0, 4, 0, 0, 7, 0, 4],
    [0, 7, 0, 0, 4, 0, 0, 2],
    [0, 0, 2, 0, 0, 4, 0, 7],
    [0, 4, 0, 0, 7, 0, 0, 4],
    [0, 0, 0, 4, 0, 0, 7, 4],
];

/// The chord progressions to choose from: three for the opening, three for the theme and three for
/// the middle. A progression gives each bar's root as a scale degree. Every progression leads back
/// to the tonic, and none has the scale's diminished chord.
type Progressions = [[[u8; BARS as usize]; 3]; 3];

const IN_MINOR: Progressions = [
    [[0, 0, 0, 6], [0, 0, 5, 6], [0, 0, 3, 4]],
    [[0, 5, 2, 6], [0, 6, 5, 6], [0, 2, 5, 4]],
    [[5, 5, 3, 4], [3, 0, 5, 6], [5, 2, 3, 6]],
];
const IN_MAJOR: Progressions = [
    [[0, 0, 0, 4], [0, 0, 3, 4], [0, 0, 5, 4]],
    [[0, 4, 5, 3], [0, 5, 3, 4], [0, 2, 3, 4]],
    [[5, 5, 3, 4], [3, 0, 1, 4], [5, 2, 3, 4]],
];

impl Song {
    /// Generates a song of eight sections of four bars, arranged to repeat. The same seed and key
    /// give the same notes.
    ///
    /// Instrument 0 plays General MIDI drums, 1 the bass and the chords, 2 the ostinato, and 3 the
    /// stabs.
    pub fn soundtrack(seed: u64, key: MusicalKey) -> Result<Self, Error> {
        let mut random = Random::new(seed);
        let ostinato = random.pick(&OSTINATOS);
        let progressions = if key.minor { IN_MINOR } else { IN_MAJOR };
        let progressions = progressions.map(|choices| random.pick(&choices));

        let bars = Bars::new(BARS)?;
        let mut song = Self::new(Bpm::new(TEMPO)?, FORM[0].0, Cycle { bars, ..Cycle::default() });
        FORM[1..].iter().try_for_each(|(name, ..)| song.add_section(name, bars))?;
        for (section, energy, progression) in FORM {
            let passage = Passage { key, ostinato, roots: progressions[progression], energy };
            for (name, volume, pan, notes) in [
                ("drums", 1.2, 0.0, passage.drums(&mut random)?),
                ("bass", 1.5, 0.0, passage.bass()?),
                ("chords", 0.9, 0.15, passage.chords()?),
                ("ostinato", 1.3, -0.25, passage.ostinato()?),
                ("stabs", 1.3, 0.3, passage.stabs(&mut random)?),
            ] {
                if notes.is_empty() {
                    continue;
                }
                let id = RecordingId(song.recordings().count() as u32 + 1);
                let mut recording = Recording::new(id, notes, None);
                recording.name = name.into();
                (recording.mix.volume, recording.mix.pan) = (Volume::new(volume)?, Pan::new(pan)?);
                song.add_recording(section, recording)?;
            }
        }
        let once = Arrangement::new(FORM.map(|(name, ..)| (name, 1)));
        song.set_arrangement(Arrangement { repeat: true, ..once })?;
        Ok(song)
    }
}
