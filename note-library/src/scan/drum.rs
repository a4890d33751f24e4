//! Recognises drums from the words in file names.

use std::collections::BTreeMap;

use super::{
    instrument::Member,
    words::{Words, split},
};
use crate::name::gm1_drum_key;

const HAT: &str = "hat hats hh hihat hihats";
const TOM: &str = "tom toms";
const CYMBAL: &str = "cymbal cymbals cym";
const HIGH: &str = "hi high small rack";
const LOW: &str = "lo low large";
const OPEN: &str = "open opened op o half loose";
const PEDAL: &str = "pedal foot ped chick";

/// Each row gives lists of words, and General MIDI keys. A name that has a word from every list
/// goes on the first of those keys that is free. The first row that matches is used.
const DRUMS: &[(&[&str], &[u8])] = &[
    (&[HAT, PEDAL], &[44]),
    (&[HAT, OPEN], &[46]),
    (&[HAT], &[42]),
    (&["ohh oh openhat hho"], &[46]),
    (&["chh ch closedhat hhc"], &[42]),
    (&["phh"], &[44]),
    (&["rim sidestick crossstick xstick stick rs"], &[37]),
    (&["rimshot"], &[40, 37]),
    (&["snare snares sd snr sn"], &[38, 40]),
    (&["kick kicks bd kik bassdrum"], &[36, 35]),
    (&["clap claps handclap cp"], &[39]),
    (&["floortom"], &[43, 41]),
    (&[TOM, "floor"], &[43, 41]),
    (&[TOM, "mid middle"], &[47, 48]),
    (&[TOM, HIGH], &[50, 48]),
    (&[TOM, LOW], &[45, 43, 41]),
    (&["hitom ht"], &[50, 48]),
    (&["midtom mt"], &[47, 48]),
    (&["lotom lowtom lt"], &[45, 43, 41]),
    (&[TOM], &[50, 47, 45, 43, 41, 48]),
    (&["ride", "bell"], &[53]),
    (&["ride"], &[51, 59]),
    (&["crash"], &[49, 57]),
    (&["china"], &[52]),
    (&["splash"], &[55]),
    (&[CYMBAL, PEDAL], &[44]),
    (&[CYMBAL, "open opened"], &[46]),
    (&[CYMBAL, "closed"], &[42]),
    (&[CYMBAL], &[51, 49, 57, 59]),
    (&["cowbell cow"], &[56]),
    (&["tambourine tamb"], &[54]),
    (&["shaker maracas maraca"], &[70, 69]),
    (&["cabasa"], &[69]),
    (&["clave claves"], &[75]),
    (&["bongo bongos", LOW], &[61]),
    (&["bongo bongos"], &[60, 61]),
    (&["conga congas", LOW], &[64]),
    (&["conga congas", "mute muted"], &[62]),
    (&["conga congas"], &[63, 64, 62]),
    (&["timbale timbales", LOW], &[66]),
    (&["timbale timbales"], &[65, 66]),
    (&["agogo", LOW], &[68]),
    (&["agogo"], &[67, 68]),
    (&["woodblock block", LOW], &[77]),
    (&["woodblock block"], &[76, 77]),
    (&["guiro"], &[73, 74]),
    (&["cuica"], &[79, 78]),
    (&["vibraslap"], &[58]),
    (&["bass", "drum drums"], &[36, 35]),
];

/// Words that mean a drum only within a kit, because keyboard samples use them too.
const IN_A_KIT: &[(&[&str], &[u8])] =
    &[(&["bass"], &[36, 35]), (&["triangle"], &[81, 80]), (&["whistle"], &[71, 72])];

/// Returns whether the name of the file, or of its folder, is certainly a drum's name.
pub(super) fn is_named(stem: &str) -> bool {
    find(DRUMS, &split(stem)).is_some()
}

/// Returns the General MIDI keys that suit a sound, with the best first.
pub(super) fn keys(stem: &str) -> Vec<u8> {
    let own = words(own_name(stem)).label;
    let exact = gm1_drum_key(own_name(stem)).or_else(|| gm1_drum_key(&own.join("-")));
    let likely = find(DRUMS, &own).or_else(|| find(IN_A_KIT, &own));
    let likely = likely.or_else(|| find(DRUMS, &split(stem))).unwrap_or_default();
    exact.map(|key| key.get()).into_iter().chain(likely.iter().copied()).collect()
}

/// Splits a drum sound's name into words. A number at the end is a take number, unless it
/// distinguishes the toms or crash cymbals of a set.
pub(super) fn words(stem: &str) -> Words {
    let all = Words::around(stem, "");
    let is_one_of_a_set = match &all.label[..] {
        [.., drum, number] if number.parse::<u8>().is_ok_and(|number| number <= 6) => {
            let is_sized = has(&all.label, HIGH) || has(&all.label, LOW);
            let is_set = ["tom", "crash"].contains(&drum.as_str());
            is_set && !is_sized && !has(&all.label, "mid floor")
        }
        _ => false,
    };
    let before = stem.trim_end_matches(|c: char| c.is_ascii_digit() || c == ')');
    let ends_in_number = all.label.split_last().is_some_and(|(last, rest)| {
        stem[before.len()..].starts_with(last) && Words::around(before, "").label == rest
    });
    match ends_in_number && !is_one_of_a_set {
        true => Words::around(before, &stem[before.len()..]),
        false => all,
    }
}

/// Treats a General MIDI name such as `kick-2` as a separate sound. If there is also a `kick-1` or
/// a `kick-3`, the number stays a take number.
pub(super) fn separate_second_drums(kit: &mut [Member<'_>]) {
    let mut numbered: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for member in kit {
        let whole = Words::around(member.file.stem(), "");
        if whole.label != member.words.label {
            numbered.entry(member.words.label.clone()).or_default().push((member, whole));
        }
    }
    for mut takes in numbered.into_values().filter(|takes| takes.len() == 1) {
        let (member, whole) = takes.remove(0);
        if gm1_drum_key(own_name(member.file.stem())).is_some() {
            member.words = whole;
        }
    }
}

fn own_name(stem: &str) -> &str {
    stem.rsplit('/').next().unwrap_or(stem)
}

fn find(table: &[(&[&str], &'static [u8])], words: &[String]) -> Option<&'static [u8]> {
    let found = table.iter().find(|(lists, _)| lists.iter().all(|list| has(words, list)));
    found.map(|(_, keys)| *keys)
}

fn has(words: &[String], list: &str) -> bool {
    list.split(' ').any(|wanted| words.iter().any(|word| word == wanted))
}
