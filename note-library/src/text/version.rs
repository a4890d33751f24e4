use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, Error, IgnoredAny, MapAccess, Visitor},
};

/// Finds the outermost `version` field, and reads no further.
pub(super) struct FindVersion<'a>(pub &'a mut Option<u32>);

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Field {
    Version,
    #[serde(other)]
    Other,
}

impl<'de> DeserializeSeed<'de> for FindVersion<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for FindVersion<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a file that starts with `(version: `")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(field) = fields.next_key()? {
            if let Field::Version = field {
                return fields.next_value_seed(KeepAndStop(self.0));
            }
            fields.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}

struct KeepAndStop<'a>(&'a mut Option<u32>);

impl<'de> DeserializeSeed<'de> for KeepAndStop<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        *self.0 = Some(u32::deserialize(input)?);
        // An error is serde's only way to stop early. It also carries the number's place.
        Err(Error::custom("found"))
    }
}
