//! The buses' volumes, filters and sends.

use super::{Control, Messages};
use crate::{
    Action, Error,
    error::check,
    link::Message,
    scene::{MixerChange, Sends},
};

impl Control {
    /// Handles an action on the buses, and says whether this was such.
    pub(super) fn mix(&mut self, action: &Action, out: &mut Messages) -> Result<bool, Error> {
        let wanted = match *action {
            Action::BusVolume(bus, volume) => MixerChange::Volume(bus, volume.get()),
            Action::Reverb(bus, level) => MixerChange::Reverb(bus, level.get()),
            Action::Delay(bus, level) => MixerChange::Delay(bus, level.get()),
            Action::LowPass(bus, hertz) => {
                let hertz = hertz.map(|it| check("the cutoff", it, 20.0, 20_000.0));
                MixerChange::LowPass(bus, hertz.transpose()?)
            }
            Action::Echo(quarters, feedback) => MixerChange::Echo {
                quarters: check("the delay's time", quarters, 0.125, 4.0)?,
                feedback: check("the delay's feedback", feedback, 0.0, 0.9)?,
            },
            _ => return Ok(false),
        };
        self.outbox.check_room(2)?;
        let is_send = matches!(wanted, MixerChange::Reverb(..) | MixerChange::Delay(..));
        if is_send && !std::mem::replace(&mut self.scene.has_sends, true) {
            out.push(Message::Sends(Box::new(Sends::new(self.status().transport.rate()))));
        }
        out.push(Message::Mixer(wanted));
        Ok(true)
    }
}
