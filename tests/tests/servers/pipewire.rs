//! A PipeWire server with no sound card, and the session manager that links streams to its sinks.

use std::{fs, path::PathBuf, process::Command};

use tempfile::NamedTempFile;

use crate::{demo::read_raw, process::Process, wait_for};

pub struct PipeWire {
    _manager: Process,
    pub server: Process,
}

/// A recording of all that one sink plays.
pub struct Capture {
    _recorder: Process,
    file: NamedTempFile,
}

impl PipeWire {
    pub fn start(rate: u32) -> Self {
        let folder = std::env::var_os("PIPEWIRE_RUNTIME_DIR").expect("run scripts/test-servers");
        let config = PathBuf::from(&folder).join("pipewire.conf");
        fs::write(&config, include_str!("pipewire.conf").replace("RATE", &rate.to_string()))
            .unwrap();
        let server = Process::start(Command::new("pipewire").arg("-c").arg(config));
        wait_for("pipewire", || output_of("pw-cli", &["ls", "Node"]).contains("headset"));
        let default = ["0", "default.audio.sink", r#"{ "name": "speakers" }"#, "Spa:String:JSON"];
        output_of("pw-metadata", &default);
        // The policy alone leaves the machine's sound cards, cameras and Bluetooth untouched.
        let mut manager = Command::new("wireplumber");
        let manager = Process::start(manager.args(["-c", "policy.conf"]).env("HOME", folder));
        wait_for("wireplumber", || output_of("pw-link", &["-i"]).contains("headset:playback_FR"));
        Self { _manager: manager, server }
    }

    pub fn capture(&self, sink: &str) -> Capture {
        let file = NamedTempFile::new().unwrap();
        let record = format!(
            "exec pw-record --target 0 --format f32 --rate 48000 --channels 2 - >{}",
            file.path().display()
        );
        let recorder = Process::start(Command::new("sh").args(["-c", &record]));
        // The session manager would link the recorder to the default sink, whatever its target.
        for side in ["FL", "FR"] {
            let ports = [format!("{sink}:monitor_{side}"), format!("pw-record:input_{side}")];
            let link = || Command::new("pw-link").args(&ports).output().unwrap().status.success();
            wait_for("a link", link);
        }
        let capture = Capture { _recorder: recorder, file };
        wait_for("pw-record", || !capture.so_far().is_empty());
        capture
    }

    pub fn has_our_stream(&self) -> bool {
        output_of("pw-cli", &["ls", "Node"]).contains("Stream/Output/Audio")
    }
}

fn output_of(program: &str, arguments: &[&str]) -> String {
    String::from_utf8(Command::new(program).args(arguments).output().unwrap().stdout).unwrap()
}

impl Capture {
    pub fn so_far(&self) -> Vec<[f32; 2]> {
        read_raw(self.file.path())
    }
}
