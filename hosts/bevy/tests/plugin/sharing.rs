//! Two games that share a loop.

use loopwood_bevy::{
    InstrumentHandle, NoteHeard, PeerMessage, SessionChanged, SharedLoop,
    loop_audio::{
        When,
        share::{PeerId, Session, SessionEvent, SessionState},
    },
};

use crate::{Game, Seen};

const IDS: [PeerId; 2] = [PeerId(0), PeerId(1)];

fn run(games: &mut [Game; 2], frames: usize) {
    for from in (0..2).cycle().take(2 * frames) {
        games[from].run(1);
        for it in std::mem::take(&mut games[from].world().resource_mut::<Seen<PeerMessage>>().0) {
            let to = &mut games[it.peer.0 as usize];
            to.world().resource::<SharedLoop>().receive(IDS[from], &it.bytes);
        }
    }
}

#[test]
fn a_guests_stroke_is_heard_on_the_hosts_entity_and_its_take_arrives() {
    let mut games = [Game::new(), Game::new()];
    let kits = games.each_mut().map(|game| game.spawn_builtin("kit"));
    let host = Session::host(&games[0].engine(), "host").unwrap();
    let guest = Session::join(&games[1].engine(), "guest", IDS[0]).unwrap();
    for (game, session) in games.iter_mut().zip([&host, &guest]) {
        game.world().insert_resource(SharedLoop(session.clone()));
        game.watch::<PeerMessage>();
        game.watch::<SessionChanged>();
        game.watch::<NoteHeard>();
    }
    run(&mut games, 30);
    assert_eq!(guest.state(), SessionState::Joined);
    let player = guest.player().unwrap();
    assert_eq!(
        games[0].seen::<SessionChanged>(),
        [SessionChanged(SessionEvent::Joined(player.clone()))]
    );

    games[1].engine().looper().record(When::Now).unwrap();
    run(&mut games, 20);
    games[1].world().get::<InstrumentHandle>(kits[1]).unwrap().strike("snare", 1.0).unwrap();
    run(&mut games, 20);
    let heard = &games[0].seen::<NoteHeard>()[0];
    assert_eq!((heard.entity, heard.note.player), (kits[0], Some(player.number)));

    games[1].engine().looper().finish_take().unwrap();
    run(&mut games, 40);
    let song = games[0].engine().looper().song();
    assert_eq!(
        Vec::from_iter(song.recordings().map(|it| (&*it.author, it.note_count()))),
        [("guest", 1)]
    );
}
