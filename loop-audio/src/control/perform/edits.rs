//! Actions that edit the song.

use loop_core::{Change, When};

use super::{Control, Messages};
use crate::{Action, Error, control::outbox::change, link::Message};

impl Control {
    pub(super) fn edit_song(&mut self, action: &Action, out: &mut Messages) -> Result<(), Error> {
        use Action::*;
        self.outbox.check_room(2)?;
        let editor = &mut self.editor;
        match action {
            Undo => editor.undo(),
            Redo => editor.redo(),
            Meter(meter) => editor.edit(|song| {
                song.set_meter(*meter);
                Ok(())
            })?,
            Quantize(id, quantize) => {
                editor.edit(|song| song.recording_mut(*id).map(|it| it.set_quantize(*quantize)))?;
            }
            SwapInstrument(id, from, to) => {
                let (from, to) = (self.rack.find(from)?, self.rack.find(to)?);
                editor
                    .edit(|song| song.recording_mut(*id).map(|it| it.swap_instrument(from, to)))?;
            }
            Rename(id, name) => {
                editor.edit(|song| song.recording_mut(*id).map(|it| it.name = name.clone()))?;
            }
            Delete(id) => editor.edit(|song| song.delete_recording(*id))?,
            AddSection(name, bars) => editor.edit(|song| song.add_section(name, *bars))?,
            CopySection(from, to) => editor.copy_section(from, to)?,
            RenameSection(from, to) => editor.edit(|song| song.rename_section(from, to))?,
            MoveSection(name, index) => editor.edit(|song| song.move_section(name, *index))?,
            DeleteSection(name) => editor.edit(|song| song.delete_section(name))?,
            ClearSection(name) => editor.edit(|song| song.clear_section(name))?,
            Bars(name, bars) => editor.edit(|song| song.set_bars(name, *bars))?,
            Double(name) => editor.edit(|song| song.double(name))?,
            Arrange(arrangement) => {
                editor.edit(|song| song.set_arrangement(arrangement.clone()))?
            }
            // This is the last handler that an action is offered to.
            _ => debug_assert!(false, "nothing performs {action:?}"),
        }
        out.extend(editor.take_snapshot().map(Message::Snapshot));
        if let Arrange(_) = action {
            out.push(change(When::NextCycle, Change::Arrange));
        }
        Ok(())
    }
}
