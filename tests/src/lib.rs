//! What the headless tests share.
