//! The checks of one client's settings.

use std::path::{Path, PathBuf};

use super::{Check, note, ok, problem, self_test};
use crate::base::dirs::Dirs;
use crate::base::platform::RealPath;
use crate::base::{project, text};
use crate::client::Client;
use crate::client::hook_list::HookEntry;
use crate::client::registration::{HookFormat, InstallScope, Settings};
use crate::hook::CLIENT_TIMEOUT;
use crate::install::settings_file::SettingsFile;
use crate::install::{binary, hook_command, is_present, shown};
use crate::log;

/// What a client's files say.
pub struct ClientFiles<'a> {
    client: &'static dyn Client,
    dirs: &'a Dirs,
    /// The folder in which the session begins.
    start: &'a Path,
    /// The files that the client can read, and beside each what `install` knows of it.
    files: Vec<Settings>,
    originals: Vec<SettingsFile>,
    plugins: Vec<Settings>,
    unreadable: Vec<(String, &'static str)>,
}

impl<'a> ClientFiles<'a> {
    pub fn read(client: &'static dyn Client, dirs: &'a Dirs, start: &'a Path) -> Self {
        let registration = client.registration();
        let (mut files, mut originals, mut unreadable) = (Vec::<Settings>::new(), Vec::new(), Vec::new());
        for (scope, path) in (registration.session_files)(&dirs.home, start) {
            let name = shown(&path, &dirs.home);
            match SettingsFile::read(client, scope, path, dirs).and_then(|file| Ok((file.draft()?, file))) {
                Err(error) => unreadable.push((format!("{error:#}"), "correct the file")),
                // In the home folder, the project's files are the user's.
                Ok((_, file)) if file.text.is_none() || files.iter().any(|known| known.path == file.path) => {}
                Ok((draft, file)) if file.is_ignored_for_comments(&draft) => {
                    unreadable
                        .push((format!("{name} has comments, so {} ignores it", registration.title), "take them out"));
                }
                Ok((draft, file)) => {
                    files.push(draft.settings);
                    originals.push(file);
                }
            }
        }
        Self { client, dirs, start, plugins: (registration.plugins)(&dirs.home, &files), files, originals, unreadable }
    }

