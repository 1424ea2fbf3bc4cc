//! `find` and `fd`: programs that choose files and run a command on them.

use super::xargs::replaced;
use crate::shell::limits;
use crate::shell::state::files::Write;
use crate::shell::state::selection::{Search, Selection, Test};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{UNKNOWN, Value, among};

pub const PROGRAMS: &[Program] = &[
    program("find gfind bfs").options_first().custom(find),
    program("fd fdfind")
        .valued("-e --extension -t --type -d --max-depth -E --exclude -S --size --changed-within -j")
        .custom(fd),
];

/// Tests that take one value and depend on more than a file's name.
const MEASURES: &str = "-amin -anewer -atime -cmin -cnewer -ctime -fstype -gid -group -ilname -inum -iregex -links \
    -lname -mmin -mtime -perm -regex -samefile -size -uid -used -user -xtype -Btime -flags";
const SWITCHES: &str = "-depth -d -xdev -mount -follow -daystart -noleaf -ignore_readdir_race -true -quit -nowarn";

enum FindAction<'w> {
    Print { whole_path: bool },
    Delete,
    Run { argv: &'w [Value], in_folder: bool },
    Save(&'w Value),
}

/// Reads an expression once for each of its actions, which is then the chosen one.
struct Expression<'w> {
    rest: &'w [Value],
    wanted: usize,
    actions: Vec<FindAction<'w>>,
    depths: (usize, usize),
    nesting: usize,
}

impl<'w> Expression<'w> {
    fn read(words: &'w [Value], wanted: usize) -> (Self, Test) {
        let mut expression = Self { rest: words, wanted, actions: Vec::new(), depths: (0, usize::MAX), nesting: 0 };
        let test = expression.any();
        (expression, test)
    }

    fn next_is(&self, words: &str) -> bool {
        self.rest.first().is_some_and(|word| among(&word.text, words))
    }

    fn take(&mut self) -> &'w str {
        self.rest.split_off_first().map_or("", |word| &word.text)
    }

    fn any(&mut self) -> Test {
        let mut alternatives = Vec::new();
        loop {
            let mut tests = Vec::new();
            while !self.rest.is_empty() && !self.next_is(if self.nesting > 0 { "-o -or , )" } else { "-o -or ," }) {
                tests.push(self.primary());
            }
            // What follows a comma is tried whatever came before.
            tests.extend(self.next_is(",").then_some(Test::Maybe));
            alternatives.push(Test::All(tests));
            if !among(self.take(), "-o -or ,") {
                return Test::Any(alternatives);
            }
        }
    }

    fn primary(&mut self) -> Test {
        let word = self.take();
        let action = match word {
            "(" | "!" | "-not" if self.nesting < limits::DEPTH => {
                self.nesting += 1;
                let test = if word == "(" { self.any() } else { Test::Not(Box::new(self.primary())) };
                self.nesting -= 1;
                return test;
            }
            "-name" | "-iname" => {
                return Test::Name { pattern: self.take().into(), any_case: word == "-iname" };
            }
            "-path" | "-wholename" | "-ipath" | "-iwholename" => {
                return Test::Path { pattern: self.take().into(), any_case: word.starts_with("-i") };
            }
            "-type" => {
                return match self.take() {
                    "d" => Test::IsFolder(true),
                    "f" => Test::IsFolder(false),
                    _ => Test::Measure,
                };
            }
            "-mindepth" | "-maxdepth" | "-regextype" => {
                let depth = self.take().parse().ok();
                match word {
                    "-mindepth" => self.depths.0 = depth.unwrap_or(0),
                    "-maxdepth" => self.depths.1 = depth.unwrap_or(usize::MAX),
                    _ => {}
                }
                return Test::True;
            }
            "-empty" => return Test::Empty,
            "-prune" => return Test::Prune,
            "-a" | "-and" => return Test::True,
            "-delete" => FindAction::Delete,
            "-print" | "-print0" | "-ls" => FindAction::Print { whole_path: word != "-ls" },
            "-printf" => FindAction::Print { whole_path: among(self.take(), r"%p\n %p\0") },
            "-fprint" | "-fprint0" | "-fls" | "-fprintf" => {
                let Some(file) = self.rest.split_off_first() else {
                    return Test::True;
                };
                FindAction::Save(file)
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let (argv, rest) = self
                    .rest
                    .split_at(self.rest.iter().position(|word| among(&word.text, "; +")).unwrap_or(self.rest.len()));
                self.rest = rest.get(1..).unwrap_or_default();
                FindAction::Run { argv, in_folder: word.ends_with("dir") }
            }
            _ if among(word, SWITCHES) => return Test::True,
            _ => {
                if among(word, MEASURES) || word.starts_with("-newer") {
                    self.take();
                }
                return Test::Measure;
            }
        };
        let result = if matches!(action, FindAction::Run { .. }) { Test::Maybe } else { Test::True };
        self.actions.push(action);
        if self.actions.len() == self.wanted + 1 { Test::All(vec![Test::Chosen, result]) } else { result }
    }
}

