//! Turns a tip's place in a region into settings, and into the expression of a held note.

use std::sync::Arc;

use loop_core::{When, hands::SurfaceId};

use super::{Control, surfaces::Role, timing::Stamp};
use crate::{
    Error,
    action::{Action, Axis, NoteRef},
};

/// The axes of a region, and the last value that each has set.
#[derive(Clone)]
pub(crate) struct RegionRole {
    axes: [Option<Axis>; 3],
    values: [Option<f64>; 3],
}

impl Control {
    /// Returns the role of a region, after checking that both ends of each axis can be set.
    pub(crate) fn region_role(
        &self,
        note: Option<(Arc<str>, NoteRef)>,
        axes: [Option<Axis>; 3],
    ) -> Result<Role, Error> {
        for axis in axes.iter().flatten() {
            for end in axis.ends()? {
                match end {
                    Action::Express(_, expression, value) => expression.check(value)?,
                    Action::ExpressNote(.., expression, value)
                    | Action::ExpressNth(.., expression, value) => {
                        expression.check_for_a_note(value)?
                    }
                    switch if switch.is_a_switch() => {}
                    setting => _ = self.change_of(&setting)?,
                }
            }
        }
        let held = match note {
            Some((instrument, note)) => self.note_role(&instrument, &note)?,
            None => Role::Silent,
        };
        Ok(Role::Region(held.into(), RegionRole { axes, values: [None; 3] }.into()))
    }

    /// Sets each of a region's values that a tip's place changes. An axis that moves a single note
    /// moves the one that the region holds, if it holds one.
    pub(super) fn follow_place(
        &mut self,
        (id, place): (SurfaceId, [f32; 3]),
        is_entry: bool,
        stamp: Stamp,
    ) -> Result<(), Error> {
        let Some(Role::Region(held, region)) = self.surfaces.role_mut(id) else { return Ok(()) };
        let held = if let Role::Note { held, .. } = **held { held } else { None };
        let RegionRole { axes, values } = &mut **region;
        let actions: [_; 3] = std::array::from_fn(|index| {
            let axis = axes[index].as_ref()?;
            let value = axis.value_at(place[index]);
            (values[index].replace(value) != Some(value) || is_entry)
                .then(|| axis.action.with_value(value))
        });
        for action in actions.into_iter().flatten() {
            match (action?, held) {
                (Action::ExpressNote(.., expression, value), Some(note)) => {
                    self.express_press(note, (expression, value), stamp)?
                }
                (action, _) => self.perform(action, When::Now, stamp)?,
            }
        }
        Ok(())
    }
}
