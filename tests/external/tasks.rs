//! The reading of task files against the real make, just and Task.
//!
//! Every recipe only runs `show`, which prints its folder and its arguments. The commands that the analysis predicts
//! must be those of the runner's dry run, and then those of a real run.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use hookrein::model::{Dialect, Environment};

const MAKEFILE: &str = r#"
include parts.mk
-include missing.mk
TIER ?= dev
LAZY = $(LATER)
EAGER := x$(LATER)
LATER = late
LIST := b.c a.c d/e.h
LIST += $(LATER).c
override FIXED = fixed
export SHOWN = $(TIER)-shown
define TWO
show one $(1)
show two $(2)
endef
define RULE
made-$(1):
	show made $(1) $$@
endef
$(foreach name,p q,$(eval $(call RULE,$(name))))
ifeq ($(TIER),prod)
WHERE = far
else ifdef LATER
WHERE = near
else
WHERE = nowhere
endif
.DEFAULT_GOAL := second
.PHONY: first second variables functions chain inner
first:
	show first
second: first | ordered
	@show second $@ $< \
	  continued
	-show $(WHERE)
ifneq (,$(filter prod,$(TIER)))
	show only in prod
endif
ordered: ; show ordered
variables: OWN = own
variables: inner
	show $(LAZY) $(EAGER) ${LIST:.c=.o} $(FIXED) $(UNSET)/ $(PART) '$$literal' # comment
inner:
	show inner $(OWN)
functions:
	show $(patsubst %.c,o/%.o,$(LIST)) $(subst .,-,$(firstword $(LIST))) $(sort $(LIST)) $(words $(LIST))
	show $(dir $(LIST)) $(notdir $(LIST)) $(basename $(LIST)) $(suffix $(LIST)) $(addprefix -I,a b) $(word 2,$(LIST))
	show $(if $(UNSET),yes,no) $(or $(UNSET),or) $(filter-out %.h,$(LIST)) $(wildcard *.src none) $(origin TIER)
	$(call TWO,a,b)
%.out: %.src
	show $* $< $(@F) $(@D)
db-%:
	show db $*
a.copy b.copy: %.copy: %.src
	show static $^
present: a.src
	show never
stale: first
	show stale
twice::
	show once
twice::
	show again
chain: a.out b.copy made-q db-reset present stale twice
environment:
	sh -c 'show $$SHOWN'
	cd sub && show $(shell echo captured)
	$(MAKE) --no-print-directory -C sub
"#;

const JUSTFILE: &str = r#"
set positional-arguments
import 'parts.just'
mod sub
alias v := variables
name := "shop"
path := 'a' / name + "-x"
export SHOWN := env("UNSET_IN_TESTS", "fallback")
where := if name == "shop" { "near" } else if name == "" {
    "nowhere"
} else { 'far' }

# The first is the default.
first:
    show first

[private]
variables:
    @show {{path}} {{ where }} {{uppercase(name)}} {{part}} '{{{{x}}'
    -show one \
        two

greet who how="well" *rest: first (inner who) && (inner (who + "2"))
    show {{who}} {{how}} {{rest}}

inner x:
    show inner {{quote(x)}}

[windows]
system:
    show windows
[unix]
system:
    show unix

[working-directory: 'sub']
environment $OWN='own':
    show $SHOWN $OWN "$1" {{`echo captured`}}

[no-cd]
script:
    #!/usr/bin/env bash
    x={{name}}
    show $x
"#;

const TASKFILE: &str = r#"
version: '3'
includes:
  sub: {taskfile: ./sub, dir: ./sub, aliases: [s]}
env: {SHOWN: shown}
vars:
  NAME: shop
  WHERE: '{{.PLACE | default "near"}}'
  CAPTURED: {sh: echo captured}
tasks:
  default: show default
  first: [show first]
  greet:
    aliases: [g]
    deps: [first]
    vars: {OWN: '{{.NAME}}-own'}
    cmds:
      - defer: show last
      - show {{.OWN}} {{.WHERE}} {{.CAPTURED}} {{.TASK}} {{.CLI_ARGS}}
      - task: inner
        vars: {X: passed}
      - for: [p, q]
        cmd: show {{.ITEM}}
      - cmd: show windows
        platforms: [windows]
  inner:
    dir: sub
    env: {OWN: own}
    cmd: |
      show {{.X}} $SHOWN
      show $OWN
