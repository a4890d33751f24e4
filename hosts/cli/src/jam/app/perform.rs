//! Carries out each command on the loop machine.

use std::{env, time::Instant};

use loop_audio::{Action, Bars, Bpm, Grid, RecordState, Section, TransportState, When};

use super::{App, Mode};
use crate::{
    Result,
    jam::{
        command::{Command, Edit},
        live_instruments::take_plan,
    },
};

impl App {
    pub(super) fn perform(&mut self, command: Command, time: Instant) -> Result {
        let (looper, section) = (self.looper.clone(), self.section());
        let mode = std::mem::replace(&mut self.mode, Mode::Playing);
        match command {
            Command::Record => self.record(&section)?,
            Command::PlayOrStop if looper.state() == TransportState::Playing => looper.stop(),
            Command::PlayOrStop => looper.play()?,
            Command::Cancel | Command::Help if mode != Mode::Playing => {}
            Command::Cancel => looper.cancel_take().and(looper.cancel_switch())?,
            Command::Capture => drop(looper.capture()?),
            Command::Undo => looper.undo()?,
            Command::Redo => looper.redo()?,
            Command::Section(index) => self.queue_section(index, &section)?,
            Command::CopySection => {
                let name = self.free_section_name();
                looper.copy_section(section.name(), &name)?;
                looper.switch_to(&name, When::NextCycle)?;
            }
            Command::Double => looper.double(section.name())?,
            Command::Bars(more) => {
                let bars = section.cycle().bars.get().saturating_add_signed(more);
                looper.set_bars(section.name(), Bars::new(bars)?)?;
            }
            Command::Tempo(more) => {
                looper.set_tempo(Bpm::new(looper.song().tempo.get().round() + more)?)?;
            }
            Command::Tap => self.engine.perform_at(Action::Tap, time)?,
            Command::Metronome => looper.set_metronome(!looper.metronome())?,
            Command::Microphone => self.input.toggle().map(|text| self.notify(text, false))?,
            Command::Monitor => {
                let is_on = self.engine.input().monitor() == 0.0;
                self.engine.input().set_monitor(is_on.into())?;
                let text = if is_on {
                    "You hear the microphone. Wear headphones."
                } else {
                    "You do not hear the microphone."
                };
                self.notify(text.into(), false);
            }
            Command::MeasureLatency => self.engine.input().measure_round_trip()?,
            Command::Select(step) => {
                let index = self.selected_in(&section).saturating_add_signed(step);
                self.selected = section.recordings().get(index).map(|recording| recording.id);
            }
            Command::Edit(edit) => self.edit(edit, &section)?,
            Command::Octave(step) => self.keyboard.shift(step),
            Command::NextKeyboard => self.instruments.next_keyboard()?,
            Command::Save => self.mode = Mode::Saving(self.suggested_file()),
            Command::Help => self.mode = Mode::Help,
            Command::Quit => {
                let safe = mode == Mode::ConfirmingQuit || self.autosave.flush().problem.is_none();
                self.mode = if safe { Mode::Quit } else { Mode::ConfirmingQuit };
            }
        }
        Ok(())
    }

    fn record(&self, section: &Section) -> Result {
        // The first take starts the loop by itself. For a later take the loop must already be
        // playing, so that the player can play along.
        if self.looper.record_state() == RecordState::Idle && !section.recordings().is_empty() {
            self.looper.play()?;
        }
        self.looper.toggle_record(take_plan())?;
        Ok(())
    }

    fn queue_section(&self, index: usize, playing: &Section) -> Result {
        let song = self.looper.song();
        let count = song.sections().len();
        match song.sections().get(index) {
            Some(section) if section.id() == playing.id() => self.looper.cancel_switch()?,
            Some(section) => self.looper.switch_to(section.name(), When::NextCycle)?,
            None if index == count => {
                let name = self.free_section_name();
                self.looper.add_section(&name, playing.cycle().bars)?;
                self.looper.switch_to(&name, When::NextCycle)?;
            }
            None => return Err(format!("Press {} to add a section.", count + 1).into()),
        }
        Ok(())
    }

    fn free_section_name(&self) -> String {
        let song = self.looper.song();
        let mut names = (song.sections().len() + 1..).map(|number| format!("part {number}"));
        names.find(|name| song.section(name).is_err()).unwrap_or_default()
    }

    fn edit(&self, edit: Edit, section: &Section) -> Result {
        let recording = section.recordings().get(self.selected_in(section));
        let recording = recording.ok_or("This section has no recording yet.")?;
        let (looper, id, mix) = (&self.looper, recording.id, recording.mix);
        if looper.record_state() == RecordState::Recording(id) {
            return Err("That take is still being recorded. Esc cancels it.".into());
        }
        match edit {
            Edit::Mute => looper.set_muted(id, !mix.muted)?,
            Edit::Solo => looper.set_solo(id, !mix.solo)?,
            Edit::Volume(more) => {
                let percent = ((mix.volume.get() + more) * 100.0).round();
                looper.set_volume(id, percent.clamp(0.0, 400.0) / 100.0)?;
            }
            Edit::Quantize if recording.quantize().is_some() => looper.set_quantize(id, None)?,
            Edit::Quantize => looper.set_quantize(id, Some("1/16".parse::<Grid>()?.into()))?,
            Edit::Delete => looper.delete(id)?,
        }
        Ok(())
    }

    fn suggested_file(&self) -> String {
        let Some(source) = self.autosave.state().source else { return String::new() };
        let here = env::current_dir().unwrap_or_default();
        source.path.strip_prefix(here).unwrap_or(&source.path).to_string_lossy().into()
    }
}
