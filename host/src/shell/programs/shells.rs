//! Shells, and the running of script files.

use super::builtins::set_options;
use crate::call::Action;
use crate::shell::files::{STDIN, may_hold_secrets};
use crate::shell::scope::ARGUMENTS;
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among, base_name, is_blank, is_known, merge};

const SHELLS: &str = "sh bash zsh dash ksh ash mksh";

pub const PROGRAMS: &[Program] = &[
    program(SHELLS).valued("-o -O --rcfile --init-file").ordered().dry("-n").custom(shell),
    program("fish csh tcsh nu").valued("-c --command").ordered().custom(other_shell),
    program("pwsh powershell cmd").custom(foreign),
    program("eval").custom(eval),
    program("source .").ordered().custom(source),
];

fn shell(run: &mut Run) {
    let outer = run.shell.scope.clone();
    run.shell.scope = outer.for_child();
    let words = set_options(run, run.words);
    let inline = run
        .words
        .iter()
        .take(run.words.len() - words.len())
        .any(|word| !word.text.starts_with("--") && word.text.starts_with('-') && word.text.contains('c'));
    match words.split_first() {
        Some((script, rest)) if inline => {
            // A script of nothing but holes is no command that could stand in the shell's place.
            if !is_blank(&script.text) {
                run.step_aside();
            }
            run_text(run, script, rest.first(), rest.get(1..).unwrap_or_default());
        }
        Some((path, rest)) if !run.has("-s") && !among(&path.text, STDIN) => {
            let content = script_file(run, path);
            run_content(run, path, &content, rest);
        }
        _ => match run.shell.stdin.take() {
            Some(script) => {
                run_text(run, &script, None, words);
                run.shell.stdin = Some(script.with(""));
            }
            None => run.opaque("interactive", "it starts a shell whose commands come later", &[]),
        },
    }
    run.shell.scope = outer;
}

fn run_text(run: &mut Run, script: &Value, name: Option<&Value>, arguments: &[Value]) {
    let outcome = run.start(|shell| {
        shell.scope.set_items(ARGUMENTS, arguments.into());
        if let Some(name) = name {
            shell.scope.set("0", name.clone());
            shell.scope.set("BASH_SOURCE", name.clone());
        }
        shell.untested(|shell| shell.evaluate(script))
    });
    run.end_as(outcome);
}

/// Records the running of a file, and gives its text as far as that is known.
pub fn script_file(run: &mut Run, path: &Value) -> Value {
    let piped = path.text.starts_with("/dev/fd/") || among(&path.text, STDIN);
    let content = if piped { run.shell.read(path, false) } else { run.shell.use_file(Action::Execute, path, false) };
    merge(&mut run.input, &content.flow);
    content
}

fn run_content(run: &mut Run, path: &Value, content: &Value, arguments: &[Value]) {
    let content = run.shell.load(content);
    if is_blank(&content.text) && !is_known(&content.text) && !path.text.starts_with("/dev/") {
        return unread(run, path, arguments);
    }
    run_text(run, &content, Some(path), arguments);
}

/// Records that a script runs whose text is not known.
pub fn unread(run: &mut Run, path: &Value, arguments: &[Value]) {
    run.opaque("program", &format!("what `{}` does is not known", base_name(&path.text)), arguments);
}

/// Runs a program that is named by its path, in the language of its first line.
pub fn run_file(run: &mut Run, path: &Value) {
    let written = script_file(run, path);
    let content = run.shell.load(&written);
    let first_line = content.text.strip_prefix("#!").and_then(|rest| rest.lines().next());
    let interpreter = first_line
        .and_then(|line| line.split_whitespace().map(base_name).find(|word| *word != "env" && !word.starts_with('-')));
    match interpreter {
        Some(name) if !among(name, SHELLS) => {
            match crate::shell::code::Language::of(name).filter(|_| !is_blank(&written.text)) {
                Some(language) => crate::shell::code::run(run, language, &written, run.words),
                None => unread(run, path, run.words),
            }
        }
        _ => {
            let outer = run.shell.scope.clone();
            run.shell.scope = outer.for_child();
            run.shell.scope.errexit = first_line.is_some_and(|line| line.contains(" -e"));
            run_content(run, path, &content, run.words);
            run.shell.scope = outer;
        }
    }
}

/// Runs a command whose name is not known until it runs.
pub fn run_computed(run: &mut Run, argv: &[Value]) {
    if let Some(name) = argv.first().filter(|name| !name.flow.is_empty()) {
        let effect = crate::call::Effect::new(Action::Execute, crate::call::Target::none());
        run.gain(effect, &name.flow);
    }
    run.opaque("dynamic", "the program is only known when it runs", argv);
    // The name may be that of a wrapper, or empty, as in `$SUDO rm`.
    if run.words.first().is_some_and(|word| among(&word.text, "rm mv cp dd git tee sed find curl chmod sh bash")) {
        run.start(|shell| shell.run(argv.get(1..).unwrap_or_default()));
    }
}

/// Simple commands read the same in these shells, and the rest does not parse.
fn other_shell(run: &mut Run) {
    match run.args.value("-c --command") {
        Some(script) => run.wrap_script(&script),
        None if run.args.operands.is_empty() && run.shell.stdin.is_none() => {
            run.opaque("interactive", "it starts a shell whose commands come later", &[])
        }
        None => foreign(run),
    }
}

fn foreign(run: &mut Run) {
    let script = Value::join(
        run.words.iter().filter(|word| !among(&word.text.to_lowercase(), "/c //c /k /q /s")).chain(&run.shell.stdin),
        " ",
    );
    let flow = run.shell.foreign_script(&script);
    merge(&mut run.input, &flow);
}

fn eval(run: &mut Run) {
    let script = Value::join(run.words.iter().skip_while(|word| word.text == "--"), " ");
    if !is_blank(&script.text) {
        run.step_aside();
    }
    let outcome = run.within(|shell| shell.evaluate(&script));
    run.end_as(outcome);
}

fn source(run: &mut Run) {
    let operands = run.args.rest(0);
    let Some((path, arguments)) = operands.split_first() else {
        return;
    };
    let name = base_name(&path.text);
    let content = script_file(run, path);
    // These set variables and define functions, at a length that no hook should read on each call.
    let sets_up =
        among(name, "activate .bashrc .zshrc .profile .bash_profile .zprofile nvm.sh") || may_hold_secrets(name);
    if sets_up && is_blank(&content.text) {
        return run.output = Some(Value::default());
    }
    let content = run.shell.load(&content);
    if is_blank(&content.text) && !is_known(&content.text) && !path.text.starts_with("/dev/") {
        return unread(run, path, arguments);
    }
    let saved = [ARGUMENTS, "BASH_SOURCE"].map(|name| (name, run.shell.scope.variable(name)));
    if !arguments.is_empty() {
        run.shell.scope.set_items(ARGUMENTS, arguments.into());
    }
    run.shell.scope.set("BASH_SOURCE", path.clone());
    let outcome = run.within(|shell| shell.evaluate(&content));
    saved.into_iter().for_each(|(name, variable)| run.shell.scope.restore(name, variable));
    run.end_as(crate::shell::walk::Outcome { leaves: false, ..outcome });
}
