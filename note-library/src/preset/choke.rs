//! Assigns numbers to the choke groups that a preset names.

use loop_core::Key;

use super::{fields::Fields, reader::Reader};
use crate::{Place, name::same_name};

pub(super) const CHOKE: &[&str] = &["choke_group", "chokes"];

/// The default choke group of sounds that have the names of hi-hats.
const HAT_GROUP: &str = "hat";

/// The limit on groups, which is far more than one for each key.
pub(crate) const MAX_GROUPS: usize = 1024;

#[derive(Default)]
pub(super) struct Groups {
    /// Each group's name, and whether any sound belongs to it. A group's number is its index.
    known: Vec<(String, bool)>,
    /// The place of each entry that has `chokes`, and the group that it names.
    choked: Vec<(Place, u32)>,
}

impl Groups {
    /// Returns the group that an entry chokes, and the group that it belongs to. `drum` is the
    /// General MIDI key of the entry's name, which selects the defaults for hi-hats.
    pub fn read(&mut self, entry: &Fields<'_>, drum: Option<Key>) -> (Option<u32>, Option<u32>) {
        let hat = |keys: &[u8]| keys.contains(&drum?.get()).then(|| HAT_GROUP.to_owned());
        if self.known.len() > MAX_GROUPS {
            entry.report(format!("a preset has at most {MAX_GROUPS} choke groups"));
        }
        let written = entry.get("chokes").map(|name| self.number(name, false));
        self.choked.extend(written.map(|number| (entry.place.clone(), number)));
        let chokes = written.or_else(|| Some(self.number(hat(&[22, 42, 44])?, false)));
        let own = entry.get("choke_group").or_else(|| hat(&[26, 46]));
        (chokes, own.map(|name| self.number(name, true)))
    }

    /// Reports each `chokes` that names a group with no sounds.
    pub fn finish(self, reader: &Reader<'_>) {
        for (place, number) in self.choked {
            if let (name, false) = &self.known[number as usize] {
                reader.report(place, format!("no sound has `choke_group: \"{name}\"`"));
            }
        }
    }

    fn number(&mut self, name: String, joins: bool) -> u32 {
        let found = self.known.iter().position(|(known, _)| same_name(known, &name));
        let index = found.unwrap_or_else(|| {
            self.known.push((name, false));
            self.known.len() - 1
        });
        self.known[index].1 |= joins;
        index as u32
    }
}
