use note_library::{Bank, Bus, Draft, Hours, Line, Looping, Problem, Role, import_schemes};

use crate::{Folder, assert_says, corpus, files};

fn hours(line: &Line) -> Vec<u8> {
    (0..24).filter(|&hour| line.hours.contains(hour)).collect()
}

fn import(folder: &Folder, index: &[u8], list: &[u8]) -> Result<(Draft, Bank), Problem> {
    let (index, list) = (folder.write("index.mes", index), folder.write("list.mes", list));
    let draft = import_schemes(index, list, folder.path("banks/out.ron"))?;
    let bank = Bank::load(folder.write("banks/out.ron", &draft.text))?;
    Ok((draft, bank))
}

fn text(problems: &[Problem]) -> String {
    problems.iter().map(|problem| format!("{problem}\n")).collect()
}

#[test]
fn hours_are_inclusive_and_wrap_past_midnight() {
    let set = |first, last| {
        (0..24).filter(|&hour| Hours::between(first, last).contains(hour)).collect::<Vec<_>>()
    };
    assert_eq!(set(12, 12), [12]);
    assert_eq!(set(21, 0), [0, 21, 22, 23]);
    assert_eq!(set(24, 2), [0, 1, 2]);
    assert_eq!(set(22, 24), [0, 22, 23]);
    assert_eq!(Hours::between(0, 24), Hours::ALL);
}

#[test]
fn a_line_resolves_its_scatter_bus_and_cue() {
    let fields = r#"cues: [(name: "drip", file: "2.wav", gain: 0.5)], schemes: [(name: "a", lines: [
        (file: "1.wav"),
        (file: "1.wav", scatter: 30, distance: (2, 7.5)),
        (file: "1.wav", scatter: 100, volume: 20, role: Anchor),
        (cue: "Drip", role: Loop),
        (file: "gone.wav"),
    ])]"#;
    let folder = Folder::new();
    let bank = folder.bank(fields).unwrap();
    let [plain, scattered, song, drip, absent] = &bank.schemes()[0].lines[..] else { panic!() };
    let ranges = |line: &Line| (line.volume.clone(), line.balance.clone(), line.bus);
    assert_eq!(plain.role, Role::Ambient { frequency: 50 });
    assert_eq!(ranges(plain), (100..=100, 50..=50, Bus::Ambience));
    assert_eq!(ranges(scattered), (70..=100, 35..=65, Bus::Ambience));
    assert_eq!(ranges(song), (20..=20, 0..=100, Bus::Music));
    assert_eq!(scattered.distance, Some(2.0..=7.5));
    let zone = &drip.zones()[0];
    assert_eq!((files(zone), zone.gain, &zone.looping), (vec![2], 0.5, &Looping::Whole));
    assert_eq!((absent.zones().len(), bank.report().len()), (0, 1));
}

#[test]
fn a_line_never_plays_a_cues_beep() {
    let fields = r#"cues: [(name: "a")], schemes: [(name: "s", lines: [(cue: "a", role: Loop)])]"#;
    let bank = Folder::new().bank(fields).unwrap();
    assert_eq!((bank.cues()[0].zones().len(), bank.schemes()[0].lines[0].zones().len()), (1, 0));
}

#[test]
fn an_import_finds_files_as_windows_does_and_keeps_repeated_keys() {
    let folder = Folder::new();
    folder.wav("Music/Café theme.WAV", 1, &[0.5; 5]);
    folder.write("SND_00INDEX.MES", "{0}{ids.mes}");
    folder.write("ids.mes", "{7}{3}");
    let list = b"{0}{none}\r\n{100}{music\\caf\xe9 THEME /vol:40 /LOOP /bal:0} remark\r\n\
        {101}{#7# /scatter  /Freq:5 /time:22-1 }{101}{gone.wav /over /echo}{102}{}{103}{#8#}\r\n\
        {199}{1.wav /combatmusic}{199}{2.wav /combatmusic}{200}{4.wav}";
    let (draft, bank) = import(&folder, b"{0}{none}{3}{Caf\xe9 \"A\" #100}", list).unwrap();

    let scheme = bank.scheme("Café \"A\"").unwrap();
    let [theme, by_id, absent, fight] = &scheme.lines[..] else { panic!("{}", draft.text) };
    assert_eq!((scheme.id, files(&theme.zones()[0])), (Some(3), vec![5]));
    assert_eq!((theme.role, theme.bus), (Role::Loop, Bus::Music));
    assert_eq!((theme.volume.clone(), theme.balance.clone()), (40..=40, 50..=50));
    assert_eq!((by_id.role, files(&by_id.zones()[0])), (Role::Ambient { frequency: 5 }, vec![3]));
    assert_eq!((hours(by_id), by_id.balance.clone()), (vec![0, 1, 22, 23], 25..=75));
    assert_eq!((absent.role, absent.zones().len(), fight.role), (Role::Over, 0, Role::CombatMusic));
    for cause in ["key 101 is repeated", "/BAL is ignored", "/echo is ignored", "\"gone.wav\": no"]
    {
        assert_says(text(&draft.warnings), cause);
    }
    for cause in ["sound #8#", "a second `CombatMusic`", "in no scheme"] {
        assert_says(text(&draft.left_out), cause);
    }
}

