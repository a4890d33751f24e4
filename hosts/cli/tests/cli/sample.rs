use loop_audio::note_library::{LoopDirection, SampleReader};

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

#[test]
fn decode_keeps_the_loop_and_the_root_key() {
    let folder = Folder::new();
    folder.wav("in.wav", 8000, [0.5; 10].into_iter());
    let sampler = [60, 0, 0, 0, 56, 3 << 30, 0, 0, 1, 0, 0, 1, 2, 7, 0, 0].map(u32::to_le_bytes);
    folder.write("in.wav", [&folder.read("in.wav")[..], b"smpl", sampler.as_flattened()].concat());
    folder.run("sample decode in.wav -o out.wav");

    let out = SampleReader::from_file(folder.path("out.wav"), None).unwrap();
    let root = out.root_key().map(|root| (root.key.get(), root.cents));
    assert_eq!((out.frames(), out.sustain_loop(), root), (10, Some(2..8), Some((57, -25.0))));
    assert_eq!(out.loop_direction(), LoopDirection::Alternating);
    let bytes = folder.read("out.wav");
    assert_eq!(bytes[4..8], (bytes.len() as u32 - 8).to_le_bytes());
}

#[test]
fn every_command_that_reads_an_mp3_cut_inside_a_frame_warns_of_it() {
    let folder = Folder::new();
    let silent_frame = [&[0xff, 0xfb, 0x14, 0xc0][..], &[0; 92]].concat();
    std::fs::create_dir(folder.path("kit")).unwrap();
    folder.write("kit/kick.mp3", &silent_frame.repeat(4)[..350]);
    folder.write("kit.sfz", "<region> sample=kit/kick.mp3");
    assert_says(&folder.run("sample decode kit/kick.mp3 -o out.wav"), &["3456 frames"]);
    for line in [
        "sample decode kit/kick.mp3 -o out.wav",
        "preset scan kit -o kit.ron",
        "preset check kit.ron",
        "preset import kit.sfz -o imported.ron",
    ] {
        assert_says(&folder.run(line), &["warning", "kick.mp3", "ends inside a frame"]);
    }
}
