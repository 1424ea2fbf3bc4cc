//! Task runners, whose recipes `tasks` reads.

use super::interpreters::run_in_environment;
use super::shells::script_file;
use crate::shell::table::Act::Tasks;
use crate::shell::table::Role::{Folder, Package};
use crate::shell::table::{Program, Run, gnu, program};
use crate::shell::value::{Value, among};
use crate::shell::{code, tasks};

pub const PROGRAMS: &[Program] = &[
    gnu("make gmake")
        .valued("-I --include-dir -o --old-file -W --what-if -f --file --makefile -E --eval")
        .joined("-j -l -O")
        .options(&[("-C --directory", Folder)])
        .dry("-n --dry-run --just-print --recon -q --question -t --touch -h -v")
        .unknown_with("-E --eval")
        .custom(tasks::make),
    program("just")
        .valued("-f --justfile -d --working-directory --color --shell --shell-arg -E --dotenv-path --dotenv-filename")
        .paired("--set")
        .dry("-n --dry-run -l --list -s --show --summary --dump --evaluate --variables --fmt --init --groups -h")
        .unknown_with("-c --command --choose")
        .options_first()
        .custom(tasks::just),
    program("task go-task")
        .valued("-t --taskfile -C --concurrency -o --output -I --interval")
        .options(&[("-d --dir", Folder)])
        .dry("-n --dry -l --list -a --list-all --summary --status -i --init -h")
        .custom(tasks::task),
    program("mise").options(&[("-C --cd", Folder)]).options_first().custom(|run| script_or(run, Run::unknown)).verbs(
        &[
            program("run r")
                .dry("-n --dry-run")
                .options_first()
                .custom(|run| script_or(run, |run| run.act(Tasks("mise.toml")))),
            program("exec x").custom(|run| run.wrap(&run.args.rest(run.args.dashes.unwrap_or(usize::MAX)))),
            program("install i use").operands(&[Package]),
            program("tasks ls list current which where version doctor trust env"),
        ],
    ),
    program("poe")
        .options(&[("-C --directory --root", Folder)])
        .dry("-d --dry-run")
        .options_first()
        .custom(|run| script_or(run, Run::unknown)),
    program("composer")
        .options(&[("-d --working-dir", Folder)])
        .options_first()
        .custom(|run| script_or(run, Run::unknown))
        .verbs(&[
            program("run run-script")
                .dry("-l --list")
                .custom(|run| script_or(run, |run| run.act(Tasks("composer.json")))),
            program("require").operands(&[Package]),
            program("install update").dry("--dry-run --no-scripts").custom(composer_hooks),
            program("show validate outdated remove dump-autoload audit"),
        ]),
    program("tox").valued("-e -c --conf -m -f --workdir").dry("-l -a --listenvs --notest --showconfig").custom(|run| {
        if run.args.dashes == Some(0) || !among(run.args.word(0), "list l config c depends de devenv d quickstart q") {
            tasks::tox(run);
        }
    }),
    program("nox")
        .valued("-f --noxfile -p --python -t --tags -k")
        .dry("-l --list --list-sessions --install-only")
        .custom(|run| {
            let file = run.args.value("-f --noxfile").unwrap_or_else(|| Value::new("noxfile.py"));
            // `tests-3.12` and `tests(x=1)` are variants of one function.
            let names = run.args.operands.iter().take(run.args.dashes.unwrap_or(usize::MAX)).chain(
                run.args
                    .options
                    .iter()
                    .filter_map(|option| option.value.as_ref().filter(|_| option.is("--session --sessions"))),
            );
            let names: Vec<_> = names
                .map(|name| {
                    name.with(
                        name.text
                            .split('(')
                            .next()
                            .unwrap_or_default()
                            .trim_end_matches(|c: char| c.is_ascii_digit() || ".-".contains(c)),
                    )
                })
                .collect();
            script_file(run, &file);
            code::run_functions(run, &file, "nox.session", &names);
        }),
    program("invoke inv").valued("-f --config").dry("-l --list -R --dry -h").custom(|run| {
        let file = Value::new("tasks.py");
        script_file(run, &file);
        code::run_functions(run, &file, "invoke.context", &run.args.rest_or(0, "default"));
    }),
];

/// Runs the task that the operands name, or does something else if the runner's file has none.
pub fn script_or<'r, 'a>(run: &mut Run<'r, 'a>, otherwise: fn(&mut Run<'r, 'a>)) {
    let words: Vec<_> = run.args.rest(0).into_iter().filter(|word| word.text != "--").collect();
    if !words.is_empty() && !tasks::run_script(run, run.name, &words) {
        otherwise(run);
    }
}

/// `pdm run` and its kin take a task, a program that the project installs, or any other.
pub fn run_in_project(run: &mut Run) {
    script_or(run, |run| {
        let words = run.args.rest(0);
        let may_be_own = super::find(run.args.word(0)).is_none() && !run.args.word(0).contains(['.', '/']);
        if !(may_be_own && tasks::run_script(run, tasks::ENTRY_POINTS, &words)) {
            run_in_environment(run);
        }
    });
}

fn composer_hooks(run: &mut Run) {
    for stage in ["pre", "post"] {
        tasks::run_script(run, "composer", &[Value::new(format!("{stage}-{}-cmd", run.verb))]);
    }
}
