//! The recipes of task runners. `tests/external/tasks.rs` compares more of make, just and Task with the real ones.

use super::program_files::{harm, in_project};

#[track_caller]
fn check(files: &[(&str, &str)], table: &str) {
    let mut wrong = String::new();
    for row in table.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let (line, expected) = row.rsplit_once(" ==>").unwrap();
        let got = harm(files, line);
        if got != expected.trim() {
            wrong += &format!("{row}\n    got: {got}\n");
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

const MAKEFILE: &str = "\u{feff}OUT ?= build\r
.PHONY: all clean fresh\r
all: data\r
clean:\r
\t@rm -r $(OUT)\r
fresh: clean\r
\t$(MAKE) -C sub\r
data:\r
\trm -r data\r
unset:\r
\trm -r $(UNSET_IN_TESTS)/usr\r
";

#[test]
fn make_runs_what_is_not_up_to_date() {
    check(
        &[("Makefile", MAKEFILE), ("data/a", ""), ("sub/makefile", "X := $(shell rm a)\nall:; rm $(OUT)x\n")],
        "
        make; make data; make -n clean ==>
        make -B ==> delete data/**
        make -j clean; OUT=a make -j 4 clean ==> delete build/**; delete a/**
        make fresh OUT=b ==> delete b/**; delete sub/a; delete sub/bx
        make unset ==> delete /usr/**
        printf 'a:\\n\\trm z\\n' > new.mk; make -f new.mk ==> create new.mk; delete z
        ",
    );
}

#[test]
fn a_recipe_counts_as_run_only_if_its_failure_fails_the_runner() {
    let (analysis, _) = in_project(&[("Makefile", "test:\n\t-lint\n\tpytest\n")], "make test");
    let decisive: Vec<_> =
        analysis.commands.iter().filter(|command| command.decisive).map(|command| command.program()).collect();
    assert_eq!(decisive, ["make", "pytest"]);
}

#[test]
fn a_large_or_hostile_task_file_passes_no_limit() {
    let objects: String = (0..5000).map(|number| format!("o{number}.o ")).collect();
    let targets: String =
        (0..5000).map(|number| format!("t{number}: t{}\n\techo {number}\nall: t{number}\n", number + 1)).collect();
    let doubling = |line: fn(usize) -> String| (1..60).map(line).collect::<String>();
    for (name, text, line) in [
        ("Makefile", format!("all: {objects}\n%.o:\n\techo $@\n"), "make"),
        ("Makefile", targets, "make all"),
        ("Makefile", doubling(|n| format!("A{n} = $(A{0})$(A{0})\n", n - 1)) + "A0 = x\nall:; echo $(A59)\n", "make"),
        ("Makefile", format!("all:; echo {}\n", "$(".repeat(20_000)), "make"),
        ("Makefile", "include Makefile\nall:; $(MAKE); $(MAKE)\n".into(), "make"),
        ("justfile", doubling(|n| format!("a{n} := a{0} + a{0}\n", n - 1)) + "a0 := 'x'\nr:\n  echo {{a59}}\n", "just"),
        ("justfile", format!("a := {}\nr: r\n  just r\n", "(".repeat(20_000)), "just"),
        (
            "Taskfile.yml",
            "a0: &a0 x\n".to_owned() + &doubling(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)),
            "task",
        ),
        ("Taskfile.yml", "tasks:\n  default: [{task: default}, {task: default}]\n".into(), "task"),
        ("Taskfile.yml", "- ".repeat(20_000), "task"),
    ] {
        assert_eq!(harm(&[(name, &text)], line), "", "{}", &text[..40]);
    }
}

#[test]
fn just_and_task_take_arguments_and_dependencies() {
    let justfile = "dir := 'a'\nlist:\n  ls\nwipe name=dir: (note name)\n  rm -r {{name}}\nnote x:\n  #!/usr/bin/env python3\n  import os; os.remove('{{x}}.txt')\n";
    let taskfile = "version: '3'\nvars: {D: a}\ntasks:\n  wipe:\n    deps: [note]\n    cmds: ['rm -r {{.D}} {{.CLI_ARGS}}']\n  note: rm n\n";
    check(
        &[("justfile", justfile), ("Taskfile.yml", taskfile), ("sub/x", "")],
        "
        just; just --dry-run wipe; task --dry wipe; task --list ==>
        cd sub; just wipe ==> delete a.txt; delete a/**
        just wipe b; just dir=c note x ==> delete b.txt; delete b/**; delete x.txt
        task wipe D=b -- c ==> delete n; delete b/**; delete c/**
        ",
    );
}

const PYPROJECT: &str = r#"
[project.scripts]
wipe-all = "tool:wipe"
[tool.pdm.scripts]
pre_test = "rm pre"
test = {composite = ["one", "rm two"]}
one = {cmd = ["rm", "one"], working_dir = "d"}
[tool.hatch.envs.default.scripts]
a = ["b", "rm {args:none}"]
b = "rm b"
[tool.hatch.envs.docs.scripts]
a = "rm docs"
[tool.poe.tasks]
a = {sequence = ["b", {shell = "rm $D"}], env = {D = "d"}}
b = {script = "tool:wipe"}
[tool.pixi.tasks]
a = {cmd = "rm a", depends-on = ["b"]}
b = "rm b"
[tool.taskipy.tasks]
a = "rm taskipy"
[tool.rye.scripts]
a = ["rm", "rye"]
"#;

#[test]
fn scripts_in_a_table_are_read() {
    check(
        &[
            ("pyproject.toml", PYPROJECT),
            ("tool.py", "import os\ndef wipe(): os.remove('wiped')\n"),
            ("Pipfile", "[scripts]\na = 'rm pipenv'\n"),
            ("mise.toml", "[tasks.a]\nrun = ['rm mise']\ndepends = ['b']\n[tasks]\nb = 'rm b'\n"),
            ("deno.jsonc", "{ // tasks\n\"tasks\": {\"a\": {\"command\": \"rm deno\"}}}"),
            (
                "composer.json",
                r#"{"scripts": {"a": ["@b", "A\\B::c", "@php -r 'unlink(\"php\");'"], "b": "rm b", "post-install-cmd": "rm c"}}"#,
            ),
        ],
        "
        pdm run test; pdm run rm x ==> delete pre; delete d/one; delete two; delete x
        hatch run a; hatch run docs:a x ==> delete b; delete none; delete docs; delete x
        poe a ==> delete wiped; delete d
        pixi run a; task a; rye run a; pipenv run a ==> delete b; delete a; delete taskipy; delete rye; delete pipenv
        uv run wipe-all; poetry run rm x ==> delete wiped; delete x
        mise run a; deno task a ==> delete b; delete mise; delete deno
        composer a; composer run-script b; composer install; composer show ==> delete b; delete php; delete b; delete c
        ",
    );
}

#[test]
fn python_runners_are_read() {
    let tox = "[tox]\nenvlist = py311, py312\n[testenv]\ncommands =\n  rm {posargs:a}\n  py312: rm b\n[testenv:docs]\nchangedir = docs\ncommands = rm -r {toxinidir}/site x\n";
    let nox = "import nox\n@nox.session\ndef tests(session): session.run('rm', 'a')\n@nox.session\ndef docs(session): session.run('rm', 'b')\n";
    let invoke = "from invoke import task\n@task\ndef clean_up(c, d='a'): c.run(f'rm -r {d}')\n@task\ndef other(c): c.run('rm b')\n";
    check(
        &[("tox.ini", tox), ("noxfile.py", nox), ("tasks.py", invoke)],
        "
        tox; tox -e py311 -- c ==> delete a; delete b; delete c
        tox run -e docs; tox list ==> delete site/**; delete docs/x/**
        nox -s tests; nox -l ==> delete a
        invoke clean-up; inv --list ==> delete a/**
        ",
    );
}

#[test]
fn scripts_of_other_packages_are_read() {
    check(
        &[
            ("package.json", r#"{"workspaces": ["apps/*"], "scripts": {"all": "run-s clean:*", "clean:a": "rm a", "clean:b": "rm b"}}"#),
            ("apps/api/package.json", r#"{"name": "@shop/api", "scripts": {"wipe": "rm a"}}"#),
            ("apps/web/package.json", r#"{"name": "web", "scripts": {"wipe": "rm b"}}"#),
        ],
        "
        npm run wipe -w apps/api; pnpm --filter web wipe; yarn workspace @shop/api wipe ==> delete apps/api/a; delete apps/web/b; delete apps/api/a
        pnpm -r wipe ==> delete apps/api/a; delete apps/web/b
        npm run all ==> delete a; delete b
        turbo run wipe --filter web; lerna run wipe; turbo wipe --dry ==> delete apps/web/b; delete apps/api/a; delete apps/web/b
        concurrently 'npm:clean:*' 'rm c' ==> delete a; delete b; delete c
        ",
    );
}

#[test]
fn the_seed_script_of_prisma_is_read() {
    check(&[("package.json", r#"{"prisma": {"seed": "rm a"}}"#)], "prisma db seed ==> delete a");
    check(&[("prisma.config.ts", "export default {migrations: {seed: 'rm b'}}")], "prisma db seed ==> delete b");
}

#[test]
fn a_program_that_expands_a_quoted_pattern_deletes_what_it_matches() {
    check(
        &[("src/a.py", ""), ("src/b.md", "")],
        "rimraf 'src/*.py' 'src/*.none' ==> delete src/a.py; delete src/*.none/**",
    );
}
