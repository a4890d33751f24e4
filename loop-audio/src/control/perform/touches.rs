//! Turning what tracked sticks do into notes and actions.

use std::{collections::HashMap, sync::Arc};

use loop_core::{
    NoteId, When,
    hands::{StickId, Surface, SurfaceId, Surfaces, Touch, TouchKind},
};

use super::{Control, Stamp};
use crate::{Action, Error};

/// Each stick is followed on each of them, on every frame.
const SURFACES: usize = 4096;

/// The scene's pads, keys and buttons, and what each does.
#[derive(Default)]
pub(in crate::control) struct Playfield {
    pub surfaces: Surfaces,
    roles: HashMap<SurfaceId, Role>,
    /// What scripts call them.
    names: HashMap<Arc<str>, SurfaceId>,
}

#[derive(Clone)]
pub(in crate::control) enum Role {
    /// A pad strikes its note, and a key holds it.
    Note {
        instrument: Arc<str>,
        key: loop_core::Key,
        held: Option<NoteId>,
    },
    Action(Box<Action>),
    /// The game reads its touches.
    Silent,
}

impl Control {
    /// Handles a script's surfaces and sticks, and says whether this was such an action.
    pub(super) fn touch(&mut self, action: &Action, stamp: Stamp) -> Result<bool, Error> {
        let (name, surface, role): (_, Surface, _) = match action {
            Action::Pad(name, instrument, note, pad) => {
                (name, (*pad).into(), self.note_role(instrument, note)?)
            }
            Action::Key(name, instrument, note, key) => {
                (name, (*key).into(), self.note_role(instrument, note)?)
            }
            Action::Button(name, button, action) => {
                (name, (*button).into(), Role::of_action((**action).clone())?)
            }
            Action::MoveSurface(name, position, orientation) => {
                let id = self.playfield.find(name)?;
                self.playfield.surfaces.move_surface(id, *position, *orientation)?;
                return Ok(true);
            }
            Action::RemoveSurface(name) => {
                self.remove_surface(self.playfield.find(name)?, stamp);
                return Ok(true);
            }
            Action::Stick(stick, tip) => {
                return self.move_stick(*stick, Some(*tip), stamp).map(|_| true);
            }
            Action::LoseStick(stick) => return self.move_stick(*stick, None, stamp).map(|_| true),
            _ => return Ok(false),
        };
        let id = self.add_surface(surface, role)?;
        if let Some(replaced) = self.playfield.names.insert(name.clone(), id) {
            self.remove_surface(replaced, stamp);
        }
        Ok(true)
    }

    pub(in crate::control) fn note_role<'a>(
        &self,
        instrument: &str,
        note: impl Into<note_library::NoteName<'a>>,
    ) -> Result<Role, Error> {
        let slot = self.rack.slot(self.rack.find(instrument)?);
        Ok(Role::Note { instrument: slot.name.clone(), key: slot.preset.key(note)?, held: None })
    }

    pub(in crate::control) fn add_surface(
        &mut self,
        surface: Surface,
        role: Role,
    ) -> Result<SurfaceId, Error> {
        if self.playfield.roles.len() == SURFACES {
            return Err(Error::TooMany { what: "pads, keys and buttons", limit: SURFACES });
        }
        let id = self.playfield.surfaces.add(surface)?;
        self.playfield.roles.insert(id, role);
        Ok(id)
    }

    pub(in crate::control) fn remove_surface(&mut self, id: SurfaceId, stamp: Stamp) {
        self.let_go(id, stamp);
        self.playfield.surfaces.remove(id);
        self.playfield.roles.remove(&id);
        self.playfield.names.retain(|_, named| *named != id);
    }

    /// With no `tip`, the stick is lost. One touch that is refused does not hold up the others.
    pub(in crate::control) fn move_stick(
        &mut self,
        stick: StickId,
        tip: Option<[f32; 3]>,
        stamp: Stamp,
    ) -> Result<Vec<Touch>, Error> {
        let (now, rate) = (
            self.timing.seconds_of(stamp, self.status.output_buffer()),
            self.status().transport.rate(),
        );
        let surfaces = &mut self.playfield.surfaces;
        let touches = match tip {
            Some(tip) => surfaces.move_stick(stick, tip, now)?.to_vec(),
            None => surfaces.lose_stick(stick, now).to_vec(),
        };
        let mut result = Ok(());
        for touch in &touches {
            result = result.and(self.play_touch(touch, stamp.earlier(now - touch.time, rate)));
        }
        result.map(|()| touches)
    }

    fn play_touch(&mut self, touch: &Touch, stamp: Stamp) -> Result<(), Error> {
        let action = match (self.playfield.roles.get(&touch.surface).cloned(), touch.kind) {
            (_, TouchKind::Release) => {
                self.let_go(touch.surface, stamp);
                return Ok(());
            }
            (Some(Role::Note { instrument, key, .. }), TouchKind::Strike { velocity, .. }) => {
                Action::Strike(instrument, key.into(), velocity)
            }
            (Some(Role::Note { instrument, key, .. }), TouchKind::Press { velocity }) => {
                Action::Press(instrument, key.into(), velocity)
            }
            (Some(Role::Action(action)), _) => *action,
            (Some(Role::Silent) | None, _) => return Ok(()),
        };
        let holds = matches!(action, Action::Press(..));
        self.perform(action, When::Now, stamp)?;
        if let Some(Role::Note { held, .. }) = self.playfield.roles.get_mut(&touch.surface) {
            *held = holds.then(|| self.rack.last_note());
        }
        Ok(())
    }

    fn let_go(&mut self, surface: SurfaceId, stamp: Stamp) {
        if let Some(Role::Note { instrument, key, held }) = self.playfield.roles.get_mut(&surface)
            && let (Some(note), Ok(instrument)) = (held.take(), self.rack.find(instrument))
        {
            let key = *key;
            self.release_press(instrument, key, note, stamp);
        }
    }
}

impl Playfield {
    fn find(&self, name: &str) -> Result<SurfaceId, Error> {
        Ok(*self.names.get(name).ok_or(loop_core::Error::NoSurface)?)
    }
}

impl Role {
    /// A button cannot load files, or move what presses it.
    pub fn of_action(action: Action) -> Result<Self, Error> {
        use Action::*;
        match action {
            Instrument(..) | Open(_) | Bank(_) | Soundtrack(_) | Stick(..) | LoseStick(_) => {
                Err(Error::NotForAButton)
            }
            action => Ok(Self::Action(Box::new(action))),
        }
    }
}
