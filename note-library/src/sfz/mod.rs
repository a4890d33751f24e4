//! Converts an SFZ file to a preset. `docs/importing.md` lists what is carried over.
//!
//! The [`lexer`] splits the text, and the [`parser`] files each [`opcode`] under its header. Each
//! [`region`] then gathers the opcodes that it inherits, finds its [sample](samples), and is
//! [converted](convert) to one zone. Last, the zones are [written](mod@write) as RON.

mod controllers;
mod convert;
mod lexer;
mod opcode;
mod parser;
mod region;
mod report;
mod samples;
mod write;

use std::path::Path;

use self::{parser::Parser, region::Region, report::Report, samples::Samples};
use crate::{
    Draft, Problem,
    draft::check_size,
    text::{file_stem, folder_of},
};

/// Turns an SFZ instrument into a preset that will be saved at `preset`.
///
/// A faulty opcode costs only itself, and a faulty region only itself. Both are listed in the
/// draft. The file is refused if an include cannot be read, or if no region can be played.
///
/// ```no_run
/// let draft = note_library::import_sfz("Upright.sfz", "upright.ron")?;
/// note_library::write_atomically("upright.ron", &draft.text)?;
/// # Ok::<(), note_library::Problem>(())
/// ```
pub fn import_sfz(sfz: impl AsRef<Path>, preset: impl AsRef<Path>) -> Result<Draft, Problem> {
    let (sfz, preset) = (sfz.as_ref(), preset.as_ref());
    let mut report = Report::default();
    let mut parser = Parser::new(&mut report);
    let inputs = lexer::read(sfz, &mut |token| parser.take(token))?;
    let (headers, controllers, default_switch) = parser.finish();
    report.draft.inputs = inputs;

    let mut samples = Samples::new(folder_of(sfz), preset);
    let mut zones = Vec::new();
    for header in &headers {
        let region = Region::new(header, &controllers, &mut report);
        zones.extend(convert::zone(&region, &mut samples, &mut report));
    }
    if zones.is_empty() {
        let first = report.draft.left_out.first().map(|problem| format!("; {problem}"));
        let why = samples.all_missing().or(first).unwrap_or_default();
        return Err(Problem::in_file(sfz, format!("no region can be played{why}")));
    }
    report.draft.decide(format!("regions carried over: {} of {}", zones.len(), headers.len()));
    let body = write::preset(zones, &controllers, default_switch, &mut report);
    let body = body.map_err(|cause| Problem::in_file(sfz, cause))?;
    let mut draft = report.finish();
    draft.write(&file_stem(sfz), body);
    check_size(draft.text.len()).map_err(|cause| Problem::in_file(sfz, cause))?;
    Ok(draft)
}
