use loop_audio::note_library::Bank;

use crate::{Folder, assert_says};

#[test]
fn schemes_with_an_absent_sound_import_check_and_pack() {
    let folder = Folder::new();
    folder.write("index.mes", "{1}{Cellar #100}");
    folder.write("list.mes", "{100}{ambient\\drip /freq:5}");
    let said = folder.run("scheme import index.mes list.mes -o bank.ron");
    assert_says(&said, &["warning: list.mes:1:1: sound \"ambient/drip.wav\": no such"]);
    let said = folder.run("bank check bank.ron");
    assert_says(&said, &["scheme \"Cellar\" has no source"]);
    folder.run("bank pack bank.ron -o cellar.pack");
    assert_eq!(Bank::from_pack(folder.read("cellar.pack")).unwrap().schemes()[0].id, Some(1));
}

#[test]
fn a_pack_does_not_replace_its_bank() {
    let folder = Folder::new();
    folder.write("bank", "(version: 1)");
    assert!(folder.exits(1, "bank pack bank -o bank").contains("also an input"));
    assert_eq!(folder.text("bank"), "(version: 1)");
}
