//! git's settings, from every file that git would read and from the files that those include.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gix_config::file::{Metadata, includes, init};
use gix_config::path::interpolate;
use gix_config::{File, Source};
use gix_object::bstr::BStr;
use gix_ref::FullName;

use super::{Result, unreadable};
use crate::base::disk;

/// Bytes of one config file.
const CONFIG_LIMIT: u64 = 16 << 20;

/// How long git keeps what nothing refers to, less a day for a change of the clocks.
const USUAL_EXPIRY: Duration = Duration::from_hours(13 * 24);

/// Keys and values, weakest first. They are copied out of gix's types, which cannot move between threads.
#[derive(Clone, Debug, Default)]
pub(crate) struct Config(Vec<(String, String)>);

/// What decides which files are read, and which conditional includes hold.
pub(super) struct ConfigContext<'a> {
    pub home: &'a Path,
    pub git_folder: &'a Path,
    pub branch: Option<FullName>,
}

impl Config {
    /// The repository's own file alone, which is where git looks for the formats of its objects and refs.
    pub(super) fn read_own(common_folder: &Path) -> Result<(Self, Option<File>)> {
        let file = parse(common_folder.join("config"), Source::Local)?;
        Ok((file.as_ref().map(Self::from).unwrap_or_default(), file))
    }

    pub(super) fn read_all(own: Option<File>, context: &ConfigContext) -> Result<Self> {
        let has_worktree_file = own
            .as_ref()
            .is_some_and(|own| own.boolean("extensions.worktreeConfig").is_ok_and(|enabled| enabled == Some(true)));
        let mut files = Vec::new();
        for (path, source) in outer_files(context.home) {
            files.extend(parse(path, source)?);
        }
        files.extend(own);
        if has_worktree_file {
            files.extend(parse(context.git_folder.join("config.worktree"), Source::Worktree)?);
        }
        files.extend(File::from_env(init::Options::default()).map_err(|error| unreadable("config", error))?);
        let mut all = File::new(Metadata::api());
        for file in files {
            all.append(file).map_err(|error| unreadable("config", error))?;
        }
        let places = interpolate::Context { home_dir: Some(context.home), ..Default::default() };
        let conditions = includes::conditional::Context {
            git_dir: Some(context.git_folder),
            branch_name: context.branch.as_ref().map(AsRef::as_ref),
        };
        let options = init::Options { includes: includes::Options::follow(places, conditions), ..Default::default() };
        all.resolve_includes(options).map_err(|error| unreadable("config", error))?;
        Ok(Self::from(&all))
    }

    /// Adds a value that is stronger than all before it, as `git -c` does.
    pub(crate) fn add(&mut self, key: &str, value: &str) {
        self.0.push((normalise(key), value.into()));
    }

    pub(crate) fn remove(&mut self, key: &str) {
        let key = normalise(key);
        self.0.retain(|(known, _)| *known != key);
    }

    pub(crate) fn values(&self, key: &str) -> impl DoubleEndedIterator<Item = &str> + use<'_> {
        let key = normalise(key);
        self.0.iter().filter(move |(known, _)| *known == key).map(|(_, value)| value.as_str())
    }

    pub(crate) fn value(&self, key: &str) -> Option<&str> {
        self.values(key).next_back()
    }

    pub(crate) fn flag(&self, key: &str) -> Option<bool> {
        gix_config::Boolean::try_from(BStr::new(self.value(key)?)).ok().map(bool::from)
    }

    /// Each `SECTION.SUBSECTION.NAME`, as its subsection and its value. `section` and `name` are in lower case.
    pub(crate) fn by_subsection<'a>(
        &'a self,
        section: &'a str,
        name: &'a str,
    ) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.iter().filter_map(move |(key, value)| {
            let rest = key.strip_prefix(section)?.strip_prefix('.')?;
            Some((rest.strip_suffix(name)?.strip_suffix('.')?, value.as_str()))
        })
    }

    /// The person's own file of ignore rules. A relative path starts at the top of the work tree.
    pub(super) fn excludes_file(&self, home: &Path) -> PathBuf {
        let places = interpolate::Context { home_dir: Some(home), ..Default::default() };
        match self.value("core.excludesFile") {
            Some(path) => gix_config::Path::from(BStr::new(path).to_owned()).interpolate(places).unwrap_or_default(),
            None => user_folder(home).join("ignore"),
        }
    }
}

impl From<&File> for Config {
    fn from(file: &File) -> Self {
        let mut config = Self::default();
        for section in file.sections() {
            let header = section.header();
            let subsection = header.subsection_name().map(|name| format!(".{name}")).unwrap_or_default();
            for name in section.value_names().map(|name| name.to_ascii_lowercase()).collect::<BTreeSet<_>>() {
                let key = format!("{}{subsection}.{name}", header.name());
                if section.value_implicit(&name) == Some(None) {
                    config.add(&key, "true");
                } else {
                    section.values(&name).iter().for_each(|value| config.add(&key, &value.to_string()));
                }
            }
        }
        config
    }
}

/// Whether a date such as `now` or `1.day.ago` has git drop objects sooner than it would by itself.
pub(crate) fn expires_early(date: &str) -> bool {
    let now = jiff::ZonedDateTime::now();
    let usual = now.timestamp().as_second() - USUAL_EXPIRY.as_secs().cast_signed();
    let is_old = |date: &str| gix_object::date::parse(date, Some(now.clone())).is_ok_and(|time| time.seconds < usual);
    !matches!(date, "never" | "false") && !is_old(&date.replace('.', " "))
}

/// Only a subsection has case.
fn normalise(key: &str) -> String {
    let mut key = key.to_owned();
    let (first, last) = (key.find('.').unwrap_or_default(), key.rfind('.').unwrap_or_default());
    key.get_mut(..first).map(str::make_ascii_lowercase);
    key.get_mut(last..).map(str::make_ascii_lowercase);
    key
}

/// The machine's file and the person's.
fn outer_files(home: &Path) -> Vec<(PathBuf, Source)> {
    let is_on = |value: String| gix_config::Boolean::try_from(BStr::new(&value)).is_ok_and(bool::from);
    let mut files = Vec::new();
    if !env::var("GIT_CONFIG_NOSYSTEM").is_ok_and(is_on) {
        files
            .push((env::var_os("GIT_CONFIG_SYSTEM").unwrap_or_else(|| "/etc/gitconfig".into()).into(), Source::System));
    }
    match env::var_os("GIT_CONFIG_GLOBAL") {
        Some(file) => files.push((file.into(), Source::User)),
        None => {
            files.extend([(user_folder(home).join("config"), Source::Git), (home.join(".gitconfig"), Source::User)])
        }
    }
    files
}

fn user_folder(home: &Path) -> PathBuf {
    let base = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|base| base.is_absolute());
    base.unwrap_or_else(|| home.join(".config")).join("git")
}

/// None for what git passes over too: a file that is absent or forbidden, and `/dev/null`.
fn parse(path: PathBuf, source: Source) -> Result<Option<File>> {
    let failed = |error: &dyn std::fmt::Display| unreadable("config", format_args!("{}: {error:#}", path.display()));
    let bytes = match disk::read_limited(&path, CONFIG_LIMIT) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == std::io::ErrorKind::FileTooLarge => return Err(failed(&error)),
        Err(_) => return Ok(None),
    };
    let options = init::Options { lossy: true, ..Default::default() };
    File::from_bytes_no_includes(&bytes, Metadata::from(source).at(&path), options).map(Some).map_err(|e| failed(&e))
}