fn find(run: &mut Run) {
    let words = run
        .words
        .get(run.words.iter().take_while(|word| among(&word.text, "-H -L -P -E -x -s --")).count()..)
        .unwrap_or_default();
    let (starts, words) =
        words.split_at(words.iter().take_while(|word| !word.text.starts_with(['-', '(', '!'])).count());
    let starts = if starts.is_empty() { vec![Value::new(".")] } else { starts.to_vec() };
    let mut output = Value::default();
    for wanted in 0.. {
        let (expression, mut test) = Expression::read(words, wanted);
        let implied = FindAction::Print { whole_path: true };
        let action = match expression.actions.get(wanted) {
            _ if !run.shell.recorder.spend(words.iter().map(Value::size).sum::<usize>() * starts.len()) => {
                break;
            }
            Some(action) => action,
            None if wanted == 0 => {
                test = Test::All(vec![test, Test::Chosen]);
                &implied
            }
            None => break,
        };
        let names = test.names().unwrap_or_default();
        // What is empty holds nothing that could be lost.
        let only = if test.implies(&|test| matches!(test, Test::Empty)) { vec!["empty"] } else { Vec::new() };
        for start in &starts {
            let search = Search {
                start: start.text.clone(),
                test: test.clone(),
                depths: expression.depths.0..=expression.depths.1,
            };
            let selection =
                Selection { names: names.clone(), only: only.clone(), search: Some(search), ..Selection::default() };
            let found = start.with(run.shell.select(&start.text, selection));
            match action {
                FindAction::Print { whole_path } => {
                    output.push(&found.with(format!("{}\n", if *whole_path { &found.text } else { UNKNOWN })))
                }
                // It takes a folder only once that is empty, which it is if no test holds its files back.
                FindAction::Delete => run.shell.delete(&found, names.is_empty()),
                FindAction::Save(file) => run.write(file, Write::Replace),
                FindAction::Run { argv, in_folder } => {
                    output.push(&run_on(run, argv, &found, in_folder.then_some(start)))
                }
            }
        }
    }
    run.output = Some(output);
}

/// Runs `argv` with `found` in place of each `{}`, in some folder below `below` if that is given.
fn run_on(run: &mut Run, argv: &[Value], found: &Value, below: Option<&Value>) -> Value {
    let found = if below.is_some() { found.with(run.shell.absolute(&found.text)) } else { found.clone() };
    let argv = replaced(run, argv, "{}", &found);
    let completion = run.start(|shell| {
        if let Some(start) = below {
            let folder = shell.absolute(&start.child(UNKNOWN).text);
            shell.scope.set(crate::shell::state::scope::CWD, Value::new(folder));
        }
        shell.run(&argv)
    });
    completion.output
}

fn fd(run: &mut Run) {
    let runs = run.words.iter().position(|word| among(&word.text, "-x --exec -X --exec-batch"));
    let mut argv = runs.and_then(|at| run.words.get(at + 1..)).unwrap_or_default().to_vec();
    argv.pop_if(|word| word.text == ";");
    let own = run.args.operands.iter().take_while(|word| argv.first().is_none_or(|program| program.text != word.text));
    let own: Vec<_> = own.cloned().collect();
    let pattern = own.first().map_or("", |pattern| &pattern.text).replace("\\.", ".");
    let mut names: Vec<_> =
        run.args.values("-e --extension").iter().map(|end| format!("*.{}", end.text.trim_start_matches('.'))).collect();
    let literal = pattern.trim_start_matches('^').trim_end_matches('$');
    if run.has("-g --glob") {
        names = vec![pattern.clone()];
    } else if names.is_empty() && literal.len() > 1 && literal.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
    {
        names.push(format!("*{literal}*"));
    }
    if !argv.is_empty() && !argv.iter().any(|word| word.text.contains("{}")) {
        argv.push(Value::new("{}"));
    }
    let mut output = Value::default();
    for start in own.get(1..).filter(|starts| !starts.is_empty()).unwrap_or(&[Value::new(".")]) {
        let found =
            start.with(run.shell.select(&start.text, Selection { names: names.clone(), ..Selection::default() }));
        output.push(&if argv.is_empty() {
            found.with(format!("{}\n", found.text))
        } else {
            run_on(run, &argv, &found, None)
        });
    }
    run.output = Some(output);
}
