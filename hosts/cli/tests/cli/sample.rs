use crate::{Folder, assert_says};

/// One lump, DSSAW, of two frames at 11,025 Hz.
const WAD: &[u8] =
    b"PWAD\x01\0\0\0\x16\0\0\0\x03\0\x11\x2b\x02\0\0\0\xc0\0\x0c\0\0\0\x0a\0\0\0DSSAW\0\0\0";

#[test]
fn decode_writes_a_lump_at_its_own_rate_and_describes_it() {
    let folder = Folder::new();
    folder.write("game.wad", WAD);
    let said = folder.run("sample decode game.wad --lump dssaw -o saw.wav");
    assert_says(&said, &["DMX, 11025 Hz, 1 channel, 2 frames, no loop, no root key"]);
    let wav = hound::WavReader::open(folder.path("saw.wav")).unwrap();
    assert_eq!((wav.spec().sample_rate, wav.spec().channels), (11_025, 1));
    assert_eq!(wav.into_samples().map(Result::unwrap).collect::<Vec<f32>>(), [0.5, -1.0]);
}

#[test]
fn a_failed_decode_changes_no_file() {
    let folder = Folder::new();
    folder.write("game.wad", WAD);
    folder.write("old.wav", "kept");
    assert_says(&folder.exits(1, "sample decode game.wad -o old.wav"), &["game.wad", "DSSAW"]);
    folder.exits(1, "sample decode game.wad --lump DSSAW -o game.wad");
    assert_eq!((folder.read("old.wav"), folder.read("game.wad")), (b"kept".into(), WAD.into()));
}
