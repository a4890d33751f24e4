//! A private tmux server, working folder and data folder.

use std::{
    fs,
    path::PathBuf,
    process::Command,
    thread::sleep,
    time::{Duration, Instant},
};

use loop_audio::{Song, SongFile};
use tempfile::TempDir;

const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Tmux(TempDir);

/// One terminal of 80 by 24.
pub struct Pane<'a> {
    tmux: &'a Tmux,
    id: String,
}

impl Tmux {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn song(&self, name: &str) -> Song {
        SongFile::load(self.path(name)).unwrap().song().clone()
    }

    /// Returns the songs of the unsaved jams.
    pub fn unsaved(&self) -> Vec<Song> {
        let data = if cfg!(target_os = "macos") { "Library/Application Support" } else { "data" };
        let folders = fs::read_dir(self.path(data).join("loopwood/jams")).into_iter().flatten();
        let files = folders.filter_map(|it| SongFile::load(it.ok()?.path().join("song.ron")).ok());
        files.map(|file| file.song().clone()).collect()
    }

    pub fn jam(&self, arguments: &str) -> Pane<'_> {
        self.shell(&format!(r#"exec "$LOOPWOOD" jam {arguments}"#))
    }

    /// Runs a script, and then shows how it ended and how it left the terminal.
    pub fn shell(&self, script: &str) -> Pane<'_> {
        let wrapper = r#"sh -c "echo \$\$ > pid$TMUX_PANE; $0"; status=$?
            stty -a | grep -q -e -icanon && mode=raw || mode=cooked
            echo "exit $status, $mode"; exec cat"#;
        let session = ["new-session", "-dP", "-F#{pane_id}", "-x80", "-y24"];
        let id = self.run(&[&session[..], &["sh", "-c", wrapper, script]].concat());
        Pane { tmux: self, id: id.trim().into() }
    }

    fn command(&self) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.args(["-u", "-f/dev/null", "-S"]).arg(self.path("socket")).current_dir(&self.0);
        tmux.env("HOME", self.0.path()).env("XDG_DATA_HOME", self.path("data"));
        tmux.env("LOOPWOOD", env!("CARGO_BIN_EXE_loopwood")).env("LOOPWOOD_SILENT", "1");
        tmux.env("JACK_DEFAULT_SERVER", "loopwood-none").env("JACK_NO_START_SERVER", "1");
        tmux
    }

    fn run(&self, arguments: &[&str]) -> String {
        let output = self.command().args(arguments).output().expect("tmux is installed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        let _ = self.command().arg("kill-server").output();
    }
}

impl Pane<'_> {
    /// Sends each word as the key of that name, or as text if no key has that name.
    pub fn press(&self, keys: &str) -> &Self {
        self.run("send-keys", &Vec::from_iter(keys.split(' ')));
        self
    }

    pub fn sees(&self, text: &str) -> &Self {
        self.until(text, || self.screen().contains(text))
    }

    pub fn loses(&self, text: &str) -> &Self {
        self.until(&format!("an end to {text}"), || !self.screen().contains(text))
    }

    pub fn until(&self, what: &str, holds: impl Fn() -> bool) -> &Self {
        let start = Instant::now();
        while !holds() {
            assert!(start.elapsed() < TIMEOUT, "waited for {what:?} on\n{}", self.screen());
            sleep(Duration::from_millis(30));
        }
        self
    }

    /// Records a whole cycle with these keys in it, and waits for the screen to show `then`.
    pub fn records(&self, keys: &str, then: &str) -> &Self {
        self.press("Space").sees("ARMED").press(keys).sees(then)
    }

    pub fn quits(&self) -> &Self {
        self.press("C-q").sees("exit 0, cooked")
    }

    pub fn resize(&self, width: u16, height: u16) -> &Self {
        self.run("resize-window", &[&format!("-x{width}"), &format!("-y{height}")]);
        self
    }

    pub fn signal(&self, name: &str) -> &Self {
        let script = format!("kill -{name} $(cat pid{})", self.id);
        let kill = Command::new("sh").args(["-c", &script]).current_dir(&self.tmux.0).status();
        assert!(kill.unwrap().success());
        self
    }

    pub fn screen(&self) -> String {
        self.run("capture-pane", &["-pJ"])
    }

    /// Returns the value of a tmux format.
    pub fn shows(&self, format: &str) -> String {
        self.run("display-message", &["-p", format]).trim().into()
    }

    pub fn run(&self, command: &str, arguments: &[&str]) -> String {
        self.tmux.run(&[&[command, "-t", &self.id], arguments].concat())
    }
}
