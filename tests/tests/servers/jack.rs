//! A JACK server with no sound card.

use std::process::Command;

use tempfile::NamedTempFile;

use crate::{process::Process, wait_for};

pub struct Jack(pub Process);

/// A recording of this process's output that is still in progress.
pub struct Capture(Process, NamedTempFile);

impl Jack {
    pub fn start(rate: u32, period: u32) -> Self {
        let name = std::env::var("JACK_DEFAULT_SERVER").expect("run scripts/test-servers");
        let options = format!("-n {name} -R -S -d dummy -r {rate} -p {period}");
        let server = Self(Process::start(Command::new("jackd").args(options.split(' '))));
        wait_for("jackd", || server.connections().contains("system:playback_1"));
        server
    }

    /// Returns a listing of every port, each followed by the ports that it is connected to.
    pub fn connections(&self) -> String {
        String::from_utf8(Command::new("jack_lsp").arg("-c").output().unwrap().stdout).unwrap()
    }

    /// Connects this process's output to its input, and to nothing else.
    pub fn loop_back(&self) {
        let client = format!("cpal_client_{}", std::process::id());
        for (side, system) in [(0, 1), (1, 2)] {
            let (output, input) =
                (format!("{client}_out:out_{side}"), format!("{client}_in:in_{side}"));
            let run = |program, ports: [&str; 2]| {
                Command::new(program).args(ports).output().unwrap().status.success()
            };
            run("jack_disconnect", [&format!("system:capture_{system}"), &input]);
            run("jack_disconnect", [&output, &format!("system:playback_{system}")]);
            assert!(run("jack_connect", [&output, &input]), "{}", self.connections());
        }
    }

    pub fn capture(&self, seconds: u32) -> Capture {
        let (file, client) = (NamedTempFile::new().unwrap(), std::process::id());
        let options = format!(
            "-b 32 -B 1000000 -d {seconds} cpal_client_{client}_out:out_0 cpal_client_{client}_out:out_1"
        );
        let mut command = Command::new("jack_rec");
        let recorder = Process::start(command.arg("-f").arg(file.path()).args(options.split(' ')));
        wait_for("jack_rec", || self.connections().contains("   jackrec:input2"));
        Capture(recorder, file)
    }
}

impl Capture {
    pub fn finish(mut self) -> Vec<[f32; 2]> {
        assert!(self.0.0.wait().unwrap().success());
        let samples = hound::WavReader::open(self.1.path()).unwrap().into_samples::<i32>();
        let samples: Vec<_> = samples.map(|it| it.unwrap() as f32 / 2f32.powi(31)).collect();
        samples.as_chunks().0.into()
    }
}
