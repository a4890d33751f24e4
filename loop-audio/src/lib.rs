//! A loop machine and instrument sequencer for games and VR.
