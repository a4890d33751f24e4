//! The panel's controls, and their effects on the loop machine.

use std::sync::Arc;

use bevy::prelude::*;
use loopwood_bevy::{
    Loopwood,
    loop_audio::{
        Bpm, Error, Grid, Looper, Quantize, RecordState, Recording, RecordingId, TakePlan,
        TransportState, When,
    },
};

/// The number of recordings on a page.
pub const ROWS: usize = 4;
/// The number of sections that are shown at once.
pub const TABS: usize = 3;
const GRIDS: [&str; 3] = ["1/8", "1/16", "1/8T"];

#[derive(Component, Clone, Copy, Debug)]
pub enum Control {
    Play,
    Pause,
    Stop,
    Record,
    Mic,
    Shelter,
    Metronome,
    Quantize,
    Undo,
    Redo,
    Slower,
    Tempo,
    Faster,
    Page,
    Section(usize),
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

/// The panel's own state. Everything else is read from the loop machine.
#[derive(Resource)]
pub struct Panel {
    grid: Option<Grid>,
    page: usize,
    /// The latest take and the grid that it was armed with, until the take appears in the song.
    take: Option<(RecordingId, Option<Grid>)>,
}

/// The panel starts with the newest recording's grid, because Quantise changes that recording.
impl FromWorld for Panel {
    fn from_world(world: &mut World) -> Self {
        let recordings = recordings(&world.resource::<Loopwood>().looper());
        let grid = recordings.last().and_then(Recording::quantize).map(|quantize| quantize.grid);
        Self { grid, page: 0, take: None }
    }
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
            Self::Mic => KeyCode::Digit0,
            Self::Shelter => KeyCode::Digit4,
            Self::Quantize => KeyCode::KeyQ,
            Self::Undo => KeyCode::Backspace,
            Self::Slower => KeyCode::Minus,
            Self::Faster => KeyCode::Equal,
            Self::Section(tab) => [KeyCode::Digit1, KeyCode::Digit2, KeyCode::Digit3][tab],
            _ => return None,
        })
    }
}

/// Returns the recordings of the current section.
pub fn recordings(looper: &Looper) -> Vec<Recording> {
    let song = looper.song();
    song.section(&looper.section()).map(|section| section.recordings().into()).unwrap_or_default()
}

/// Returns the name of the section on a tab. If there are more sections than tabs, the tabs show
/// the current section and its neighbours.
pub fn section_on(tab: usize, looper: &Looper) -> Option<Arc<str>> {
    let (song, playing) = (looper.song(), looper.section());
    let sections = song.sections();
    let playing = sections.iter().position(|section| *section.name() == playing)?;
    let first = playing.saturating_sub(1).min(sections.len().saturating_sub(TABS));
    Some(sections.get(first + tab)?.name().clone())
}

impl Panel {
    pub fn grid(&self) -> Option<Grid> {
        self.grid
    }

    /// Returns the current page, from 0, and the number of pages.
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
            // These are part of the world, so `operate_world` handles them.
            Control::Mic | Control::Shelter => {}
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
            Control::Section(tab) => match section_on(tab, looper) {
                Some(name) if name == looper.section() => looper.cancel_switch()?,
                Some(name) => looper.switch_to(&name, When::NextCycle)?,
                None => {}
            },
            Control::Row(row, part) => {
                if let Some(recording) = self.row(row, &recordings) {
                    mix(looper, recording, part)?;
                }
            }
        }
        Ok(())
    }

    /// Once a take is in the song, turns to the page that lists it. Also applies any quantising
    /// grid that was chosen during the take.
    pub fn receive_take(&mut self, looper: &Looper) -> Result<(), Error> {
        let arrived = self.take.take_if(|(id, _)| looper.song().recording(*id).is_ok());
        let Some((id, grid)) = arrived else { return Ok(()) };
        if let Some(index) = recordings(looper).iter().position(|recording| recording.id == id) {
            self.page = index / ROWS;
        }
        if grid != self.grid {
            looper.set_quantize(id, self.quantize())?;
        }
        Ok(())
    }

    fn next_grid(&mut self, looper: &Looper, newest: Option<&Recording>) -> Result<(), Error> {
        let place = self.grid.and_then(|grid| GRIDS.iter().position(|it| *it == grid.to_string()));
        let next = GRIDS.get(place.map_or(0, |place| place + 1));
        self.grid = next.map(|grid| grid.parse()).transpose()?;
        match (looper.record_state(), newest) {
            (RecordState::Idle, Some(newest)) => looper.set_quantize(newest.id, self.quantize()),
            // Arm the take again, so that it is quantised from its first repeat. This is skipped
            // while paused, because arming would resume the loop.
            (RecordState::Armed, _) if looper.state() == TransportState::Playing => {
                looper.cancel_take()?;
                self.toggle_record(looper)
            }
            _ => Ok(()),
        }
    }

    fn toggle_record(&mut self, looper: &Looper) -> Result<(), Error> {
        let plan = TakePlan { quantize: self.quantize(), ..When::NextCycle.into() };
        if let Some(id) = looper.toggle_record(plan)? {
            self.take = Some((id, self.grid));
        }
        Ok(())
    }

    fn quantize(&self) -> Option<Quantize> {
        self.grid.map(Quantize::from)
    }
}

fn nudge_tempo(looper: &Looper, by: f64) -> Result<(), Error> {
    // A tapped tempo may be outside the buttons' range, and must not jump into that range.
    let now = looper.song().tempo.get();
    looper.set_tempo(Bpm::new((now.round() + by).clamp(now.min(30.0), now.max(300.0)))?)
}

fn mix(looper: &Looper, recording: &Recording, part: RowControl) -> Result<(), Error> {
    let Recording { id, mix, .. } = *recording;
    // A loaded song may have a volume above the buttons' range, which must not jump down.
    let now = (mix.volume.get() * 10.0).round();
    let nudged = |tenths: f32| (now + tenths).clamp(0.0, now.max(20.0)) / 10.0;
    match part {
        RowControl::Mute => looper.set_muted(id, !mix.muted),
        RowControl::Solo => looper.set_solo(id, !mix.solo),
        RowControl::Softer => looper.set_volume(id, nudged(-1.0)),
        RowControl::Louder => looper.set_volume(id, nudged(1.0)),
        RowControl::Title | RowControl::Volume => Ok(()),
    }
}
