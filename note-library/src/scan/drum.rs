//! Recognises drums from the words in file names.

use std::{
    collections::{BTreeMap, HashSet},
    sync::LazyLock,
};

use super::{
    instrument::Member,
    words::{Words, split},
};
use crate::name::gm1_drum_key;

/// The longest word that is split in two. Trying every split takes quadratic time.
const MAX_JOINED_BYTES: usize = 32;

const HAT: &str = "hat hats hh hihat hihats";
const TOM: &str = "tom toms";
const CYMBAL: &str = "cymbal cymbals cym";
const HIGH: &str = "hi high small rack";
const LOW: &str = "lo low large";
const OPEN: &str = "open opened opn op o half loose";
const PEDAL: &str = "pedal foot ped pd ft chick";
const CLOSED: &str = "closed close clsd cls cl";

/// Each row gives lists of words, and General MIDI keys. A name that has a word from every list
/// goes on the first of those keys that is free. The first row that matches is used.
const DRUMS: &[(&[&str], &[u8])] = &[
    (&[HAT, PEDAL], &[44]),
    (&[HAT, OPEN], &[46]),
    (&[HAT, CLOSED], &[42]),
    (&[HAT], &[42]),
    (&["ohh oh ohat hho"], &[46]),
    (&["chh ch hhc"], &[42]),
    (&["phh hhp hhf"], &[44]),
    (&["rim sidestick crossstick xstick stick rs"], &[37]),
    (&["rimshot"], &[40, 37]),
    (&["snare snares sd snr sn"], &[38, 40]),
    (&["kick kicks bd kik"], &[36, 35]),
    (&["clap claps handclap cp"], &[39]),
    (&[TOM, "floor"], &[43, 41]),
    (&[TOM, "mid middle"], &[47, 48]),
    (&[TOM, HIGH], &[50, 48]),
    (&[TOM, LOW], &[45, 43, 41]),
    (&["ht"], &[50, 48]),
    (&["mt"], &[47, 48]),
    (&["lt"], &[45, 43, 41]),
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

/// Every word of [`DRUMS`].
static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    DRUMS.iter().flat_map(|(lists, _)| *lists).flat_map(|list| list.split(' ')).collect()
});

/// Returns whether the name of the file, or of its folder, is certainly a drum's name.
pub(super) fn is_named(stem: &str) -> bool {
    find(DRUMS, &split(stem)).is_some()
}

/// Returns the General MIDI keys that suit a sound, with the best first.
pub(crate) fn keys(stem: &str) -> Vec<u8> {
    let own = words(own_name(stem)).label;
    let exact = gm1_drum_key(own_name(stem)).or_else(|| gm1_drum_key(&own.join("-")));
    let likely = find(DRUMS, &own).or_else(|| find(IN_A_KIT, &own));
    let likely = likely.or_else(|| find(DRUMS, &split(stem))).unwrap_or_default();
    exact.map(|key| key.get()).into_iter().chain(likely.iter().copied()).collect()
}

/// Returns a rank that is lowest for the plainest name of a drum: `Hat Open` comes before
/// `Hat Semi-Open`, and `Tom 1` before `Tom 2`.
pub(crate) fn rank(name: &str) -> impl Ord + use<> {
    let words = split(name);
    let number = words.last().and_then(|word| word.parse::<u32>().ok());
    let words = words.iter().filter(|word| word.parse::<u32>().is_err());
    let (known, other): (Vec<&str>, Vec<&str>) =
        words.flat_map(|word| parts(word)).partition(|word| KNOWN.contains(word));
    (other.len(), known.len(), number)
}

/// Returns the keys for sounds that General MIDI has no place for, with the best first.
pub(crate) fn spare_keys() -> impl Iterator<Item = u8> {
    (82..=127).chain((0..35).rev().filter(|key| ![22, 26].contains(key)))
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
    let words: Vec<String> = words.iter().flat_map(|word| parts(word)).map(Into::into).collect();
    let found = table.iter().find(|(lists, _)| lists.iter().all(|list| has(&words, list)));
    found.map(|(_, keys)| *keys)
}

/// Splits a word that joins two of the table's words, such as `hhopen` or `closedhihat`. Any other
/// word stays whole.
fn parts(word: &str) -> Vec<&str> {
    if word.len() > MAX_JOINED_BYTES {
        return vec![word];
    }
    // Short abbreviations would also spell ordinary words, as `ch` and `op` do.
    let is_sure = |part: &&str| part.len() > 2 || *part == "hh";
    let mut splits = (2..word.len().saturating_sub(1))
        .filter_map(|at| word.split_at_checked(at))
        .map(|(first, second)| vec![first, second]);
    let joined =
        splits.find(|it| it.iter().all(|part| KNOWN.contains(part)) && it.iter().any(is_sure));
    joined.filter(|_| !KNOWN.contains(word)).unwrap_or_else(|| vec![word])
}

fn has(words: &[String], list: &str) -> bool {
    list.split(' ').any(|wanted| words.iter().any(|word| word == wanted))
}
