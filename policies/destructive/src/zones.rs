//! What a path is to the person, from its name alone.

use hookrein_sdk::paths::{self, within};
use hookrein_sdk::{Call, Effect, TargetKind, details, places};

use crate::listed;
use crate::settings::Settings;

const SYSTEM_FOLDERS: &str = "/ /Applications /Library /System /Users /Volumes /bin /boot /dev /etc /home /lib /lib32 \
    /lib64 /libx32 /media /mnt /opt /private /private/etc /private/var /root /sbin /srv /usr /usr/bin /usr/lib \
    /usr/lib32 /usr/lib64 /usr/libexec /usr/libx32 /usr/local /usr/sbin /usr/share /var /var/lib";

/// These count on any drive or share, in upper or lower case.
#[rustfmt::skip]
const WINDOWS_FOLDERS: &[&str] = &[
    "", "/", "/Windows", "/Windows/System32", "/Windows/SysWOW64", "/Windows/WinSxS", "/Program Files",
    "/Program Files (x86)", "/ProgramData", "/Users",
];

/// Files that are meant to be added to, and that lock a person out when replaced.
const LOGIN_FILES: &str = "*/.ssh/authorized_keys */.ssh/config */.ssh/id_rsa */.ssh/id_ecdsa */.ssh/id_ed25519 \
    */.aws/credentials */etc/passwd */etc/shadow */etc/group */etc/sudoers */etc/fstab */etc/hosts";

/// Names that mean output only if git ignores them, since people also keep sources under them.
const IGNORED_OUTPUT: &str = "vendor deps bin lib gen generated cache Pods _build _site site .build build-* cmake-build-* \
    bazel-* .venv* .direnv .idea test-results playwright-report storybook-static";

#[derive(Clone, Copy, PartialEq)]
pub enum Zone {
    /// The home, a folder above it, or a system folder.
    HomeOrSystem,
    /// The project's folder, or one above it.
    WholeProject,
    InProject,
    Scratch,
    Outside,
}

pub struct Zones<'a> {
    call: &'a Call,
    settings: &'a Settings,
    home: Option<String>,
}

impl<'a> Zones<'a> {
    pub fn new(call: &'a Call, settings: &'a Settings) -> Self {
        Self { call, settings, home: details::home() }
    }

    pub fn of(&self, path: &str) -> Zone {
        let root = &self.call.root;
        if self.is_home_or_system(path) {
            Zone::HomeOrSystem
        } else if within(root, path) {
            Zone::WholeProject
        } else if self.is_disposable(path) && !self.may_hold_precious(path) {
            Zone::Scratch
        } else if within(path, root) && !self.is_home_or_system(root) {
            Zone::InProject
        } else if places::is_scratch(path, self.home.as_deref()) && !self.may_hold_precious(path) {
            Zone::Scratch
        } else {
            Zone::Outside
        }
    }

    pub fn is_home_or_system(&self, path: &str) -> bool {
        is_system_folder(path) || self.home.as_ref().is_some_and(|home| within(home, path))
    }

    /// It lies in the home, outside the project and outside the hidden folders where programs keep their things.
    pub fn is_document(&self, path: &str) -> bool {
        let inside = self.home.as_ref().and_then(|home| paths::relative(path, home));
        inside.is_some_and(|inside| !inside.starts_with('.') && !inside.starts_with("AppData/"))
            && self.of(path) == Zone::Outside
    }

    pub fn is_disposable(&self, path: &str) -> bool {
        self.settings.disposable.iter().any(|glob| glob.matches_path(self.call, path))
    }

    pub fn is_listed_as_precious(&self, path: &str) -> bool {
        self.settings.precious.iter().any(|glob| glob.matches_path(self.call, path))
    }

