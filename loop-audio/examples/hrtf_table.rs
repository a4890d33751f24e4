//! Derives the built-in HRTF, a table of 6 kB, from a SOFA file. The input below is in Debian's
//! `libmysofa1` package.
//!
//! ```sh
//! cargo run -p loop-audio --example hrtf_table -- \
//!     /usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa loop-audio/src/prepared/kemar.f32
//! ```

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
