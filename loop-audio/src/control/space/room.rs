//! Checks a room, and sends it to the audio thread.

use super::{SpaceControl, point, rotation};
use crate::{
    Error,
    control::audio_link::AudioLink,
    dsp::{Room, RoomMemory, RoomModel},
    error::check,
    link::Message,
};

impl SpaceControl {
    pub fn set_room(&mut self, room: Option<&Room>, link: &mut AudioLink) -> Result<(), Error> {
        let model = room.map(checked_room).transpose()?;
        // A game may move its room in every frame, so rooms share the part of the queue for poses.
        link.check_room_for_pose()?;
        if model.is_some() && !self.has_room_memory {
            link.send_untimed(Message::RoomMemory(
                RoomMemory::new(link.status().transport.rate()).into(),
            ));
            self.has_room_memory = true;
        }
        link.try_push(Message::Room(model))
    }
}

pub(crate) fn checked_room(room: &Room) -> Result<Box<RoomModel>, Error> {
    for metres in room.size {
        check("a room's size", metres, 0.5, 1000.0)?;
    }
    for share in room.walls().into_iter().chain([room.absorption]).flat_map(|wall| wall.0) {
        check("an absorption", share, 0.0, 1.0)?;
    }
    check("the gain of a room's reflections", room.reflections, 0.0, 4.0)?;
    check("the gain of a room's reverb", room.reverb, 0.0, 4.0)?;
    point(room.position).and(rotation(room.orientation))?;
    Ok(RoomModel::new(room).into())
}
