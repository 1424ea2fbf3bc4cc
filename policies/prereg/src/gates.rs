//! A gate as it is configured, and the commands that it names.

use hookrein_sdk::{Action, Call, Command, glob_match, paths};

use crate::lock::{DEFAULT_LOCK, is_name};

/// Programs whose first argument is the script that they run.
const INTERPRETERS: &str = "{python,pypy,ipython,node,bun,tsx,ts-node,bash,sh,zsh,Rscript,julia,ruby,perl,php}";

#[derive(serde::Deserialize)]
pub struct Gate {
    /// A program, then words that must be among its arguments in this order. Each is a glob.
    pub command: String,
    lock: Option<String>,
}

impl Gate {
    pub fn validate(&self) -> Result<(), String> {
        if self.words().is_empty() {
            return Err("a gate's `command` is empty".into());
        }
        if !is_name(self.lock()) {
            return Err(format!("`{}` cannot be the name of a lock", self.lock()));
        }
        self.words().into_iter().try_for_each(|word| hookrein_sdk::Glob::try_from(word.to_owned()).map(drop))
    }

    pub fn lock(&self) -> &str {
        self.lock.as_deref().unwrap_or(DEFAULT_LOCK)
    }

    /// Quotes keep the spaces of a word.
    fn words(&self) -> Vec<&str> {
        let mut words = Vec::new();
        for (index, piece) in self.command.split(['"', '\'']).enumerate() {
            if index % 2 == 1 { words.push(piece) } else { words.extend(piece.split_whitespace()) }
        }
        words
    }

    fn matches(&self, call: &Call, command: &Command) -> bool {
        let words = self.words();
        let argv: Vec<&str> = command.argv.iter().map(String::as_str).collect();
        // `python -m a.b` runs the program `a.b` or the script `a/b.py`, whichever side spells it so.
        let (wanted, given) = (unwrap_module(&words), unwrap_module(&argv));
        let script = format!("{}.py", given.first().unwrap_or(&"").replace('.', "/"));
        let as_script = |wanted: &[&str]| {
            let mut run = given.to_vec();
            run.splice(..1, [script.as_str()]);
            given.len() < argv.len() && is_spelling(wanted, &run, call, command)
        };
        let interpreted = |words: &[&str]| {
            words.len() > 1 && words.first().is_some_and(|first| glob_match(INTERPRETERS, family(first)))
        };
        // A script is the same work whichever interpreter starts it, or none.
        let (bare_wanted, bare_given) = (
            if interpreted(wanted) { wanted.get(1..).unwrap_or_default() } else { wanted },
            if interpreted(given) { skip_options(given.get(1..).unwrap_or_default()) } else { given },
        );
        let executes = |path: &str| {
            let mut executed =
                call.effects_of(Action::Execute).filter(|effect| call.command_of(effect) == Some(command));
            executed.any(|effect| effect.path().is_some_and(|run| is_word(path, run, call, command)))
        };
        is_spelling(wanted, given, call, command)
            || is_spelling(bare_wanted, bare_given, call, command)
            || as_script(bare_wanted)
            || matches!(bare_wanted, [path] if path.contains(['.', '/']) && executes(path))
    }
}

fn unwrap_module<'a, 'b>(words: &'a [&'b str]) -> &'a [&'b str] {
    let options = words.iter().skip(1).take_while(|word| word.starts_with('-')).position(|word| *word == "-m");
    let is_python = words.first().is_some_and(|first| family(first) == "python");
    options.filter(|_| is_python).and_then(|at| words.get(at + 2..)).filter(|rest| !rest.is_empty()).unwrap_or(words)
}

fn skip_options<'a, 'b>(words: &'a [&'b str]) -> &'a [&'b str] {
    words.get(words.iter().take_while(|word| word.starts_with('-')).count()..).unwrap_or_default()
}

/// `python` for `/usr/bin/python3.12`.
fn family(program: &str) -> &str {
    paths::name(program).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

fn is_spelling(wanted: &[&str], given: &[&str], call: &Call, command: &Command) -> bool {
    let (Some((program, words)), Some((first, rest))) = (wanted.split_first(), given.split_first()) else {
        return false;
    };
    let is_program = is_word(program, first, call, command)
        || !program.contains('/')
            && (glob_match(program, paths::name(first))
                || !family(first).is_empty() && family(program) == family(first));
    let mut rest = rest.iter();
    is_program && words.iter().all(|word| rest.any(|given| is_word(word, given, call, command)))
}

/// As it is spelled, or as a path in the project or in a worktree of it.
fn is_word(wanted: &str, given: &str, call: &Call, command: &Command) -> bool {
    let wanted = wanted.trim_start_matches("./").trim_end_matches('/');
    let path = paths::normalise(&paths::join(&command.cwd, given.split("::").next().unwrap_or(given)));
    let below_root = || {
        paths::relative(&path, &call.root)
            .is_some_and(|inside| paths::ancestors(inside).any(|part| glob_match(wanted, part)))
    };
    let as_tail = || wanted.contains(['.', '/']) && glob_match(&format!("**/{wanted}"), &path);
    glob_match(wanted, given) || !given.starts_with('-') && given.contains(['.', '/']) && (below_root() || as_tail())
}

/// Each command of the call that a gate names, with the gate.
pub fn gated<'a>(call: &'a Call, gates: &'a [Gate]) -> Vec<(&'a Gate, &'a Command)> {
    let pairs = gates.iter().flat_map(|gate| call.commands.iter().map(move |command| (gate, command)));
    pairs.filter(|(gate, command)| gate.matches(call, command)).collect()
}

#[cfg(test)]
mod tests {
    use hookrein_sdk::testing;

    use super::*;

    #[test]
    fn a_gate_knows_its_command_in_other_spellings() {
        let rows = [
            ("python analyze.py", "python analyze.py", true),
            ("python analyze.py", "/usr/bin/python3.12 -u ./analyze.py --seed 1", true),
            ("python analyze.py", "python -W ignore src/../analyze.py", true),
            ("python analyze.py", "./analyze.py", true),
            ("python analyze.py", "python -m analyze", true),
            ("python src/analyze.py", "python3 -m src.analyze", true),
            ("./analyze.py", "python analyze.py", true),
            ("python analyze.py", "cat analyze.py", false),
            ("python analyze.py", "python -m py_compile analyze.py", false),
            ("python analyze.py", "python test_analyze.py", false),
            ("python analyze.py --final", "python analyze.py --pilot", false),
            ("python analysis/*.py", "python analysis/a.py", true),
            ("pytest", "python -m pytest -q", true),
            ("pytest", "pip install pytest", false),
            ("python -m pytest", "pytest", true),
            ("pytest tests", "pytest -x tests/test_a.py::test_b", true),
            ("git push", "git -C . push origin", true),
            ("git push", "git pull", false),
            ("make 'final report'", "make final", false),
        ];
        for (command, line, expected) in rows {
            let call = testing::shell(&[line]);
            assert_eq!(
                Gate { command: command.into(), lock: None }.matches(&call, &call.commands[0]),
                expected,
                "{command}: {line}"
            );
        }
    }
}
