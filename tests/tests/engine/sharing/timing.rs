//! How closely the players' beats agree, and how much they send.

use loop_audio::{Config, When};

use super::band::{Band, Route, worst_gap};
use crate::rig::{KICK, SNARE};

/// Returns a playing band whose three guests have round trips of 20, 160 and 300 ms. Each guest's
/// clock and sound card are 100 ppm from the host's, either way.
fn band(seed: u64, jitter: f64) -> Band {
    let mut band = Band::with(seed, Config { rate: 16_000, voices: 16, ..Config::default() });
    band[0].looper.play().unwrap();
    band.run(1.0);
    for round_trip in [0.02, 0.16, 0.3] {
        let drifts = [0; 2].map(|_| if band.random.below(2) == 0 { 100e-6 } else { -100e-6 });
        band.add(Route { jitter, drifts, ..Route::of(round_trip) });
    }
    band
}

/// Returns the worst gap between two musicians' beats from the true time `from` on.
fn gap(band: &Band, (one, other): (usize, usize), from: f64) -> f64 {
    let mut beats = band[one].beats();
    beats.retain(|&it| it >= from && it < band.now - 0.1);
    worst_gap(&beats, &band[other].beats())
}

/// Returns the worst gap of a guest from the host, and that between two guests.
fn gaps(band: &Band, from: f64) -> [f64; 2] {
    let worst = |pairs: [(usize, usize); 3]| {
        pairs.map(|it| gap(band, it, from)).into_iter().fold(0.0, f64::max)
    };
    [worst([(0, 1), (0, 2), (0, 3)]), worst([(1, 2), (1, 3), (2, 3)])]
}

#[test]
fn beats_agree_within_a_millisecond_after_ten_seconds() {
    for seed in 0..4 {
        // The round trip varies by 30 ms either way.
        let mut band = band(seed, 0.015);
        band.until(31.0);
        assert!(gaps(&band, 11.0).iter().all(|&it| it < 0.001), "{seed}: {:?}", gaps(&band, 11.0));
    }
}

#[test]
#[ignore = "it measures the figures in docs/performance.md, and takes minutes"]
fn figures_of_the_beats() {
    let is_whole = std::env::var_os("LOOPWOOD_FIGURES").is_some();
    for jitter in [0.015, 0.03] {
        let runs = Vec::from_iter((0..if is_whole { 100 } else { 1 }).map(|seed| {
            let mut band = band(seed, jitter);
            band.until(46.0);
            [gaps(&band, 11.0), gaps(&band, 31.0)].concat()
        }));
        for (column, what) in
            ["host, 10 s", "guests, 10 s", "host, 30 s", "guests, 30 s"].iter().enumerate()
        {
            let mut all = Vec::from_iter(runs.iter().map(|it| 1e3 * it[column]));
            all.sort_by(f64::total_cmp);
            let within = all.iter().filter(|&&it| it < 1.0).count();
            println!(
                "{jitter} {what}: median {:.2} ms, worst {:.2} ms, {within} within",
                all[all.len() / 2],
                all[all.len() - 1]
            );
        }
        let mut band = band(0, jitter);
        band.until(if is_whole { 3601.0 } else { 301.0 });
        let late = gaps(&band, 31.0);
        println!("{jitter} for the hour: {:?} from 10 s, {late:?} from 30 s", gaps(&band, 11.0));
        assert!(late.iter().all(|&it| it < 0.001));
    }
}

#[test]
fn an_uneven_route_puts_a_guest_out_by_half_the_difference() {
    let mut band = Band::of(&[]);
    band.add(Route { delays: [0.03, 0.05], ..Route::default() });
    band[0].looper.play().unwrap();
    band.until(8.0);
    assert!((gap(&band, (0, 1), 5.0) - 0.01).abs() < 0.0003, "{}", gap(&band, (0, 1), 5.0));
}

#[test]
fn a_guest_fires_every_note_once_while_it_slews_through_starts_and_changes_of_tempo() {
    let mut band = Band::of(&[0.3]);
    band[1].route.jitter = 0.03;
    let notes = Vec::from_iter((0..64).map(|it| {
        format!("(instrument: \"drums\", note: {}, beat: {:?})", 30 + it, f64::from(it) / 16.0)
    }));
    band[0]
        .engine
        .perform(format!("Insert(\"main\", [{}])", notes.join(",")).parse().unwrap())
        .unwrap();
    band.settle();
    for action in ["Play", "Tempo(150)", "Pause", "Play", "Tempo(100)"] {
        band[0].engine.perform(action.parse().unwrap()).unwrap();
        band.run(2.3);
    }
    let keys =
        |index: usize| Vec::from_iter(band[index].starts().map(|(_, it)| it.key.get()).take(250));
    assert_eq!(keys(1), Vec::from_iter((30..94).cycle().take(250)));
    assert_eq!(keys(0), keys(1));
}

#[test]
fn a_busy_drummer_sends_each_peer_under_two_kilobytes_a_second() {
    let mut band = Band::of(&[0.1, 0.1]);
    band[1].looper.record(loop_audio::TakePlan { takes: 20, ..When::Now.into() }).unwrap();
    // The clocks are compared more often at first. The command line's encryption adds 18 bytes to each
    // message, and has room for that from then on.
    for (seconds, overhead) in [(15, 0), (15, 18)] {
        let (before, began) = (Vec::from_iter(band.all().iter().map(|it| it.traffic)), band.now);
        for stroke in 0..16 * seconds {
            band[1].drums.strike([KICK, SNARE][stroke % 2], 0.8).unwrap();
            band.until(began + (stroke + 1) as f64 / 16.0);
        }
        for (index, way) in [(1, 1), (1, 0), (2, 0)] {
            let [(messages, bytes), earlier] = [band[index].traffic[way], before[index][way]];
            let (messages, bytes) =
                ((messages - earlier.0) / seconds, (bytes - earlier.1) / seconds);
            println!("{bytes} bytes a second in {messages} messages");
            assert!(bytes + overhead * messages < 2000);
        }
    }
    assert!(band[2].recorded().concat().len() >= 400);
}
