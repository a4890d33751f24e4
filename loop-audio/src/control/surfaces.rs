//! Turns the movements of tracked sticks into notes and actions.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use loop_core::{
    NoteId, When,
    hands::{StickId, Surface, SurfaceId, Surfaces, Touch, TouchKind},
};

use note_library::NoteName;

use super::{Control, regions::RegionRole, timing::Stamp};
use crate::{
    Error,
    action::{Action, NoteRef},
};

/// The maximum number of surfaces. It is limited because every stick is tested against every
/// surface on every frame.
const MAX_SURFACES: usize = 4096;
/// The maximum number of refusals that are kept for the game to read. Beyond that, the oldest is
/// dropped.
const MAX_REFUSALS: usize = 64;

type Refusals = Vec<(SurfaceId, Error)>;

/// The engine's surfaces, and the role of each.
#[derive(Default)]
pub(crate) struct SurfaceTable {
    pub tracker: Surfaces,
    roles: HashMap<SurfaceId, Role>,
    /// The names that scripts use for surfaces.
    names: HashMap<Arc<str>, SurfaceId>,
    pub refusals: VecDeque<(SurfaceId, Error)>,
}

#[derive(Clone)]
pub(crate) enum Role {
    /// The surface plays a note. A pad strikes the note, and a key holds it.
    Note {
        instrument: Arc<str>,
        /// The note to play. A name is looked up at each touch, because another preset may map it
        /// to another key.
        note: NoteRef,
        held: Option<NoteId>,
    },
    Action(Box<Action>),
    /// The surface is a region. It has the first role while a tip is inside, and sets values too.
    Region(Box<Role>, Box<RegionRole>),
    /// The surface does nothing by itself, and the game acts on its touches.
    Silent,
}

impl Control {
    /// Adds a surface that a script refers to by name. It replaces any surface with that name.
    pub(super) fn add_named_surface(
        &mut self,
        name: &Arc<str>,
        surface: Surface,
        role: Role,
        stamp: Stamp,
    ) -> Result<(), Error> {
        let id = self.add_surface(surface, role)?;
        if let Some(replaced) = self.surfaces.names.insert(name.clone(), id) {
            self.remove_surface(replaced, stamp);
        }
        Ok(())
    }

