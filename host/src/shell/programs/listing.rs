//! Programs that list or search files, and whose output may name the files for another.

use std::cell::OnceCell;

use super::text::pass_some_lines;
use crate::model::Node;
use crate::shell::state::glob;
use crate::shell::state::place::Last;
use crate::shell::state::selection::{Search, Selection, Test};
use crate::shell::table::Role::{self, Read, Text};
use crate::shell::table::{Program, Run, gnu, program};
use crate::shell::value::{FILTERED, Value, is_known};

pub const PROGRAMS: &[Program] = &[
    program("ls gls dir eza exa lsd").valued("-I --ignore -w --width --sort --time-style").custom(list),
    program("tree").valued("-L -I -P --filelimit").options(&[("-o", Role::Write)]),
    program("stat du df dust duf ncdu lsattr getfacl namei locate mdfind mdls pathchk"),
    gnu("grep egrep fgrep ggrep zgrep")
        .exact_options("--color --colour --binary --null --line-number")
        .valued(
            "-e --regexp -m --max-count -A --after-context -B --before-context -C --context -d --directories \
             -D --include --exclude --exclude-dir --exclude-from --label --binary-files",
        )
        .options(&[("-f --file", Read)])
        .custom(|run| search(run, run.has("-r -R --recursive --dereference-recursive"))),
    program("rg ag ack ugrep")
        .valued(
            "-e --regexp -m --max-count -A --after-context -B --before-context -C --context -g --glob --iglob \
             -t --type -T --type-not --type-add -j --threads -M --max-columns -d --max-depth --max-filesize \
             -r --replace -E --encoding --color --colors --sort --sortr --ignore --ignore-file --ignore-dir \
             -G --engine",
        )
        .options(&[("-f --file", Read), ("--pre", Role::Script)])
        .custom(|run| search(run, true)),
    program("ast-grep sg").valued("-p --pattern -r --rewrite -l --lang -c --config").custom(structural),
    program("semgrep")
        .valued("-c --config -e -l")
        .unknown_with("-a --autofix")
        .options(&[("-o --output", Role::Write)])
        .operands(&[Text]),
];

fn list(run: &mut Run) {
    if run.has("-l -R -s -i -g -o") {
        return;
    }
    let mut lines = String::new();
    for path in run.args.rest_or(0, ".") {
        let is_folder = !run.has("-d")
            && run.shell.place(&path.text, Last::Followed).is_some_and(|place| place.node == Node::Folder);
        if !is_folder {
            lines.extend([&path.text, "\n"]);
            continue;
        }
        let hidden = Test::Not(Box::new(Test::Name { pattern: ".*".into(), any_case: false }));
        let test =
            if run.has("-a -A --all --almost-all") { Test::Chosen } else { Test::All(vec![hidden, Test::Chosen]) };
        let search = Some(Search { start: String::new(), test, depths: 1..=1 });
        lines.extend([&run.shell.select("", Selection { search, ..Selection::default() }), "\n"]);
    }
    run.print(if is_known(&lines) { lines + FILTERED } else { lines });
}

fn search(run: &mut Run, recursive: bool) {
    let lists_all = run.has("--files");
    let given = run.has("-e --regexp -f --file") || lists_all;
    let patterns =
        if given { run.args.values("-e --regexp") } else { run.args.operands.iter().take(1).cloned().collect() };
    let mut paths = run.args.rest(usize::from(!given));
    run.completion.asks = true;
    if paths.is_empty() && (!recursive || (run.shell.stdin.is_some() && !run.name.ends_with("grep") && !lists_all)) {
        return select_lines(run, &patterns);
    }
    if paths.is_empty() {
        paths.push(Value::new("."));
    }
    let names_only =
        lists_all || run.has("-l --files-with-matches --files-without-match") || (run.name != "rg" && run.has("-L"));
    let before = run.input.clone();
    if !lists_all {
        run.read_all(&paths, recursive);
    }
    // Nothing of the content is printed.
    if names_only || run.has("-q --quiet --silent -c --count") {
        run.input = before;
    }
    if names_only {
        let globs = run.args.values("--include -g --glob");
        let globs = globs.iter().filter(|glob| !glob.text.starts_with('!'));
        let names: Vec<_> = globs.map(|glob| crate::shell::value::base_name(&glob.text).to_owned()).collect();
        let mut lines = String::new();
        for path in &paths {
            let selection = Selection { names: names.clone(), ..Selection::default() };
            let below = recursive && run.shell.selected(&path.text).is_none();
            lines.extend([&if below { run.shell.select(&path.text, selection) } else { path.text.clone() }, "\n"]);
        }
        run.print(if is_known(&lines) { lines + FILTERED } else { lines });
    }
}

/// Narrows a list on standard input.
fn select_lines(run: &mut Run, patterns: &[Value]) {
    let input = run.stdin();
    if run.has("-o --only-matching -c --count -n --line-number -q --quiet") {
        return;
    }
    pass_some_lines(run);
    let ([pattern], false) = (patterns, run.has("-w -x -A -B -C -f -P -z")) else {
        return;
    };
    let mut pattern = match run.name {
        _ if run.has("-F --fixed-strings") || run.name == "fgrep" => regex_lite::escape(&pattern.text),
        "grep" | "ggrep" if !run.has("-E --extended-regexp") => extended(&pattern.text),
        _ => pattern.text.clone(),
    };
    pattern.insert_str(0, if run.has("-i --ignore-case") { "(?i)" } else { "" });
    let inverts = run.has("-v --invert-match");
    let line = input.text.trim_end_matches('\n');
    if let Some((folder, selection)) = run.shell.selected(line).filter(|_| !line.contains('\n'))
        && let Some(search) =
            selection.search.as_ref().filter(|search| search.test.size() < crate::shell::limits::TURNS)
    {
        let test = Test::Line(OnceCell::new(), pattern);
        let test = Test::All(vec![if inverts { Test::Not(Box::new(test)) } else { test }, search.test.clone()]);
        let selection = Selection { search: Some(Search { test, ..search.clone() }), ..Selection::clone(&selection) };
        let narrowed = run.shell.select(folder, selection);
        return run.print(narrowed + "\n");
    }
    if let Some(text) =
        input.clone().candidates().known().filter(|text| run.shell.recorder.spend(text.len() * pattern.len()))
        && let Some(regex) = glob::regex(&pattern)
    {
        let kept: String =
            text.split_inclusive('\n').filter(|line| regex.is_match(line.trim_end_matches('\n')) != inverts).collect();
        run.print(kept + FILTERED);
    }
}

/// A basic regular expression as an extended one.
fn extended(basic: &str) -> String {
    let (mut pattern, mut escaped) = (String::new(), false);
    for c in basic.chars() {
        if c != '\\' || escaped {
            pattern.extend((escaped != "+?|(){}".contains(c)).then_some('\\').into_iter().chain([c]));
        }
        escaped = c == '\\' && !escaped;
    }
    pattern
}

fn structural(run: &mut Run) {
    for path in run.args.rest_or(usize::from(matches!(run.args.word(0), "run" | "scan")), ".") {
        if run.has("-U --update-all") { run.edit(&path, "") } else { _ = run.read(&path, true) }
    }
}
