//! The checks of hookrein's own files: config, cache, state, locks and bundles.

use std::io::{ErrorKind, Write};
use std::path::Path;

use super::{Check, note, ok, problem};
use crate::base::dirs::Dirs;
use crate::base::text::count;
use crate::base::{clock, disk};
use crate::chain::{Chain, CompileMode, Policy};
use crate::config::Mode;
use crate::deploy::InstalledBundles;
use crate::install::shown;
use crate::prereg;
use crate::runtime::CodeCache;

/// Bytes that a folder must be able to take.
const ROOM_NEEDED: usize = 1 << 20;

pub fn checks(dirs: &Dirs, root: &Path) -> Vec<Check> {
    let mut checks = config(&Chain::load(dirs, root, CompileMode::Patient));
    checks.extend(failed_updates());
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
    checks.extend(chain.bundles().map(|bundle| ok(format!("bundle {}, serial {}", bundle.name, bundle.serial))));
    let exposed = crate::deploy::exposed_paths(chain).into_iter();
    let message = |path: &Path| format!("the managed layer rests on {}, which others can write", path.display());
    checks.extend(exposed.map(|path| problem(message(&path), "make root its owner and its only writer")));
    checks.extend(chain.notices(clock::now()).map(note));
    checks
}

/// An error in the managed config, which hides them, is among the chain's faults.
fn failed_updates() -> Vec<Check> {
    let Ok(installed) = InstalledBundles::open() else { return Vec::new() };
    let check = |name| {
        let who = if installed.controls.requires(&name) { " as root" } else { "" };
        let fix = format!("mend the cause, and run `hookrein bundle update`{who}");
        Some(problem(installed.update_record(&name).failure(&name)?, fix))
    };
    installed.names().into_iter().flatten().filter_map(check).collect()
}

fn folder(name: &str, path: &Path, dirs: &Dirs, check: impl FnOnce() -> std::io::Result<()>) -> Check {
    let usable = disk::create_private_dir(path).and_then(|()| try_writing(path)).and_then(|()| check());
    let path = shown(path, &dirs.home);
    match usable {
        Ok(()) => ok(format!("{name} in {path}")),
        Err(error) => {
            let remedy = match error.kind() {
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => "make room on its disk",
                _ => "make it a folder that only you can write",
            };
            let fix = format!("{remedy}, or set XDG_{}_HOME", name.to_uppercase());
            problem(format!("the {name} in {path} cannot be used: {error}"), fix)
        }
    }
}

/// An empty file can be made on a full disk, so this one gets some content.
fn try_writing(folder: &Path) -> std::io::Result<()> {
    let mut file = tempfile::tempfile_in(folder)?;
    file.write_all(&vec![1; ROOM_NEEDED])?;
    file.sync_data()
}

fn locks(dirs: &Dirs, root: &Path) -> Vec<Check> {
    let check = |prereg::LockStatus { name, files, drift }| match drift.first() {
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
