//! Numbers for the choke groups that a preset names.

use loop_core::Key;

use super::{fields::Fields, reader::Reader};
use crate::{Place, name::same_name};

pub(super) const CHOKE: &[&str] = &["choke_group", "chokes"];

/// The group that sounds named as hi-hats use when they name none.
const HAT_GROUP: &str = "hat";

/// Far more than one for each key.
const MAX_GROUPS: usize = 1024;

#[derive(Default)]
pub(super) struct Groups {
    /// Each group's name, and whether anything belongs to it. Its index is its number.
    known: Vec<(String, bool)>,
    /// Where `chokes` is written, and the group that it names.
    choked: Vec<(Place, u32)>,
}

impl Groups {
    /// The group that an entry stops, and its own. `drum` is the key of its General MIDI name.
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

    /// Reports each `chokes` that would stop nothing.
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
