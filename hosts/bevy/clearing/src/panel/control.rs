//! What each control of the panel does.

use bevy::prelude::*;
use loopwood_bevy::loop_audio::{
    Bpm, Error, Grid, Looper, Quantize, RecordState, Recording, RecordingId, TakePlan,
    TransportState, When,
};

use crate::sound::SECTIONS;

/// Recordings on a page.
pub const ROWS: usize = 4;
const GRIDS: [Option<&str>; 4] = [None, Some("1/8"), Some("1/16"), Some("1/8T")];

#[derive(Component, Clone, Copy, Debug)]
pub enum Control {
    Play,
    Pause,
    Stop,
    Record,
    Metronome,
    Quantize,
    Undo,
    Redo,
    Slower,
    Tempo,
    Faster,
    Page,
    Section(&'static str),
    Row(usize, RowControl),
}

#[derive(Clone, Copy, Debug)]
pub enum RowControl {
    Title,
    Mute,
    Solo,
    Softer,
    Volume,
    Louder,
}

/// The little that the panel knows and the loop machine does not.
#[derive(Resource, Default)]
pub struct Panel {
    grid: usize,
    page: usize,
    /// The last take, until it is in the song, and the grid that it was armed with.
    take: Option<(RecordingId, usize)>,
}

impl Control {
    pub fn is_display(self) -> bool {
        matches!(self, Self::Row(_, RowControl::Title | RowControl::Volume))
    }

    pub fn shortcut(self) -> Option<KeyCode> {
        Some(match self {
            Self::Play => KeyCode::Space,
            Self::Stop => KeyCode::Escape,
            Self::Record => KeyCode::KeyR,
            Self::Quantize => KeyCode::KeyQ,
            Self::Undo => KeyCode::Backspace,
            Self::Slower => KeyCode::Minus,
            Self::Faster => KeyCode::Equal,
            Self::Section(name) => {
                let tab = SECTIONS.iter().position(|section| *section == name)?;
                [KeyCode::Digit1, KeyCode::Digit2, KeyCode::Digit3][tab]
            }
            _ => return None,
        })
    }
}

/// The recordings of the section that is playing.
pub fn recordings(looper: &Looper) -> Vec<Recording> {
    let song = looper.song();
    song.section(&looper.section()).map(|section| section.recordings().into()).unwrap_or_default()
}

impl Panel {
    pub fn grid(&self) -> Option<&'static str> {
        GRIDS[self.grid]
    }

    /// The page that is shown, from 0, and how many there are.
    pub fn pages(&self, recordings: &[Recording]) -> (usize, usize) {
        let pages = recordings.len().div_ceil(ROWS).max(1);
        (self.page.min(pages - 1), pages)
    }

    pub fn row<'a>(&self, row: usize, recordings: &'a [Recording]) -> Option<&'a Recording> {
        recordings.get(self.pages(recordings).0 * ROWS + row)
    }

    pub fn operate(&mut self, control: Control, looper: &Looper) -> Result<(), Error> {
        let recordings = recordings(looper);
        match control {
            Control::Play => looper.play()?,
            Control::Pause => looper.pause(),
            Control::Stop => looper.stop(),
            Control::Record => self.toggle_record(looper)?,
            Control::Metronome => looper.set_metronome(!looper.metronome())?,
            Control::Quantize => self.next_grid(looper, recordings.last())?,
            Control::Undo => looper.undo()?,
            Control::Redo => looper.redo()?,
            Control::Slower => nudge_tempo(looper, -5.0)?,
            Control::Tempo => looper.tap()?,
            Control::Faster => nudge_tempo(looper, 5.0)?,
            Control::Page => {
                let (page, pages) = self.pages(&recordings);
                self.page = (page + 1) % pages;
            }
            Control::Section(name) if *looper.section() == *name => looper.cancel_switch()?,
            Control::Section(name) => looper.switch_to(name, When::NextCycle)?,
            Control::Row(row, part) => {
                if let Some(recording) = self.row(row, &recordings) {
                    mix(looper, recording, part)?;
                }
            }
        }
        Ok(())
    }

    /// Once a take is in the song, turns to its row and gives it any grid chosen meanwhile.
    pub fn receive_take(&mut self, looper: &Looper) -> Result<(), Error> {
        let arrived = self.take.take_if(|(id, _)| looper.song().recording(*id).is_ok());
        let Some((id, grid)) = arrived else { return Ok(()) };
        if let Some(index) = recordings(looper).iter().position(|recording| recording.id == id) {
            self.page = index / ROWS;
        }
        if grid != self.grid {
            looper.set_quantize(id, self.quantize()?)?;
        }
        Ok(())
    }

    fn next_grid(&mut self, looper: &Looper, newest: Option<&Recording>) -> Result<(), Error> {
        self.grid = (self.grid + 1) % GRIDS.len();
        match (looper.record_state(), newest) {
            (RecordState::Idle, Some(newest)) => looper.set_quantize(newest.id, self.quantize()?),
            // Armed afresh, it is on the grid from its first repeat. That would end a pause.
            (RecordState::Armed, _) if looper.state() == TransportState::Playing => {
                looper.cancel_take()?;
                self.toggle_record(looper)
            }
            _ => Ok(()),
        }
    }

    fn toggle_record(&mut self, looper: &Looper) -> Result<(), Error> {
        let plan = TakePlan { quantize: self.quantize()?, ..When::NextCycle.into() };
        if let Some(id) = looper.toggle_record(plan)? {
            self.take = Some((id, self.grid));
        }
        Ok(())
    }

    fn quantize(&self) -> Result<Option<Quantize>, Error> {
        Ok(self.grid().map(str::parse::<Grid>).transpose()?.map(Quantize::from))
    }
}

fn nudge_tempo(looper: &Looper, by: f64) -> Result<(), Error> {
    // A tapped tempo may lie outside the buttons' range, and must not jump into it.
    let now = looper.song().tempo.get();
    looper.set_tempo(Bpm::new((now.round() + by).clamp(now.min(30.0), now.max(300.0)))?)
}

fn mix(looper: &Looper, recording: &Recording, part: RowControl) -> Result<(), Error> {
    let Recording { id, mix, .. } = *recording;
    let nudged = |tenths: f32| ((mix.volume.get() * 10.0).round() + tenths).clamp(0.0, 20.0) / 10.0;
    match part {
        RowControl::Mute => looper.set_muted(id, !mix.muted),
        RowControl::Solo => looper.set_solo(id, !mix.solo),
        RowControl::Softer => looper.set_volume(id, nudged(-1.0)),
        RowControl::Louder => looper.set_volume(id, nudged(1.0)),
        RowControl::Title | RowControl::Volume => Ok(()),
    }
}
