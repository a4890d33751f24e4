use loop_core::{Frames, Moment, When};

use crate::{
    Action, Config, Error, Script, Step,
    link::{RateSpan, Status},
};

/// As many as are sure to fit in a script file.
const STEPS: usize = 400_000;

/// Every action since the engine began, with the times, in seconds, that make its replay exact.
#[derive(Default)]
pub(super) struct Log {
    entries: Vec<Logged>,
    /// When each entry took effect and what the player heard. The last few may not have yet.
    landings: Vec<(f64, f64)>,
    overflowed: bool,
}

struct Logged {
    action: Action,
    when: When,
    /// How far the control side had seen the audio thread get.
    sent: f64,
}

impl Log {
    /// Says whether there was room.
    pub fn push(&mut self, action: Action, when: When, status: &Status) -> bool {
        self.overflowed |= self.entries.len() == STEPS;
        if !self.overflowed {
            self.entries.push(Logged { action, when, sent: seconds_rendered(status) });
        }
        !self.overflowed
    }

    pub fn land(&mut self, frame: Frames, heard: Moment, span: &RateSpan) {
        self.landings.push((span.seconds_at(frame.0 as f64), span.seconds_at(heard.frames())));
    }

    pub fn script(&self, config: &Config, status: &Status) -> Result<Script, Error> {
        if self.overflowed {
            return Err(Error::TooMany { what: "actions in its log", limit: STEPS });
        }
        let steps = self.entries.iter().zip(&self.landings).map(|(entry, &(at, heard))| Step {
            when: entry.when,
            heard: (heard != at).then_some(heard),
            sent: (entry.sent < at).then_some(entry.sent),
            ..Step::new(at, entry.action.clone())
        });
        let rate = status.transport.rate();
        Ok(Script {
            config: Config {
                rate,
                voices: config.voices,
                seed: config.seed,
                quality: config.quality,
                ..Config::default()
            },
            steps: steps.collect(),
            end: Some(seconds_rendered(status)),
            cycles: None,
        })
    }
}

fn seconds_rendered(status: &Status) -> f64 {
    status.span.seconds_at(status.transport.now().0 as f64)
}
