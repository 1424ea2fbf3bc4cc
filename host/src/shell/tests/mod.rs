//! Tests of the analysis, as tables of lines and their effects.

mod code;
mod dialects;
mod disk;
mod git;
mod language;
mod limits;
mod powershell;
mod program_files;
mod programs;
mod resources;
mod structure;
mod suites;
mod tasks;

use super::state::Shell;
use super::{Analysis, walk};
use crate::model::{Dialect, Effect, Environment, TargetKind, attribute};

const ROOT: &str = "/home/dev/app";

/// Analyses a line as in a recording, where the disk is unknown.
fn recorded(line: &str) -> Analysis {
    analyse_in(Shell::new(ROOT, &Environment::recorded(ROOT, "/home/dev")), line)
}

/// Like [`super::analyse`], but a panic fails the test.
fn analyse_in(mut shell: Shell, line: &str) -> Analysis {
    let completion = walk(&mut shell, line, Dialect::Posix);
    shell.recorder.finish(&completion.succeeded)
}

/// `ACTION [KIND:]TARGET[/**][?] [ATTRIBUTE=VALUE]… [<SOURCE,…]`, with a path from the root if it lies below.
fn brief(effect: &Effect, root: &str) -> String {
    let Effect { action, target, .. } = effect;
    let name = match (target.kind, target.resolved.strip_prefix(root)) {
        (TargetKind::None, _) => String::new(),
        (TargetKind::Path, Some("")) => " .".into(),
        (TargetKind::Path, Some(rest)) if rest.starts_with('/') => format!(" {}", &rest[1..]),
        (TargetKind::Path | TargetKind::Url, _) => {
            format!(" {}", target.resolved.replace("/home/dev", "~"))
        }
        (TargetKind::RemotePath, _) => {
            format!(" {}:{}", target.host.as_deref().unwrap(), target.resolved)
        }
        (kind, _) => format!(" {kind}:{}", target.resolved),
    };
    let doubt = if effect.certain || effect.reason.is_some() { "" } else { "?" };
    let shown = effect.attributes.iter().filter(|(name, _)| {
        ![attribute::DATA, attribute::PARTIAL, attribute::GLOB, attribute::LOCATION, attribute::PRINTED]
            .contains(&name.as_str())
    });
    let attributes: String =
        shown.map(|(name, value)| format!(" {name}={}", value.replace(&format!("{root}/"), ""))).collect();
    let sources: Vec<_> = effect.sources.iter().map(u32::to_string).collect();
    let sources = if sources.is_empty() { String::new() } else { format!(" <{}", sources.join(",")) };
    format!("{action}{name}{}{doubt}{}{sources}", if effect.tree { "/**" } else { "" }, attributes.replace("=true", ""))
}

/// Checks each row of `LINE ==> EFFECT; EFFECT`, in which `⏎` is a line break.
#[track_caller]
fn check_with(table: &str, root: &str, analyse: impl Fn(&str) -> Analysis) {
    let mut wrong = String::new();
    for row in table.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let (line, expected) = row.rsplit_once(" ==>").unwrap();
        let effects: Vec<_> =
            analyse(&line.replace('⏎', "\n")).effects.iter().map(|effect| brief(effect, root)).collect();
        if effects.join("; ") != expected.trim() {
            wrong += &format!("{row}\n    got: {}\n", effects.join("; "));
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[track_caller]
fn check(table: &str) {
    check_with(table, ROOT, recorded);
}
