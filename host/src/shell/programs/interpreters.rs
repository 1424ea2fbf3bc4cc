//! Interpreters, whose code is inline, on standard input or in a file.

use super::shells::{script_file, unread};
use crate::shell::code::{self, Language};
use crate::shell::table::Role::{self, Read};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among, is_blank};

pub const NODE_OPTIONS: &str = "-e --eval -p --print -r --require --import --loader --input-type --env-file --filter \
    -F --max-old-space-size --test-name-pattern --registry --tag --access";

pub const PROGRAMS: &[Program] = &[
    program("python pypy py ipython").valued("-W -X").options_first().custom(python),
    program("node nodejs tsx ts-node zx").valued(NODE_OPTIONS).options_first().custom(node),
    program("perl").valued("-e -E -I").joined("-i -M -m -F -C -x").custom(perl),
    program("ruby").valued("-e -I -r").joined("-i -F -W -x").custom(perl),
    program("php").valued("-r -d -c -f -S -t").options_first().custom(php),
    program("lua luajit rscript julia osascript groovy elixir tclsh expect")
        .valued("-e -c")
        .options_first()
        .custom(|run| interpret(run, Language::Other, "-e -c")),
    program("java").single_dash().valued("-cp -classpath -jar -m").options_first().custom(java),
    // Modules of Python's library, as `python -m` runs them.
    program("json.tool").valued("--indent").operands(&[Read, Role::Write]),
    program("py_compile compileall ast tokenize dis").operands(&[Read]),
    program("http.server site sysconfig platform pydoc build ensurepip"),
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
                code::run_file(run, language, path, arguments);
                unread(run, path, arguments)
            } else {
                code::run(run, language.for_file(&path.text), &content, arguments)
            }
        }
        _ => match run.shell.stdin.take() {
            Some(text) => {
                code::run(run, language, &text, operands.get(1..).unwrap_or_default());
                run.shell.stdin = Some(text.with(""));
            }
            None if run.has("-V -v --version -h") => {}
            None if operands.is_empty() && has_own_task(run) => run.unknown(),
            None => run.opaque("interactive", "it starts an interpreter whose code comes later", &[]),
        },
    }
}

/// Options that start a prompt, or only tune one.
const PROMPT_OPTIONS: &str = "-i -a --interactive -u -q -B -E -I -O -S -s -W -X -d -r --require --import";

/// An option gives the interpreter something else to do than to wait for code.
fn has_own_task(run: &Run) -> bool {
    !run.has("-i -a --interactive") && run.args.options.iter().any(|option| !option.is(PROMPT_OPTIONS))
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
        } else if let Some(file) =
            super::find(&value.text).is_none().then(|| code::module_file(run, &value.text)).flatten()
        {
            run_operands(run, Language::Python, &[&[file], words].concat())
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
    // `tsx watch FILE`
    if run.name == "tsx" && run.args.word(0) == "watch" {
        run.args.operands.remove(0);
    }
    if run.args.word(0) == "ace" {
        run.wrap(&run.args.rest(0));
    } else if run.has("-c --check") {
        run.read_all(&run.args.rest(0), false);
    } else if run.has("--test") {
        for path in run.args.rest_or(0, ".") {
            script_file(run, &path);
            code::run_file(run, Language::JavaScript, &path, &[]);
        }
    } else if run.args.value("-p").is_some_and(|code| among(&code.text, "e -e")) {
        // `-pe CODE`
        let code = printing(&run.args.operands.first().cloned().unwrap_or_default());
        code::run(run, Language::JavaScript, &code, &run.args.rest(1));
    } else if let Some(code) =
        run.args.value("-p --print").map(|code| printing(&code)).filter(|_| !run.has("-e --eval"))
    {
        code::run(run, Language::JavaScript, &code, &run.args.rest(0));
    } else {
        interpret(run, Language::JavaScript, "-e --eval -p --print");
    }
}

/// The code of `node -p`, with the printing spelled out if it is one expression.
fn printing(code: &Value) -> Value {
    let is_expression = !is_blank(&code.text) && !code.text.contains([';', '\n', '{']);
    if is_expression { code.with(format!("console.log({}\n)", code.text)) } else { code.clone() }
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
            run.write(&path.with(format!("{}{suffix}", path.text)), crate::shell::state::files::Write::Replace);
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
        _ if run.has("-m --modules -i --info --ini") && run.args.operands.is_empty() => {}
        // The built-in web server runs its router, or any script below its top folder.
        _ if run.has("-S") => {
            let top = run.args.value("-t").unwrap_or_else(|| Value::new("."));
            script_file(run, &run.args.operands.first().cloned().unwrap_or(top));
        }
        script if script.ends_with("artisan") || script.ends_with("bin/console") => run.wrap(&run.args.rest(0)),
        _ => interpret(run, Language::Other, "-r"),
    }
}

fn java(run: &mut Run) {
    if let Some(archive) = run.args.value("-jar") {
        script_file(run, &archive);
        // The cleaner of git's history comes only as an archive, such as `bfg-1.15.0.jar`.
        if crate::shell::value::base_name(&archive.text).split(['-', '.']).next() == Some("bfg") {
            let arguments = run.words.iter().skip_while(|word| **word != archive).skip(1).cloned();
            let argv: Vec<_> = [Value::new("bfg")].into_iter().chain(arguments).collect();
            run.start(|shell| shell.run(&argv));
        }
    }
    if !run.has("-version") {
        run.unknown();
    }
}
