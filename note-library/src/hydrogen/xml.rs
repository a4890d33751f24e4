//! Reads XML as a tree of elements, each with its place in the file.

use std::{io::Read, ops::RangeInclusive, path::Path};

use xml::{
    Encoding, ParserConfig,
    common::{Position, TextPosition},
    reader::XmlEvent,
};

use crate::{Draft, Place, Problem, text::decode_text};

const MAX_MEGABYTES: u64 = 16;
const MAX_ELEMENTS: usize = 200_000;
const MAX_DEPTH: usize = 32;

pub(super) struct Element {
    pub name: String,
    pub place: Place,
    text: String,
    children: Vec<Element>,
}

/// Reads a document, and returns its root. `file` is the name that problems give it.
pub(super) fn read(input: impl Read, file: &Path) -> Result<Element, Problem> {
    let mut bytes = Vec::new();
    let read = input.take((MAX_MEGABYTES << 20) + 1).read_to_end(&mut bytes);
    if read.map_err(|error| Problem::in_file(file, error))? as u64 > MAX_MEGABYTES << 20 {
        return Err(Problem::in_file(file, format!("over the limit of {MAX_MEGABYTES} MB")));
    }
    // Old kits are in a Windows code page, whatever their declaration says.
    let text = decode_text(&bytes);
    let mut events = ParserConfig::new()
        .cdata_to_characters(true)
        .override_encoding(Some(Encoding::Utf8))
        .ignore_invalid_encoding_declarations(true)
        // Parameter entities would expand before the `Doctype` event that refuses them.
        .max_entity_expansion_depth(0)
        .create_reader(text.trim_start().as_bytes());

    let place = |TextPosition { row, column }| Place {
        file: file.into(),
        position: Some((row as usize + 1, column as usize + 1)),
    };
    let (mut open, mut count) = (Vec::<Element>::new(), 0);
    loop {
        let event = events.next().map_err(|error| {
            // The error's own text starts with its position.
            let text = error.to_string();
            let cause = text.split_once(' ').map_or(&*text, |(_, cause)| cause);
            Problem::at(place(error.position()), format!("not valid XML: {cause}"))
        })?;
        match event {
            // Entities could expand far past the limit on the file's size.
            XmlEvent::Doctype { syntax } if syntax.contains("<!ENTITY") => {
                return Err(Problem::in_file(
                    file,
                    "it declares XML entities, which a kit may not",
                ));
            }
            XmlEvent::StartElement { name, .. } => {
                let place = place(events.position());
                count += 1;
                if count > MAX_ELEMENTS || open.len() == MAX_DEPTH {
                    let limit = format!("{MAX_ELEMENTS} elements, nested {MAX_DEPTH} deep");
                    return Err(Problem::at(place, format!("over the limit of {limit}")));
                }
                let (text, children) = Default::default();
                open.push(Element { name: name.local_name, place, text, children });
            }
            XmlEvent::Characters(text) => {
                open.last_mut().into_iter().for_each(|it| it.text += &text)
            }
            XmlEvent::EndElement { .. } => match (open.pop(), open.last_mut()) {
                (Some(root), None) => return Ok(root),
                (child, parent) => parent
                    .into_iter()
                    .zip(child)
                    .for_each(|(parent, child)| parent.children.push(child)),
            },
            XmlEvent::EndDocument => return Err(Problem::in_file(file, "it has no XML element")),
            _ => {}
        }
    }
}

impl Element {
    pub fn children<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// Returns the text of a child, unless it is missing or empty.
    pub fn text_of(&self, name: &str) -> Option<&str> {
        self.filled(name).map(|child| child.text.trim())
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.text_of(name).map(|text| text.eq_ignore_ascii_case("true"))
    }

    /// Returns a child's number, brought within `range`. A value that is not a number is ignored,
    /// with a warning.
    pub fn number(&self, name: &str, range: RangeInclusive<f32>, draft: &mut Draft) -> Option<f32> {
        let Self { text, place, .. } = self.filled(name)?;
        // Some versions of Hydrogen wrote the decimal comma of the user's language.
        let number = text.trim().replace(',', ".").parse::<f32>().ok().filter(|it| it.is_finite());
        if number.is_none() {
            let cause =
                format!("<{name}> is ignored, because \"{:.40}\" is not a number", text.trim());
            draft.warnings.push(Problem::at(place.clone(), cause));
        }
        number.map(|number| number.clamp(*range.start(), *range.end()))
    }

    fn filled(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name && !child.text.trim().is_empty())
    }
}
