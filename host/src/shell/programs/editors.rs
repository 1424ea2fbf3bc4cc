//! Programs that change files in place.

use super::sed::Script;
use crate::model::Action;
use crate::shell::state::files::Write;
use crate::shell::table::Role::{self, Edit, Folder, Read, Text};
use crate::shell::table::{Program, Run, gnu, program};
use crate::shell::value::{UNKNOWN, Value, among, is_blank, is_known, merge};

pub const PROGRAMS: &[Program] = &[
    gnu("sed gsed")
        .valued("-e --expression -l --line-length")
        .joined("-i -I")
        .options(&[("-f --file", Read)])
        .custom(sed),
    gnu("awk gawk mawk nawk")
        .valued("-F --field-separator -v --assign -i --include -e --source")
        .options(&[("-f --file", Read)])
        .options_first()
        .custom(awk),
    program("sd").valued("-f --flags -n --max-replacements").operands(&[Text, Text, Edit]).dry("-p --preview"),
    program("ed red").valued("-p --prompt").operands(&[Edit]),
    program("ex vi vim nvim").valued("-c --cmd -S -u -i -T").dry("-R -M").custom(visual),
    program("nano pico emacs micro hx kak joe").valued("--eval -f -l").operands(&[Edit]),
    program("code codium cursor subl zed open xdg-open start explorer").valued("-a").custom(open),
    gnu("patch gpatch")
        .exact_options("--version")
        .valued("-p --strip -i --input -F --fuzz -r --reject-file -z --suffix -o --output")
        .options(&[("-d --directory", Folder)])
        .dry("--dry-run -C --check")
        .custom(patch),
    // The client's module knows this format, and adds the effects.
    program("apply_patch applypatch"),
    program("dasel")
        .verbs(&[program("put delete")
            .valued("-t -v -r -w -s")
            .options(&[("-f --file", Edit), ("-o --out", Role::Write)])])
        .options(&[("-f --file", Read)])
        .operands(&[Text]),
    program("crudini").operands(&[Edit, Text]).dry("--get"),
];

fn sed(run: &mut Run) {
    let suffix = run.args.value("-i -I --in-place").unwrap_or_default().text;
    let mut operands = run.args.rest(0);
    // BSD's takes the suffix as a word of its own.
    let in_place = run.has("-i -I --in-place");
    let is_suffix = |word: &str| word.is_empty() || among(word, ".bak .orig .tmp .backup .old");
    if in_place && operands.len() > 1 && is_suffix(run.args.word(0)) {
        operands.remove(0);
    }
    let mut scripts = run.args.values("-e --expression");
    if scripts.is_empty() && !run.has("-f --file") && !operands.is_empty() {
        scripts.push(operands.remove(0));
    }
    let parsed = Script::read(&Value::join(&scripts, "\n").text);
    let inserted = if run.has("-f --file") { UNKNOWN } else { &parsed.inserted };
    for path in &operands {
        if !in_place {
            run.read(path, false);
            continue;
        }
        if !suffix.is_empty() {
            let content = run.read(path, false);
            run.shell.write(&path.with(format!("{}{suffix}", path.text)), &content, Write::Replace);
        }
        run.edit_by(path, "", inserted);
    }
    for (command, argument) in parsed.outside {
        let argument = Value { text: argument, flow: run.input.clone() };
        match command {
            'e' if argument.text.is_empty() => run.opaque("dynamic", "sed runs the text that it reads", &[]),
            'e' => _ = run.start_script(&argument),
            'r' | 'R' => _ = run.read(&argument, false),
            _ => run.write(&argument, Write::Replace),
        }
    }
}

