//! The game's side of the 3D space: the listener, the emitters, and what sounds on each emitter.

mod emitters;
mod room;

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};
use loop_core::{RecordingId, Song, limits};

use self::emitters::Emitters;
pub(super) use self::room::checked_room;
use super::{audio_link::AudioLink, instruments::InstrumentTable, poses::Poses, song::SongControl};
use crate::{
    Error,
    action::Script,
    dsp::{Cone, Directivity},
    error::check,
    link::{EmitterId, Message, SpaceChange, Travel},
};

/// The largest allowed coordinate. Even at the largest scales, it keeps distances and speeds far
/// from overflow.
const MAX_COORDINATE: f32 = 1e9;

#[derive(Default)]
pub(crate) struct SpaceControl {
    pub emitters: Emitters,
    pub poses: Poses,
    /// True once the memory for rooms has been sent to the audio thread.
    has_room_memory: bool,
}

/// Sends a pose, unless poses already fill their share of the queue.
pub(super) fn send_pose(pose: SpaceChange, link: &mut AudioLink) -> Result<(), Error> {
    link.check_room_for_pose().map(|()| link.push(Message::Space(pose)))
}

/// Checks a pose, and returns the change that moves the listener there in `seconds`.
pub(super) fn listener_pose(
    position: [f32; 3],
    orientation: [f32; 4],
    seconds: f32,
) -> Result<SpaceChange, Error> {
    let (travel, position) = (travel(seconds)?, point(position)?);
    Ok(SpaceChange::Listener(position, rotation(orientation)?, travel))
}

impl SpaceControl {
    /// Checks a position, and returns the change that moves an emitter there in `seconds`.
    pub fn emitter_pose(
        &self,
        name: &str,
        to: [f32; 3],
        seconds: f32,
    ) -> Result<SpaceChange, Error> {
        let travel = travel(seconds)?;
        Ok(SpaceChange::Emitter(self.emitters.find(name)?, point(to)?, travel))
    }

    /// Checks a direction, and returns the change that points an emitter along it.
    pub fn aim(&self, name: &str, direction: [f32; 3]) -> Result<SpaceChange, Error> {
        let direction = point(direction)?;
        let length = check("the length of an aim", direction.length(), 1e-6, 2.0 * MAX_COORDINATE)?;
        Ok(SpaceChange::Aim(self.emitters.find(name)?, direction / length))
    }

    /// Checks a cone, and returns the change that gives it to an emitter.
    pub fn cone(&self, name: &str, cone: Option<Cone>) -> Result<SpaceChange, Error> {
        if let Some(Cone { inner, outer, gain }) = cone {
            check("a cone's inner angle", inner, 0.0, 360.0)?;
            check("a cone's outer angle", outer, inner, 360.0)?;
            check("a cone's gain", gain, 0.0, 1.0)?;
        }
        Ok(SpaceChange::Cone(self.emitters.find(name)?, cone.map(Directivity::new)))
    }

    pub fn add_emitter(
        &mut self,
        name: &Arc<str>,
        position: [f32; 3],
        song: &SongControl,
        link: &mut AudioLink,
    ) -> Result<EmitterId, Error> {
        link.check_room(1)?;
        let position = point(position)?;
        if self.emitters.are_all_in_use() {
            let deleted = self.deleted_recordings(song).collect();
            self.take_off_emitters(self.emitters.smallest_group_to_free(deleted), link)?;
        }
        let id = self.emitters.add(name)?;
        link.push(Message::Space(SpaceChange::Add(id, position)));
        Ok(id)
    }

    /// Puts an instrument on an emitter, or in plain stereo with `None`. Every sound of the
    /// instrument is moved, so that its recordings move too.
    pub fn put_instrument(
        &mut self,
        name: &str,
        emitter: Option<&str>,
        instruments: &mut InstrumentTable,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        let emitter = emitter.map(|name| self.emitters.find(name)).transpose()?;
        let sounds = instruments.sounds_of(name);
        let instrument = instruments.find_mut(name)?;
        link.check_room(sounds.iter().count())?;
        link.extend(sounds.iter().map(|id| Message::Space(SpaceChange::Instrument(id, emitter))));
        self.emitters.move_reference(std::mem::replace(&mut instrument.emitter, emitter), emitter);
        Ok(())
    }

