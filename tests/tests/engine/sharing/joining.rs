//! Joining, leaving, returning and taking over.

use loop_audio::{
    Error, Offline, TransportState, When,
    share::{Departure, MAX_GUESTS, Session, SessionEvent, SessionState},
};

use super::band::{Band, Route, peer, worst_gap};
use crate::rig::{KICK, SNARE, bars, song};

#[test]
fn a_guest_plays_a_song_of_ten_thousand_notes_within_a_second() {
    let mut band = Band::of(&[]);
    band[0].looper.set_bars("main", bars(64)).unwrap();
    let notes = (0..10_000).map(|it| {
        format!(
            "(instrument: \"drums\", note: {}, beat: {:?})",
            30 + it % 50,
            f64::from(it) * 0.0256
        )
    });
    let insert = format!("Insert(\"main\", [{}])", Vec::from_iter(notes).join(","));
    band[0].engine.perform(insert.parse().unwrap()).unwrap();
    band[0].looper.play().unwrap();
    band.until(3.0);
    band.add(Route { jitter: 0.03, ..Route::of(0.3) });
    band.until(5.0);
    let first = band[1].starts().next().unwrap().0 - 3.0;
    println!("the first note is heard after {first:.3} s and {} bytes", band[1].traffic[0].1);
    assert!(first < 1.0 && band[1].music() == band[0].music());
    assert!(
        band[1].starts().take_while(|it| it.0 < 3.0 + first + 0.01).count() < 3,
        "earlier notes are not played"
    );
}

#[test]
fn a_take_that_is_cut_off_is_kept_and_arrives_on_the_guests_return() {
    let mut band = Band::of(&[0.1, 0.1]);
    band[1].looper.record(When::Now).unwrap();
    band.run(0.5);
    band[1].drums.strike(KICK, 1.0).unwrap();
    let _held = band[1].keys.press(60, 1.0).unwrap();
    band.run(1.2);
    band.set_cut(1, true);
    band[1].drums.strike(SNARE, 1.0).unwrap();
    band.record(2, &[(0.5, 42)]);
    band.run(4.0);
    assert_eq!(band[0].session.players().len(), 2);
    assert_eq!((band[0].engine.stats().notes, band[0].recorded()), (0, vec![vec![42]]));
    assert_eq!(band[1].looper.state(), TransportState::Playing);
    band.set_cut(1, false);
    band.settle();
    assert_eq!(band[2].recorded(), [vec![KICK, 60, SNARE], vec![42]]);
    assert_eq!(&*band[1].session.player().unwrap().name, "first");
}

#[test]
fn when_the_host_goes_each_guest_plays_on_and_any_can_host() {
    let mut band = Band::of(&[0.1, 0.2]);
    let id = band.record(0, &[(0.25, KICK)]);
    band.settle();
    band[0].session.leave();
    band.run(4.0);
    assert_eq!(
        band[1].session_events.last(),
        Some(&SessionEvent::Dropped(peer(0), Departure::Left))
    );
    band.record(1, &[(0.5, SNARE)]);
    band[2].session.take_over().unwrap();
    band[1].session.rejoin(peer(2));
    band.settle();
    band.run(4.0);
    assert_eq!(band[2].recorded(), [[KICK], [SNARE]]);
    for it in band.all() {
        let replays = it.replays(id);
        assert!(
            replays.len() > 5 && replays.windows(2).all(|it| (it[1] - it[0] - 2.0).abs() < 0.002),
            "{replays:?}"
        );
    }
    assert!(worst_gap(&band[1].replays(id), &band[2].replays(id)) < 0.001);
}