"#;

const FILES: &[(&str, &str)] = &[
    ("a.src", ""),
    ("b.src", ""),
    ("present", ""),
    ("stale", ""),
    ("Makefile", MAKEFILE),
    ("parts.mk", "PART = part\n"),
    ("sub/Makefile", "TIER = own\nall:\n\tshow sub $(TIER)\n"),
    ("justfile", JUSTFILE),
    ("parts.just", "part := 'part'\n"),
    ("sub/mod.just", "all x='x':\n    show sub {{x}}\n"),
    ("Taskfile.yml", TASKFILE),
    ("sub/Taskfile.yml", "version: '3'\ntasks:\n  all:\n    cmds: [show sub, {task: ':first'}]\n"),
];

/// Compares each line with a real run and, if there is an option for it, with a dry run.
#[track_caller]
fn compare(dry: Option<&str>, lines: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let top = folder.path().canonicalize().unwrap();
    let (root, show) = (top.join("project"), top.join("show"));
    fs::create_dir_all(root.join("sub")).unwrap();
    FILES.iter().for_each(|(path, text)| fs::write(root.join(path), text).unwrap());
    fs::write(&show, "#!/bin/sh\nIFS='|'\necho \"$(pwd -P): $*\"\n").unwrap();
    fs::set_permissions(&show, fs::Permissions::from_mode(0o755)).unwrap();
    let root = root.to_str().unwrap();
    let environment = Environment { root: root.into(), live: true, ..Environment::default() };
    let predicted = |line: &str| -> Vec<(String, String)> {
        let commands = hookrein::shell::analyse(line, Dialect::Posix, root, &environment).commands.into_iter();
        commands
            .filter(|command| command.program() == "show")
            .map(|command| (command.cwd, command.argv[1..].join("|")))
            .collect()
    };
    let run = |line: &str| {
        let mut real = Command::new("sh");
        let path = format!("{}:{}", top.display(), std::env::var("PATH").unwrap());
        let output = real
            .args(["-c", line])
            .current_dir(root)
            .env_clear()
            .env("PATH", path)
            .stdin(Stdio::null())
            .output()
            .unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let mut report = String::new();
    for line in lines {
        let expected = predicted(line);
        assert!(!expected.is_empty(), "{line}");
        let (printed, shown) =
            (run(line), expected.iter().map(|(cwd, words)| format!("{cwd}: {words}")).collect::<Vec<_>>());
        let printed: Vec<_> = printed.lines().filter(|line| line.starts_with(root)).collect();
        if printed != shown {
            report += &format!("{line}\n  ran:       {printed:?}\n  predicted: {shown:?}\n").replace(root, ".");
        }
        if let Some(option) = dry {
            let (program, rest) = line.split_once(' ').unwrap_or((line, ""));
            let words =
                |commands: Vec<(String, String)>| commands.into_iter().map(|(_, words)| words).collect::<Vec<_>>();
            let listed = words(predicted(&run(&format!("{program} {option} {rest} 2>&1"))));
            if listed != words(expected) {
                report += &format!("{line}\n  dry run:   {listed:?}\n  predicted: {shown:?}\n").replace(root, ".");
            }
        }
    }
    assert!(report.is_empty(), "\n{report}");
}

#[test]
fn make_runs_what_was_predicted() {
    compare(
        Some("-n"),
        &[
            "make",
            "make second TIER=prod",
            "make variables FIXED=no LATER=given",
            "make functions",
            "make chain first",
            "make -B present",
        ],
    );
    compare(
        None,
        &["make environment TIER=prod", "TIER=prod make second", "cd sub; make", "make -C sub -f Makefile all"],
    );
}

#[test]
fn just_runs_what_was_predicted() {
    compare(
        Some("--dry-run"),
        &[
            "just",
            "just v system",
            "just name=other variables",
            "just --set name '' v",
            "just greet a",
            "just greet a b c d",
        ],
    );
    compare(
        None,
        &["just environment", "cd sub; just script", "just sub all y", "just sub::all", "cd sub; just first"],
    );
}

#[test]
fn task_runs_what_was_predicted() {
    compare(
        None,
        &["task", "task greet", "task g NAME=other PLACE=far -- 'a b' c", "task s:all", "cd sub; task -d .. first"],
    );
}
