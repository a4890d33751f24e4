//! A PulseAudio server with no sound card.

use std::process::Command;

use tempfile::NamedTempFile;

use crate::{demo::read_raw, process::Process, wait_for};

pub struct Pulse(pub Process);

/// A recording of all that the server plays.
pub struct Capture {
    _recorder: Process,
    file: NamedTempFile,
}

impl Pulse {
    pub fn start(rate: u32) -> Self {
        let server = std::env::var("PULSE_SERVER").expect("run scripts/test-servers");
        let socket = server.strip_prefix("unix:").unwrap();
        let mut command = Command::new("pulseaudio");
        command.env("HOME", std::env::var("XDG_RUNTIME_DIR").unwrap());
        command.args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "-L"]);
        command.arg(format!("module-null-sink rate={rate} format=float32le norewinds=1")).arg("-L");
        command.arg(format!("module-native-protocol-unix socket={socket} auth-anonymous=1"));
        let server = Self(Process::start(&mut command));
        wait_for("pulseaudio", || list("sinks").contains("null"));
        server
    }

    pub fn capture(&self) -> Capture {
        let file = NamedTempFile::new().unwrap();
        let options = "-d null.monitor --raw --format=float32le --rate=48000 --latency-msec=20";
        let recorder =
            Process::start(Command::new("parec").args(options.split(' ')).arg(file.path()));
        let capture = Capture { _recorder: recorder, file };
        wait_for("parec", || !capture.so_far().is_empty());
        capture
    }

    pub fn plug_in(&self, sink: &str) {
        let options = ["load-module", "module-null-sink", &format!("sink_name={sink}")];
        assert!(Command::new("pactl").args(options).output().unwrap().status.success());
    }

    /// Returns the number of clients, not counting the `pactl` that lists them.
    pub fn connections(&self) -> usize {
        list("clients").lines().count() - 1
    }

    pub fn streams(&self) -> usize {
        list("sink-inputs").lines().count()
    }
}

fn list(what: &str) -> String {
    let output = Command::new("pactl").args(["list", "short", what]).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

impl Capture {
    pub fn so_far(&self) -> Vec<[f32; 2]> {
        read_raw(self.file.path())
    }
}
