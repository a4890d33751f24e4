//! Fuzzes a shared loop's messages. Whatever a peer sends, a host and a guest must keep rendering.
//!
//! The first byte chooses the side. Each message follows its length in two bytes, and is given the
//! header that the session expects.

#![no_main]

use loop_audio::{
    Config, Offline,
    share::{PROTOCOL_VERSION, PeerId, Session},
};

const PEER: PeerId = PeerId(1);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((side, mut rest)) = bytes.split_first() else { return };
    let config = Config { rate: 8000, voices: 8, commands: 256, events: 256, ..Config::default() };
    let mut offline = Offline::new(config).unwrap();
    let session = match side % 2 {
        0 => Session::host(offline.engine(), "host").unwrap(),
        _ => Session::join(offline.engine(), "guest", PEER).unwrap(),
    };
    let link = session.poll().first().map_or(0, |(_, greeting)| greeting[1]);
    for number in 0..200_u16 {
        let Some((length, after)) = rest.split_first_chunk() else { break };
        let message;
        (message, rest) = after.split_at(after.len().min(u16::from_le_bytes(*length).into()));
        session
            .receive(PEER, &[&[PROTOCOL_VERSION, link], &number.to_le_bytes(), message].concat());
        drop(session.poll());
        assert!(offline.render(0.04).unwrap().iter().all(|it| it.is_finite()));
    }
});
