//! Derives the built-in HRTF from a SOFA file. `docs/spatial.md` has the command.

use loop_audio::Hrtf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [sofa, table] = &arguments[..] else {
        return Err("usage: hrtf_table IN.sofa OUT.f32".into());
    };
    let hrtf = Hrtf::load(sofa)?;
    let taps = hrtf.filters().as_flattened();
    Ok(std::fs::write(table, taps.iter().flat_map(|tap| tap.to_le_bytes()).collect::<Vec<_>>())?)
}
