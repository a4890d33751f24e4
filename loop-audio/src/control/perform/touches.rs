//! Turning what tracked sticks do into notes and actions.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use loop_core::{
    NoteId, When,
    hands::{StickId, Surface, SurfaceId, Surfaces, Touch, TouchKind},
};

use note_library::NoteName;

use super::{Control, Stamp};
use crate::{Action, Error, NoteRef};

/// Each stick is followed on each of them, on every frame.
const SURFACES: usize = 4096;
/// The refusals that wait for the game to read them. Past it, the oldest is forgotten.
const REFUSALS: usize = 64;

type Refusals = Vec<(SurfaceId, Error)>;

/// The scene's pads, keys and buttons, and what each does.
#[derive(Default)]
pub(in crate::control) struct Playfield {
    pub surfaces: Surfaces,
    roles: HashMap<SurfaceId, Role>,
    /// What scripts call them.
    names: HashMap<Arc<str>, SurfaceId>,
    pub refusals: VecDeque<(SurfaceId, Error)>,
}

#[derive(Clone)]
pub(in crate::control) enum Role {
    /// A pad strikes its note, and a key holds it.
    Note {
        instrument: Arc<str>,
        /// A name is looked up at each touch, since another preset may have it on another key.
        note: NoteRef,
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
                return self.move_scripted_stick(*stick, Some(*tip), stamp);
            }
            Action::LoseStick(stick) => return self.move_scripted_stick(*stick, None, stamp),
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
        note: impl Into<NoteName<'a>>,
    ) -> Result<Role, Error> {
        let note = note.into();
        let key = self.rack.present_sound(instrument)?.1.key(note)?;
        let note = if let NoteName::Text(name) = note { name.into() } else { key.into() };
        Ok(Role::Note { instrument: instrument.into(), note, held: None })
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

    /// With no `tip`, the stick is lost. A touch that is refused is kept for the game to ask about.
    pub(in crate::control) fn move_stick(
        &mut self,
        stick: StickId,
        tip: Option<[f32; 3]>,
        stamp: Stamp,
    ) -> Result<Vec<Touch>, Error> {
        let (touches, refused) = self.play_stick(stick, tip, stamp)?;
        let refusals = &mut self.playfield.refusals;
        refusals.extend(refused);
        refusals.drain(..refusals.len().saturating_sub(REFUSALS));
        Ok(touches)
    }

    /// An action returns no touches, so it can return the first refusal.
    fn move_scripted_stick(
        &mut self,
        stick: StickId,
        tip: Option<[f32; 3]>,
        stamp: Stamp,
    ) -> Result<bool, Error> {
        let (_, refused) = self.play_stick(stick, tip, stamp)?;
        refused.into_iter().next().map_or(Ok(true), |(_, error)| Err(error))
    }

    /// Gives the touches and the refusals. One that is refused does not hold up the others.
    fn play_stick(
        &mut self,
        stick: StickId,
        tip: Option<[f32; 3]>,
        stamp: Stamp,
    ) -> Result<(Vec<Touch>, Refusals), Error> {
        let (now, rate) = (
            self.timing.seconds_of(stamp, self.status.output_buffer()),
            self.status().transport.rate(),
        );
        let surfaces = &mut self.playfield.surfaces;
        let touches = match tip {
            Some(tip) => surfaces.move_stick(stick, tip, now)?.to_vec(),
            None => surfaces.lose_stick(stick, now).to_vec(),
        };
        let mut refused = vec![];
        for touch in &touches {
            let played = self.play_touch(touch, stamp.earlier(now - touch.time, rate));
            refused.extend(played.err().map(|error| (touch.surface, error)));
        }
        Ok((touches, refused))
    }

    fn play_touch(&mut self, touch: &Touch, stamp: Stamp) -> Result<(), Error> {
        let action = match (self.playfield.roles.get(&touch.surface).cloned(), touch.kind) {
            (_, TouchKind::Release) => {
                self.let_go(touch.surface, stamp);
                return Ok(());
            }
            (Some(Role::Note { instrument, note, .. }), TouchKind::Strike { velocity, .. }) => {
                let key = self.key_on(&instrument, &note)?;
                Action::Strike(instrument, key.into(), velocity)
            }
            (Some(Role::Note { instrument, note, .. }), TouchKind::Press { velocity }) => {
                let key = self.key_on(&instrument, &note)?;
                Action::Press(instrument, key.into(), velocity)
            }
            (Some(Role::Action(action)), _) => *action,
            (Some(Role::Silent) | None, _) => return Ok(()),
        };
        let holds = matches!(action, Action::Press(..));
        self.perform(action, When::Now, stamp)?;
        if let Some(Role::Note { held, .. }) = self.playfield.roles.get_mut(&touch.surface) {
            *held = holds.then(|| self.rack.keys.last_note());
        }
        Ok(())
    }

    fn let_go(&mut self, surface: SurfaceId, stamp: Stamp) {
        if let Some(Role::Note { held, .. }) = self.playfield.roles.get_mut(&surface)
            && let Some(note) = held.take()
        {
            self.release_press(note, stamp);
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
