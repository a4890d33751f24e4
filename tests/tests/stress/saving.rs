//! Whatever happens to a save, the file is the old song or the new one.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::Stdio,
    time::Instant,
};

use loop_audio::SongFile;
use loopwood_tests::Random;

use crate::{child, songs::with_notes};

pub const DIR: &str = "LOOPWOOD_STRESS_DIR";
const KILLS: usize = 1000;

pub fn song_in(dir: impl AsRef<Path>) -> PathBuf {
    dir.as_ref().join("song.ron")
}

fn other_files(song: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(song.parent().unwrap()).unwrap();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path != song).collect()
}

#[test]
#[ignore = "starts a thousand processes"]
fn a_kill_during_a_save_leaves_the_old_song_or_the_new_one() {
    // The child saves three songs in turn, so a file older than the last finished save is detected.
    let songs = [300, 100, 200].map(with_notes);
    if child::is_child() {
        let path = song_in(env::var(DIR).unwrap());
        for song in songs.iter().cycle() {
            song.save(&path).unwrap();
            eprintln!("saved");
        }
    }
    let dir = tempfile::tempdir().unwrap();
    let path = song_in(&dir);
    let texts = songs.each_ref().map(|song| song.to_text(&path).unwrap());
    let mut random = Random(1);
    let (mut renamed, mut unwritten, mut written) = (0, 0, 0);
    for _ in 0..KILLS {
        let saves = kill_while_saving(dir.path(), random.fraction());
        let (old, new) = ((saves - 1) % 3, saves % 3);
        let text = fs::read_to_string(&path).unwrap();
        let kept = [old, new].into_iter().find(|&it| texts[it] == text).expect("a whole song");
        assert_eq!(SongFile::load(&path).unwrap().song(), songs[kept].song());
        renamed += usize::from(kept == new);

        let left = other_files(&path);
        assert!(left.len() <= 1, "{left:?}");
        for temporary in left {
            assert!(temporary.file_name().unwrap().to_str().unwrap().starts_with(".loopwood"));
            let is_whole = fs::read(&temporary).unwrap() == texts[new].as_bytes();
            *(if is_whole { &mut written } else { &mut unwritten }) += 1;
            fs::remove_file(temporary).unwrap();
        }
    }
    println!("{unwritten} kills while writing, {written} before the rename, {renamed} after it");
    assert!(unwritten + written >= 10, "the kills missed the writing of the file");
}

/// Starts a child that does nothing but save, and kills it `share` of the way through a save.
/// Returns the number of saves that it had finished.
fn kill_while_saving(dir: &Path, share: f64) -> usize {
    let mut command = child::command(&["sh"], "");
    let mut child =
        command.env(DIR, dir).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut saves = lines.filter(|line| line == "saved");
    saves.next().unwrap();
    let began = Instant::now();
    saves.next().unwrap();
    std::thread::sleep(began.elapsed().mul_f64(share));
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(9));
    2 + saves.count()
}

#[test]
fn a_full_disk_leaves_the_old_song_and_no_other_file() {
    if child::is_child() {
        return save_until_full(&song_in(env::var(DIR).unwrap()));
    }
    run_on_a_small_disk(256);
}

/// Runs the current test in a child process, whose folder holds only this many kilobytes.
pub fn run_on_a_small_disk(kilobytes: u32) {
    let dir = tempfile::tempdir().unwrap();
    let own_mounts = ["unshare", "--map-root-user", "--mount", "sh"];
    let mount = format!("mount -t tmpfs -o size={kilobytes}k none \"${DIR}\"");
    let trial =
        child::command(&own_mounts, &format!("{mount}; exit")).env(DIR, dir.path()).output();
    let mut command = match trial {
        Ok(trial) if trial.status.success() => child::command(&own_mounts, &mount),
        // Where mounting is not allowed, a limit on a file's size fails the same write.
        _ => child::command(&["sh"], &format!("trap '' XFSZ; ulimit -f {kilobytes}")),
    };
    child::assert_passes(command.env(DIR, dir.path()));
}

fn save_until_full(path: &Path) {
    let mut saved = with_notes(1);
    saved.save(path).unwrap();
    let mut refusals = vec![];
    // Songs of up to 400 kB, and then a small one again.
    for song in (200..10_000).step_by(200).chain([100]).map(with_notes) {
        match song.save(path) {
            Ok(()) => saved = song,
            Err(error) => refusals.push(error.to_string()),
        }
        assert_eq!(SongFile::load(path).unwrap().song(), saved.song());
        assert_eq!(other_files(path), [] as [PathBuf; 0]);
    }
    assert_eq!(saved.song(), with_notes(100).song());
    eprintln!("{} saves refused: {}", refusals.len(), refusals[0]);
    let names_cause = |said: &String| said.contains("No space left") || said.contains("too large");
    assert!(refusals.iter().all(names_cause), "{refusals:?}");
}
