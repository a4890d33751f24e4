//! A backend that lets kira render with no audio device.

use std::convert::Infallible;

use kira::backend::{Backend, Renderer};

/// A backend that only holds kira's renderer. Its one setting is the sample rate.
pub struct NoDevice(Option<Renderer>);

impl NoDevice {
    /// Does all that kira does in one callback, for interleaved stereo.
    pub fn render(&mut self, out: &mut [f32]) {
        let renderer = self.0.as_mut().expect("the manager starts its backend");
        renderer.on_start_processing();
        renderer.process(out, 2);
    }
}

impl Backend for NoDevice {
    type Settings = u32;
    type Error = Infallible;

    fn setup(rate: u32, _: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self(None), rate))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}
