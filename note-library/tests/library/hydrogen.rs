//! Reading Hydrogen's kits. The command line's tests measure how they sound.

use std::{fs, io::Write};

use flate2::{Compression, write::GzEncoder};
use note_library::{Draft, Preset, PresetCheck, Problem, import_hydrogen};
use tar::{EntryType, Header};

use crate::{Folder, assert_says, files, key, zone};

/// Returns a `drumkit.xml` that has each instrument on a line of its own, from line 3.
fn xml(instruments: &[impl AsRef<str>]) -> String {
    let lines = instruments.iter().map(|it| format!("<instrument>{}</instrument>\n", it.as_ref()));
    format!(
        "<drumkit_info xmlns=\"http://www.hydrogen-music.org/drumkit\"><name>R&amp;B \"1\"</name>\n\
         <author>Zoé</author><license>CC0</license><instrumentList>\n{}</instrumentList>\
         </drumkit_info>",
        String::from_iter(lines)
    )
}

fn layer(file: &str, min: f32, max: f32) -> String {
    format!("<layer><filename>{file}</filename><min>{min}</min><max>{max}</max></layer>")
}

fn drum(name: &str, file: &str) -> String {
    format!("<name>{name}</name><filename>{file}</filename>")
}

fn import(folder: &Folder, xml: impl AsRef<[u8]>) -> Result<(Preset, Draft), Problem> {
    folder.write("drumkit.xml", xml);
    let draft = import_hydrogen(folder.path(""), folder.path("out.ron"))?;
    Ok((Preset::load(folder.write("out.ron", &draft.text)).unwrap(), draft))
}

#[test]
fn every_layout_is_read_with_its_names_and_credits() {
    let folder = Folder::new();
    let layers = layer("2.wav", 0.0, 0.5) + &layer("3.wav", 0.5, 1.0);
    let instruments = [
        drum("Kick", "C:\\Kits\\1.WAV"),
        format!("<name>Snare</name>{layers}"),
        format!("<name>Big Ride</name><instrumentComponent>{layers}</instrumentComponent>"),
        "<name>4</name><isMuted>true</isMuted>".into(),
    ];
    let text = xml(&instruments);
    let (kit, draft) = import(&folder, &text).unwrap();
    assert_eq!((kit.name(), kit.author(), kit.licence()), ("R&B \"1\"", Some("Zoé"), Some("CC0")));
    assert_eq!([36, 35].map(|number| files(zone(&kit, number, 1))), [[1], [1]]);
    for number in [38, 51] {
        assert_eq!([63, 64].map(|velocity| files(zone(&kit, number, velocity))), [[2], [3]]);
    }
    assert_eq!((kit.key("big ride"), &draft.left_out[..]), (Ok(key(51)), &[][..]));

    let declared = |name| format!("<?xml version=\"1.0\" encoding=\"{name}\"?>\r\n{text}");
    let latin = declared("ISO-8859-1").chars().map(|c| c as u8).collect();
    let utf16 = format!("\u{feff}{}", declared("UTF-16"));
    let utf16 = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{}", declared("UTF-8")).into_bytes(), latin, utf16] {
        assert_eq!(import(&folder, bytes).unwrap().1.text, draft.text);
    }
}

#[test]
fn keys_come_from_chosen_notes_then_names_then_positions() {
    let names = ["Zap", "Hat Semi-Open", "Kick", "Snare Jazz", "Snare", "Hat Open", "Laser", "Zap"];
    let by_name = [82, 83, 36, 40, 38, 46, 42, 43];
    for (notes, expected) in [
        ([36, 37, 38, 39, 40, 41, 42, 43], by_name),
        ([60; 8], by_name),
        ([70, 71, 35, 72, 72, 73, 74, 200], [70, 71, 35, 72, 38, 73, 74, 43]),
    ] {
        let instruments = names.iter().zip(notes).map(|(name, note)| {
            format!("{}<midiOutNote>{note}</midiOutNote>", drum(name, "1.wav"))
        });
        let (kit, _) = import(&Folder::new(), xml(&Vec::from_iter(instruments))).unwrap();
        for (name, number) in names.iter().zip(expected) {
            assert!(kit.sound_name(key(number)).unwrap().starts_with(name), "{name} on {number}");
        }
    }
}

#[test]
fn overlapping_layers_take_turns_or_chances_and_a_hole_plays_the_nearest() {
    let folder = Folder::new();
    let layers = layer("1.wav", 0.0, 0.2) + &layer("2.wav", 0.6, 1.0) + &layer("3.wav", 0.6, 1.0);
    let with = |selection| {
        let algorithm = format!("<sampleSelectionAlgo>{selection}</sampleSelectionAlgo>");
        let (kit, _) = import(&folder, xml(&[algorithm + &layers])).unwrap();
        assert_eq!(PresetCheck::of(folder.path("out.ron")).unwrap().findings, []);
        assert_eq!([50, 51].map(|velocity| files(zone(&kit, 36, velocity))), [[1], [2]]);
        let hard = kit.zones().iter().filter(|zone| zone.velocities.contains(&127));
        Vec::from_iter(hard.map(|zone| (files(zone)[0], zone.sequence, zone.chance)))
    };
    assert_eq!(with("VELOCITY"), [(2, (1, 1), (0.0, 1.0))]);
    assert_eq!(with("ROUND_ROBIN"), [(2, (1, 2), (0.0, 1.0)), (3, (2, 2), (0.0, 1.0))]);
    assert_eq!(with("RANDOM"), [(2, (1, 1), (0.0, 0.5)), (3, (1, 1), (0.5, 1.0))]);
}

