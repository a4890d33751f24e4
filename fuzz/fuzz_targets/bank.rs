//! Fuzzes bank files. Any text must either be refused with a message, or load as a bank whose pack
//! holds the same cues and schemes.

#![no_main]

mod sample;

use std::sync::Arc;

use note_library::{Bank, MemoryAssets};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut assets = MemoryAssets::default();
    assets.insert("a.wav", sample::WAV);
    assets.insert("bank.ron", bytes);
    if let Ok(bank) = Bank::load_from(Arc::new(assets), "bank.ron") {
        let packed = Bank::from_pack(bank.pack().unwrap()).unwrap();
        let counts = |bank: &Bank| (bank.cues().len(), bank.schemes().len(), bank.report().len());
        assert_eq!(counts(&packed), counts(&bank));
    }
});
