//! The built-in instruments, banks and demo songs, embedded as RON text.

/// The name and text of each built-in preset.
pub const PRESETS: [(&str, &str); 12] = [
    ("electric-piano", include_str!("../electric-piano.ron")),
    ("bass", include_str!("../bass.ron")),
    ("pad", include_str!("../pad.ron")),
    ("pluck", include_str!("../pluck.ron")),
    ("marimba", include_str!("../marimba.ron")),
    ("pulse-12", include_str!("../pulse-12.ron")),
    ("pulse-25", include_str!("../pulse-25.ron")),
    ("pulse-50", include_str!("../pulse-50.ron")),
    ("triangle", include_str!("../triangle.ron")),
    ("noise", include_str!("../noise.ron")),
    ("kit", include_str!("../kit.ron")),
    ("metronome", include_str!("../metronome.ron")),
];

/// The name and text of each built-in bank.
pub const BANKS: [(&str, &str); 1] = [("forest", include_str!("../forest.ron"))];

/// The files whose recipes any bank can play.
pub const RECIPE_FILES: [&str; 2] = [include_str!("../forest.ron"), include_str!("../kit.ron")];

/// Eight bars of drums, bass, chords and melody on the built-in presets.
pub const DEMO_SONG: &str = include_str!("../demo.ron");

/// A song in several sections for the electric piano, bass, pad, pluck, marimba and kit.
pub const BAND_DEMO_SONG: &str = include_str!("../band-demo.ron");
