//! Checks on a simulated sound card that recording and events follow what the player hears.

use std::time::Duration;

use loop_audio::{Action, Config, Engine, Instrument, Looper, RecordingId, TakePlan, When};
use loopwood_tests::{Device, Random};

use crate::rig::*;

const SIXTEENTH: f64 = 6000.0;

/// A game at 72 frames a second, each up to 3 ms early or late.
struct Game {
    engine: Engine,
    looper: Looper,
    drums: Instrument,
    device: Device,
    frame: u32,
    random: Random,
}

impl Game {
    /// Creates a game whose loop plays from frame 0, at 120 BPM.
    fn new(callback: usize, latency: f64, recordings: &[&str]) -> Self {
        let (engine, renderer) = Engine::new(Config::default()).unwrap();
        let (drums, looper) = (engine.add_instrument(drums()).unwrap(), engine.looper());
        engine.add_instrument(keys()).unwrap();
        looper.open(song(120.0, recordings)).unwrap();
        looper.play().unwrap();
        let device = Device::new(renderer, callback, latency);
        Self { engine, looper, drums, device, frame: 0, random: Random(7) }
    }

    /// Runs to the next game frame and returns its time.
    fn next_frame(&mut self) -> f64 {
        self.frame += 1;
        let time = f64::from(self.frame) / 72.0 + 0.006 * (self.random.fraction() - 0.5);
        self.device.run_until(time);
        time
    }

    /// Runs to the first game frame after `time`, which is when a game would learn of something
    /// that happened then. Returns `time` as an `Instant`.
    fn notice(&mut self, time: f64) -> std::time::Instant {
        while self.next_frame() < time {}
        self.device.instant(time)
    }

    fn perform(&mut self, time: f64, action: Action) {
        let time = self.notice(time);
        self.engine.perform_at(action, time).unwrap();
    }

    /// Strikes `late` seconds after the player hears `frame`.
    fn strike(&mut self, frame: f64, late: f64) {
        let time = self.notice(self.device.time_heard(frame) + late);
        self.drums.strike_at(KICK, 1.0, time).unwrap();
    }

    /// Returns the greatest distance of the recorded notes from consecutive sixteenths, in ms.
    fn worst_error(&mut self, notes: usize) -> f64 {
        (0..72).for_each(|_| _ = self.next_frame());
        let song = self.looper.song();
        let recorded = song.recordings().last().unwrap().notes();
        assert_eq!(recorded.len(), notes);
        let errors =
            (0..).zip(recorded).map(|(step, note)| note.at.quarters() - f64::from(step) / 4.0);
        errors.fold(0.0, |worst: f64, beats| worst.max(beats.abs() * 500.0))
    }
}

#[test]
fn a_player_who_hits_what_they_hear_is_recorded_within_a_millisecond() {
    let mut worst: f64 = 0.0;
    for latency in [0.005, 0.04, 0.2] {
        for callback in [64, 441, 2048] {
            for (drift, reported) in [(1e-4, true), (-1e-4, true), (1e-4, false), (-1e-4, false)] {
                let mut game = Game::new(callback, latency, &[]);
                (game.device.drift, game.device.reports_latency) = (drift, reported);
                if !reported {
                    game.engine.set_latency(Some(Duration::from_secs_f64(latency))).unwrap();
                }
                // By the take's end, the clocks are over 3 ms apart.
                game.looper.set_bars("main", bars(8)).unwrap();
                game.perform(10.0, Action::Record(When::NextCycle.into()));
                (128..256).for_each(|step| game.strike(f64::from(step) * SIXTEENTH, 0.0));
                worst = worst.max(game.worst_error(128));
            }
        }
    }
    println!("worst error: {worst:.3} ms");
    assert!(worst < 1.0, "{worst} ms");
}

#[test]
fn record_pressed_just_before_the_heard_downbeat_takes_that_cycle() {
    let mut game = Game::new(256, 0.2, &[]);
    game.perform(game.device.time_heard(95_000.0), Action::Record(When::NextCycle.into()));
    (16..32).for_each(|step| game.strike(f64::from(step) * SIXTEENTH, 0.0));
    assert!(game.worst_error(16) < 1.0);
}

