//! The machine and its editor, with no audio.
//!
//! Times are frames, and a frame is a millisecond. In the default song a beat lasts 500, a bar
//! 2,000 and the cycle 4,000. A note is written `key@time`, or `key@time+length` if it is held.

mod allocation;
mod capture;
mod editing;
mod forecast;
mod free_takes;
mod handover;
mod held_keys;
mod latency;
mod limits;
mod live;
mod log;
mod playback;
mod queue;
mod rig;
mod sections;
mod take_plans;
mod takes;
mod transport;
