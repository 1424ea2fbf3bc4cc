//! What a path is to the person, from its name alone.

use hookrein_sdk::paths::{self, within};
use hookrein_sdk::{Call, details};

use crate::{Settings, listed};

const SYSTEM: &str = "/ /Applications /Library /System /Users /Volumes /bin /boot /dev /etc /home /lib /lib64 /media \
    /mnt /opt /private /private/etc /private/var /root /sbin /srv /usr /usr/bin /usr/lib /usr/local /usr/sbin \
    /usr/share /var /var/lib";

/// Whatever lies below these is scratch.
const TEMPORARY: &str = "/tmp /var/tmp /private/tmp /private/var/tmp /var/folders /private/var/folders /dev/shm \
    /run/user /run/lock /var/cache /var/lib/apt/lists";

/// These, in the home, are filled again on demand.
const CACHES: &str = ".cache Library/Caches Library/Developer/Xcode/DerivedData .npm .pnpm-store \
    .local/share/pnpm/store .yarn/cache .bun/install/cache .cargo/registry .cargo/git .gradle/caches .m2/repository \
    .nuget/packages .ivy2/cache .pub-cache go/pkg/mod";

/// Names that only tools make, wherever they lie.
const GENERATED: &str = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .next .nuxt .turbo \
    .parcel-cache .DS_Store CMakeFiles CMakeCache.txt *.egg-info *.pyc *.pyo *.tsbuildinfo *.swp *.pid *.sock";

/// Names that mean output inside a project.
const OUTPUT: &str = "build dist target out obj coverage htmlcov .coverage .venv venv .gradle .cache tmp temp a.out \
    nohup.out *.o *.a *.so *.class *.exe *.log *.tmp *.orig *.rej *.bak *~";

/// Files that are ignored because they are private, not because they can be made again.
const IRREPLACEABLE: &str = ".env .env.* .envrc *.pem *.key *.p12 *.keystore *.jks *.tfstate *.tfvars";

/// Files that are meant to be added to, and that lock a person out when replaced.
const VITAL_FILES: &str = "*/.ssh/authorized_keys */.ssh/config */.ssh/id_rsa */.ssh/id_ecdsa */.ssh/id_ed25519 \
    */.aws/credentials */.bashrc */.bash_profile */.zshrc */.profile */etc/passwd */etc/shadow */etc/group \
    */etc/sudoers */etc/fstab */etc/hosts";

#[derive(Clone, Copy, PartialEq)]
pub enum Zone {
    /// The home, a folder above it, or a system folder.
    Vital,
    /// The project's folder, or one above it.
    WholeProject,
    InProject,
    Scratch,
    Outside,
}

pub struct Places<'a> {
    call: &'a Call,
    settings: &'a Settings,
    home: Option<String>,
}

impl<'a> Places<'a> {
    pub fn new(call: &'a Call, settings: &'a Settings) -> Self {
        Self { call, settings, home: details::attribute("home") }
    }

    pub fn zone(&self, path: &str) -> Zone {
        let root = &self.call.root;
        if self.is_vital(path) {
            Zone::Vital
        } else if within(root, path) {
            Zone::WholeProject
        } else if self.is_disposable(path) {
            Zone::Scratch
        } else if within(path, root) && !self.is_vital(root) {
            Zone::InProject
        } else if self.is_scratch(path) {
            Zone::Scratch
        } else {
            Zone::Outside
        }
    }

    pub fn is_vital(&self, path: &str) -> bool {
        listed(SYSTEM, path) || self.home.as_ref().is_some_and(|home| within(home, path))
    }

    /// It lies in the home, outside the project and outside the hidden folders where programs keep their things.
    pub fn is_document(&self, path: &str) -> bool {
        let inside = self.home.as_ref().and_then(|home| paths::relative(path, home));
        inside.is_some_and(|inside| !inside.starts_with('.')) && self.zone(path) == Zone::Outside
    }

    pub fn is_disposable(&self, path: &str) -> bool {
        self.settings.disposable.iter().any(|glob| glob.matches_path(self.call, path))
    }

    pub fn is_scratch(&self, path: &str) -> bool {
        // A home that lies in a temp folder is still a home.
        match self.home.as_ref().and_then(|home| paths::relative(path, home)) {
            Some(inside) => {
                CACHES.split(' ').any(|cache| within(inside, cache))
                    || is_windows_temporary(path)
                    || is_generated(paths::name(path))
            }
            None => is_temporary(path) || is_generated(paths::name(path)),
        }
    }

    /// Words for a vital folder.
    pub fn describe(&self, path: &str) -> String {
        match &self.home {
            Some(home) if home == path => "the home folder".into(),
            Some(home) if within(home, path) => format!("{path}, which holds the home folder"),
            _ => format!("the system folder {path}"),
        }
    }
}

pub fn is_temporary(path: &str) -> bool {
    is_windows_temporary(path)
        || TEMPORARY.split(' ').any(|folder| paths::relative(path, folder).is_some_and(|inside| !inside.is_empty()))
}

fn is_windows_temporary(path: &str) -> bool {
    path.contains("/AppData/Local/Temp/")
}

pub fn is_generated(name: &str) -> bool {
    listed(GENERATED, name)
}

pub fn is_output(name: &str) -> bool {
    is_generated(name) || listed(OUTPUT, name)
}

pub fn is_irreplaceable(name: &str) -> bool {
    listed(IRREPLACEABLE, name)
}

pub fn is_vital_file(path: &str) -> bool {
    listed(VITAL_FILES, path)
}

/// The work tree whose history is at this path. Locks, hooks and the state of a merge are no history.
pub fn history_owner(path: &str) -> Option<&str> {
    let folder = paths::ancestors(path).find(|folder| paths::name(folder) == ".git")?;
    let part = paths::relative(path, folder)?.split('/').next()?;
    let holds_history = part.is_empty() || listed("objects refs logs packed-refs reftable modules HEAD", part);
    paths::parent(folder).filter(|_| holds_history && !path.ends_with(".lock"))
}