    pub(crate) fn note_role<'a>(
        &self,
        instrument: &str,
        note: impl Into<NoteName<'a>>,
    ) -> Result<Role, Error> {
        let note = note.into();
        let key = self.instruments.current_sound(instrument)?.1.key(note)?;
        let note = if let NoteName::Text(name) = note { name.into() } else { key.into() };
        Ok(Role::Note { instrument: instrument.into(), note, held: None })
    }

    pub(crate) fn add_surface(&mut self, surface: Surface, role: Role) -> Result<SurfaceId, Error> {
        if self.surfaces.roles.len() == MAX_SURFACES {
            return Err(Error::TooMany { what: "pads, keys and buttons", limit: MAX_SURFACES });
        }
        let id = self.surfaces.tracker.add(surface)?;
        self.surfaces.roles.insert(id, role);
        Ok(id)
    }

    pub(crate) fn remove_surface(&mut self, id: SurfaceId, stamp: Stamp) {
        self.release_held_note(id, stamp);
        self.surfaces.tracker.remove(id);
        self.surfaces.roles.remove(&id);
        self.surfaces.names.retain(|_, named| *named != id);
    }

    /// Gives the surface `id` the shape and the role of the surface `with`, which is removed.
    pub(crate) fn replace_surface(&mut self, id: SurfaceId, with: SurfaceId) -> Result<(), Error> {
        let keeps_sticks = self.surfaces.tracker.replace(id, with)?;
        self.release_held_note(with, Stamp::Now);
        let old_note = self.surfaces.held_mut(id).and_then(Option::take);
        if let Some(role) = self.surfaces.roles.remove(&with) {
            self.surfaces.roles.insert(id, role);
        }
        match (old_note, self.surfaces.held_mut(id).filter(|_| keeps_sticks)) {
            (_, Some(held)) => *held = old_note,
            // No later touch would release the note.
            (Some(note), None) => self.release_press(note, Stamp::Now),
            (None, None) => {}
        }
        Ok(())
    }

    /// Moves a stick, or marks it as lost if `tip` is `None`. The errors of refused touches are
    /// stored for the game to read.
    pub(crate) fn move_stick(
        &mut self,
        stick: StickId,
        tip: Option<[f32; 3]>,
        stamp: Stamp,
    ) -> Result<Vec<Touch>, Error> {
        let (touches, refused) = self.play_stick(stick, tip, stamp)?;
        let refusals = &mut self.surfaces.refusals;
        refusals.extend(refused);
        refusals.drain(..refusals.len().saturating_sub(MAX_REFUSALS));
        Ok(touches)
    }

    /// Moves a stick for an action. An action has no touches to return, so the first refusal is
    /// returned as its error.
    pub(super) fn move_scripted_stick(
        &mut self,
        stick: StickId,
        tip: Option<[f32; 3]>,
        stamp: Stamp,
    ) -> Result<(), Error> {
        let (_, refused) = self.play_stick(stick, tip, stamp)?;
        refused.into_iter().next().map_or(Ok(()), |(_, error)| Err(error))
    }

    /// Moves a stick and plays its touches. Returns the touches and the refusals. A refused touch
    /// does not prevent the others from playing.
    fn play_stick(
        &mut self,
        stick: StickId,
        tip: Option<[f32; 3]>,
        stamp: Stamp,
    ) -> Result<(Vec<Touch>, Refusals), Error> {
        let (now, rate) =
            (self.timing.seconds_of(stamp, self.link.status()), self.status().transport.rate());
        let surfaces = &mut self.surfaces.tracker;
        let touches = match tip {
            Some(tip) => surfaces.move_stick(stick, tip, now)?.to_vec(),
            None => surfaces.lose_stick(stick, now).to_vec(),
        };
        let places = surfaces.places().to_vec();
        let mut refused = vec![];
        for touch in &touches {
            let played = self.play_touch(touch, stamp.earlier(now - touch.time, rate));
            refused.extend(played.err().map(|error| (touch.surface, error)));
        }
        for place @ (surface, _) in places {
            let is_entry = touches.iter().any(|touch| touch.surface == surface);
            let followed = self.follow_place(place, is_entry, stamp.earlier(0.0, rate));
            refused.extend(followed.err().map(|error| (surface, error)));
        }
        Ok((touches, refused))
    }

    fn play_touch(&mut self, touch: &Touch, stamp: Stamp) -> Result<(), Error> {
        let action = match (self.surfaces.touch_role_mut(touch.surface).cloned(), touch.kind) {
            (_, TouchKind::Release) => {
                self.release_held_note(touch.surface, stamp);
                return Ok(());
            }
            (Some(Role::Note { instrument, note, .. }), TouchKind::Strike { velocity, .. }) => {
                let key = self.instruments.key_on(&instrument, &note)?;
                Action::Strike(instrument, key.into(), velocity)
            }
            (Some(Role::Note { instrument, note, .. }), TouchKind::Press { velocity }) => {
                let key = self.instruments.key_on(&instrument, &note)?;
                Action::Press(instrument, key.into(), velocity)
            }
            (Some(Role::Action(action)), _) => *action,
            (Some(Role::Silent | Role::Region(..)) | None, _) => return Ok(()),
        };
        let holds = matches!(action, Action::Press(..));
        self.perform(action, When::Now, stamp)?;
        if let Some(held) = self.surfaces.held_mut(touch.surface) {
            *held = holds.then(|| self.instruments.keys.last_note());
        }
        Ok(())
    }

    fn release_held_note(&mut self, surface: SurfaceId, stamp: Stamp) {
        if let Some(note) = self.surfaces.held_mut(surface).and_then(Option::take) {
            self.release_press(note, stamp);
        }
    }
}

impl SurfaceTable {
    pub fn find(&self, name: &str) -> Result<SurfaceId, Error> {
        Ok(*self.names.get(name).ok_or(loop_core::Error::NoSurface)?)
    }

    pub(super) fn role_mut(&mut self, id: SurfaceId) -> Option<&mut Role> {
        self.roles.get_mut(&id)
    }

    /// Returns the place for the note that a surface holds, if its role is to play notes.
    fn held_mut(&mut self, id: SurfaceId) -> Option<&mut Option<NoteId>> {
        match self.touch_role_mut(id)? {
            Role::Note { held, .. } => Some(held),
            _ => None,
        }
    }

    /// Returns the role that a surface's touches have.
    fn touch_role_mut(&mut self, id: SurfaceId) -> Option<&mut Role> {
        match self.role_mut(id)? {
            Role::Region(inner, _) => Some(inner),
            role => Some(role),
        }
    }
}

impl Role {
    /// Returns the role of a button that performs `action`. A button may not load files or move
    /// sticks.
    pub fn of_action(action: Action) -> Result<Self, Error> {
        use Action::*;
        match action {
            Instrument(..) | Open(_) | Bank(_) | Soundtrack(_) | Stick(..) | LoseStick(_) => {
                Err(Error::NotForAButton)
            }
            Input(Some(_)) | AddAudio(..) | MakeKeyboard(..) | MakeKit(..) => {
                Err(Error::NotForAButton)
            }
            action => Ok(Self::Action(Box::new(action))),
        }
    }
}