    /// It is listed as precious, or a listed path starts with it.
    pub fn may_hold_precious(&self, path: &str) -> bool {
        let lies_below = |glob: &str| match (glob.strip_prefix("~/"), &self.home) {
            (Some(inside), Some(home)) => within(&paths::join(home, inside), path),
            _ => {
                glob.trim_end_matches('/').contains('/')
                    && within(&paths::join(&self.call.root, glob.trim_start_matches("./")), path)
            }
        };
        self.is_listed_as_precious(path) || self.settings.precious.iter().any(|glob| lies_below(glob.as_str()))
    }

    /// The part of the path whose names say something about the file.
    pub fn below_project_or_home<'p>(&self, path: &'p str) -> &'p str {
        paths::relative(path, &self.call.root).or_else(|| paths::relative(path, self.home.as_ref()?)).unwrap_or(path)
    }

    /// The path below the home, if it lies where programs keep their things and is none of their credentials.
    pub fn among_tool_files<'p>(&self, path: &'p str) -> Option<&'p str> {
        let inside = paths::relative(path, self.home.as_ref()?)?;
        let is_private = places::is_secret_file(path, self.home.as_deref()) || is_login_file(path);
        let is_tools = [".", "Library/", "AppData/"].iter().any(|start| inside.starts_with(start));
        (is_tools && !is_private && !self.may_hold_precious(path)).then_some(inside)
    }

    /// It is output by its name, or by that of a folder between it and the project.
    pub fn is_in_output(&self, path: &str) -> bool {
        self.below_project_or_home(path).split('/').any(places::is_output)
    }

    /// It is in output, and the settings keep nothing there.
    pub fn is_only_output(&self, path: &str) -> bool {
        self.is_in_output(path) && !self.may_hold_precious(path)
    }

    /// For a path that git ignores: it lies in a folder that a build or a package manager fills.
    pub fn is_in_ignored_output(&self, path: &str) -> bool {
        self.below_project_or_home(path).split('/').any(|name| listed(IGNORED_OUTPUT, name))
    }

    /// Words for the effect's target, if that is the home or a system folder. Of another machine only the latter count.
    pub fn home_or_system_of(&self, effect: &Effect) -> Option<String> {
        let path = &effect.target.resolved;
        match effect.target.host.as_ref().filter(|_| effect.target.kind == TargetKind::RemotePath) {
            Some(host) => is_system_folder(path).then(|| format!("the system folder {path} on {host}")),
            None => self.is_home_or_system(path).then(|| self.describe(path)),
        }
    }

    /// Words for a folder of the zone [`Zone::HomeOrSystem`].
    pub fn describe(&self, path: &str) -> String {
        match &self.home {
            Some(home) if home == path => "the home folder".into(),
            Some(home) if within(home, path) => format!("{path}, which holds the home folder"),
            _ if paths::volume(path) == Some(path) => format!("the whole drive {path}"),
            _ => format!("the system folder {path}"),
        }
    }
}

pub fn is_system_folder(path: &str) -> bool {
    // A path without a drive is what an empty variable leaves of one.
    let on_drive = paths::volume(path).map_or(Some(path), |volume| path.strip_prefix(volume)).unwrap_or_default();
    let is_on_windows = WINDOWS_FOLDERS.iter().any(|folder| folder.eq_ignore_ascii_case(on_drive));
    listed(SYSTEM_FOLDERS, path) || (!path.is_empty() && is_on_windows)
}

pub fn is_null_device(path: &str) -> bool {
    within(path, "/dev/null")
}

/// Such a file is ignored because it is private, not because it can be made again.
pub fn is_irreplaceable(name: &str) -> bool {
    places::has_secret_name(name) || name.ends_with(".tfvars")
}

/// Replacing it spoils the person's shell, or locks them out.
pub fn is_login_file(path: &str) -> bool {
    // A folder such as `profile.d` has a file for each tool, which that tool rewrites.
    let is_drop_in = || paths::parent(path).is_some_and(|folder| folder.ends_with(".d"));
    listed(LOGIN_FILES, path) || (places::is_start_up_file(path) && !is_drop_in())
}
