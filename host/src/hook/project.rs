//! Where a live call takes place.

use std::path::{Path, PathBuf};

use super::{Invocation, background};
use crate::base::dirs::Dirs;
use crate::base::platform::RealPath;
use crate::base::{os_text, platform, project};
use crate::chain::{Chain, CompileMode};
use crate::client::{Client, Session};
use crate::model::{Environment, Request};
use crate::runtime::SessionContext;

/// The project around the folder where the client was started, or else around the call's folder, through symlinks.
pub fn project_root(session: &Session, request: &Request) -> PathBuf {
    project::root(&resolved(session.project.as_deref().unwrap_or(Path::new(&request.cwd)))).into()
}

/// The project's policies. What is not yet compiled well is left to another process. They are never freed, which would
/// only delay the answer.
pub(super) fn load_chain(invocation: &Invocation, root: &Path) -> &'static Chain {
    let chain = Box::leak(Box::new(Chain::load(&invocation.dirs, root, CompileMode::Hook)));
    invocation.set_chain(chain);
    if chain.needs_warming() {
        background::start(&["check".as_ref(), "--root".as_ref(), root.as_ref()], Path::new("."));
    }
    chain
}

/// The context of a session on this machine, now.
pub fn session_context(
    client: &dyn Client,
    session: &Session,
    chain: &Chain,
    dirs: &Dirs,
    root: &Path,
) -> SessionContext {
    SessionContext {
        client: client.name(),
        session: session.id.clone(),
        permission_mode: session.permission_mode.clone(),
        site: live_environment(chain, dirs, root),
        dirs: dirs.clone(),
        components: chain.components(),
    }
}

fn live_environment(chain: &Chain, dirs: &Dirs, root: &Path) -> Environment {
    let home = if dirs.home == Path::new(platform::NO_HOME) { PathBuf::new() } else { resolved(&dirs.home) };
    Environment {
        cache: Some(dirs.cache.join("parsed")),
        ..chain.site(os_text::from_path(root), os_text::from_path(&home), true)
    }
}

fn resolved(path: &Path) -> PathBuf {
    path.real_path().unwrap_or_else(|_| path.to_owned())
}
