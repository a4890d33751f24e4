use crate::{Folder, assert_says};

fn script(folder: &Folder, shell: &str) -> String {
    let output = folder.command(&format!("completions {shell}")).output().unwrap();
    assert!(output.status.success(), "{shell}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn each_shells_script_names_the_commands_and_their_options() {
    let folder = Folder::new();
    for shell in ["bash", "elvish", "fish", "PowerShell", "zsh"] {
        assert_says(&script(&folder, shell), &["soundtrack", "middle-c"]);
    }
    assert_says(&folder.exits(2, "completions dos"), &["dos", "zsh"]);
}

#[test]
#[cfg(target_os = "linux")]
fn bash_completes_commands_options_and_values() {
    let folder = Folder::new();
    folder.write("loopwood.bash", script(&folder, "bash"));
    folder.write("my song.ron", "");
    let press_tab = r#"source ./loopwood.bash
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _loopwood loopwood "${@: -1}" "${@: -2:1}"
        IFS=,; echo "${COMPREPLY[*]}""#;
    for (typed, offered) in [
        ("loopwood re", "record,render"),
        ("loopwood preset sc", "scan"),
        ("loopwood render song.ron --ste", "--stems"),
        ("loopwood completions z", "zsh"),
        ("loopwood record in.mid --onto my", "my song.ron"),
        ("loopwood record in.mid --instrument my", "my song.ron"),
        ("loopwood preset scan dir -o my", "my song.ron"),
    ] {
        let mut bash = std::process::Command::new("bash");
        bash.args(["-c", press_tab, "bash"]).args(typed.split(' ')).current_dir(folder.path(""));
        assert_eq!(String::from_utf8(bash.output().unwrap().stdout).unwrap().trim(), offered);
    }
}
