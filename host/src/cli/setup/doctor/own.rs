//! The checks of hookrein's own files: config, cache, state, locks and bundles.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Check, note, ok, problem};
use crate::chain::{Chain, Pace, Policy};
use crate::cli::output::count;
use crate::cli::setup::shown;
use crate::config::Mode;
use crate::dirs::Dirs;
use crate::runtime::CodeCache;
use crate::{clock, disk, prereg};

pub fn checks(dirs: &Dirs, root: &Path) -> Vec<Check> {
    let mut checks = config(&Chain::load(dirs, root, Pace::Patient));
    let cache = CodeCache::of_user(dirs);
    checks.push(folder("cache", cache.folder(), dirs, || cache.check()));
    checks.push(folder("state", &dirs.state, dirs, || Ok(())));
    checks.extend(locks(dirs, root));
    checks
}

fn config(chain: &Chain) -> Vec<Check> {
    let faults = chain.faults().cloned().chain(chain.policies().filter_map(Policy::load_fault));
    let mut checks: Vec<_> =
        faults.map(|fault| problem(fault.message, "run `hookrein check`, which shows the place")).collect();
    let names = |mode| {
        let ready = chain.policies().filter(|policy| policy.mode == mode && policy.ready.is_ok());
        Some(ready.map(|policy| policy.name.as_str()).collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty())
    };
    checks.push(
        names(Mode::Enforce)
            .map_or_else(|| note("no policy is enforced"), |names| ok(format!("config enforces {names}"))),
    );
    checks.extend(names(Mode::Shadow).map(|names| note(format!("in shadow mode: {names}"))));
    // One that is missing, damaged or expired is among the faults and notices.
    let bundles = chain.policies().filter_map(|policy| policy.bundle.as_ref());
    let bundles: BTreeSet<_> =
        bundles.map(|bundle| format!("bundle {}, serial {}", bundle.name, bundle.serial)).collect();
    checks.extend(bundles.into_iter().map(ok));
    let exposed = crate::managed::exposed_paths(chain).into_iter();
    let message = |path: &Path| format!("the managed layer rests on {}, which others can write", path.display());
    checks.extend(exposed.map(|path| problem(message(&path), "make root its owner and its only writer")));
    checks.extend(chain.notices(clock::now()).map(note));
    checks
}

fn folder(name: &str, path: &Path, dirs: &Dirs, check: impl FnOnce() -> std::io::Result<()>) -> Check {
    let usable = disk::create_private_dir(path).and_then(|()| tempfile::tempfile_in(path)).and_then(|_| check());
    let path = shown(path, &dirs.home);
    match usable {
        Ok(()) => ok(format!("{name} in {path}")),
        Err(error) => {
            let fix = format!("make it a folder that only you can write, or set XDG_{}_HOME", name.to_uppercase());
            problem(format!("the {name} in {path} cannot be used: {error}"), fix)
        }
    }
}

fn locks(dirs: &Dirs, root: &Path) -> Vec<Check> {
    let check = |prereg::Status { name, files, drift }| match drift.first() {
        None => ok(format!("lock {name} holds {}", count(files, "file"))),
        Some(first) => {
            let more = if drift.len() > 1 { format!(" and {} more", drift.len() - 1) } else { String::new() };
            let fix = "see `hookrein prereg check`, then restore or amend";
            problem(format!("lock {name} has drifted: {}{more}", first.path), fix)
        }
    };
    match prereg::status(root, dirs) {
        Ok(locks) if locks.is_empty() => vec![ok("no locks in this project")],
        Ok(locks) => locks.into_iter().map(check).collect(),
        Err(error) => {
            let error = format!("{error:#}");
            let (cause, remedy) = error.split_once('\n').unwrap_or((&error, "run `hookrein prereg check`"));
            vec![problem(cause, remedy)]
        }
    }
}
