use note_library::{Bank, Zone};

use crate::{
    Folder, assert_says,
    banks::{dmx, outcomes},
    containers::wad,
    files,
};

#[test]
fn a_pack_plays_as_its_bank_did_once_the_files_are_gone() {
    let folder = Folder::new();
    folder.wav("Sounds/Five.wav", 1, &[0.5; 5]);
    folder.write("kits/kit.ron", r#"(version: 1, sounds: [(name: "kick", file: "../3.WAV")])"#);
    folder.write("a.wad", wad(&[(b"DSUNUSED", &[7; 100_000]), (b"DSEIGHT8", &dmx(8))]));
    let text = r#"(version: 1, wads: ["gone.wad", "../a.wad"],
        instruments: { "own": "../KITS/kit.ron", "built in": "triangle" },
        cues: [
            (name: "file", file: "..\\sounds\\five.wav"),
            (name: "lump", lump: "DSEIGHT8"),
            (name: "absent", file: "gone.wav", beep: false),
        ],
        schemes: [(name: "cave", lines: [(file: "../2.wav", role: Loop)])],
    )"#;
    let bank = Bank::load(folder.write("banks/level.ron", text)).unwrap();
    let pack = bank.pack().unwrap();
    drop(folder);

    assert!(pack.len() < 2000, "{} bytes", pack.len());
    let packed = Bank::from_pack(pack).unwrap();
    assert_eq!((packed.name(), outcomes(&packed)), ("level", outcomes(&bank)));
    let cues = packed.cues().iter().flat_map(|cue| cue.zones());
    let others = [packed.schemes()[0].lines[0].zones(), packed.instruments()[0].1.zones()];
    let zones: Vec<&Zone> = cues.chain(others.into_iter().flatten()).collect();
    assert_eq!(zones.iter().flat_map(|zone| files(zone)).collect::<Vec<_>>(), [5, 8, 2, 3]);
    assert!(zones.iter().all(|zone| zone.samples[0].is_encoded()));
    assert_eq!(packed.instruments()[1].1.name(), "triangle");
}

#[test]
fn any_changed_or_missing_byte_of_a_pack_is_an_error() {
    let folder = Folder::new();
    let pack = folder.bank(r#"cues: [(name: "a", file: "4.wav")]"#).unwrap().pack().unwrap();
    for at in 0..pack.len() {
        let mut changed = pack.clone();
        changed[at] ^= 2;
        let cause = match at {
            0..8 => "not a pack",
            8..12 => "this Loopwood reads version 1",
            _ => "damaged",
        };
        assert_says(Bank::from_pack(changed).unwrap_err(), cause);
        assert!(Bank::from_pack(pack[..at].to_vec()).is_err());
    }
}

/// Builds a pack whose only file is a bank with these bytes.
fn pack_of(bank: &[u8]) -> Vec<u8> {
    let index = format!(r#"(bank: "b", files: {{"b": (start: 0, end: {})}})"#, bank.len());
    let checked = [&(index.len() as u32).to_le_bytes(), index.as_bytes(), bank].concat();
    [&b"LOOPPACK\x01\0\0\0"[..], &crc32fast::hash(&checked).to_le_bytes(), &checked].concat()
}

#[test]
fn a_pack_inside_a_pack_is_refused() {
    let pack = pack_of(b"(version: 1)");
    assert_eq!(Bank::from_pack(pack.clone()).unwrap().name(), "b");
    assert_says(Bank::from_pack(pack_of(&pack)).unwrap_err(), "pack: b:");
}
