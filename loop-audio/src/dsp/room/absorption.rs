use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, SeqAccess, Visitor, value::SeqAccessDeserializer},
};

/// The share of a sound's energy that a surface takes from it, from 0 to 1, in three bands.
///
/// The bands are centred on 125 Hz, 1 kHz and 8 kHz. In a script, an absorption is one number for
/// all the bands, three numbers, or the name of a material: `0.2`, `(0.1, 0.2, 0.4)` or `"wood"`.
///
/// ```
/// use loop_audio::Absorption;
///
/// assert_eq!(Absorption::named("Stone"), Some(Absorption::STONE));
/// assert_eq!(Absorption::from(0.2), Absorption([0.2, 0.2, 0.2]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Absorption(pub [f32; 3]);

impl Absorption {
    /// Bare concrete or tiles, which reflect nearly everything.
    pub const CONCRETE: Self = Self([0.02, 0.03, 0.07]);
    /// Rough stone or brick.
    pub const STONE: Self = Self([0.04, 0.06, 0.14]);
    /// Window glass, which lets some bass through.
    pub const GLASS: Self = Self([0.25, 0.1, 0.07]);
    /// Plaster on boards.
    pub const PLASTER: Self = Self([0.2, 0.08, 0.12]);
    /// Wooden boards or panels.
    pub const WOOD: Self = Self([0.18, 0.1, 0.15]);
    /// A carpet on a hard floor.
    pub const CARPET: Self = Self([0.06, 0.35, 0.65]);
    /// A heavy curtain.
    pub const CURTAIN: Self = Self([0.15, 0.7, 0.7]);
    /// Grass or soft earth.
    pub const GRASS: Self = Self([0.12, 0.7, 0.95]);
    /// No wall at all.
    pub const OPEN: Self = Self([1.0; 3]);

    /// Each material's name in scripts, and its absorption.
    pub const MATERIALS: [(&str, Self); 9] = [
        ("concrete", Self::CONCRETE),
        ("stone", Self::STONE),
        ("glass", Self::GLASS),
        ("plaster", Self::PLASTER),
        ("wood", Self::WOOD),
        ("carpet", Self::CARPET),
        ("curtain", Self::CURTAIN),
        ("grass", Self::GRASS),
        ("open", Self::OPEN),
    ];

    /// Returns the material that has this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let found = Self::MATERIALS.iter().find(|(it, _)| it.eq_ignore_ascii_case(name.trim()));
        found.map(|&(_, absorption)| absorption)
    }
}

impl From<f32> for Absorption {
    fn from(share: f32) -> Self {
        Self([share; 3])
    }
}

impl Serialize for Absorption {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(out)
    }
}

impl<'de> Deserialize<'de> for Absorption {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(AbsorptionVisitor)
    }
}

struct AbsorptionVisitor;

impl<'de> Visitor<'de> for AbsorptionVisitor {
    type Value = Absorption;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Absorption::MATERIALS.map(|(name, _)| name).join(", ");
        write!(f, "a number, three numbers in brackets, or a material in quotes ({names})")
    }

    fn visit_f64<E>(self, share: f64) -> Result<Absorption, E> {
        Ok((share as f32).into())
    }

    fn visit_i64<E>(self, share: i64) -> Result<Absorption, E> {
        Ok((share as f32).into())
    }

    fn visit_u64<E>(self, share: u64) -> Result<Absorption, E> {
        Ok((share as f32).into())
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Absorption, E> {
        Absorption::named(name).ok_or_else(|| E::invalid_value(de::Unexpected::Str(name), &self))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, numbers: A) -> Result<Absorption, A::Error> {
        let bands = Vec::<f32>::deserialize(SeqAccessDeserializer::new(numbers))?;
        let wrong_length = |_| de::Error::invalid_length(bands.len(), &self);
        bands[..].try_into().map(Absorption).map_err(wrong_length)
    }
}
