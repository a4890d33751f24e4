//! The listener, emitters, and what sounds on them.

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};
use loop_core::{InstrumentId, RecordingId, limits};

use super::{Control, Messages};
use crate::{
    Action, Error, Script,
    error::check,
    link::Message,
    spatial::{Acoustics, EmitterId, SpaceChange, Travel},
};

/// With the greatest scales, distances and speeds are still far from overflow.
const FARTHEST: f32 = 1e9;

impl Control {
    /// Handles an action on the listener or an emitter, and says whether this was such.
    pub(super) fn arrange_space(
        &mut self,
        action: &Action,
        out: &mut Messages,
    ) -> Result<bool, Error> {
        use Action::*;
        let change = match action {
            Emitter(name, position) => {
                self.outbox.check_room(1)?;
                let position = point(position)?;
                if self.emitters.are_all_held() {
                    let gone = self.gone_recordings().collect();
                    self.take_off_emitters(self.emitters.sole_holders(gone), out)?;
                }
                SpaceChange::Add(self.emitters.add(name)?, position)
            }
            RemoveEmitter(name) => return self.emitters.remove(name).map(|()| true),
            InstrumentEmitter(name, emitter) => {
                let emitter = self.emitter(emitter)?;
                self.route_sounds(name, |id| SpaceChange::Instrument(id, emitter), out)?;
                let old = std::mem::replace(&mut self.rack.find_mut(name)?.emitter, emitter);
                self.emitters.exchange(old, emitter);
                return Ok(true);
            }
            RecordingEmitter(id, emitter) => {
                self.put_recording(*id, self.emitter(emitter)?, out)?
            }
            Doppler(name, on) => {
                self.route_sounds(name, |id| SpaceChange::Doppler(id, Some(*on)), out)?;
                self.rack.find_mut(name)?.doppler = Some(*on);
                return Ok(true);
            }
            Hrtf(hrtf) => {
                self.outbox.check_room(1)?;
                out.push(Message::Hrtf(hrtf.clone()));
                return Ok(true);
            }
            Place(..) | Move(..) | PlaceListener(..) | MoveListener(..) => {
                let pose = self.pose(action)?;
                self.outbox.check_room_for_pose()?;
                out.extend(pose.map(Message::Space));
                return Ok(true);
            }
            _ => {
                let Some(acoustics) = adjust(self.acoustics, action)? else { return Ok(false) };
                self.outbox.check_room(1)?;
                self.acoustics = acoustics;
                SpaceChange::Acoustics(acoustics)
            }
        };
        out.push(Message::Space(change));
        Ok(true)
    }

    /// The new pose, if the action gives one.
    pub(in crate::control) fn pose(&self, action: &Action) -> Result<Option<SpaceChange>, Error> {
        let emitter = |name, to, travel| {
            Ok(SpaceChange::Emitter(self.emitters.find(name)?, point(to)?, travel))
        };
        let listener =
            |to, facing, travel| Ok(SpaceChange::Listener(point(to)?, turn(facing)?, travel));
        let moved = |seconds: f32| {
            check("a move's seconds", seconds.into(), 0.0, Script::MAX_SECONDS)
                .map(|_| if seconds > 0.0 { Travel::Moved(seconds) } else { Travel::Placed })
        };
        match action {
            Action::Place(name, to) => emitter(name, to, Travel::Placed),
            Action::Move(name, to, seconds) => emitter(name, to, moved(*seconds)?),
            Action::PlaceListener(to, facing) => listener(to, facing, Travel::Placed),
            Action::MoveListener(to, facing, seconds) => listener(to, facing, moved(*seconds)?),
            _ => return Ok(None),
        }
        .map(Some)
    }

    /// Puts the recordings of a section's new copy on the emitters of their originals.
    pub(super) fn copy_emitters(
        &mut self,
        from: &str,
        to: &str,
        out: &mut Messages,
    ) -> Result<(), Error> {
        let song = self.editor.song();
        let pairs = song.section(from)?.recordings().iter().zip(song.section(to)?.recordings());
        let on = &self.emitters.recordings;
        let copies: Vec<_> =
            pairs.filter_map(|(it, copy)| Some((copy.id, Some(*on.get(&it.id)?)))).collect();
        if copies.is_empty() {
            return Ok(());
        }
        // The song has room for the copies, so any excess is made up of deleted recordings.
        let excess = (on.len() + copies.len()).saturating_sub(limits::RECORDINGS);
        let gone = on.keys().filter(|&&id| song.recording(id).is_err()).take(excess);
        let changes: Box<[_]> = gone.map(|&id| (id, None)).chain(copies).collect();
        changes.iter().for_each(|&(id, emitter)| self.emitters.set_recording(id, emitter));
        out.push(Message::RecordingEmitters(changes));
        Ok(())
    }

