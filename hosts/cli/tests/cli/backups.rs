//! Tests that a command backs up a RON file that a person may have written, before replacing it.

use crate::{
    Folder, SONG, assert_says,
    record::{MILLISECONDS, midi},
};

fn folder_with_a_kick() -> Folder {
    let folder = Folder::new();
    folder.write("in.mid", midi(0, MILLISECONDS, &[&[(0, &[0x99, 36, 90])]]));
    folder
}

#[test]
fn recording_onto_a_song_keeps_its_comments_once() {
    let folder = folder_with_a_kick();
    let commented = format!("// Play it slowly.\n{SONG}");
    folder.write("song.ron", &commented);
    assert_says(&folder.run("record in.mid --onto song.ron"), &["song.ron.1.bak"]);
    folder.run("record in.mid --onto song.ron");
    assert_eq!(folder.text("song.ron.1.bak"), commented);
    assert_eq!(folder.names(), ["in.mid", "song.ron", "song.ron.1.bak"]);
}

#[test]
fn every_command_keeps_each_different_file_that_it_replaces() {
    for line in [
        "record in.mid -o kit.ron",
        "record in.mid --onto song.ron -o kit.ron",
        "render song.ron --save kit.ron",
        "soundtrack -o kit.ron",
        "preset bake kit -o . --to 36",
    ] {
        let folder = folder_with_a_kick();
        for text in ["first", "second", "first"] {
            folder.write("kit.ron", text);
            folder.run(line);
        }
        folder.run(line);
        let backups = folder.names().into_iter().filter(|name| name.ends_with(".bak"));
        let kept: Vec<_> = backups.map(|name| folder.text(&name)).collect();
        assert_eq!(kept, ["first", "second"], "{line}");
    }
}

#[test]
#[cfg(unix)]
fn the_backup_of_a_private_file_is_private() {
    use std::{fs, os::unix::fs::PermissionsExt};

    let folder = Folder::new();
    fs::set_permissions(folder.path("song.ron"), fs::Permissions::from_mode(0o600)).unwrap();
    folder.run("soundtrack -o song.ron");
    let backup = folder.path("song.ron.1.bak").metadata().unwrap();
    assert_eq!(backup.permissions().mode() & 0o777, 0o600);
}
