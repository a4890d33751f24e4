use loop_core::{Frames, Moment, When};

use crate::{Action, Config, Error, Script, Step};

/// As many as are sure to fit in a script file.
const STEPS: usize = 400_000;

/// Every action since the engine began, with the frames that make its replay exact.
#[derive(Default)]
pub(super) struct Log {
    entries: Vec<Logged>,
    /// When each entry took effect and what the player heard. The last few may not have yet.
    landings: Vec<(Frames, Moment)>,
    overflowed: bool,
}

struct Logged {
    action: Action,
    when: When,
    /// How far the control side had seen the audio thread get.
    sent: Frames,
}

impl Log {
    /// Says whether there was room.
    pub fn push(&mut self, action: Action, when: When, sent: Frames) -> bool {
        self.overflowed |= self.entries.len() == STEPS;
        if !self.overflowed {
            self.entries.push(Logged { action, when, sent });
        }
        !self.overflowed
    }

    pub fn land(&mut self, frame: Frames, heard: Moment) {
        self.landings.push((frame, heard));
    }

    pub fn script(&self, config: &Config, rate: u32, now: Frames) -> Result<Script, Error> {
        if self.overflowed {
            return Err(Error::TooMany { what: "actions in its log", limit: STEPS });
        }
        let seconds = |frames: f64| frames / f64::from(rate);
        let steps = self.entries.iter().zip(&self.landings).map(|(entry, &(at, heard))| Step {
            when: entry.when,
            heard: (heard != at.into()).then(|| seconds(heard.frames())),
            sent: (entry.sent != at).then(|| seconds(entry.sent.0 as f64)),
            ..Step::new(seconds(at.0 as f64), entry.action.clone())
        });
        Ok(Script {
            config: Config { rate, voices: config.voices, seed: config.seed, ..Config::default() },
            steps: steps.collect(),
            end: Some(seconds(now.0 as f64)),
            cycles: None,
        })
    }
}
