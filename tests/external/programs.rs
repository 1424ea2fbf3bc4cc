//! Holds entries of the table of programs against the programs' own help.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use hookrein::shell::{OptionUse, option_use};

/// Commands in which a value that is taken for an operand would change the meaning. Each option that takes a value
/// must be listed so, or be read both ways.
const BY_POSITION: &str = "kubectl delete, kubectl exec, docker, docker run, docker exec, docker-compose, \
    docker-compose exec, docker-compose run, helm uninstall, gh repo create, gh release create, gh gist create, \
    gh api, rsync, psql, dropdb, createdb, cp, mv, ln, install, split, env, xargs, timeout, nice, stdbuf, flock, \
    unshare, nsenter, prlimit, setpriv, chroot";

/// In these, only an option that wrongly takes the next word could hide something.
const OTHERS: &str = "kubectl apply, kubectl create, kubectl scale, kubectl drain, docker rm, docker-compose down, \
    helm upgrade, gh pr create, gh pr merge, gh pr review, gh pr edit, gh pr close, gh issue create, gh issue comment, \
    gh repo edit, gh workflow run, rg, grep, sed, sort, tar, rm, truncate, shred, wipefs, pg_restore";

/// Options by whose name a run changes nothing.
const DRY_RUNS: &[&str] = &["--dry-run", "--dryrun", "--no-act"];

/// The conda-forge programs come first, and then the system's own.
fn program(name: &str) -> PathBuf {
    let tools = std::env::var_os("HOOKREIN_PROGRAM_BIN").map(PathBuf::from).expect("HOOKREIN_PROGRAM_BIN is not set");
    let folders = [tools, "/usr/bin".into(), "/usr/sbin".into()];
    let found = folders.iter().map(|folder| folder.join(name)).find(|path| path.exists());
    found.unwrap_or_else(|| panic!("{name} is not installed"))
}

fn help(command: &[&str]) -> String {
    let home = tempfile::tempdir().unwrap();
    let mut process = Command::new(program(command[0]));
    process.args(&command[1..]).arg("--help").env_clear().env("HOME", home.path()).env("PATH", "/usr/bin:/bin");
    let output = process.current_dir(home.path()).stdin(Stdio::null()).output().unwrap();
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

/// Each option that a help text lists, with whether it takes the next word.
fn options(help: &str, program: &str) -> Vec<(String, bool)> {
    let mut found = Vec::new();
    let is_listed = |line: &&str| line.len() - line.trim_start_matches(' ').len() <= 8 && !line.starts_with('\t');
    for line in help.lines().filter(is_listed).map(str::trim).filter(|line| line.starts_with('-')) {
        let head = line.split("  ").next().unwrap();
        let words: Vec<_> = head.split([' ', ',']).filter(|word| !word.is_empty()).collect();
        let count = words.iter().take_while(|word| word.starts_with('-')).count();
        let (names, after) = words.split_at(count);
        // `-e script, --expression=script`
        let names = [
            names,
            after.get(1..2).filter(|long| long[0].starts_with("--") && long[0].contains('=')).unwrap_or_default(),
        ]
        .concat();
        let has_value = |name: &&str| match name.split_once('=') {
            // kubectl shows each option's default. These two have a value that may be left out.
            Some((name, default)) if program == "kubectl" => {
                !["false:", "true:"].contains(&default) && !["--dry-run", "--cascade", "--validate"].contains(&name)
            }
            Some((name, _)) => !name.ends_with('['),
            None => false,
        };
        // A word of the description may follow a long name after one space.
        let names_value =
            |word: &&str| after.len() == 1 || word.starts_with('<') || word.chars().all(|c| c.is_ascii_uppercase());
        let is_optional = after.first().is_some_and(|word| word.contains("[="));
        let takes = names.iter().any(has_value) || (after.first().is_some_and(names_value) && !is_optional);
        let names = names.iter().map(|name| name.split(['=', '[']).next().unwrap());
        let is_name =
            |name: &&str| name.len() > 1 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        found.extend(names.filter(is_name).filter(|name| *name != "--").map(|name| (name.to_owned(), takes)));
    }
    found
}

fn check(commands: &str, by_position: bool) {
    let mut wrong = Vec::new();
    for command in commands.split(", ") {
        let words: Vec<_> = command.split(' ').collect();
        let options = options(&help(&words), words[0]);
        assert!(options.len() >= 2, "the help of `{command}` lists no options");
        for (option, takes_value) in &options {
            let listed = option_use(&words, option).unwrap_or_else(|| panic!("`{command}` is not in the table"));
            // A help text may show an option twice, as `psql -? ` and `--help=topic` do.
            let is_plain = options.iter().all(|(other, takes)| other != option || takes == takes_value);
            let flaw = match listed {
                _ if !is_plain || option == "--help" => continue,
                OptionUse::Value if !takes_value => "takes no value",
                OptionUse::Switch if *takes_value && by_position => "takes a value",
                _ if DRY_RUNS.contains(&option.as_str()) && listed != OptionUse::DryRun => "is a dry run",
                _ => continue,
            };
            wrong.push(format!("{command} {option} {flaw}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn no_value_is_taken_for_an_operand_where_position_matters() {
    check(BY_POSITION, true);
}

#[test]
fn no_switch_takes_the_next_word() {
    check(OTHERS, false);
}
