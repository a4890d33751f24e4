//! Actions that edit the song.

use loop_core::{Change, Recording, Song, When};

use super::{Control, Messages};
use crate::{
    Action, Error,
    control::{loaded::PreparedEdit, outbox::change},
    link::Message,
};

impl Control {
    pub(super) fn edit_song(
        &mut self,
        action: &Action,
        prepared: Option<PreparedEdit>,
        out: &mut Messages,
    ) -> Result<(), Error> {
        use Action::*;
        self.outbox.check_room(2)?;
        self.expect_ending_takes();
        let editor = &mut self.editor;
        match action {
            Meter(_) | Bars(..) | Double(_) | Quantize(..) => editor.edit(|song| {
                match prepared.filter(|prepared| song.is_clone_of(&prepared.before)) {
                    Some(prepared) => *song = prepared.after,
                    None => retime(action, song)?,
                }
                Ok(())
            })?,
            SwapInstrument(id, from, to) => {
                // A removed instrument's notes can be moved too.
                let sounds = self.rack.sounds_of(from);
                if sounds.is_empty() {
                    return Err(Error::NoInstrument(from.to_string()));
                }
                let to = self.rack.find(to)?.sound;
                let swap = |it: &mut Recording| {
                    sounds.iter().for_each(|from| it.swap_instrument(from, to))
                };
                editor.edit(|song| song.recording_mut(*id).map(swap))?;
            }
            Rename(id, name) => {
                editor.edit(|song| song.recording_mut(*id).map(|it| it.name = name.clone()))?;
            }
            Delete(id) => editor.edit(|song| song.delete_recording(*id))?,
            AddSection(name, bars) => editor.edit(|song| song.add_section(name, *bars))?,
            CopySection(from, to) => {
                editor.copy_section(from, to)?;
                self.copy_emitters(from, to, out)?;
            }
            RenameSection(from, to) => editor.edit(|song| song.rename_section(from, to))?,
            MoveSection(name, index) => editor.edit(|song| song.move_section(name, *index))?,
            DeleteSection(name) => editor.edit(|song| song.delete_section(name))?,
            ClearSection(name) => editor.edit(|song| song.clear_section(name))?,
            Arrange(arrangement) => {
                editor.edit(|song| song.set_arrangement(arrangement.clone()))?
            }
            // This is the last handler that an action is offered to.
            _ => debug_assert!(false, "nothing performs {action:?}"),
        }
        out.extend(self.editor.take_snapshot().map(Message::Snapshot));
        if let Arrange(_) = action {
            out.push(change(When::NextCycle, Change::Arrange));
        }
        Ok(())
    }
}

/// Makes one of the edits that work out again where notes sound, and so take long in a large song.
pub(in crate::control) fn retime(action: &Action, song: &mut Song) -> Result<(), loop_core::Error> {
    match action {
        Action::Meter(meter) => song.set_meter(*meter),
        Action::Bars(name, bars) => song.set_bars(name, *bars)?,
        Action::Double(name) => song.double(name)?,
        Action::Quantize(id, quantize) => song.recording_mut(*id)?.set_quantize(*quantize),
        _ => debug_assert!(false, "{action:?} moves no notes"),
    }
    Ok(())
}