#[test]
fn a_free_take_is_as_long_as_the_player_made_it_whatever_the_latency() {
    let mut game = Game::new(1024, 0.15, &[]);
    game.perform(
        2.5,
        Action::Record(TakePlan { free: true, on_first_note: true, ..TakePlan::default() }),
    );
    (0..16).for_each(|step| game.strike(150_000.0 + f64::from(step) * 7200.0, 0.0));
    game.perform(game.device.time_heard(150_000.0 + 16.0 * 7200.0), Action::FinishTake);
    assert!(game.worst_error(16) < 1.0);
    assert_near(game.looper.song().tempo.get(), 100.0, 0.03);
}

#[test]
fn taps_to_the_click_give_the_offset_that_puts_a_late_player_on_the_grid() {
    let mut game = Game::new(256, 0.03, &[]);
    let mut offset = None;
    for (beat, wobble) in (1..).zip([0.002, -0.003, 0.09, 0.0, 0.003, -0.002, -0.05, 0.0]) {
        let tap = game.notice(game.device.time_heard(f64::from(beat) * 24_000.0) + 0.035 + wobble);
        offset = game.engine.calibrate(tap);
        assert_eq!(offset.is_some(), beat >= 4);
    }
    assert_near(offset.unwrap(), 0.035, 3e-4);
    game.perform(5.0, Action::Record(When::NextCycle.into()));
    (48..64).for_each(|step| game.strike(f64::from(step) * SIXTEENTH, 0.035));
    assert!(game.worst_error(16) < 1.0);
}

#[test]
fn each_instruments_player_can_have_their_own_offset() {
    let mut rig = Rig::new();
    rig.engine.set_latency(Some(Duration::from_millis(100))).unwrap();
    rig.engine.set_player_offset(0.05).unwrap();
    rig.keys.set_player_offset(Some(-0.05)).unwrap();
    rig.looper.record(When::NextCycle).unwrap();
    rig.strike(0.65, KICK);
    rig.hold(1.05, 1.55, 60);
    assert_eq!(rig.until(3.0).recorded(), [[(1.0, KICK, 0.0), (2.0, 60, 1.0)]]);
}

#[test]
fn an_early_player_is_recorded_later_than_they_sound() {
    let mut rig = Rig::new();
    rig.engine.set_player_offset(-0.04).unwrap();
    rig.looper.record(When::NextCycle).unwrap();
    rig.strike(0.46, KICK);
    assert_eq!(rig.until(3.0).onsets(), [22_080, 120_000]);
}

#[test]
fn t_can_be_asked_for_a_display_time_beyond_what_is_rendered() {
    let mut game = Game::new(64, 0.005, &[]);
    game.device.run_until(1.0);
    assert_near(game.looper.t_at(game.device.instant(1.045)), 0.52, 1e-4);
}

#[test]
fn steady_latency_trades_a_fixed_delay_for_the_jitter() {
    let spread = |margin| {
        let mut game = Game::new(1024, 0.03, &[]);
        game.engine.set_steady_latency(margin).unwrap();
        let played: Vec<f64> = (0..100).map(|hit| 96_000.0 + f64::from(hit) * 4567.0).collect();
        played.iter().for_each(|&frame| game.strike(frame, 0.0));
        game.notice(13.0);
        let sounded = onsets(&game.device.audio);
        assert_eq!(sounded.len(), played.len());
        let delays =
            || sounded.iter().zip(&played).map(|(&out, played)| (out as f64 - played) / 48.0);
        delays().fold(0.0, f64::max) - delays().fold(f64::MAX, f64::min)
    };
    let (prompt, steady) = (spread(None), spread(Some(Duration::from_millis(21))));
    println!("spread of the delay: {prompt:.2} ms, and {steady:.2} ms when steady");
    assert!(prompt > 20.0 && steady < 0.3);
}

#[test]
fn t_on_each_game_frame_is_what_the_player_hears() {
    let mut game = Game::new(2048, 0.1, &[]);
    game.device.drift = 1e-4;
    game.notice(2.0);
    for _ in 0..2000 {
        let now = game.next_frame();
        let audible = (now - 0.1) / 1.0001 / 2.0;
        let error =
            (game.looper.t_at(game.device.instant(now)) - audible + 0.5).rem_euclid(1.0) - 0.5;
        assert_near(error * 2000.0, 0.0, 0.6);
    }
}

