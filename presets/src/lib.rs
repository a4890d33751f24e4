//! The built-in instruments and the demo song, embedded as RON text.
