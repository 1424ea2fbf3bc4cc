//! Lines whose effects depend on what is on the disk.

use std::fs;

use super::{analyse_in, check_with};
use crate::model::Environment;
use crate::shell::state::Shell;

const FILES: &[(&str, &str)] = &[
    ("a.md", ""),
    ("b.tmp", ""),
    (".hidden", ""),
    (".env", "KEY=value\n"),
    ("list", "a.md\nb.tmp\n"),
    ("src/m.py", ""),
    ("src/cache/m.pyc", ""),
    ("clean.sh", "\u{feff}cd \"$(dirname \"$0\")/src\"\r\nrm -r \"$1\"\r\n"),
    ("tool", "#!/usr/bin/env python3\nrm a.md\n"),
    ("package.json", r#"{"scripts": {"clean": "rimraf src/cache", "again": "npm run clean"}}"#),
    (".git/HEAD", "ref: refs/heads/topic\n"),
    (".git/config", "[remote \"origin\"]\n\turl = https://u:p@x.example/a\n"),
];

#[track_caller]
fn check(table: &str) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    for (path, text) in FILES {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
    std::os::unix::fs::symlink("src", root.join("link")).unwrap();
    let root = root.to_str().unwrap();
    let environment = Environment {
        root: root.into(),
        live: true,
        wrappers: vec![vec!["with".into(), "keys".into()], vec!["unlink".into()]],
        ..Environment::default()
    };
    check_with(table, root, |line| analyse_in(Shell::new(root, &environment), line));
}

#[test]
fn paths_resolve_as_they_lie() {
    check(
        "
        : > a.md; : > new; touch a.md; mkdir -p src ==> modify a.md; create new
        rm -r link; rm -r a.md ==> delete link; delete a.md
        rm -r link/; : > link/../x ==> delete src/**; create x
        cp a.md src; mv b.tmp link ==> read a.md; create src/a.md <0; move b.tmp to=src/b.tmp; create src/b.tmp <2
        ln -s a.md l; sed -i 1d l ==> link l to=a.md; read a.md; modify a.md <1; modify l
        rm a.md; : > *.md ==> delete a.md; create *.md
        mv link no/x; : > link/m.py ==> move link to=no/x; create no/x <0; modify src/m.py
        true || rm a.md; : > *.md ==> delete a.md; modify ./**? matching=*.md
        cp -n a.md b.tmp ==>
        cd missing; rm x ==> delete missing/x; delete x
        cd missing && rm x ==> delete missing/x
        ",
    );
}

#[test]
fn globs_and_searches_are_spelled_out() {
    check(
        r"
        rm *.md s*/*.py .h* *.none ==> delete a.md; delete src/m.py; delete .hidden; delete *.none
        find . -name '*.pyc' -delete; find . -name none -delete ==> delete src/cache/m.pyc
        find . -path ./src -prune -o -name '*.*y' -print | xargs rm ==>
        find src -name cache -type d -exec rm -r {} + ==> delete src/cache/**
        ls | grep '\.tmp$' | xargs rm ==> delete b.tmp
        for f in $(ls src); do rm -r src/$f; done ==> delete src/cache/**; delete src/m.py
        xargs rm < list ==> read list; delete a.md; delete b.tmp
        rm $(cat list) ==> read list; delete a.md; delete b.tmp
        ",
    );
}

#[test]
fn small_shell_scripts_are_read_and_secrets_are_not() {
    check(
        r#"
        ./clean.sh cache ==> execute clean.sh; delete src/cache/**
        ./tool ==> execute tool; opaque cause=program
        npm run again ==> execute package.json; execute package.json; delete src/cache/**
        . ./.env; rm "x$KEY" ==> execute .env; read-env variable:KEY; delete .? matching=x*
        unlink a.md ==> delete a.md; opaque cause=program
        with keys --quiet rm a.md; with other rm a.md ==> delete a.md; opaque cause=program; opaque a.md cause=program
        "#,
    );
}

#[test]
fn git_knows_its_branch_and_its_files() {
    check(
        "
        cd src; git push -f ==> send remote:origin via=push url=https://x.example/a; modify ref:topic force remote=origin
        cd src; git reset --hard ==> modify ./** discards only=tracked
        git checkout src; git checkout other ==> modify src/** discards only=tracked
        ",
    );
}
