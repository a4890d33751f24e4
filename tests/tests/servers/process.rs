use std::process::{Child, Command, Stdio};

/// A child process whose output is discarded. Dropping this ends the process.
pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let quiet = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        Self(quiet.spawn().unwrap())
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        Command::new("sh").args(["-c", &kill]).stderr(Stdio::null()).status().unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.0.try_wait().unwrap().is_none() {
            // Use TERM, not KILL, so that a server frees its slot in shared memory.
            self.signal("CONT");
            self.signal("TERM");
            self.0.wait().unwrap();
        }
    }
}
