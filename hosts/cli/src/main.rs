//! The `loopwood` command.

fn main() {}
