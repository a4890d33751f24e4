use loop_audio::{Config, Engine, Event, MachineEvent, TransportState};

use crate::rig::*;

const THREE_HITS: &str = r#""drums": [(0.0, 36, 1.0), (1.3333333, 38, 1.0), (3.9, 42, 1.0)]"#;
const BEATS: [f64; 3] = [0.0, 4.0 / 3.0, 3.9];

#[test]
fn every_pass_sounds_every_note_within_a_frame_at_any_tempo_and_rate() {
    for (tempo, rate) in [(97.31, 48_000), (130.0, 44_100), (999.0, 96_000), (20.0, 8000)] {
        let mut rig = Rig::with(Config { rate, ..Config::default() });
        rig.looper.open(song(tempo, &[THREE_HITS])).unwrap();
        rig.looper.play().unwrap();
        let beat = 60.0 / tempo;
        rig.until(19.99 * beat);

        let exact = (0..5).flat_map(|pass| BEATS.map(|at| (f64::from(pass) * 4.0 + at) * beat));
        let exact: Vec<f64> = exact.map(|seconds| seconds * f64::from(rate)).collect();
        let starts: Vec<_> = rig.notes.iter().filter(|note| note.is_start()).collect();
        assert_eq!(starts.len(), exact.len(), "{tempo} BPM at {rate} Hz");
        for (start, exact) in starts.iter().zip(exact) {
            assert_near(start.frame.0 as f64, exact, 0.501);
            let first_sound = 2 * start.frame.0 as usize;
            assert_ne!(rig.audio[first_sound], 0.0);
            assert!(first_sound == 0 || rig.audio[first_sound - 2] == 0.0);
        }
    }
}

