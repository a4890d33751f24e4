//! General MIDI's programs, and the built-in presets that are nearest to them.

use std::fmt;

/// A sound that a MIDI file asks for, numbered as a SoundFont numbers it.
///
/// ```
/// use loop_audio::midi::Program;
///
/// let guitar = Program { bank: 0, number: 24 };
/// assert_eq!(guitar.nearest_builtin(), "pluck");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Program {
    /// The bank. General MIDI's instruments are in bank 0, and its drums in [`Self::DRUM_BANK`].
    pub bank: u16,
    /// The program, from 0 to 127.
    pub number: u16,
}

impl Program {
    /// The bank that every drum channel plays.
    pub const DRUM_BANK: u16 = 128;

    /// Returns the name of the built-in preset that sounds most like the program.
    pub fn nearest_builtin(self) -> &'static str {
        if self.is_drums() {
            return "kit";
        }
        match self.number {
            // Pianos, and the synthesised "crystal".
            0..=5 | 98 => "electric-piano",
            // Harpsichord, clavinet, dulcimer, clean guitars, pizzicato, harp, sitar to koto.
            6 | 7 | 15 | 24..=28 | 31 | 45 | 46 | 99 | 104..=107 => "pluck",
            // Bars and bells, timpani, kalimba, and pitched drums.
            8..=14 | 47 | 108 | 112..=118 => "marimba",
            32..=39 => "bass",
            // Electric organs, flutes and the flute-like leads.
            16..=18 | 72..=79 | 82 | 83 => "triangle",
            // The clarinet and the square lead.
            71 | 80 => "pulse-50",
            // Free reeds, distorted guitars, solo brass, saxophones and the bright leads.
            21..=23 | 29 | 30 | 56..=59 | 64..=67 | 81 | 86 | 87 => "pulse-25",
            // Double reeds and the nasal lead.
            68..=70 | 84 | 109 | 111 => "pulse-12",
            // The reversed cymbal and the sound effects.
            119..=127 => "noise",
            // Church organs, bowed strings, choirs, brass sections and pads.
            _ => "pad",
        }
    }

    /// Returns the programs to look for in a SoundFont, with the best first. An instrument falls
    /// back on bank 0, and then on the piano. A drum kit falls back on the standard kit.
    ///
    /// ```
    /// # use loop_audio::midi::Program;
    /// let tried = Program { bank: 8, number: 24 }.with_fallbacks();
    /// assert_eq!(tried.map(|it| (it.bank, it.number)), [(8, 24), (0, 24), (0, 0)]);
    /// ```
    pub fn with_fallbacks(self) -> [Self; 3] {
        let bank = if self.is_drums() { Self::DRUM_BANK } else { 0 };
        [self, Self { bank, ..self }, Self { bank, number: 0 }]
    }

    pub(crate) fn is_drums(self) -> bool {
        self.bank == Self::DRUM_BANK
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "program {} of bank {}", self.number, self.bank)
    }
}

/// Returns the General MIDI program that sounds most like a built-in keyboard.
pub(super) fn program_of_builtin(name: &str) -> Option<u8> {
    // These are electric piano 1, marimba, nylon guitar, fingered bass, ocarina, three leads, warm
    // pad and breath noise.
    let typical = [4, 12, 24, 33, 79, 80, 81, 84, 89, 121];
    let builtin = |number: u8| Program { bank: 0, number: number.into() }.nearest_builtin();
    typical.into_iter().find(|&number| builtin(number) == name)
}
