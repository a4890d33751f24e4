//! Writes `loopwood.h` and `Native.g.cs` to the two paths that it is given.

use std::{env, error::Error, fs, path::Path};

/// The source files that export something, in the order in which the bindings list them.
const FILES: [&str; 26] = [
    "version",
    "status",
    "handles",
    "values",
    "engine",
    "names",
    "render",
    "output",
    "input",
    "unity",
    "assets",
    "asset_scan",
    "instrument",
    "looper",
    "song",
    "notes",
    "audio",
    "panel",
    "events",
    "space",
    "hands",
    "expression",
    "scene",
    "cue",
    "session",
    "midi",
];

/// Functions take these enums as plain integers, so the generators would not find them unaided.
const ENUMS: [&str; 4] = ["LwWhen", "LwSource", "LwBus", "LwExpression"];

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<String> = env::args().skip(1).collect();
    let [header, bindings] = &paths[..] else { return Err("give a .h and a .cs path".into()) };
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));

    let mut config = cbindgen::Config::from_file(root.join("cbindgen.toml"))?;
    config.export.include = ENUMS.map(String::from).into();
    let mut c = cbindgen::Builder::new().with_config(config);
    let mut csharp = csbindgen::Builder::default()
        .always_included_types(ENUMS)
        .csharp_namespace("Loopwood")
        .csharp_class_name("Native")
        .csharp_class_accessibility("public")
        .csharp_dll_name("loopwood_ffi")
        .csharp_use_function_pointer(false)
        .csharp_generate_const_filter(|name| name.starts_with("LW_"))
        .csharp_type_rename(|name| name.strip_prefix("Lw").unwrap_or(&name).into());
    for file in FILES.map(|name| root.join(format!("../src/{name}.rs"))) {
        c = c.with_src(&file);
        csharp = csharp.input_extern_file(file);
    }
    c.generate()?.write_to_file(header);
    csharp.generate_csharp_file(bindings)?;

    let generated = fs::read_to_string(bindings)?;
    // Mono's compiler does not know the warnings that the pragmas name.
    let lines = generated.trim_end().lines().filter(|line| !line.starts_with("#pragma"));
    Ok(fs::write(bindings, lines.map(|line| idiomatic(line) + "\n").collect::<String>())?)
}

/// Hides the raw functions, and puts the names of fields in Pascal case.
fn idiomatic(line: &str) -> String {
    let is_field = line.contains("public ") && line.ends_with(';') && !line.ends_with(");");
    let is_field = is_field && !line.contains(" const ");
    match line.rsplit_once(' ') {
        Some((kind, name)) if is_field => {
            let words = name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
            format!("{kind} {}", words.collect::<String>())
        }
        _ => line.trim_end().replace("public static unsafe", "internal static unsafe"),
    }
}
