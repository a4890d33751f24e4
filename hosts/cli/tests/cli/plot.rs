use crate::{Folder, SONG, assert_says};

#[test]
fn notes_stand_at_their_times_and_names_stay_text() {
    let folder = Folder::new();
    folder.write("song.ron", SONG.replace("drums", r"<a>&\u{1}").replace("main", "<intro>"));
    folder.run("render song.ron --loop --plot a.svg");
    let svg = folder.text("a.svg");
    assert_says(&svg, &[">&lt;a&gt;&amp; <", ">&lt;intro&gt;<", ">kick<", ">snare<"]);
    // The two seconds run from x = 130 to x = 1570.
    assert_says(&svg, &[r#"class="note" x="310.0""#, r#"class="note" x="850.0""#]);
}

#[test]
fn a_plot_of_very_many_notes_stays_small() {
    let folder = Folder::new();
    let notes: String =
        (0..400).map(|it| format!("({:?}, 42, 0.5),", f64::from(it) / 100.0)).collect();
    folder.write("song.ron", SONG.replace("(0.5,", &(notes + "(0.5,")).replace("120.0", "960.0"));
    let stderr = folder.run("render song.ron --plot a.svg --cycles 100 --rate 8000");
    assert_eq!(stderr.lines().count(), 1, "a pipe gets no progress bar: {stderr}");
    assert!((1000..12_100).contains(&folder.text("a.svg").matches("\"note\"").count()));
}
