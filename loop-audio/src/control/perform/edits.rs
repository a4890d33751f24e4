//! Actions that edit the song.

use loop_core::{Change, InstrumentSet, Recording, When};

use super::{Control, Messages};
use crate::{Action, Error, control::outbox::change};

impl Control {
    pub(super) fn edit_song(&mut self, action: &Action, out: &mut Messages) -> Result<(), Error> {
        use Action::*;
        self.outbox.check_room(2)?;
        self.expect_ending_takes();
        let editor = &mut self.editor;
        match action {
            Meter(meter) => editor.edit(|song| {
                song.set_meter(*meter);
                Ok(())
            })?,
            Quantize(id, quantize) => {
                editor.edit(|song| song.recording_mut(*id).map(|it| it.set_quantize(*quantize)))?;
            }
            SwapInstrument(id, from, to) => {
                // A removed instrument's notes can be moved too.
                let sounds = self.rack.sounds_of(from);
                if sounds == InstrumentSet::default() {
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
            Bars(name, bars) => editor.edit(|song| song.set_bars(name, *bars))?,
            Double(name) => editor.edit(|song| song.double(name))?,
            Arrange(arrangement) => {
                editor.edit(|song| song.set_arrangement(arrangement.clone()))?
            }
            // This is the last handler that an action is offered to.
            _ => debug_assert!(false, "nothing performs {action:?}"),
        }
        self.send_song(out);
        if let Arrange(_) = action {
            out.push(change(When::NextCycle, Change::Arrange));
        }
        Ok(())
    }
}
