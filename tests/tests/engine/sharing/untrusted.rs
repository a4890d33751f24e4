//! Peers that send what they should not.

use loop_audio::{
    Audio, Config, Expression, When,
    share::{Departure, MAX_MESSAGE_BYTES, PROTOCOL_VERSION, SessionEvent, SessionState},
};
use loopwood_tests::Random;

use super::band::{Band, Route, peer};
use crate::rig::{KICK, SNARE};

/// Returns all the messages of a short session that uses each kind, with their senders.
fn conversation() -> Vec<(usize, Vec<u8>)> {
    let mut band = Band::with(1, Config { rate: 8000, ..Config::default() });
    (band.sent, band.step) = (Some(vec![]), 0.05);
    band.add(Route::of(0.02));
    band.settle();
    for index in 0..2 {
        let it = &band[index];
        it.looper.add_audio("main", Audio::new(8000, vec![vec![0.25; 16]]).unwrap(), 1.0).unwrap();
        it.looper.record(When::Now).unwrap();
        it.session.set_presence(b"here").unwrap();
        let _held = it.keys.press(60, 1.0).unwrap();
        it.keys.express(Expression::Pitch, Some(1.0)).unwrap();
        band.run(0.2);
        band[index].looper.finish_take().unwrap();
        band[index].looper.copy_section("main", &format!("copy {index}")).unwrap();
        band[index].looper.switch_to(&format!("copy {index}"), When::NextBar).unwrap();
        band.run(0.2);
    }
    band.sent.unwrap().into_iter().map(|(from, _, bytes)| (from, bytes)).collect()
}

#[test]
fn a_bad_message_drops_its_peer_alone_and_says_why() {
    let junk = [PROTOCOL_VERSION, 0, 0, 0, 0xff, 0xff];
    for message in [&[][..], &junk, &[PROTOCOL_VERSION; MAX_MESSAGE_BYTES + 1], &[9, 0, 0, 0]] {
        let mut band = Band::of(&[0.1, 0.1]);
        band[0].session.receive(peer(1), message);
        band.record(2, &[(0.5, KICK)]);
        band.settle();
        let reason = |index: usize| {
            band[index].session_events.iter().find_map(|it| match it {
                SessionEvent::Dropped(_, reason) => Some(reason.clone()),
                _ => None,
            })
        };
        assert!(matches!(reason(0), Some(Departure::Broken(_) | Departure::Version(9))));
        assert!(reason(1).is_some() && reason(2).is_none());
        assert_eq!(band[1].session.state(), SessionState::Alone);
        assert_eq!(band[0].recorded(), [[KICK]]);
    }
}

#[test]
fn a_flood_of_notes_is_thinned_and_none_is_left_sounding() {
    let mut band = Band::of(&[0.1]);
    for _ in 0..500 {
        let _held = [60, 61, 62, 63].map(|key| band[1].keys.press(key, 0.1).unwrap());
        (0..4).for_each(|_| band[1].drums.strike(SNARE, 0.1).unwrap());
        band.run(0.004);
    }
    band.run(1.0);
    assert!((400..1000).contains(&band[0].starts().count()), "{}", band[0].starts().count());
    assert_eq!((band[0].engine.stats().notes, band[1].session.state()), (0, SessionState::Joined));
}

/// Each run replays one side of the conversation to a fresh engine, with a few bytes changed.
#[test]
fn changed_messages_never_panic_or_allocate_on_the_audio_thread() {
    let (messages, mut random, mut with_music) = (conversation(), Random(7), 0);
    let runs = std::env::var("LOOPWOOD_MUTATIONS").map_or(300, |it| it.parse().unwrap());
    for run in 0..runs {
        let (sender, receiver) = (run % 2, 1 - run % 2);
        let mut band = Band::with(1, Config { rate: 8000, voices: 16, ..Config::default() });
        (band.sent, band.step, band.keeps_audio) = (Some(vec![]), 0.03, true);
        band.add(Route::default());
        band.set_cut(1, true);
        band.run(0.03);
        let link = band.sent.take().unwrap()[0].2[1];
        let mut own =
            Vec::from_iter(messages.iter().filter(|it| it.0 == sender).map(|it| it.1.clone()));
        let total = own.iter().map(Vec::len).sum();
        for _ in 0..=random.below(2) {
            let byte = own.iter_mut().flatten().nth(random.below(total)).unwrap();
            *byte = [0, 0x7f, 0xff, byte.wrapping_add(1), *byte ^ 0x40, random.below(256) as u8]
                [random.below(6)];
        }
        for mut message in own {
            message[1] = link;
            band[receiver].session.receive(peer(sender), &message);
            band.run(0.03);
        }
        band.run(1.0);
        with_music += usize::from(!band[receiver].recorded().concat().is_empty());
        assert!(band[receiver].audio.iter().all(|it| it.is_finite()));
    }
    assert!(with_music > runs / 4, "only {with_music} runs reached the song");
}
