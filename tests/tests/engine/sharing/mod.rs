//! Shared loops, in a seeded simulation of the network.

mod band;
mod edits;
mod joining;
mod live;
mod random;
mod timing;
mod transport;
mod untrusted;
