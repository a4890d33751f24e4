use crate::unit::unit;

/// A recording's number, unique in its song.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordingId(pub u32);

unit! {
    /// A linear gain, 0 to 4. At 1 the level is unchanged.
    Volume(f32), "volume", 0, 4
}

unit! {
    /// A place between the speakers, from -1 (left) to 1 (right).
    Pan(f32), "pan", -1, 1
}
