//! Shell completions and the man page.

use crate::support::{Home, assert_has, finish};

/// What bash offers for the last word of a line.
fn offers(line: &str) -> String {
    let code = "eval \"$(\"$GRIDLAB\" --completions bash)\"
        COMP_WORDS=(\"$@\") COMP_CWORD=$(($# - 1))
        _gridlab_or_files gridlab \"${COMP_WORDS[COMP_CWORD]}\" \"${COMP_WORDS[COMP_CWORD - 1]}\"
        echo \"${COMPREPLY[*]}\"";
    let words = [vec!["-c", code, "bash"], line.split(' ').collect()].concat();
    finish(Home::new().write("sorting.lua", "").program("bash", &words).spawn().unwrap())
        .ok()
        .trim()
        .into()
}

#[test]
fn bash_completes_our_flags_the_scripts_and_their_flags() {
    assert_eq!(offers("gridlab --ma"), "--max-memory --man");
    assert_eq!(offers("gridlab so"), "solve soups sorting.lua");
    assert_eq!(offers("gridlab --source hex"), "hexiamonds");
    assert_eq!(offers("gridlab --timeout 9 solve --ch"), "--checkpoint");
    assert_eq!(offers("gridlab evolve --engine h"), "hashlife");
    // Offered nothing, bash completes a file's name.
    assert_eq!(offers("gridlab solve "), "");
    assert_eq!(offers("gridlab sorting.lua a"), "");
}

#[test]
fn every_shell_hears_of_the_scripts_and_of_files() {
    let home = Home::new();
    let completions = |shell| home.run(&["--completions", shell]).ok();
    for shell in ["elvish", "fish", "powershell", "zsh"] {
        assert_has(&completions(shell), "angle-check");
    }
    assert_has(&completions("zsh"), "; _files}");
    assert_has(&completions("zsh"), "(*.lua) _files");
    assert_has(&completions("fish"), "function __fish_gridlab_needs_command");
    home.run(&["--completions", "cmd"]).failed(2, "possible values: bash");
}

#[test]
fn the_man_page_has_every_flag_of_ours_and_of_each_script() {
    let home = Home::new();
    let page = home.run(&["--man"]).ok().replace("\\-", "-");
    let mut sections = page.split("\n.SS \"gridlab ");
    let has_flags = |section: &str, arguments: &[&str]| {
        let help = home.run(arguments).ok();
        let flags = help.split_whitespace().filter(|word| word.starts_with("--"));
        flags.filter(|&flag| flag != "--help").for_each(|flag| {
            assert_has(section, flag.trim_end_matches([',', '.', ']']));
        });
    };
    has_flags(sections.next().unwrap(), &["--help"]);
    let list = home.run(&["--list"]).ok();
    for name in
        list.lines().filter_map(|line| line[2..].split(' ').next()).filter(|name| !name.is_empty())
    {
        let section = sections.next().unwrap();
        assert!(section.starts_with(name), "{name}: {section}");
        has_flags(section, &[name, "--help"]);
    }
}
