use loop_audio::{Engine, Microphone, MicrophoneConfig};

use crate::Result;

/// The microphone, which is open only while the player wants it.
pub struct JamInput {
    engine: Engine,
    config: MicrophoneConfig,
    microphone: Option<Microphone>,
}

impl JamInput {
    pub fn new(engine: &Engine, config: MicrophoneConfig) -> Self {
        Self { engine: engine.clone(), config, microphone: None }
    }

    pub fn is_on(&self) -> bool {
        self.microphone.is_some()
    }

    /// Opens or closes the microphone, and returns a sentence that says which.
    pub fn toggle(&mut self) -> Result<String> {
        if self.microphone.take().is_some() {
            return Ok("The microphone is closed.".into());
        }
        let name =
            self.microphone.insert(Microphone::open_with(&self.engine, &self.config)?).name();
        Ok(format!("Takes now record {}. L measures its latency.", name.escape_debug()))
    }
}
