//! Checks that the examples in `docs/files.md` work.

use loop_audio::{Action, Script, ScriptRender, SongFile};

const FILES: &str = include_str!("../../../docs/files.md");

#[test]
fn the_example_song_and_script_sound() {
    let examples = FILES.split("```ron").skip(1).map(|rest| rest.split("```").next().unwrap());
    let scripts = examples.map(|text| match SongFile::parse(text, "example.ron") {
        Ok(song) => Script::of_song(song, None).unwrap(),
        Err(_) => Script::parse(text, "example.ron").unwrap(),
    });
    let renders: Vec<_> =
        scripts.map(|it| ScriptRender::new(it).unwrap().into_audio().unwrap()).collect();
    assert!(renders.len() >= 2);
    assert!(renders.iter().all(|audio| audio.iter().any(|sample| sample.abs() > 0.1)));
}

#[test]
fn every_action_in_the_table_parses() {
    let table = FILES.split("| Actions |").nth(1).unwrap();
    let quoted = table
        .lines()
        .take_while(|line| !line.is_empty())
        .flat_map(|line| line.split('`').skip(1).step_by(2));
    let actions = quoted
        .filter(|text| !["Release", "Open(\"song.ron\")"].contains(text) && !text.contains(".wav"));
    let steps: Vec<_> = actions.map(|action| format!("(at: 0, do: {action}),\n")).collect();
    let script =
        Script::parse(&format!("(version: 1, steps: [{}])", steps.concat()), "table.ron").unwrap();
    assert_eq!(script.steps.len(), steps.len());
    assert!(script.steps.iter().any(|step| matches!(step.action, Action::Strike(..))));
}
