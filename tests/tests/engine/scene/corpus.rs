//! Imports and plays real `.mes` files, with a test tone in place of each sound that they name.

use std::{env, fs, path::PathBuf};

use loop_audio::{Config, note_library::import_schemes};

use crate::scene::rig::*;

const POND: u32 = 100;
const INTRO: u32 = 200;
const FIGHT: u32 = 300;
const VICTORY: u32 = 400;
const CRICKETS: u32 = 500;
const WIND: u32 = 600;
const THEME: u32 = 700;

fn rig() -> Rig {
    let corpus = PathBuf::from(env::var_os("LOOPWOOD_CORPUS").expect("LOOPWOOD_CORPUS"));
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for file in fs::read_dir(corpus.join("schemes")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let music = ["pond_loop", "fight_intro", "fight_loop", "victory", "cellar_theme"];
    for (name, hertz) in music.into_iter().zip([POND, INTRO, FIGHT, VICTORY, THEME]) {
        write_tone(&path(&format!("music/{name}.mp3")), hertz.into(), 1.0);
    }
    for (name, hertz) in [("crickets", CRICKETS), ("wind", WIND)] {
        write_tone(&path(&format!("ambient/{name}.wav")), hertz.into(), 1.0);
    }
    for name in ["frog", "owl", "bell", "drip", "rat", "door", "cups"] {
        write_tone(&path(&format!("ambient/{name}.wav")), 3000.0, 0.02);
    }
    let draft = import_schemes(path("schemeindex.mes"), path("schemelist.mes"), path("bank.ron"));
    fs::write(path("bank.ron"), draft.unwrap().text).unwrap();
    Rig::load(Config::default(), folder)
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS"]
fn over_days_each_line_keeps_its_count_hours_volume_and_balance() {
    const DAYS: usize = 3;
    const HOUR_SECONDS: f64 = 100.0;
    let (full, centre, scattered) = ((100.0, 100.0), (50.0, 50.0), [(50.0, 100.0), (25.0, 75.0)]);
    let hours = |first: u8, count: u8| (first..first + count).map(|it| it % 24).collect::<Vec<_>>();
    let lines = [
        ("Pond by day", 1, 40.0, hours(6, 12), [(10.0, 50.0), (30.0, 70.0)]),
        ("Pond by day", 2, 5.0, hours(19, 6), [(50.0, 100.0), (0.0, 100.0)]),
        ("Pond by day", 4, 50.0, hours(12, 1), [full, centre]),
        ("Cellar", 0, 5.0, hours(0, 24), scattered),
        ("Cellar", 1, 50.0, hours(5, 20), scattered),
        ("Cellar", 2, 50.0, hours(0, 24), [full, centre]),
        ("Café terrace", 0, 100.0, hours(0, 24), [full, centre]),
        ("Café terrace", 1, 20.0, hours(0, 24), [full, centre]),
    ];
    let (mut rig, mut events) = (rig(), vec![]);
    for pair in [&[1, 2][..], &[4]] {
        rig.scene.set_schemes(pair.iter().copied()).unwrap();
        for hour in (0..24).cycle().take(24 * DAYS) {
            rig.scene.set_hour(hour).unwrap();
            rig.run(HOUR_SECONDS);
            events.extend(rig.started().into_iter().map(|event| (hour, event)));
        }
    }
    for (scheme, line, chance, hours, ranges) in lines {
        let own = events.iter().filter(|(_, it)| (&*it.name, it.line) == (scheme, Some(line)));
        assert!(own.clone().all(|(hour, _)| hours.contains(hour)), "{scheme} {line}");
        let draws = (DAYS * hours.len()) as f64 * HOUR_SECONDS * 4.0;
        assert_drawn(&own.map(|(_, it)| it).collect::<Vec<_>>(), draws, chance, ranges);
    }
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS"]
fn over_and_combat_restore_what_played() {
    let mut rig = rig();
    let percents = |rig: &mut Rig| {
        let heard = rig.run(1.0).between(0.85, 0.95);
        let tones = [POND, CRICKETS, WIND, THEME, INTRO, FIGHT, VICTORY];
        rig.run(0.05);
        tones.map(|hertz| (10.0 * heard.gain(hertz.into())).round() as u32 * 10)
    };
    let night = [50, 20, 100, 100, 0, 0, 0];
    rig.scene.set_hour(23).unwrap();
    rig.scene.set_schemes([1, 2]).unwrap();
    assert_eq!(percents(&mut rig), night);
    rig.scene.set_combat(true).unwrap();
    assert_eq!(percents(&mut rig), [0, 0, 0, 0, 50, 50, 0]);
    assert_eq!(percents(&mut rig), [0, 0, 0, 0, 0, 50, 0]);
    rig.scene.set_combat(false).unwrap();
    assert_eq!(percents(&mut rig), night);
    rig.scene.set_schemes([3]).unwrap();
    assert_eq!(percents(&mut rig), [0, 0, 0, 0, 0, 0, 100]);
    assert_eq!(percents(&mut rig), night);
}
