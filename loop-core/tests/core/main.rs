//! The tests of `loop-core`, in one binary so that they are linked once.

mod hands;
mod machine;
mod song;
