//! Fuzzes every audio format, and WADs. Decoding must not panic, and a reader must give the length,
//! loop and seek behaviour that it documents.

#![no_main]

use libfuzzer_sys::fuzz_target;
use note_library::SampleReader;

/// Silence compresses so well that a small file can be very long.
const MOST_FRAMES: usize = 20_000;

fuzz_target!(|bytes: &[u8]| {
    for lump in [None, Some("DSPISTOL")] {
        if let Ok(reader) = SampleReader::from_bytes(bytes.to_vec(), lump) {
            exercise(reader);
        }
    }
});

fn exercise(mut reader: SampleReader) {
    if let Some(looped) = reader.sustain_loop() {
        assert!(looped.start < looped.end && looped.end <= reader.frames());
    }
    assert!(reader.root_key().is_none_or(|root| root.cents.abs() <= 50.0));

    let mut whole = vec![Vec::new(); reader.channels()];
    let Ok(count) = reader.read(MOST_FRAMES, &mut whole) else { return };
    assert_eq!(count, reader.frames().min(MOST_FRAMES));
    assert!(whole.iter().all(|channel| channel.len() == count));
    assert!(whole.iter().flatten().all(|value| value.is_finite()));

    let middle = count / 2;
    let mut rest = vec![Vec::new(); reader.channels()];
    reader.seek(middle).unwrap();
    reader.read(count - middle, &mut rest).unwrap();
    assert!(whole.iter().zip(&rest).all(|(whole, rest)| whole[middle..] == rest[..]));
}