#[test]
fn a_fault_costs_one_value_or_one_layer_and_is_reported_at_its_line() {
    let instruments = [
        drum("Kick", "1.wav") + "<volume>loud</volume><gain>0,5</gain><pan_L>0</pan_L>",
        drum("Snare", "none.wav"),
        drum("Ride", "1.wav") + "<isMuted>true</isMuted>",
    ];
    let (kit, draft) = import(&Folder::new(), xml(&instruments)).unwrap();
    let kick = zone(&kit, 36, 64);
    assert!(!kit.has(key(38)) && !kit.has(key(51)));
    assert_eq!((kick.gain, kick.pan.get()), (0.3 * 0.5, 1.0));
    assert_says(&draft.warnings[0], "drumkit.xml:3:56: <volume> is ignored");
    assert_says(&draft.left_out[0], "drumkit.xml:4:1: sample \"none.wav\": no such file");
    assert_says(&draft.left_out[1], "drumkit.xml:5:1: instrument \"Ride\": it is muted");
}

#[test]
fn what_is_not_a_playable_kit_is_refused() {
    let folder = Folder::new();
    for (text, cause) in [
        ("<drumkit_info>\n<name></nmae>".into(), "drumkit.xml:2:"),
        ("<song/>".into(), "not a Hydrogen drum kit"),
        (String::new(), "not valid XML"),
        ("<a>".repeat(100_000), "nested 32 deep"),
        (xml(&[drum("Kick", "none.wav")]), "no instrument can be played"),
        (xml(&[layer("1.wav", 0.0, 1.0).repeat(4097)]), "over the limit of 4096 layers"),
    ] {
        assert_says(import(&folder, text).unwrap_err(), cause);
    }
}

/// Returns a tar header. The path is written as it is, even if the tar crate would refuse it.
fn header(path: &str, kind: EntryType, size: u64) -> Header {
    let mut header = Header::new_gnu();
    header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header
}

#[test]
fn an_archive_gives_only_the_ordinary_files_that_are_played_and_all_in_one_folder() {
    let folder = Folder::new();
    let wav = |number: u8| fs::read(folder.path(&format!("{number}.wav"))).unwrap();
    let names = ["Kick.wav", "../../up.wav", "sub/kick.wav", "link.wav", "/etc/aux.wav"];
    let index = xml(&names.map(|file| drum("Zap", file)));
    let mut tar = tar::Builder::new(Vec::new());
    for (path, bytes) in [
        ("./Kit/kick.wav", wav(1)),
        ("./Kit/drumkit.xml", index.into_bytes()),
        ("Kit/../../up.wav", wav(2)),
        ("Kit/sub/kick.wav", wav(3)),
        ("Kit/aux.wav", wav(4)),
        ("Kit/unused.wav", wav(1)),
    ] {
        tar.append(&header(path, EntryType::Regular, bytes.len() as u64), &bytes[..]).unwrap();
    }
    let mut link = header("Kit/link.wav", EntryType::Symlink, 0);
    tar.append_link(&mut link, "Kit/link.wav", folder.path("1.wav")).unwrap();
    let plain = tar.into_inner().unwrap();
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(&plain).unwrap();
    let gzipped = gzip.finish().unwrap();

    let import =
        |bytes: &[u8]| import_hydrogen(folder.write("k.h2drumkit", bytes), folder.path("k.ron"));
    for archive in [&plain, &gzipped] {
        let draft = import(archive).unwrap();
        let unpacked = draft.unpacked.iter().map(|(path, bytes)| (path.clone(), bytes.to_vec()));
        let expected = [("up.wav", 2), ("1=aux.wav", 4), ("Kick.wav", 1), ("3=kick.wav", 3)];
        let expected = expected.map(|(name, n)| (folder.path("k-samples").join(name), wav(n)));
        assert_eq!(Vec::from_iter(unpacked), expected);
        assert_says(&draft.left_out[0], "\"link.wav\": no such file in the archive");
    }
    for damaged in [&gzipped[..gzipped.len() - 4], &plain[..2100], &b"text".repeat(200)] {
        assert_says(import(damaged).unwrap_err(), "k.h2drumkit");
    }
    let huge = header("Kit/huge.wav", EntryType::Regular, 1 << 40);
    assert_says(import(huge.as_bytes()).unwrap_err(), "over the limit of 1 GB");
}

#[test]
fn entities_are_refused_in_any_encoding() {
    let (folder, kit) = (Folder::new(), xml(&[drum("Kick", "1.wav")]));
    import(&folder, format!("<!DOCTYPE drumkit_info>{kit}")).unwrap();
    let text = format!("\u{feff}<!DOCTYPE drumkit_info [<!ENTITY a \"b\">]>{kit}");
    let wide = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [text.into_bytes(), wide] {
        assert_says(import(&folder, bytes).unwrap_err(), "declares XML entities");
    }
}
