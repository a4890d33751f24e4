//! Real processes that share a loop through a proxy.

mod beats;
mod proxy;

use std::{
    io::{BufRead, BufReader, Lines, Write},
    net::TcpStream,
    process::{Child, ChildStderr, Command, Stdio},
    thread::sleep,
    time::Duration,
};

use self::proxy::Proxy;
use crate::{Folder, assert_says};

/// A guest who records two notes, about two seconds after joining.
const TAKE: &str = r#"(
    version: 2,
    instruments: { "bell": "triangle" },
    steps: [
        (at: 0.0, do: Record((when: NextCycle))),
        (at: 2.05, do: Strike("bell", "F#5", 0.75)),
        (at: 2.05, do: Record((when: Now))),
        (at: 2.1, do: Strike("bell", "G#5", 0.75)),
    ],
    end: 60.0,
)"#;

/// A running `loopwood play`. Dropping it kills the process.
struct Player(Child, Lines<BufReader<ChildStderr>>);

impl Player {
    fn start(folder: &Folder, line: &str) -> Self {
        Self::of(&mut folder.command(&format!("play {line}")))
    }

    fn of(command: &mut Command) -> Self {
        let mut child = command
            .env("LOOPWOOD_SILENT", "1")
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines();
        Self(child, lines)
    }

    /// Waits for a line with these words, and returns the rest of it.
    #[track_caller]
    fn says(&mut self, words: &str) -> String {
        let mut lines = self.1.by_ref().map(Result::unwrap).inspect(|line| println!("{line}"));
        lines.find_map(|line| Some(line.split_once(words)?.1.to_owned())).expect(words)
    }

    fn address(&mut self) -> String {
        self.says("sharing on ").split(';').next().unwrap().into()
    }

    fn interrupt(mut self) {
        Command::new("sh").args(["-c", &format!("kill -INT {}", self.0.id())]).status().unwrap();
        self.says("wrote");
        self.0.wait().unwrap();
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_take_made_while_the_link_is_cut_arrives_and_nothing_crosses_it_in_the_clear() {
    let folder = Folder::new();
    folder.write("take.ron", TAKE);
    let mut host = Player::start(&folder, "song.ron --share 127.0.0.1:0 --key key --save host.ron");
    let proxy = Proxy::to(&host.address(), 0.05, 0.015);
    let mut guest = Player::start(
        &folder,
        &format!("take.ron --join {} --key key --name Zoë --save guest.ron", proxy.address),
    );
    guest.says("Ctrl-C stops");
    proxy.set_cut(true);
    host.says("\"Zoë\" has gone");
    sleep(Duration::from_secs(5));
    proxy.set_cut(false);
    host.says("\"Zoë\" is here");
    sleep(Duration::from_secs(1));
    guest.interrupt();
    host.interrupt();

    assert_says(
        &folder.text("host.ron"),
        &["author: \"Zoë\"", "author: \"host\"", "F#5", "G#5", "snare"],
    );
    let heard = ["host.ron", "guest.ron"].map(|it| folder.heard(it));
    assert_eq!((heard[0].len(), &heard[0]), (4, &heard[1]));
    let carried = proxy.carried();
    assert!(carried.len() > 1000 && !String::from_utf8_lossy(&carried).contains("triangle"));
}

#[test]
fn only_the_key_admits_a_guest_however_its_file_was_saved() {
    let folder = Folder::new();
    let mut host = Player::start(&folder, "song.ron --share 127.0.0.1:0 --key key");
    let address = host.address();
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&folder.path("key").metadata().unwrap()) & 0o077,
        0
    );
    let _silent = TcpStream::connect(&address).unwrap();
    TcpStream::connect(&address).unwrap().write_all(&[0x41; 300]).unwrap();
    let join =
        |key: &str| Player::start(&folder, &format!("song.ron --join {address} --key {key}"));

    folder.write("wrong", "7".repeat(64));
    folder.write("short", "1234");
    join("wrong").says("has refused the key");
    join("short").says("64 hexadecimal digits");
    join("missing").says("error: missing");
    folder.write("notepad", format!("\u{feff}{}\r\n", folder.text("key").trim().to_uppercase()));
    join("notepad").says("\"host\" is here");
    assert_says(&folder.exits(2, "play song.ron --key key"), &["--share"]);
}