    pub fn title(&self) -> &'static str {
        self.client.registration().title
    }

    pub fn is_registered(&self) -> bool {
        self.sources().next().is_some()
    }

    /// The files that register the hook.
    pub fn registering(&self) -> impl Iterator<Item = &Settings> {
        self.sources().map(|(file, ..)| file)
    }

    /// Each file with entries of hookrein's, and those entries. A plugin's is no settings file.
    fn sources(&self) -> impl Iterator<Item = (&Settings, Option<&SettingsFile>, Vec<HookEntry<'_>>)> {
        let files = self.files.iter().zip(self.originals.iter().map(Some));
        let all = files.chain(self.plugins.iter().map(|plugin| (plugin, None))).map(|(file, original)| {
            let ours = self
                .client
                .registration()
                .hook_list()
                .entries(file)
                .into_iter()
                .filter(|hook| original.is_none_or(|original| original.owns(hook)));
            (file, original, ours.collect::<Vec<_>>())
        });
        all.filter(|(_, _, hooks)| !hooks.is_empty())
    }

    /// `named` if the person asked about this client.
    pub fn checks(&self, named: bool) -> Vec<Check> {
        let mut checks: Vec<_> = self.unreadable.iter().map(|(message, fix)| problem(message, *fix)).collect();
        if !self.is_registered() {
            checks.push(if let Some(unread) = self.unread_registration() {
                let (file, title) = (shown(&unread, &self.dirs.home), self.title());
                let fix = format!("start it in the project's top folder, or {}", self.install(""));
                problem(format!("{title} does not read {file} when it starts here, so the hook is off"), fix)
            } else if named || (self.client.registration().has_been_used)(&self.dirs.home) {
                problem("the hook is not registered", self.install(""))
            } else if is_present(self.client, &self.dirs.home) {
                note("never used here, and the hook is not registered")
            } else {
                note("not found")
            });
            return checks;
        }
        for check in self.sources().flat_map(|(file, original, hooks)| self.source(file, original, &hooks)) {
            if !checks.contains(&check) {
                checks.push(check);
            }
        }
        checks.extend(self.gaps());
        checks.push(self.last_seen());
        checks
    }

    /// A file of the project's that registers the hook, among those that a session in its top folder would read.
    fn unread_registration(&self) -> Option<PathBuf> {
        let tops = project::config_folders(project::root(self.start)).into_iter();
        tops.map(|top| ClientFiles::read(self.client, self.dirs, top))
            .find_map(|files| files.sources().next().map(|(file, ..)| file.path.clone()))
    }

    /// Where a registration that works here may still not decide.
    fn gaps(&self) -> Vec<Check> {
        let (registration, mut gaps) = (self.client.registration(), Vec::new());
        if self.sources().any(|(file, ..)| file.scope == InstallScope::Managed) {
            gaps.extend(registration.managed_caveat.map(note));
        }
        let read_below = (registration.session_files)(&self.dirs.home, &self.start.join("subfolder"));
        let is_local = |file: &Settings| {
            file.scope == InstallScope::Project && read_below.iter().all(|(_, path)| *path != file.path)
        };
        if self.sources().all(|(file, ..)| is_local(file)) {
            gaps.push(note(format!(
                "a session that starts in a subfolder is not guarded; to cover it, {}",
                self.install("")
            )));
        }
        for (file, original) in self.files.iter().zip(&self.originals) {
            let is_other = |hook: &HookEntry| registration.events.first() == Some(&hook.event) && !original.owns(hook);
            if registration.hook_list().entries(file).iter().any(is_other) {
                gaps.push(note(format!(
                    "blind spot: {} has another hook before calls. If it rewrites a call (`updatedInput`), hookrein \
                     judges only the original",
                    shown(&file.path, &self.dirs.home)
                )));
            }
        }
        gaps
    }

    fn source(&self, file: &Settings, original: Option<&SettingsFile>, hooks: &[HookEntry]) -> Vec<Check> {
        let (registration, reinstall) = (self.client.registration(), self.reinstall(file));
        let place = if original.is_some() { shown(&file.path, &self.dirs.home) } else { "the plugin".into() };
        let mut checks = vec![ok(format!("registered in {place}"))];
        if let (HookFormat::Script(_), Some(script), Some(hook)) = (registration.format, original, hooks.first()) {
            let written = script.text.as_deref().map(|text| text::decode(text.as_bytes()).replace("\r\n", "\n"));
            let current = script.with(&hook.command()).ok().map(|text| text::decode(text.as_bytes()).into_owned());
            let message = format!("{place} has been changed, or is from another release");
            checks.extend((written != current).then(|| problem(message, &reinstall)));
        }
        for event in registration.all_events() {
            let Some(hook) = hooks.iter().find(|hook| hook.event == event && hook.covers_every_call()) else {
                let when = match registration.turn_events.iter().position(|own| *own == event) {
                    Some(0) => format!("at the end of a turn ({event})"),
                    Some(_) => format!("on {event}"),
                    None => format!("on {event} for every tool"),
                };
                let fix = if original.is_some() { &reinstall } else { "update the plugin" };
                checks.push(problem(format!("{place} does not run the hook {when}"), fix));
                continue;
            };
            let blockers = (registration.blockers)(hook, self.start, &self.files);
            checks.extend(blockers.into_iter().map(|blocker| problem(blocker.problem, blocker.fix)));
            if registration.hook_list().times_out_before(hook, CLIENT_TIMEOUT) {
                checks.push(problem(
                    format!("{place} has a timeout so short that a slow call goes unjudged"),
                    &reinstall,
                ));
            }
            let line = hook.command();
            let flaw = self.flaw_in(&line);
            // A repository's settings are a stranger's text, which `doctor` must not be the one to run.
            let is_safe_to_run = file.scope != InstallScope::Project
                || original.is_some_and(|original| original.receipt.command == line)
                || (hook_command::is_plain(&line) && self.binary_of(&line).is_some());
            checks.extend(match flaw {
                Some(flaw) => Some(problem(format!("{place} {flaw}"), &reinstall)),
                None if registration.events.first() != Some(&event) => None,
                None if !is_safe_to_run => Some(note(format!("not tested, as you did not register it: {line}"))),
                None => Some(self_test::run(self.client, &line, self.dirs, self.start).unwrap_or_else(|error| {
                    let fix = if original.is_some() { &reinstall } else { "put `hookrein` on your PATH" };
                    problem(format!("the command in {place} fails: {error:#}"), fix)
                })),
            });
        }
        checks
    }

    /// What can be told to be wrong with a line without running it.
    fn flaw_in(&self, line: &str) -> Option<String> {
        if let Some(other) = hook_command::client_of(line).filter(|name| name != self.client.name()) {
            return Some(format!("runs the hook for {other}, and so could answer in the wrong form"));
        }
        // A line with a variable is left to the self-test.
        let written = hook_command::binary_of(line).filter(|binary| !binary.contains(['$', '~']))?;
        match self.binary_of(line) {
            None => Some(format!("runs {written}, which is not there")),
            Some(file) => (!binary::is_this(&file)).then(|| format!("runs {}, not this binary", file.display())),
        }
    }

    /// The file that a line's binary is, through symlinks.
    fn binary_of(&self, line: &str) -> Option<PathBuf> {
        let written = hook_command::binary_of(line).filter(|binary| !binary.contains(['$', '~']))?;
        let path = if written.contains('/') { self.start.join(written) } else { hook_command::on_path(&written)? };
        path.real_path().ok()
    }

    fn reinstall(&self, file: &Settings) -> String {
        let is_usual = self.client.registration().file(file.scope, &self.dirs.home, project::root(self.start)).as_ref()
            == Some(&file.path);
        self.install(&match file.scope {
            _ if !is_usual => format!(" --path {}", shlex::try_quote(&file.path.to_string_lossy()).unwrap_or_default()),
            InstallScope::User => String::new(),
            scope => format!(" --{scope}"),
        })
    }

    fn install(&self, options: &str) -> String {
        format!("run `hookrein install --client {}{options}`", self.client.name())
    }

    fn last_seen(&self) -> Check {
        match log::decisions(self.dirs).find_last(&format!("\"client\":\"{}\"", self.client.name())) {
            Ok(Some(record)) => ok(format!("last call seen at {}", record.time)),
            Ok(None) => note("no call seen yet"),
            Err(error) => problem(format!("the decision log cannot be read: {error}"), "make it yours, or remove it"),
        }
    }
}
