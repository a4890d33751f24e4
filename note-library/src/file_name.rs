//! Builds the names of the sample files that Loopwood writes, such as `triangle-3-1-C#-v2-rr1.wav`.
//!
//! ```
//! use note_library::{file_name, parse_key};
//!
//! assert_eq!(file_name::note(parse_key("C#3").unwrap()), "-3-1-C#");
//! assert_eq!(Vec::from_iter(file_name::tags(1, 3, 2)), ["-v2-rr1", "-v2-rr2"]);
//! assert_eq!(Vec::from_iter(file_name::tags(0, 1, 1)), [""]);
//! ```

use loop_core::Key;

use crate::name::{octave, sharp_name};

/// The pattern that a preset uses to match the text that [`note`] returns.
pub const NOTE_PATTERN: &str = "-{octave}-{index}-{name}";

/// Returns the part of a file name that gives the key. It follows the keyboard's name.
pub fn note(key: Key) -> String {
    format!("-{}-{}-{}", octave(key), key.get() % 12, sharp_name(key))
}

/// Returns the name suffix for each round-robin of a velocity layer. `layer` counts from 0, and
/// `layers` is the number of layers.
pub fn tags(layer: usize, layers: usize, round_robins: usize) -> impl Iterator<Item = String> {
    let tag = |tag: &str, index: usize, count: usize| {
        if count > 1 { format!("-{tag}{}", index + 1) } else { String::new() }
    };
    (0..round_robins).map(move |turn| tag("v", layer, layers) + &tag("rr", turn, round_robins))
}
