use std::fs;

use note_library::{relative_path, resolve_path, write_atomically};

use crate::{Folder, assert_says};

#[test]
fn a_relative_path_leads_back_to_its_file() {
    let folder = Folder::new();
    let target = folder.write("kits/rock/kit.ron", "");
    fs::create_dir(folder.path("songs")).unwrap();
    for (from, expected) in [
        ("songs", "../kits/rock/kit.ron"),
        ("kits", "rock/kit.ron"),
        ("songs/../kits/rock", "kit.ron"),
    ] {
        assert_eq!(relative_path(folder.path(from), &target), expected);
        assert!(resolve_path(folder.path(from), expected).unwrap().is_file());
    }
    assert_eq!(relative_path(folder.path("not/yet"), &target), "../../kits/rock/kit.ron");
    assert_eq!(relative_path("", "src/lib.rs"), "src/lib.rs");
}

#[test]
#[cfg(unix)]
fn a_path_is_absolute_if_it_would_climb_to_the_root() {
    assert_eq!(relative_path("/my-songs/new", "/my-fonts/a.sf2"), "/my-fonts/a.sf2");
    assert_eq!(relative_path("/my-songs/new", "/my-songs/a.sf2"), "../a.sf2");
    assert_eq!(relative_path("/", "/my-fonts/a.sf2"), "my-fonts/a.sf2");
}

#[test]
#[cfg(target_os = "linux")]
fn the_exact_case_wins_and_an_ambiguous_one_is_refused() {
    let folder = Folder::new();
    let (lower, _) = (folder.write("kick.wav", ""), folder.write("KICK.wav", ""));
    assert_eq!(resolve_path(folder.path(""), "kick.wav"), Ok(lower));
    assert_says(resolve_path(folder.path(""), "Kick.wav").unwrap_err(), "could be");
}

#[test]
fn a_write_replaces_the_file_and_leaves_nothing_beside_it() {
    let folder = Folder::new();
    let path = folder.write("songs/song.ron", "old and long");
    write_atomically(&path, "new").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(folder.path("songs").read_dir().unwrap().count(), 1);
    let nowhere = write_atomically(folder.path("gone/song.ron"), "");
    assert_says(nowhere.unwrap_err(), "song.ron: cannot write");
}

#[cfg(windows)]
mod windows {
    use std::{os::windows::fs::OpenOptionsExt, thread, time::Duration};

    use super::*;

    /// Opens a file as a virus scanner does, so that it cannot be replaced.
    fn scan(path: &std::path::Path) -> fs::File {
        const FILE_SHARE_READ: u32 = 1;
        fs::File::options().read(true).share_mode(FILE_SHARE_READ).open(path).unwrap()
    }

    #[test]
    fn a_write_waits_for_a_scanner_to_close_the_file() {
        let folder = Folder::new();
        let path = folder.write("song.ron", "old");
        let scanner = scan(&path);
        thread::spawn(|| {
            thread::sleep(Duration::from_millis(200));
            drop(scanner);
        });
        write_atomically(&path, "new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
    }

    #[test]
    fn a_file_that_stays_open_is_left_as_it_was() {
        let folder = Folder::new();
        let path = folder.write("songs/song.ron", "old");
        let _scanner = scan(&path);
        assert_says(write_atomically(&path, "new").unwrap_err(), "song.ron: cannot write");
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(folder.path("songs").read_dir().unwrap().count(), 1);
    }
}

#[cfg(unix)]
mod unix {
    use std::{
        io::Read,
        os::unix::fs::{PermissionsExt, symlink},
    };

    use super::*;

    #[test]
    fn a_write_never_touches_the_old_contents() {
        let folder = Folder::new();
        let path = folder.write("song.ron", "old");
        let (mut reader, mut seen) = (fs::File::open(&path).unwrap(), String::new());
        write_atomically(&path, "new").unwrap();
        reader.read_to_string(&mut seen).unwrap();
        assert_eq!(seen, "old");
    }

    #[test]
    fn a_write_gives_normal_permissions_or_keeps_the_old_ones() {
        let folder = Folder::new();
        let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
        let set_mode =
            |mode| fs::set_permissions(folder.path("new"), fs::Permissions::from_mode(mode));
        write_atomically(folder.path("new"), "").unwrap();
        assert_eq!(mode("new"), mode("1.wav"));

        set_mode(0o640).unwrap();
        write_atomically(folder.path("new"), "").unwrap();
        assert_eq!(mode("new"), 0o640);

        set_mode(0o440).unwrap();
        assert_says(write_atomically(folder.path("new"), "").unwrap_err(), "read-only");
    }

    #[test]
    fn a_write_goes_through_a_link() {
        let folder = Folder::new();
        symlink("real.ron", folder.path("link.ron")).unwrap();
        for text in ["created", "replaced"] {
            write_atomically(folder.path("link.ron"), text).unwrap();
            assert_eq!(fs::read_to_string(folder.path("real.ron")).unwrap(), text);
        }
    }

    #[test]
    fn a_relative_path_starts_from_where_a_linked_folder_really_is() {
        let folder = Folder::new();
        fs::create_dir_all(folder.path("deep/songs")).unwrap();
        symlink("deep/songs", folder.path("songs")).unwrap();
        assert_eq!(relative_path(folder.path("songs"), folder.path("1.wav")), "../../1.wav");
    }
}