fn awk(run: &mut Run) {
    let mut operands = run.args.rest(0);
    let mut script = Value::join(&run.args.values("-e --source"), "\n");
    if !run.has("-f --file -e --source") && !operands.is_empty() {
        script = operands.remove(0);
    }
    let in_place = run.args.values("-i --include").iter().any(|library| library.text.starts_with("inplace"));
    for path in operands.iter().filter(|word| !word.text.contains('=')) {
        if in_place { run.edit(path, "") } else { _ = run.read(path, false) }
    }
    if script.text.contains("ENVIRON") {
        run.read_environment("*");
    }
    // Code and strings alternate.
    let pieces: Vec<_> = script.text.split('"').collect();
    let (mut unclear, mut printing) = (false, false);
    for pair in pieces.chunks(2) {
        let (code, literal) =
            (pair.first().map_or("", |code| code.trim_end()), pair.get(1).map(|text| script.with(*text)));
        let statement = code.rsplit([';', '{', '}', '\n']).next().unwrap_or_default();
        printing = statement.contains("print") || (printing && statement.len() == code.len());
        let redirects = code.ends_with('>') && printing;
        match literal {
            Some(path) if redirects => {
                run.write(&path, if code.ends_with(">>") { Write::Append } else { Write::Replace })
            }
            Some(command) if code.ends_with("system(") || (code.ends_with('|') && !code.ends_with("||")) => {
                unclear = true;
                run.start_script(&command);
            }
            _ => {}
        }
        let prints_to = |statement: &str| {
            statement
                .split_once("print")
                .is_some_and(|(_, rest)| rest.contains('>') && !rest.contains(')') && !rest.ends_with('>'))
        };
        unclear |= code.contains("system(") || code.contains("getline") || code.split([';', '}', '\n']).any(prints_to);
    }
    if unclear {
        let flow = run.shell.opaque_text(
            "code",
            "the awk program runs commands or chooses files",
            &Value::join(run.words, " "),
        );
        merge(&mut run.input, &flow);
    }
}

fn visual(run: &mut Run) {
    run.args.rest(0).iter().filter(|word| !word.text.starts_with('+')).for_each(|path| run.edit(path, ""));
    let typed =
        run.args.operands.iter().filter(|word| word.text.starts_with('+')).cloned().chain(run.args.values("-c --cmd"));
    let commands = Value::join(&typed.chain(run.shell.stdin.clone()).collect::<Vec<_>>(), "\n");
    if commands.text.contains('!') || commands.text.contains("w ") {
        run.shell.opaque_text("code", "the editor is given commands", &commands);
    }
}

fn open(run: &mut Run) {
    run.args.rest(0).iter().filter(|word| word.text.contains("://")).for_each(|url| _ = run.fetch(url));
}

fn patch(run: &mut Run) {
    let file = run.args.value("-i --input").or_else(|| run.args.operands.get(1).cloned());
    let diff = run.read(&file.unwrap_or_else(|| Value::new("-")), false);
    match (run.args.value("-o --output"), run.args.operands.first().cloned()) {
        (Some(output), _) => run.write(&output, Write::Replace),
        (None, Some(path)) => run.edit(&path, ""),
        (None, None) => apply_diff(run, &diff, run.args.value("-p --strip").and_then(|count| count.text.parse().ok())),
    }
}

/// Changes each file that a unified diff names, less the first `strip` folders of its path.
pub fn apply_diff(run: &mut Run, diff: &Value, strip: Option<usize>) {
    let diff = run.shell.load(diff);
    if is_blank(&diff.text) && !is_known(&diff.text) {
        super::git::reverse_own_changes(run);
        return run.opaque(
            "dynamic",
            "the patch is not known, so neither are the files that it changes",
            &[diff.with("")],
        );
    }
    let path = |name: &str| {
        let name = name.split('\t').next().unwrap_or_default().trim_end().trim_matches('"');
        let strip = strip.unwrap_or(usize::from(name.starts_with("a/") || name.starts_with("b/")));
        (name != "/dev/null").then(|| diff.with(name.splitn(strip.saturating_add(1), '/').last().unwrap_or(name)))
    };
    let content = diff.with(UNKNOWN);
    for (line, next) in diff.text.lines().zip(diff.text.lines().skip(1)) {
        if let Some((old, new)) = line.strip_prefix("--- ").zip(next.strip_prefix("+++ ")) {
            match (path(old), path(new)) {
                (Some(old), None) => run.shell.delete(&old, false),
                (None, Some(new)) => run.shell.write(&new, &content, Write::Replace),
                (_, new) => new.iter().for_each(|new| run.shell.write(new, &content, Write::Edit)),
            }
        } else if let Some((old, new)) = line.strip_prefix("rename from ").zip(next.strip_prefix("rename to ")) {
            run.shell.transfer(&diff.with(old), &diff.with(new), crate::shell::state::transfer::Transfer::Move);
        } else if let Some((_, name)) =
            line.rsplit_once(' ').filter(|_| line.starts_with("diff --git ") && next.starts_with("old mode"))
        {
            path(name).iter().for_each(|path| run.shell.change(Action::Chmod, path, false, &[]));
        }
    }
}
