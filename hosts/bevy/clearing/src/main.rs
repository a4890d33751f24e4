//! A clearing to play Loopwood in.

fn main() {}