    /// Makes a change for each sound of an instrument, so that its recordings follow it too.
    fn route_sounds(
        &mut self,
        name: &str,
        change: impl Fn(InstrumentId) -> SpaceChange,
        out: &mut Messages,
    ) -> Result<(), Error> {
        self.rack.find(name)?;
        let sounds = self.rack.sounds_of(name);
        self.outbox.check_room(sounds.iter().count())?;
        out.extend(sounds.iter().map(change).map(Message::Space));
        Ok(())
    }

    fn emitter(&self, name: &Option<Arc<str>>) -> Result<Option<EmitterId>, Error> {
        name.as_ref().map(|name| self.emitters.find(name)).transpose()
    }

    /// Oldest first. A deleted recording keeps its emitter in case of an undo, until the room is
    /// needed.
    fn gone_recordings(&self) -> impl Iterator<Item = RecordingId> {
        let placed = self.emitters.recordings.range(..self.reserved).map(|(&id, _)| id);
        placed.filter(|&id| self.editor.song().recording(id).is_err())
    }

    /// Makes room for a change, whose message is counted too.
    fn take_off_emitters(
        &mut self,
        recordings: Vec<RecordingId>,
        out: &mut Messages,
    ) -> Result<(), Error> {
        self.outbox.check_room(recordings.len() + 1)?;
        for id in recordings {
            self.emitters.set_recording(id, None);
            out.push(Message::Space(SpaceChange::Recording(id, None)));
        }
        Ok(())
    }

    fn put_recording(
        &mut self,
        id: RecordingId,
        emitter: Option<EmitterId>,
        out: &mut Messages,
    ) -> Result<SpaceChange, Error> {
        self.outbox.check_room(1)?;
        if !self.emitters.recordings.contains_key(&id) {
            // A take may be put on an emitter before it ends, so that its first replay is there.
            if id < self.reserved || !self.editor.has_numbered(id) {
                self.editor.song().recording(id)?;
            }
            if emitter.is_some() && self.emitters.recordings.len() == limits::RECORDINGS {
                let (what, limit) = ("recordings on emitters", limits::RECORDINGS);
                let oldest = self.gone_recordings().next().ok_or(Error::TooMany { what, limit })?;
                self.take_off_emitters(vec![oldest], out)?;
            }
        }
        self.emitters.set_recording(id, emitter);
        Ok(SpaceChange::Recording(id, emitter))
    }
}

/// The listener's settings after an action, if it sets one.
fn adjust(mut acoustics: Acoustics, action: &Action) -> Result<Option<Acoustics>, Error> {
    match *action {
        Action::Headphones(on) => acoustics.headphones = on,
        Action::Falloff(falloff) => acoustics.falloff = falloff,
        Action::Rolloff(it) => acoustics.rolloff = check("the rolloff", it, 0.0, 1e3)?,
        Action::Floor(it) => acoustics.floor = check("the floor", it, 0.0, 1.0)?,
        Action::DopplerScale(it) => {
            acoustics.doppler_scale = check("the doppler scale", it, 0.0, 1e3)?;
        }
        Action::DistanceScale(it) => {
            acoustics.distance_scale = check("the distance scale", it, 1e-6, 1e6)?;
        }
        _ => return Ok(None),
    }
    Ok(Some(acoustics))
}

fn point(position: &[f32; 3]) -> Result<Vec3, Error> {
    for &coordinate in position {
        check("a coordinate", coordinate, -FARTHEST, FARTHEST)?;
    }
    Ok(Vec3::from_array(*position))
}

fn turn(orientation: &[f32; 4]) -> Result<Quat, Error> {
    let length = Vec4::from_array(*orientation).length();
    check("an orientation's length", length, 0.5, 2.0)?;
    Ok(Quat::from_array(*orientation) / length)
}
