//! Sends the start of a take ahead of the rest.
//!
//! A take is shared once it has ended, so it reaches the others a little after the loop has come
//! round. They would miss its first notes in that cycle. So they are sent those early.

use std::sync::Arc;

use loop_core::Delta;

use super::local::{Local, changes};

/// The length of the part that is sent early. The rest has this long to arrive.
const PREVIEW_SECONDS: f64 = 1.5;

/// The preview of this engine's own take.
#[derive(Default)]
pub(super) struct OwnPreview {
    /// The take's first notes and audio. It is empty outside a take.
    pub delta: Arc<Delta>,
    is_made: bool,
}

impl OwnPreview {
    /// Makes or drops the preview. Returns false while a take has ended but still lacks its audio,
    /// because the take must replace its preview in one step.
    pub fn update(&mut self, local: &mut Local) -> bool {
        let control = local.engine.control();
        let seconds = control.status().transport.take_seconds();
        let is_due = seconds.is_some_and(|(past, left)| past >= left.min(PREVIEW_SECONDS));
        let lacks_audio = control.link.replica.machine().coming_clips() > 0;
        drop(control);
        match (self.is_made, is_due) {
            (false, true) => {
                let with_take = local.engine.looper().song_with_takes();
                let mut delta = changes(&local.song(), &with_take);
                delta.keep_additions();
                (self.delta, self.is_made) = (delta.into(), true);
            }
            (true, false) if lacks_audio => return false,
            (true, false) => *self = Self::default(),
            _ => {}
        }
        true
    }
}
