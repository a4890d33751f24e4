//! Tests that a small file cannot ask for hours of synthesis.

use note_library::{Bank, Preset, SynthesisBudget};

use crate::{Folder, assert_says};

const REFUSED: &str = "over the limit of 1800 seconds of synthesis";

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| item(index) + ",\n").collect()
}

/// Returns recipes called `r0`, `r1` and so on. Each has 16 variations and a different pitch.
fn recipes(count: usize, first_hz: usize, times: &str) -> String {
    let recipe = |index| {
        let part = format!("(source: Tone({}), {times})", first_hz + index);
        format!("\"r{index}\": Hit(variations: 16, parts: [{part}])")
    };
    format!("recipes: {{ {} }}", list(count, recipe))
}

fn playing_each(count: usize, first_hz: usize, times: &str) -> String {
    let zones = list(count, |index| format!("(key: 60, recipe: \"r{index}\")"));
    format!("zones: [{zones}], {}", recipes(count, first_hz, times))
}

#[test]
fn a_preset_is_refused_for_long_recipes_many_small_ones_or_many_strikes() {
    let folder = Folder::new();
    folder.preset(&playing_each(11, 100, "decay: 10")).unwrap();
    for (count, times) in [
        (12, "decay: 10"),
        (12, "delay: 10, decay: 0.001"),
        (1200, "decay: 0.001"),
        (1, "decay: 2, strikes: (64, 0, 1)"),
    ] {
        assert_says(folder.preset(&playing_each(count, 100, times)).unwrap_err(), REFUSED);
    }
}

#[test]
fn a_recipe_counts_once_however_often_it_plays_and_not_at_all_if_it_never_does() {
    let zones = list(100, |key| format!("(key: {key}, recipe: \"r0\")"));
    let fields = format!("zones: [{zones}], {}", recipes(100, 100, "decay: 10"));
    assert_eq!(Folder::new().preset(&fields).unwrap().zones().len(), 100);
}

#[test]
fn a_bank_has_one_limit_for_its_cues_its_lines_and_its_instruments() {
    let folder = Folder::new();
    folder.preset(&playing_each(4, 500, "decay: 10")).unwrap();
    let cues = list(4, |index| format!("(name: \"c{index}\", recipe: \"r{index}\")"));
    let lines = list(4, |index| format!("(recipe: \"r{}\")", 4 + index));
    let recipes = recipes(8, 100, "decay: 10");
    let sounds = format!("cues: [{cues}], schemes: [(name: \"s\", lines: [{lines}])], {recipes}");
    folder.bank(&sounds).unwrap();
    let all = format!("instruments: {{ \"a\": \"test.ron\" }}, {sounds}");
    assert_says(folder.bank(&all).unwrap_err(), REFUSED);

    let many = list(256, |index| format!("\"i{index}\": \"metronome\""));
    let problem = folder.bank(&format!("instruments: {{ {many} }}")).unwrap_err();
    assert_says(problem, "over the limit of 255 instruments");
}

#[test]
fn all_that_is_built_in_fits_in_one_budget() {
    let mut budget = SynthesisBudget::default();
    for name in Preset::builtin_names() {
        budget.spend(Preset::builtin(name).unwrap().zones()).unwrap();
    }
    let forest = Bank::builtin("forest").unwrap();
    let lines = forest.schemes().iter().flat_map(|scheme| &scheme.lines);
    budget.spend(forest.cues().iter().flat_map(|cue| cue.zones())).unwrap();
    budget.spend(lines.flat_map(|line| line.zones())).unwrap();
}
