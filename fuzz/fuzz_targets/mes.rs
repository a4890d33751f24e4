//! Fuzzes the scheme importer. Any index and list must either be refused with a message, or become
//! a bank that loads.

#![no_main]

use std::fs;

use note_library::{Bank, import_schemes};
use tempfile::TempDir;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = TempDir::new().unwrap();
    let [index, list, bank] =
        ["index.mes", "list.mes", "bank.ron"].map(|it| folder.path().join(it));
    // Dots are removed so that no path can lead out of the folder.
    let text: Vec<u8> = bytes.iter().copied().filter(|byte| *byte != b'.').collect();
    let mut files = text.splitn(2, |byte| *byte == 0);
    for path in [&index, &list] {
        fs::write(path, files.next().unwrap_or_default()).unwrap();
    }
    if let Ok(draft) = import_schemes(index, list, &bank) {
        fs::write(&bank, &draft.text).unwrap();
        Bank::load(&bank).unwrap_or_else(|why| panic!("{why}\n{}", draft.text));
    }
});
