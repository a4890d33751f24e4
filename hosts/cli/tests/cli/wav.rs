//! The header of every WAV file that a command writes.

use std::collections::HashMap;

use crate::Folder;

fn chunks(file: &[u8]) -> HashMap<&[u8], &[u8]> {
    let length = |chunk: &[u8]| u32::from_le_bytes(chunk[4..8].try_into().unwrap()) as usize;
    assert_eq!(length(file), file.len() - 8);
    let (mut chunks, mut rest) = (HashMap::new(), &file[12..]);
    while !rest.is_empty() {
        let (chunk, later) = rest.split_at(8 + length(rest));
        chunks.insert(&chunk[..4], &chunk[8..]);
        rest = later;
    }
    chunks
}

#[test]
fn every_file_has_the_plain_float_header_and_counts_its_frames() {
    let folder = Folder::new();
    folder.sine("sine.wav", 440.0, 0);
    folder.run("render song.ron -o mix.wav --stems .");
    folder.run("render song.ron -o loop.wav --loop");
    folder.run("sample decode sine.wav -o decoded.wav");
    folder.run("preset bake triangle -o . --from C4 --to C4");
    let is_output = |name: &String| name.ends_with(".wav") && name != "sine.wav";
    let outputs: Vec<_> = folder.names().into_iter().filter(is_output).collect();
    assert_eq!(outputs.len(), 5);
    for name in outputs {
        let file = folder.read(&name);
        let chunks = chunks(&file);
        let format = chunks[&b"fmt "[..]];
        assert_eq!((format.len(), &format[..2], &format[16..]), (18, &[3, 0][..], &[0, 0][..]));
        let frames = chunks[&b"data"[..]].len() as u32 / (4 * u32::from(format[2]));
        assert_eq!(chunks[&b"fact"[..]], frames.to_le_bytes(), "{name}");
    }
}
