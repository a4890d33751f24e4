//! Converts an SFZ file to a preset. `docs/importing.md` lists what is carried over.
//!
//! The text is parsed into regions. The regions that sound in ordinary playing are matched with
//! their samples, and then merged into zones.

mod lexer;
mod opcode;
mod region;
mod samples;
mod zones;

use std::{collections::BTreeMap, path::Path};

use self::{lexer::Token, region::Region};
use crate::{
    Draft, Problem,
    text::{file_stem, folder_of},
};

const MAX_REGIONS: usize = 20_000;
/// The headers that nest, from the outermost. Each header starts with a copy of the settings of the
/// header that encloses it.
const LEVELS: [&str; 4] = ["global", "master", "group", "region"];

/// Turns an SFZ instrument into a preset that will be saved at `preset`.
///
/// ```no_run
/// let draft = note_library::import_sfz("Upright.sfz", "upright.ron")?;
/// note_library::write_atomically("upright.ron", &draft.text)?;
/// # Ok::<(), note_library::Problem>(())
/// ```
pub fn import_sfz(sfz: impl AsRef<Path>, preset: impl AsRef<Path>) -> Result<Draft, Problem> {
    let (sfz, preset) = (sfz.as_ref(), preset.as_ref());
    let mut draft = Draft::default();
    let mut parser = Parser::default();
    draft.inputs = lexer::read(sfz, &mut |token| parser.take(token))?;
    parser.close_region()?;
    let Parser { regions, control, ignored, .. } = parser;

    let sounding = region::sounding(regions, &control, &mut draft);
    let folder = folder_of(sfz);
    let missing_clause = samples::missing_clause(&sounding, folder).unwrap_or_default();
    let playable = samples::find(sounding, folder, &mut draft);
    if playable.is_empty() {
        let first = draft.left_out.first().map(|problem| format!("; {problem}"));
        let cause = format!("no region can be played{missing_clause}{}", first.unwrap_or_default());
        return Err(Problem::in_file(sfz, cause));
    }
    let body = zones::write(playable, preset, &mut draft);
    if !ignored.is_empty() {
        let counts: Vec<_> =
            ignored.iter().map(|(name, count)| format!("{name} ({count})")).collect();
        draft.decide(format!("opcodes not carried over: {}", counts.join(", ")));
    }
    draft.write(&file_stem(sfz), body);
    Ok(draft)
}

#[derive(Default)]
struct Parser {
    header: String,
    control: opcode::Control,
    /// The settings of each open header, with the header's index in [`LEVELS`].
    open: Vec<(usize, Region)>,
    regions: Vec<Region>,
    /// How often each opcode that a preset cannot express was written.
    ignored: BTreeMap<String, usize>,
}

impl Parser {
    fn take(&mut self, token: Token<'_>) -> Result<(), Problem> {
        match token {
            Token::Header(name, place) => {
                self.close_region()?;
                self.header = name.to_lowercase();
                if let Some(level) = LEVELS.iter().position(|level| *level == self.header) {
                    self.open.retain(|(outer, _)| *outer < level);
                    let outer = self.open.last().map(|(_, outer)| outer);
                    self.open.push((level, Region::within(outer, place())));
                }
            }
            Token::Opcode(name, value, place) => {
                let name = name.to_lowercase();
                let carried = match self.open.last_mut() {
                    _ if self.header == "control" => self.control.set(&name, value),
                    Some((level, region)) if LEVELS[*level] == self.header => {
                        region.set(&name, value, &self.control)
                    }
                    _ => Ok(false),
                };
                let problem = |cause| Problem::at(place(), format!("{name}={value}: {cause}"));
                if !carried.map_err(problem)? {
                    *self.ignored.entry(name).or_default() += 1;
                }
            }
        }
        Ok(())
    }

    fn close_region(&mut self) -> Result<(), Problem> {
        if let Some((_, region)) = self.open.pop_if(|(level, _)| LEVELS[*level] == "region") {
            if self.regions.len() == MAX_REGIONS {
                let cause = format!("over the limit of {MAX_REGIONS} regions");
                return Err(Problem::at(region.place, cause));
            }
            self.regions.push(region);
        }
        Ok(())
    }
}
