//! Tests of the analysis, as tables of lines and their effects.

mod code;
mod disk;
mod language;
mod limits;
mod programs;

use super::{Analysis, analyse};
use crate::call::{Dialect, Effect, Site, TargetKind};

const ROOT: &str = "/home/dev/app";

/// Analyses a line as in a recording, where the disk is unknown.
fn recorded(line: &str) -> Analysis {
    analyse(line, Dialect::Posix, ROOT, &Site::recorded(ROOT, "/home/dev"))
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
    let shown = effect.attributes.iter().filter(|(name, _)| !["data", "partial"].contains(&name.as_str()));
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
