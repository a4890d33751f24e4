//! A piano roll over the waveform, gathered as a render goes and drawn as SVG.

mod draw;
mod lane;
mod roll;
mod svg;
mod waveform;

use std::sync::Arc;

use loop_audio::{Engine, Event, Events, MachineEvent};
use roll::Roll;
use waveform::Waveform;

use crate::Result;

/// The data for a plot, collected during a render. All times are in frames.
pub struct Plot {
    engine: Engine,
    events: Events<Event>,
    roll: Roll,
    waveform: Waveform,
    bars: Vec<u64>,
    cycles: Vec<u64>,
    sections: Vec<(u64, Arc<str>)>,
}

impl Plot {
    pub fn new(engine: &Engine) -> Self {
        Self {
            engine: engine.clone(),
            events: engine.events(),
            roll: Roll::default(),
            waveform: Waveform::default(),
            bars: vec![],
            cycles: vec![],
            sections: vec![],
        }
    }

    /// Adds the next piece of audio, and the events since the last call.
    pub fn catch_up(&mut self, audio: &[f32]) -> Result {
        self.waveform.extend(audio);
        for event in self.events.drain().collect::<Vec<_>>() {
            match event {
                Event::Note(note) => self.roll.add(note),
                Event::Looper(event) => self.mark(event.frame.0, event.kind),
                _ => {}
            }
        }
        match self.events.missed() {
            0 => Ok(()),
            _ => Err("too many events come at once to plot; try a smaller --block".into()),
        }
    }

    /// Replaces the waveform, and keeps the notes.
    pub fn replace_audio(&mut self, audio: &[f32]) {
        self.waveform = Waveform::default();
        self.waveform.extend(audio);
    }

    fn mark(&mut self, frame: u64, event: MachineEvent) {
        let looper = self.engine.looper();
        match event {
            MachineEvent::Tick { bar: 0.., beat: 0 } => self.bars.push(frame),
            MachineEvent::Cycle(_) => {
                self.cycles.push(frame);
                if self.sections.is_empty() {
                    self.sections.push((frame, looper.section()));
                }
            }
            MachineEvent::Section(id) => {
                self.sections.pop_if(|(since, _)| *since == frame);
                let name = looper.song().section_by_id(id).map(|section| section.name().clone());
                self.sections.push((frame, name.unwrap_or_default()));
            }
            _ => {}
        }
    }
}