    /// Puts a recording on an emitter. With `None`, its notes play from their instruments'
    /// positions.
    pub fn put_recording(
        &mut self,
        id: RecordingId,
        emitter: Option<&str>,
        song: &SongControl,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        let emitter = emitter.map(|name| self.emitters.find(name)).transpose()?;
        link.check_room(1)?;
        if !self.emitters.recordings.contains_key(&id) {
            // A take may be put on an emitter before it ends, so that its first replay sounds
            // there.
            if id < song.reserved || !song.editor.has_numbered(id) {
                song.editor.song().recording(id)?;
            }
            if emitter.is_some() && self.emitters.recordings.len() == limits::RECORDINGS {
                let (what, limit) = ("recordings on emitters", limits::RECORDINGS);
                let oldest = self.deleted_recordings(song).next();
                self.take_off_emitters(vec![oldest.ok_or(Error::TooMany { what, limit })?], link)?;
            }
        }
        self.emitters.set_recording(id, emitter);
        link.push(Message::Space(SpaceChange::Recording(id, emitter)));
        Ok(())
    }

    /// Puts the recordings of a section's new copy on the emitters of their originals.
    pub fn copy_emitters(
        &mut self,
        song: &Song,
        from: &str,
        to: &str,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        let pairs = song.section(from)?.recordings().iter().zip(song.section(to)?.recordings());
        let on = &self.emitters.recordings;
        let copies: Vec<_> =
            pairs.filter_map(|(it, copy)| Some((copy.id, Some(*on.get(&it.id)?)))).collect();
        if copies.is_empty() {
            return Ok(());
        }
        // The song has room for the copies, so any excess is made up of deleted recordings.
        let excess = (on.len() + copies.len()).saturating_sub(limits::RECORDINGS);
        let deleted = on.keys().filter(|&&id| song.recording(id).is_err()).take(excess);
        let changes: Box<[_]> = deleted.map(|&id| (id, None)).chain(copies).collect();
        changes.iter().for_each(|&(id, emitter)| self.emitters.set_recording(id, emitter));
        link.push(Message::RecordingEmitters(changes));
        Ok(())
    }

    /// Returns the deleted recordings that are still on emitters, oldest first. A deleted recording
    /// keeps its emitter in case of an undo, until the engine runs out of emitters.
    fn deleted_recordings(&self, song: &SongControl) -> impl Iterator<Item = RecordingId> {
        let placed = self.emitters.recordings.range(..song.reserved).map(|(&id, _)| id);
        placed.filter(|&id| song.editor.song().recording(id).is_err())
    }

    /// Takes recordings off their emitters, if the queue has room for that and for one more
    /// message.
    fn take_off_emitters(
        &mut self,
        recordings: Vec<RecordingId>,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        link.check_room(recordings.len() + 1)?;
        for id in recordings {
            self.emitters.set_recording(id, None);
            link.push(Message::Space(SpaceChange::Recording(id, None)));
        }
        Ok(())
    }
}

fn rotation(orientation: [f32; 4]) -> Result<Quat, Error> {
    let length =
        check("an orientation's length", Vec4::from_array(orientation).length(), 0.5, 2.0)?;
    Ok(Quat::from_array(orientation) / length)
}

pub(crate) fn point(position: [f32; 3]) -> Result<Vec3, Error> {
    for coordinate in position {
        check("a coordinate", coordinate, -MAX_COORDINATE, MAX_COORDINATE)?;
    }
    Ok(Vec3::from_array(position))
}

fn travel(seconds: f32) -> Result<Travel, Error> {
    check("a move's seconds", seconds.into(), 0.0, Script::MAX_SECONDS)?;
    Ok(if seconds > 0.0 { Travel::Moved(seconds) } else { Travel::Placed })
}