#[test]
fn the_slowest_tempo_is_exact_too() {
    let mut rig = Rig::new();
    rig.until(0.013)
        .looper
        .open(song(1.0, &[r#""drums": [(0.0, 36, 1.0), (0.125, 36, 1.0)]"#]))
        .unwrap();
    rig.looper.play().unwrap();
    assert_eq!(rig.until(8.0).onsets(), [624, 624 + 360_000]);
}

fn after_a_day_notes_are_within_a_frame(rate: u32) {
    let (engine, mut renderer) = Engine::new(Config { rate, ..Config::default() }).unwrap();
    engine.add_instrument(drums()).unwrap();
    engine.add_instrument(keys()).unwrap();
    let mut events = engine.events();
    engine.looper().open(song(130.0, &[THREE_HITS])).unwrap();
    engine.looper().play().unwrap();

    let frames_per_beat = f64::from(rate) * 60.0 / 130.0;
    let mut buffer = vec![0.0; 2 * rate as usize];
    let (mut notes, mut ticks) = (0, 0);
    for second in 0..24 * 3600 {
        assert_no_alloc::assert_no_alloc(|| renderer.render(&mut buffer));
        for event in events.drain() {
            match event {
                Event::Note(note) if note.is_start() => {
                    let beat = (notes / 3 * 4) as f64 + BEATS[notes % 3];
                    assert_near(note.frame.0 as f64, beat * frames_per_beat, 0.501);
                    let in_buffer = (note.frame.0 - second * u64::from(rate)) as usize;
                    assert!(buffer.get(2 * in_buffer).is_none_or(|&sample| sample > 0.1));
                    notes += 1;
                }
                Event::Looper(event) if matches!(event.kind, MachineEvent::Tick { .. }) => {
                    assert_near(event.frame.0 as f64, f64::from(ticks) * frames_per_beat, 0.501);
                    ticks += 1;
                }
                _ => {}
            }
        }
    }
    assert_eq!((notes, ticks), (130 * 60 * 24 / 4 * 3, 130 * 60 * 24));
}

#[test]
fn after_a_day_at_44100_notes_are_within_a_frame() {
    after_a_day_notes_are_within_a_frame(44_100);
}

#[test]
fn after_a_day_at_48000_notes_are_within_a_frame() {
    after_a_day_notes_are_within_a_frame(48_000);
}

#[test]
fn the_metronome_clicks_on_each_beat_and_accents_the_first() {
    let mut rig = Rig::new();
    rig.looper.set_meter("3/8".parse().unwrap()).unwrap();
    rig.looper.set_metronome(true).unwrap();
    rig.looper.play().unwrap();
    rig.until(1.6);

    let clicks: Vec<&[f32]> = rig.audio.chunks(2 * 12_000).take(6).collect();
    assert!(clicks.iter().all(|click| peak(&click[..4]) > 0.0 && peak(&click[23_000..]) == 0.0));
    assert!(peak(clicks[0]) > 1.2 * peak(clicks[1]));
    assert_near(peak(clicks[3]).into(), peak(clicks[0]).into(), 1e-3);
    assert_near(peak(clicks[2]).into(), peak(clicks[1]).into(), 1e-3);
}

#[test]
fn ticks_and_cycles_come_with_the_metronome_off() {
    use MachineEvent::*;
    let mut rig = Rig::new();
    rig.looper.set_meter("2/4".parse().unwrap()).unwrap();
    rig.looper.set_bars("main", bars(2)).unwrap();
    rig.looper.play().unwrap();
    rig.until(2.2).looper.stop();
    rig.until(3.0);
    let tick = |bar, beat| Tick { bar, beat };
    let expected = [
        (0, Play),
        (0, Cycle(0)),
        (0, tick(0, 0)),
        (24_000, tick(0, 1)),
        (48_000, tick(1, 0)),
        (72_000, tick(1, 1)),
        (96_000, Cycle(1)),
        (96_000, tick(0, 0)),
        (105_600, Stop),
    ];
    assert_eq!(rig.machine_events, expected);
    assert!(rig.audio.iter().all(|&sample| sample == 0.0));
}

#[test]
fn a_tempo_change_keeps_t_and_takes_effect_at_once() {
    let mut rig = Rig::playing(&[r#""drums": [(2.0, 36, 1.0)]"#]);
    rig.until(0.5).looper.set_tempo(bpm(60.0)).unwrap();
    assert_near(rig.looper.t(), 0.25, 1e-6);
    assert_near(rig.until(1.0).looper.t(), 0.375, 1e-6);
    assert_eq!(rig.until(6.0).replays(), [1.5, 5.5]);
}

#[test]
fn setting_the_same_tempo_changes_nothing() {
    let render = |nudges: u32| {
        let mut rig = Rig::playing(&[THREE_HITS]);
        for nudge in 0..nudges {
            rig.until(f64::from(nudge) * 0.00731).looper.set_tempo(bpm(120.0)).unwrap();
        }
        rig.until(4.0);
        (rig.audio, rig.machine_events, rig.looper.can_undo())
    };
    assert!(render(500) == render(0));
}

#[test]
fn stop_then_play_starts_over_with_no_phantom_note() {
    let mut rig = Rig::playing(&[THREE_HITS]);
    rig.until(0.5).looper.stop();
    assert_eq!((rig.until(3.0).looper.t(), rig.looper.state()), (0.0, TransportState::Stopped));
    rig.looper.play().unwrap();
    assert_eq!(rig.until(4.0).replays(), [0.0, 3.0, 3.6667]);
}

#[test]
fn pause_keeps_the_place_and_a_note_on_it_sounds_once() {
    let mut rig = Rig::playing(&[r#""drums": [(1.0, 36, 1.0), (2.0, 36, 1.0)]"#]);
    rig.until(0.5).looper.pause();
    assert_near(rig.until(7.0).looper.t(), 0.25, 1e-4);
    rig.looper.play().unwrap();
    assert_eq!(rig.until(8.0).replays(), [7.0, 7.5]);
}

#[test]
fn a_song_has_the_same_pitch_and_speed_at_every_rate() {
    for rate in [22_050, 44_100, 48_000, 192_000] {
        let mut rig = Rig::with(Config { rate, ..Config::default() });
        rig.looper.open(song(120.0, &[r#""keys": [(1.0, "E5", 1.0, 2.0)]"#])).unwrap();
        rig.looper.play().unwrap();
        let left: Vec<f32> = rig.until(2.0).audio.iter().step_by(2).copied().collect();
        let rate = f64::from(rate);
        let first = left.iter().position(|&sample| sample != 0.0).unwrap();
        let last = left.iter().rposition(|&sample| sample != 0.0).unwrap();
        assert_near(first as f64 / rate, 0.5, 1e-4);
        assert_near(last as f64 / rate, 1.51, 1e-3);
        // Over a window of one second, the measured level falls by 1% if the pitch is off by a
        // fifth of a hertz, which is half a cent.
        assert_near(amplitude(&left[first..][..rate as usize], hertz(76) / rate), KEY_LEVEL, 1e-3);
    }
}

#[test]
fn t_is_readable_from_another_thread() {
    let mut rig = Rig::playing(&[]);
    let looper = rig.until(3.0).looper.clone();
    let (t, rendered) =
        std::thread::spawn(move || (looper.t(), looper.rendered_t())).join().unwrap();
    assert_near(t, 0.5, 1e-6);
    assert_near(rendered, 0.5, 1e-6);
}
