use std::time::{Duration, Instant};

use bevy_app::PreUpdate;
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use loopwood_bevy::{
    Button, Depth, DrawnTip, InstrumentHandle, Key, LoopwoodSystems, MixerRenderer, NoteHeard, Pad,
    Playback, PoseTime, Press, Release, SectionHeard, Stick, TickHeard, Touched,
    loop_audio::{
        Action, Bars, When,
        hands::{Face, TouchKind},
    },
};

use crate::{Game, logged, peaks};

#[derive(Component, Default)]
struct Starts(usize);

fn count_starts(heard: On<NoteHeard>, mut counts: Query<&mut Starts>) {
    counts.get_mut(heard.entity).unwrap().0 += usize::from(heard.note.is_start());
}

#[test]
fn one_stick_presses_record_and_the_others_stroke_comes_round_on_its_own_instrument() {
    let mut game = Game::new();
    game.watch::<NoteHeard>();
    game.watch::<Touched>();
    let [kit, keys] = ["kit", "triangle"].map(|name| game.spawn_builtin(name));
    for instrument in [kit, keys] {
        game.world().entity_mut(instrument).insert(Starts::default()).observe(count_starts);
    }
    let stand = game.spawn(Transform::from_xyz(2.0, 1.0, 0.0));
    let pad = game.spawn((Pad::new(kit, "snare", Face::disc(0.2)), ChildOf(stand)));
    let record = Button::new(Face::disc(0.05)).performing(Action::Record(When::NextCycle.into()));
    let button = game.spawn(record);
    let left = game.spawn((Stick, Transform::from_xyz(0.0, 0.055, 0.0)));
    let right = game.spawn((Stick, Transform::from_xyz(2.0, 1.505, 0.0)));

    game.lower(left, 7);
    game.lower(right, 53);
    assert!((game.world().get::<DrawnTip>(right).unwrap().0.y - 1.0).abs() < 1e-4);
    game.run(350);
    assert_eq!(peaks(&game.run(30)), [0.0; 2]);
    assert!(peaks(&game.run(40))[0] > 0.05);

    let touches = game.seen::<Touched>().iter().map(|it| (it.entity, it.stick));
    assert_eq!(touches.collect::<Vec<_>>(), [(button, Some(left)), (pad, Some(right))]);
    let starts = game.seen::<NoteHeard>().iter().map(|it| &it.note).filter(|it| it.is_start());
    let [live, again] = starts.collect::<Vec<_>>()[..] else { panic!("not two notes") };
    assert!(live.recording.is_none() && again.recording.is_some());
    // The stick met the pad halfway between two frames, and the note is replayed from that time.
    assert!((live.frame.0 + 192_000 - 240).abs_diff(again.frame.0) <= 64, "{live:?} {again:?}");
    assert_eq!([kit, keys].map(|it| game.world().get::<Starts>(it).unwrap().0), [2, 0]);
}

#[test]
fn a_pad_that_is_moved_or_turned_over_is_struck_where_it_now_is() {
    for (turn, strikes) in [(0.0, 1), (std::f32::consts::PI, 0)] {
        let mut game = Game::new();
        game.watch::<Touched>();
        let kit = game.spawn_builtin("kit");
        let pad = game.spawn(Pad::new(kit, "kick", Face::disc(0.2)));
        game.run(2);
        let mut transform = game.world().get_mut::<Transform>(pad).unwrap();
        transform.translation.x = 3.0;
        transform.rotate_z(turn);
        game.run(2);
        let stick = game.spawn((Stick, Transform::from_xyz(3.0, 0.055, 0.0)));
        game.lower(stick, 10);
        assert_eq!(game.seen::<Touched>().len(), strikes);
    }
}

#[test]
fn a_touch_whose_action_is_refused_is_raised_and_logged() {
    let mut game = Game::new();
    game.watch::<Touched>();
    let switch = Action::Switch("no such section".into());
    let button = game.spawn(Button::new(Face::disc(0.05)).performing(switch));
    let stick = game.spawn((Stick, Transform::from_xyz(0.0, 0.055, 0.0)));
    game.lower(stick, 7);
    assert_eq!(game.seen::<Touched>().len(), 1);
    assert_eq!(logged::count(&[&format!("{button}: "), "no such section"]), 1);
}

