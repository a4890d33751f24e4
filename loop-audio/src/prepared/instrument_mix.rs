use loop_core::{InstrumentId, MixSettings, Param, Target};

/// The settings that a song's mix gives one instrument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct InstrumentMix {
    /// The linear gain, which is 0 while the instrument is muted.
    pub gain: f32,
    pub pan: f32,
    /// The low-pass's cutoff in hertz, if it is on.
    pub cutoff: Option<f32>,
    /// The gains with which the instrument is sent to the reverb and to the delay.
    pub sends: [f32; 2],
}

impl InstrumentMix {
    /// The settings that leave an instrument as its preset has it.
    pub const PLAIN: Self = Self { gain: 1.0, pan: 0.0, cutoff: None, sends: [0.0; 2] };

    pub fn new(mix: &MixSettings, instrument: InstrumentId) -> Self {
        let value = |param| mix.get(Target::Instrument(instrument), param);
        let number = |param| value(param).number() as f32;
        Self {
            gain: if value(Param::Mute).is_on() { 0.0 } else { number(Param::Volume) },
            pan: number(Param::Pan),
            cutoff: value(Param::LowPass).optional().map(|hertz| hertz as f32),
            sends: [Param::ReverbSend, Param::DelaySend].map(number),
        }
    }
}