#[test]
fn the_guests_follow_when_the_host_opens_another_song_and_cannot_open_one_themselves() {
    let mut band = Band::of(&[0.1]);
    let other = || song(90.0, &[r#""drums": [(1.0, 38, 1.0)]"#]);
    assert!(matches!(band[1].looper.open(other()), Err(Error::NotForAGuest(_))));
    band.record(1, &[(0.5, KICK)]);
    band.settle();
    band[0].looper.open(other()).unwrap();
    band.settle();
    assert_eq!(
        (band[1].recorded(), band[1].session.state()),
        (vec![vec![SNARE]], SessionState::Joined)
    );
    band[0].looper.undo().unwrap();
    band.settle();
    assert_eq!(band[1].recorded(), [[KICK]]);
}

#[test]
fn a_guests_own_unsaved_song_comes_back_with_undo_once_it_has_left() {
    let mut band = Band::of(&[]);
    band.add(Route::of(0.1));
    band[1]
        .engine
        .perform(
            "Insert(\"main\", [(instrument: \"drums\", note: 38, beat: 0.0)])".parse().unwrap(),
        )
        .unwrap();
    band.settle();
    assert!(band[1].recorded().is_empty());
    band[1].session.leave();
    band[1].looper.undo().unwrap();
    assert_eq!(band[1].recorded(), [[SNARE]]);
}

#[test]
fn sixteen_guests_have_names_of_their_own_and_the_next_is_told_that_the_loop_is_full() {
    let mut band = Band::of(&[0.05; MAX_GUESTS]);
    let names = std::collections::BTreeSet::from_iter(
        band[16].session.players().into_iter().map(|it| it.name),
    );
    assert_eq!(names.len(), 17);
    let late = band.add(Route::of(0.05));
    band.run(0.5);
    assert_eq!(band[late].session_events, [SessionEvent::Dropped(peer(0), Departure::Full)]);
}

#[test]
fn a_name_must_be_printable_and_an_engine_has_one_session() {
    let offline = Offline::new(Default::default()).unwrap();
    for name in ["", " ", "a\x1b[2J", &"a".repeat(65)] {
        assert_eq!(Session::host(offline.engine(), name).err(), Some(Error::PlayerName));
    }
    let first = Session::host(offline.engine(), "Zoë").unwrap();
    assert_eq!(Session::host(offline.engine(), "again").err(), Some(Error::AlreadyShared));
    drop(first);
    Session::join(offline.engine(), "again", peer(0)).unwrap();
}

#[test]
fn a_hosts_last_change_arrives_although_its_goodbye_is_right_behind() {
    let mut band = Band::of(&[0.1]);
    band[0].looper.set_tempo(crate::rig::bpm(77.0)).unwrap();
    let mut last = band[0].session.poll();
    assert!(!band[0].session.is_settled());
    band[0].session.leave();
    last.extend(band[0].session.poll());
    band[0].is_cut = true;
    // The messages that were on their way come first.
    band.run(0.1);
    last.iter().for_each(|(_, message)| band[1].session.receive(peer(0), message));
    band[1].session.disconnect(peer(0));
    assert_eq!(band[1].looper.tempo().get(), 77.0);
}

#[test]
fn the_start_of_a_take_is_not_heard_on_after_its_player_has_reconnected_and_undone_it() {
    let mut band = Band::of(&[0.1, 0.1]);
    let id = band[1].looper.record(When::Now).unwrap();
    band.run(0.5);
    band[1].drums.strike(KICK, 1.0).unwrap();
    band.run(1.3);
    band.set_cut(1, true);
    band.run(1.0);
    band[1].looper.undo().unwrap();
    band.set_cut(1, false);
    band[1].session.rejoin(peer(0));
    band.run(5.0);
    assert_eq!(band[2].replays(id).len(), 1);
}

#[test]
fn a_name_is_free_once_its_guest_has_said_goodbye_but_not_while_they_are_cut_off() {
    let mut band = Band::of(&[0.02, 0.04, 0.06, 0.08]);
    let name = |band: &Band, index: usize| band[index].session.player().unwrap().name.to_string();
    band[4].session.leave();
    band.run(0.2);
    band.add(Route::default());
    band.run(0.2);
    band.set_cut(5, true);
    band[0].session.disconnect(peer(5));
    band.add(Route::default());
    band.run(0.2);
    band[4].session.rejoin(peer(0));
    band.settle();
    assert_eq!([5, 6, 4].map(|it| name(&band, it)), ["another", "another 2", "another 3"]);
}