#[test]
fn an_import_refuses_an_open_brace_and_swapped_files() {
    let folder = Folder::new();
    let error = import(&folder, b"{1}{A #100}", b"\n{100}{1.wav\n{101}{2.wav}").unwrap_err();
    assert_says(error, "list.mes:2:6: this `{` is never closed");
    let error = import(&folder, b"{100}{1.wav}", b"{1}{A #100}").unwrap_err();
    assert_says(error, "the index comes before the list");
}

#[test]
fn an_import_warns_of_a_scheme_with_no_lines() {
    let (draft, _) = import(&Folder::new(), b"{1}{A #100}", b"").unwrap();
    assert_says(text(&draft.warnings), "index.mes:1:1: the list has no lines for it");
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS"]
fn the_corpus_of_schemes_imports_whole() {
    let [index, list] = ["index", "list"].map(|f| corpus(&format!("schemes/scheme{f}.mes")));
    let folder = Folder::new();
    let draft = import_schemes(index, list, folder.path("out.ron")).unwrap();
    let bank = Bank::load(folder.write("out.ron", &draft.text)).unwrap();
    assert_eq!(draft.left_out, []);
    let schemes = bank.schemes().iter().map(|s| (s.id.unwrap(), &*s.name, s.lines.len()));
    assert_eq!(
        schemes.collect::<Vec<_>>(),
        [(1, "Pond by day", 7), (2, "Cellar", 6), (3, "Victory sting", 1), (4, "Café terrace", 2)]
    );
    let owl = &bank.schemes()[0].lines[2];
    assert_eq!(
        (owl.role, hours(owl)),
        (Role::Ambient { frequency: 5 }, vec![0, 19, 20, 21, 22, 23])
    );
    assert_eq!((owl.volume.clone(), owl.balance.clone()), (50..=100, 0..=100));
    assert_says(&draft.text, "schemes/ambient/door.wav");
    assert_says(&draft.text, "schemes/ambient/cups.wav");
    // None of the sixteen files is there, and one key is repeated.
    assert_eq!((draft.warnings.len(), bank.report().len()), (17, 16));
}

#[test]
fn names_read_alike_in_windows_1252_utf_8_and_utf_16() {
    let folder = Folder::new();
    let western = "Forêt|écureuil|Crème brûlée|ÉTÉ|Höhle|Straße|Größe|Niño|São João|Città|Ærø|Åsa|\
                   Þórður|à côté|Ça va|¿Qué?|½ litre|£5|Naïve|Où|ÄÖÜ|Über|Fête|Noël|Élève|«Éden»";
    let punctuated: [(_, &[u8]); 4] = [
        ("Cœur", b"C\x9cur"),
        ("l’été", b"l\x92\xe9t\xe9"),
        ("Giant’s “den”", b"Giant\x92s \x93den\x94"),
        ("Inn – night…", b"Inn \x96 night\x85"),
    ];
    let latin = western.split('|').map(|name| (name, name.chars().map(|c| c as u8).collect()));
    let mut misread = Vec::new();
    for (name, legacy) in latin.chain(punctuated.map(|(name, bytes)| (name, bytes.to_vec()))) {
        let text = format!("{{1}}{{{name} #100}}");
        let marked = format!("\u{feff}{text}");
        let utf_16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for index in
            [[b"{1}{", &legacy[..], b" #100}"].concat(), text.into(), marked.into(), utf_16]
        {
            let (_, bank) = import(&folder, &index, b"{100}{1.wav}").unwrap();
            misread.extend(Some(bank.schemes()[0].name.clone()).filter(|read| **read != *name));
        }
    }
    assert_eq!(misread, []);
}
