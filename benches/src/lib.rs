//! Loopwood measured beside its peers.
