//! The range, the default and the glide of every parameter.

/// One row of the table of parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParamSpec {
    /// The words by which error messages name the parameter.
    pub name: &'static str,
    /// The least value allowed.
    pub min: f64,
    /// The greatest value allowed.
    pub max: f64,
    /// The parameter's initial value. `None` means that the parameter starts unset.
    pub default: Option<f64>,
    /// The seconds in which a sound moves to a new value, so that the change does not click.
    pub glide_seconds: f32,
    /// Whether a slider usually sets the parameter. If the parameter is part of the song, one drag
    /// of the slider is one step of undo.
    pub is_continuous: bool,
}

/// Declares [`Param`] and its [`ParamSpec`]s from one list, so that no parameter can lack a row.
macro_rules! params {
    ($($(#[$doc:meta])* $param:ident:
        $name:literal, $min:expr, $max:expr, $default:expr, $glide:expr, $continuous:literal;
    )*) => {
        /// A setting that a game can change while the engine plays.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum Param {
            $($(#[$doc])* $param,)*
        }

        impl Param {
            /// Returns the parameter's range, default and glide.
            pub const fn spec(self) -> ParamSpec {
                match self {
                    $(Self::$param => ParamSpec {
                        name: $name,
                        min: $min,
                        max: $max,
                        default: $default,
                        glide_seconds: $glide,
                        is_continuous: $continuous,
                    },)*
                }
            }
        }
    };
}

/// One millionth, rounded to an `f32`. This is slightly less than the `f64` value, and a caller who
/// passes the `f32` must still be in range.
const MILLIONTH: f64 = 1e-6_f32 as f64;
/// The delay's usual feedback, rounded to an `f32` so that a caller can set exactly the default.
const FEEDBACK: f64 = 0.35_f32 as f64;

/// The input's usual threshold, which is 48 dB below full scale, rounded in the same way.
const THRESHOLD: f64 = 0.004_f32 as f64;

// Parameters that one smoother moves together have one glide.
/// The glide of a recording's volume and pan, and of the level and pan that a controller sets.
const MIX: f32 = 0.01;
/// The fade of a recording that is muted, or that another's solo silences.
const MUTE: f32 = 0.03;
/// The fade of the delay's echoes, before it changes and again after.
const ECHO: f32 = 0.03;
/// The time constant with which a 3D sound's gains follow their targets.
const GAIN: f32 = 0.005;
/// The time constant with which a 3D sound's doppler shift follows its target.
const PITCH: f32 = 0.03;
/// The time constant with which a 3D sound follows its occlusion, which a ray cast changes abruptly.
const WALL: f32 = 0.04;
/// The glide of a playing cue's settings. It is longer than a game's frame, so the glides of a fade
/// join into one slope, with no flat steps between them.
const CUE: f32 = 0.03;

params! {
    //              name                      min        max       default      glide continuous
    /// The song's tempo, in quarter notes a minute.
    Tempo:          "tempo",                  1.0,       999.0,    Some(120.0), 0.0,  true;

    /// Whether a recording or an instrument is muted.
    Mute:           "mute",                   0.0,       1.0,      Some(0.0),   MUTE, false;
    /// Whether a recording is solo.
    Solo:           "solo",                   0.0,       1.0,      Some(0.0),   MUTE, false;
    /// The linear gain of a recording or an instrument.
    Volume:         "volume",                 0.0,       4.0,      Some(1.0),   MIX,  true;
    /// The position of a recording or an instrument, from left to right.
    Pan:            "pan",                    -1.0,      1.0,      Some(0.0),   MIX,  true;
    /// The semitones by which a recording is transposed.
    Transpose:      "transpose",              -48.0,     48.0,     Some(0.0),   0.0,  false;

    /// Whether an instrument follows the doppler shift. While this is unset, only a kit does.
    Doppler:        "doppler",                0.0,       1.0,      None,        0.0,  false;
    /// The seconds by which an instrument's player is late. Unset, the engine's offset applies.
    InstrumentOffset: "the offset",           -1.0,      1.0,      None,        0.0,  true;

    /// The value of an instrument's controller. Unset, the preset's default applies.
    Controller:     "a controller's value",   0.0,       1.0,      None,        MIX,  true;

    /// A bus's linear gain.
    BusVolume:      "volume",                 0.0,       4.0,      Some(1.0),   0.02, true;
    /// The cutoff of a bus's or an instrument's low-pass, in hertz. Unset, the filter is off.
    LowPass:        "the cutoff",             20.0,      20_000.0, None,        0.02, true;
    /// The gain with which a bus or an instrument is sent to the reverb.
    ReverbSend:     "volume",                 0.0,       4.0,      Some(0.0),   0.02, true;
    /// The gain with which a bus or an instrument is sent to the delay.
    DelaySend:      "volume",                 0.0,       4.0,      Some(0.0),   0.02, true;

    /// The delay's time, in quarter notes.
    DelayTime:      "the delay's time",       0.125,     4.0,      Some(0.75),  ECHO, true;
    /// The level of each of the delay's echoes, relative to the echo before it.
    DelayFeedback:  "the delay's feedback",   0.0,       0.9,      Some(FEEDBACK), ECHO, true;

    /// Whether the listener wears headphones.
    Headphones:     "headphones",             0.0,       1.0,      Some(0.0),   GAIN, false;
    /// How fast sounds fade with distance.
    Rolloff:        "the rolloff",            0.0,       1e3,      Some(1.0),   GAIN, true;
    /// The least gain that distance can give a sound.
    Floor:          "the floor",              0.0,       1.0,      Some(0.0),   GAIN, true;
    /// The factor by which speeds are scaled for the doppler shift.
    DopplerScale:   "the doppler scale",      0.0,       1e3,      Some(1.0),   PITCH, true;
    /// The metres in one unit of the game's world.
    DistanceScale:  "the distance scale",     MILLIONTH, 1e6,      Some(1.0),   GAIN, true;
    /// The factor by which the air's dulling of far sounds is scaled.
    Air:            "the air's absorption",   0.0,       100.0,    Some(1.0),   GAIN, true;

    /// How far walls hide an emitter from the listener.
    Occlusion:      "the occlusion",          0.0,       1.0,      Some(0.0),   WALL, true;
    /// An emitter's radius, in metres.
    EmitterSize:    "an emitter's size",      0.0,       1e6,      Some(0.0),   GAIN, true;
    /// The metres beyond which an emitter is silent. Unset, it is heard at any distance.
    EmitterRange:   "an emitter's range",     0.1,       1e9,      None,        GAIN, true;
    /// How fast an emitter fades with distance. Unset, the listener's rolloff applies.
    EmitterRolloff: "the rolloff",            0.0,       1e3,      None,        GAIN, true;

    /// The ratio by which a playing cue's pitch and speed are multiplied.
    CuePitch:       "a cue's pitch",          0.25,      4.0,      Some(1.0),   CUE,  true;

    /// The hour of the game's day, which decides the lines that schemes play.
    Hour:           "the hour",               0.0,       23.0,     Some(12.0),  0.0,  false;

    /// The output's latency in seconds. Unset, the engine trusts what the output reports.
    Latency:        "the latency",            0.0,       1.0,      None,        0.0,  true;
    /// The seconds by which the player is late.
    PlayerOffset:   "the offset",             -1.0,      1.0,      Some(0.0),   0.0,  true;
    /// The seconds by which live notes are delayed to remove jitter. Unset, they sound at once.
    SteadyLatency:  "the margin",             0.0,       0.1,      None,        0.0,  true;

    /// The linear gain of the audio input.
    InputGain:      "the input's gain",       0.0,       16.0,     Some(1.0),   MIX,  true;
    /// The level above which the input counts as sound.
    InputThreshold: "the threshold",          0.0,       1.0,      Some(THRESHOLD), 0.0,  true;
    /// The linear gain with which the input is heard as it arrives.
    Monitor:        "volume",                 0.0,       4.0,      Some(0.0),   MIX,  true;
    /// The seconds from playing a sound to its return at the input. Unset, the devices say.
    RoundTrip:      "the round trip",         -0.25,     1.0,      None,        0.0,  true;
    /// The megabytes that samples may take. The default keeps the whole engine under 256 MB.
    SampleBudget:   "the budget",             0.0,       1e6,      Some(230.0), 0.0,  true;
}
