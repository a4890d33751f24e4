//! Reads one entry of a preset or a bank. Each field is parsed separately, so that one error does
//! not hide another.

use std::{
    fmt::{self, Display},
    marker::PhantomData,
};

use ron::value::RawValue;
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, MapAccess, Visitor},
};

use super::reader::Reader;
use crate::{Entries, Place, name::closest, text::unknown};

/// The fields that say on which keys and at which velocities an entry sounds.
const PLACING: &[&str] = &["note", "from", "to", "step", "key", "keys", "velocities", "up_to"];

/// Advice on names that are nearest to a field with another meaning, which is also listed.
const FALSE_FRIENDS: [(&str, &str, &str); 1] = [(
    "envelope",
    "mod_envelope",
    "write `attack`, `decay`, `sustain` and `release` as fields of their own",
)];

/// A kind of entry, with the fields that it may have. `docs/presets.md` and `docs/scene.md` explain
/// each field.
pub(crate) struct Schema {
    /// The struct name that RON allows before the opening bracket.
    pub name: &'static str,
    pub fields: &'static [&'static [&'static str]],
}

/// An entry's fields, whose values have yet to be parsed.
pub(crate) struct Fields<'a> {
    reader: &'a Reader<'a>,
    pub place: Place,
    values: Vec<(&'static str, &'a RawValue)>,
}

impl<'a> Fields<'a> {
    /// Reads an entry of a list, or with `None` the whole file.
    pub fn read(
        reader: &'a Reader<'a>,
        raw: Option<&'a RawValue>,
        schema: &Schema,
    ) -> Option<Self> {
        let file = reader.file;
        let written =
            file.parse_seed(raw, Pairs(schema.name)).inspect_err(|_| reader.mark_misplaced());
        let written = reader.ok_or_report(written)?;
        let place = raw.map_or_else(|| file.problem("").place, |raw| file.place_of(raw));
        let mut fields = Self { reader, place, values: Vec::new() };

        let known = schema.fields.concat();
        let mut misspelt = Vec::new();
        for (name, value) in reader.until_problem_limit(written) {
            match known.iter().find(|known| **known == name) {
                Some(known) if fields.has(known) => {
                    reader.report(file.place_of_text(name), format!("`{name}` is given twice"));
                }
                Some(known) => fields.values.push((known, value)),
                None => misspelt.push((name, value)),
            }
        }
        for (name, value) in reader.until_problem_limit(misspelt) {
            let place = file.place_of_text(name);
            let false_friend =
                FALSE_FRIENDS.iter().find(|it| it.0 == name && known.contains(&it.1));
            if let Some((.., advice)) = false_friend {
                reader.report(place, format!("unknown field `{name}`; {advice}"));
                continue;
            }
            reader.report(place, unknown("field", name, &known));
            // Treat the field as the one that was probably meant. Then it is not also reported as
            // missing, and any error in its value is still found.
            fields.values.extend(closest(name, known.iter().copied()).map(|meant| (meant, value)));
        }
        Some(fields)
    }

    /// Returns whether the field is present, even with an invalid value. `None` and `[]` count as
    /// absent.
    pub fn has(&self, name: &str) -> bool {
        self.raw(name).is_some_and(|raw| !matches!(raw.get_ron().trim(), "None" | "[]"))
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.has(name))
    }

    /// Parses a field's value. A value that cannot be parsed is reported, and counts as absent.
    pub fn get<T: Deserialize<'a>>(&self, name: &str) -> Option<T> {
        let value = self.reader.file.parse_part::<Option<T>>(self.raw(name)?);
        self.reader.ok_or_report(value.inspect_err(|_| self.mark_misplaced_by(name)))?
    }

    /// Returns the items of a list, unparsed, so that each still has its place in the file.
    pub fn list(&self, name: &str) -> Vec<&'a RawValue> {
        self.get(name).unwrap_or_default()
    }

    /// Returns the entries of a map in order, including any that repeat a name.
    pub fn map(&self, name: &str) -> Vec<(String, &'a RawValue)> {
        let raw = self.raw(name).filter(|_| self.has(name));
        let entries = raw.map(|raw| self.reader.file.parse_seed(Some(raw), PhantomData));
        let Entries(entries) =
            entries.and_then(|it| self.reader.ok_or_report(it)).unwrap_or_default();
        entries
    }

    /// Reports a problem with the entry as a whole.
    pub fn report(&self, cause: impl Display) {
        self.reader.report(self.place.clone(), cause);
    }

    /// Reports a problem with one field's value.
    pub fn report_at(&self, name: &str, cause: impl Display) {
        self.mark_misplaced_by(name);
        self.reader.report(self.place_of(name), cause);
    }

    /// Reports a field's value if it has failed a check.
    pub fn check(&self, name: &str, outcome: Result<(), impl Display>) {
        outcome.unwrap_or_else(|cause| self.report_at(name, cause));
    }

    /// Records that the entry's keys or velocities are uncertain, if the faulty field `name` is one
    /// that sets them.
    fn mark_misplaced_by(&self, name: &str) {
        if PLACING.contains(&name) {
            self.reader.mark_misplaced();
        }
    }

    fn place_of(&self, name: &str) -> Place {
        self.raw(name).map_or_else(|| self.place.clone(), |raw| self.reader.file.place_of(raw))
    }

    fn raw(&self, name: &str) -> Option<&'a RawValue> {
        self.values.iter().find(|(known, _)| *known == name).map(|(_, raw)| *raw)
    }
}

/// Splits the struct of this name into its fields' names and values.
struct Pairs(&'static str);

impl<'de> DeserializeSeed<'de> for Pairs {
    type Value = Vec<(&'de str, &'de RawValue)>;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Self::Value, D::Error> {
        input.deserialize_struct(self.0, &[], self)
    }
}

impl<'de> Visitor<'de> for Pairs {
    type Value = Vec<(&'de str, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("fields in brackets")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