#[test]
fn ticks_and_sections_are_raised_when_they_are_heard_not_when_they_are_rendered() {
    let mut game = Game::new();
    game.watch::<TickHeard>();
    game.watch::<SectionHeard>();
    let (engine, looper) = (game.engine(), game.engine().looper());
    engine.set_latency(Some(10 * crate::FRAME)).unwrap();
    looper.add_section("chorus", Bars::new(1).unwrap()).unwrap();
    looper.play().unwrap();
    game.run(58);
    assert_eq!(game.seen::<TickHeard>(), [TickHeard { bar: 0, beat: 0 }]);
    game.run(4);
    assert_eq!(game.seen::<TickHeard>()[1], TickHeard { bar: 0, beat: 1 });

    looper.switch_to("chorus", When::NextCycle).unwrap();
    game.run(346);
    assert!(game.seen::<SectionHeard>().is_empty());
    game.run(4);
    assert_eq!(game.seen::<SectionHeard>(), [SectionHeard { name: "chorus".into() }]);
}

#[test]
fn events_are_raised_in_the_frame_that_is_shown_as_they_are_heard() {
    #[derive(Resource)]
    struct Shown(Instant);

    let mut game = Game::with(AssetPlugin::default(), Playback::Mixer);
    let show = |shown: Res<Shown>, mut time: ResMut<PoseTime>| time.0 = Some(shown.0);
    game.0.add_systems(PreUpdate, show.before(LoopwoodSystems::Hear));
    game.watch::<TickHeard>();
    game.engine().looper().play().unwrap();
    // The output's clock runs an hour ahead, so the real time plays no part.
    let rendered = Instant::now() + Duration::from_secs(3600);
    let mut renderer = game.world().resource_mut::<MixerRenderer>().take().unwrap();
    renderer.render_timed(&mut [0.0; 1024], rendered, Duration::from_millis(40));

    for (milliseconds, ticks) in [(30, 0), (50, 1)] {
        game.world().insert_resource(Shown(rendered + Duration::from_millis(milliseconds)));
        game.0.update();
        assert_eq!(game.seen::<TickHeard>().len(), ticks);
    }
}

#[test]
fn a_press_holds_a_key_until_its_release() {
    let mut game = Game::new();
    game.watch::<Touched>();
    let keys = game.spawn_builtin("triangle");
    let entity = game.spawn(Key::new(keys, "C4", Face::rectangle(0.02, 0.1)));
    game.run(1);
    let state = |game: &mut Game| {
        game.run(2);
        (game.engine().stats().notes, game.world().get::<Depth>(entity).unwrap().0)
    };
    game.world().trigger(Press { entity, velocity: 0.5 });
    game.world().trigger(Press { entity, velocity: 0.5 });
    assert_eq!(state(&mut game), (1, 0.01));
    game.world().trigger(Release { entity });
    assert_eq!(state(&mut game), (0, 0.0));
    let kinds: Vec<_> = game.seen::<Touched>().iter().map(|it| it.kind).collect();
    assert!(matches!(kinds[..], [TouchKind::Press { .. }, TouchKind::Release]));
}

#[test]
fn the_games_own_mixer_gets_the_renderer_and_presets_load_beside_the_frames() {
    let mut game = Game::with(AssetPlugin::default(), Playback::Mixer);
    let mut renderer = game.world().resource_mut::<MixerRenderer>().take().unwrap();
    let kit = game.spawn_builtin("kit");
    game.run_until(|game| game.world().get::<InstrumentHandle>(kit).is_some());
    game.world().get::<InstrumentHandle>(kit).unwrap().strike("kick", 1.0).unwrap();
    let mut audio = [0.0; 4096];
    renderer.render(&mut audio);
    assert!(peaks(&audio)[0] > 0.05);
}
