//! Interpreters, whose code is inline, on standard input or in a file.

use super::shells::{script_file, unread};
use crate::shell::code::{self, Language};
use crate::shell::table::Role::{self, Read};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among, is_blank};

pub const NODE_OPTIONS: &str = "-e --eval -p --print -r --require --import --loader --input-type --env-file --filter \
    -F --max-old-space-size --test-name-pattern --registry --tag --access";

pub const PROGRAMS: &[Program] = &[
    program("python pypy py ipython").valued("-W -X").ordered().custom(python),
    program("node nodejs tsx ts-node").valued(NODE_OPTIONS).ordered().custom(node),
    program("perl").valued("-e -E -I").joined("-i -M -m -F -C -x").custom(perl),
    program("ruby").valued("-e -I -r").joined("-i -F -W -x").custom(perl),
    program("php").valued("-r -d -c -f -S -t").ordered().custom(php),
    program("lua luajit rscript julia osascript groovy elixir tclsh expect")
        .valued("-e -c")
        .ordered()
        .custom(|run| interpret(run, Language::Other, "-e -c")),
    program("java").single_dash().valued("-cp -classpath -jar -m").ordered().custom(java),
    // Modules of Python's library, as `python -m` runs them.
    program("json.tool").valued("--indent").operands(&[Read, Role::Write]),
    program("py_compile compileall ast tokenize dis").operands(&[Read]),
    program("http.server site sysconfig platform pydoc timeit build ensurepip"),
];

/// Runs the code of the `inline` options, or else of the first operand, or else of standard input.
fn interpret(run: &mut Run, language: Language, inline: &str) {
    let (pieces, operands) = (run.args.values(inline), run.args.rest(0));
    if !pieces.is_empty() {
        return code::run(run, language, &Value::join(&pieces, "\n"), &operands);
    }
    run_operands(run, language, &operands);
}

fn run_operands(run: &mut Run, language: Language, operands: &[Value]) {
    match operands.split_first() {
        Some((path, arguments)) if path.text != "-" => {
            let content = script_file(run, path);
            if is_blank(&content.text) && !path.text.starts_with("/dev/") {
                unread(run, path, arguments)
            } else {
                code::run(run, language, &content, arguments)
            }
        }
        _ => match run.shell.stdin.take() {
            Some(text) => {
                code::run(run, language, &text, operands.get(1..).unwrap_or_default());
                run.shell.stdin = Some(text.with(""));
            }
            None if run.has("-V -v --version -h") => {}
            None => run.opaque("interactive", "it starts an interpreter whose code comes later", &[]),
        },
    }
}

/// `-c` and `-m` end the options, so the words are read here.
fn python(run: &mut Run) {
    let mut words = run.words;
    while let Some(word) = words.split_off_first().filter(|word| word.text.starts_with('-') && word.text != "-") {
        if among(&word.text, "-W -X") {
            words.split_off_first();
        }
        let letters = word.text.trim_start_matches(|c| "-bBdEiIOqsSuvx".contains(c));
        let Some((mode @ ("c" | "m"), joined)) = letters.split_at_checked(1).filter(|_| !word.text.starts_with("--"))
        else {
            continue;
        };
        let Some(value) = (!joined.is_empty()).then(|| word.with(joined)).or_else(|| words.split_off_first().cloned())
        else {
            return;
        };
        return if mode == "c" {
            code::run(run, Language::Python, &value, words)
        } else {
            run.wrap(&[&[value], words].concat())
        };
    }
    match run.args.rest(0) {
        operands if run.args.word(0).ends_with("manage.py") => run.wrap(&operands),
        operands => run_operands(run, Language::Python, &operands),
    }
}

/// `uv run` takes a script as well as a program.
pub fn run_in_environment(run: &mut Run) {
    let lead: &[&str] = match run.args.word(0) {
        _ if run.has("-m --module") => &["python", "-m"],
        first if first.ends_with(".py") || first == "-" => &["python"],
        _ => &[],
    };
    run.wrap(&lead.iter().map(|word| Value::new(*word)).chain(run.args.rest(0)).collect::<Vec<_>>());
}

pub fn node(run: &mut Run) {
    if run.has("-c --check") {
        run.read_all(&run.args.rest(0), false);
    } else if run.has("--test") {
        run.args.rest_or(0, ".").iter().for_each(|path| _ = script_file(run, path));
    } else if run.args.value("-p").is_some_and(|code| among(&code.text, "e -e")) {
        // `-pe CODE`
        code::run(
            run,
            Language::JavaScript,
            &run.args.operands.first().cloned().unwrap_or_default(),
            &run.args.rest(1),
        );
    } else {
        interpret(run, Language::JavaScript, "-e --eval -p --print");
    }
}

pub fn deno_eval(run: &mut Run) {
    code::run(run, Language::JavaScript, &run.args.operands.first().cloned().unwrap_or_default(), &run.args.rest(1));
}

/// Perl and Ruby, which can also filter files or edit them in place.
fn perl(run: &mut Run) {
    let script = Value::join(&run.args.values("-e -E"), "\n");
    if run.has("-c") && script.text.is_empty() {
        return run.read_all(&run.args.rest(0), false);
    }
    if !run.has("-i -p -n") {
        return interpret(run, Language::Other, "-e -E");
    }
    let suffix = run.args.value("-i").unwrap_or_default().text;
    // A substitution reads as in sed. Of any other code, all may be put in.
    let inserted = if script.text.starts_with('s') {
        super::sed::Script::read(&script.text).inserted
    } else {
        script.text.clone()
    };
    for path in run.args.rest(usize::from(script.text.is_empty())) {
        if !suffix.is_empty() || !run.has("-i") {
            run.read(&path, false);
        }
        if !suffix.is_empty() {
            run.write(&path.with(format!("{}{suffix}", path.text)), crate::shell::files::Write::Replace);
        }
        if run.has("-i") {
            run.edit_by(&path, "", &inserted);
        }
    }
    // Substituting and printing touch nothing else.
    let acts = ["system", "exec", "open", "unlink", "rename", "`", "qx", "File", "ENV", "rmtree"];
    if script.text.is_empty() || acts.iter().any(|word| script.text.contains(word)) {
        code::run(run, Language::Other, &script, &[]);
    }
}

fn php(run: &mut Run) {
    match run.args.word(0) {
        _ if run.has("-l") => run.read_all(&run.args.rest(0), false),
        script if script.ends_with("artisan") || script.ends_with("bin/console") => run.wrap(&run.args.rest(0)),
        _ => interpret(run, Language::Other, "-r"),
    }
}

fn java(run: &mut Run) {
    if let Some(archive) = run.args.value("-jar") {
        script_file(run, &archive);
    }
    if !run.has("-version") {
        run.unknown();
    }
}