#[test]
fn t_keeps_moving_until_a_stop_is_heard() {
    let mut game = Game::new(256, 0.2, &[]);
    game.perform(1.0, Action::Stop);
    let soon = game.notice(1.1);
    assert_near(game.looper.t_at(soon), 0.45, 1e-3);
    let later = game.notice(1.25);
    assert_eq!(game.looper.t_at(later), 0.0);
}

#[test]
fn events_say_when_they_are_heard_and_can_wait_for_that_moment() {
    let mut game = Game::new(512, 0.12, &[r#""drums": [(0.3, 36, 1), (2.7, 38, 1)]"#]);
    let (mut events, mut last, mut count) = (game.drums.events(), 0.0, 0);
    while last < 9.0 {
        let now = game.next_frame();
        for note in events.drain_heard_by(game.device.instant(now)) {
            let heard = game.device.time_heard(note.frame.0 as f64);
            assert!(last - 1e-3 < heard && heard < now + 1e-3, "{heard} is not in {last}..{now}");
            let said = note.heard_at.unwrap() - game.device.instant(0.0);
            assert_near(said.as_secs_f64(), heard, 5e-4);
            count += 1;
        }
        last = now;
    }
    assert_eq!(count, 2 * 9);
}

#[test]
fn upcoming_notes_are_the_ones_that_come() {
    let mut game = Game::new(512, 0.1, &[r#""drums": [(0, 36, 1), (1.5, 36, 1), (3.75, 38, 1)]"#]);
    game.looper.copy_section("main", "other").unwrap();
    game.looper
        .set_quantize(RecordingId(2), Some("1/4".parse::<loop_audio::Grid>().unwrap().into()))
        .unwrap();
    game.looper.record(When::NextCycle).unwrap();
    let mut events = game.drums.events();
    game.strike(2400.0, 0.0);
    game.notice(0.5);

    // Each of these falls within the look-ahead of some call: the take's first repeat, and a queued
    // switch, tempo and mute.
    let mut answers = vec![];
    for second in 1..10 {
        while game.next_frame() < f64::from(second) {
            let now = f64::from(game.frame) / 72.0;
            answers.push((
                now,
                game.looper.upcoming_at(game.device.instant(now), Duration::from_millis(300)),
            ));
        }
        match second {
            3 => game.looper.switch_to("other", When::NextCycle).unwrap(),
            5 => game.looper.queue(When::NextCycle, Action::Tempo(bpm(60.0))).unwrap(),
            7 => game.looper.queue(When::NextBeat, Action::Mute(RecordingId(2), true)).unwrap(),
            _ => {}
        }
    }
    game.notice(11.0);
    let came: Vec<_> =
        events.drain().filter(|it| it.is_start() && it.recording.is_some()).collect();
    assert!(answers.iter().filter(|(_, notes)| !notes.is_empty()).count() > 100);
    for (now, notes) in answers {
        let ahead = |frame: u64| game.device.time_heard(frame as f64) - now;
        let clear_of_the_edges = |(frame, _): &(u64, u8)| (0.001..0.299).contains(&ahead(*frame));
        let listed = |notes: &[loop_audio::NoteEvent]| {
            notes
                .iter()
                .map(|it| (it.frame.0, it.key.get()))
                .filter(clear_of_the_edges)
                .collect::<Vec<_>>()
        };
        assert_eq!(listed(&notes), listed(&came), "at {now}");
    }
}

#[test]
fn strokes_stamped_with_a_headsets_predicted_time_are_recorded_at_that_time() {
    let on_first_note = TakePlan { on_first_note: true, ..When::Now.into() };
    let free = TakePlan { free: true, ..on_first_note };
    for (plan, lead) in [(on_first_note, 0.038), (on_first_note, 0.2), (free, 0.05)] {
        let mut game = Game::new(256, 0.01, &[]);
        game.perform(0.1, Action::Stop);
        game.perform(0.2, Action::Record(plan));
        // The game learns of each stroke on the first frame whose predicted time is past it.
        for step in 0..=16 {
            let time = 1.0 + 0.125 * f64::from(step);
            game.notice(time - lead);
            let time = game.device.instant(time);
            match step {
                16 => game.engine.perform_at(Action::FinishTake, time).unwrap(),
                _ => game.drums.strike_at(KICK, 1.0, time).unwrap(),
            }
        }
        assert!(game.worst_error(16) < 1.0, "{plan:?} at {lead}");
        assert_near(game.looper.song().tempo.get(), 120.0, 0.1);
    }
}
