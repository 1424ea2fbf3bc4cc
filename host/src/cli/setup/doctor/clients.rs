//! The checks of one client's settings.

use std::path::{Path, PathBuf};

use super::{Check, note, ok, problem, self_test};
use crate::cli::setup::registration::Registration;
use crate::cli::setup::{has_been_used, hook_command, is_present, shown};
use crate::client::Client;
use crate::client::setup::{Registered, Scope, Settings};
use crate::dirs::Dirs;
use crate::hook::CLIENT_TIMEOUT;
use crate::log;

/// What a client's files say.
pub struct Survey<'a> {
    client: &'static dyn Client,
    dirs: &'a Dirs,
    root: &'a Path,
    /// The files that the client can read, and beside each what `install` knows of it.
    files: Vec<Settings>,
    registrations: Vec<Registration>,
    plugins: Vec<Settings>,
    unreadable: Vec<(String, &'static str)>,
}

impl<'a> Survey<'a> {
    pub fn of(client: &'static dyn Client, dirs: &'a Dirs, root: &'a Path) -> Self {
        let setup = client.setup();
        let (mut files, mut registrations, mut unreadable) = (Vec::<Settings>::new(), Vec::new(), Vec::new());
        for (scope, path) in (setup.files)(&dirs.home, root) {
            let name = shown(&path, &dirs.home);
            match Registration::read(client, scope, path, dirs).and_then(|file| Ok((file.document()?, file))) {
                Err(error) => unreadable.push((format!("{error:#}"), "correct the file")),
                // In the home folder, the project's files are the user's.
                Ok((_, file)) if file.text.is_none() || files.iter().any(|known| known.path == file.path) => {}
                Ok((document, _)) if !setup.reads_comments && document.syntax.has_json_comments() => {
                    unreadable.push((format!("{name} has comments, so {} ignores it", setup.title), "take them out"));
                }
                Ok((document, file)) => {
                    files.push(document.settings);
                    registrations.push(file);
                }
            }
        }
        Self { client, dirs, root, plugins: (setup.plugins)(&dirs.home, &files), files, registrations, unreadable }
    }

    pub fn title(&self) -> &'static str {
        self.client.setup().title
    }

    pub fn is_registered(&self) -> bool {
        self.sources().next().is_some()
    }

    /// Each file with entries of hookrein's, and those entries. A plugin's has no registration.
    fn sources(&self) -> impl Iterator<Item = (&Settings, Option<&Registration>, Vec<Registered<'_>>)> {
        let files = self.files.iter().zip(self.registrations.iter().map(Some));
        let all = files.chain(self.plugins.iter().map(|plugin| (plugin, None))).map(|(file, registration)| {
            let ours = file.hooks().filter(|hook| registration.is_none_or(|registration| registration.owns(hook)));
            (file, registration, ours.collect::<Vec<_>>())
        });
        all.filter(|(_, _, hooks)| !hooks.is_empty())
    }

    /// `named` if the person asked about this client.
    pub fn checks(&self, named: bool) -> Vec<Check> {
        let mut checks: Vec<_> = self.unreadable.iter().map(|(message, fix)| problem(message, *fix)).collect();
        if !self.is_registered() {
            checks.push(if named || has_been_used(self.client, &self.dirs.home) {
                problem("the hook is not registered", self.install(""))
            } else if is_present(self.client, &self.dirs.home) {
                note("never used here, and the hook is not registered")
            } else {
                note("not found")
            });
            return checks;
        }
        for check in self.sources().flat_map(|(file, registration, hooks)| self.source(file, registration, &hooks)) {
            if !checks.contains(&check) {
                checks.push(check);
            }
        }
        checks.push(self.last_seen());
        checks
    }

    fn source(&self, file: &Settings, registration: Option<&Registration>, hooks: &[Registered]) -> Vec<Check> {
        let (setup, reinstall) = (self.client.setup(), self.reinstall(file));
        let place = if registration.is_some() { shown(&file.path, &self.dirs.home) } else { "the plugin".into() };
        let mut checks = vec![ok(format!("registered in {place}"))];
        for event in setup.events {
            let Some(hook) = hooks.iter().find(|hook| hook.event == *event && hook.covers_every_call()) else {
                checks.push(problem(format!("{place} does not run the hook on {event} for every tool"), &reinstall));
                continue;
            };
            let obstacles = (setup.obstacles)(hook, self.root, &self.files);
            checks.extend(obstacles.into_iter().map(|obstacle| problem(obstacle.problem, obstacle.fix)));
            let timeout = hook.entry.get("timeout").and_then(serde_json::Value::as_f64);
            if timeout.is_some_and(|units| units < CLIENT_TIMEOUT.div_duration_f64(setup.timeout_unit)) {
                checks.push(problem(
                    format!("{place} has a timeout so short that a slow call goes unjudged"),
                    &reinstall,
                ));
            }
            let line = hook.command();
            let flaw = self.flaw_in(&line);
            // A repository's settings are a stranger's text, which `doctor` must not be the one to run.
            let is_vouched = file.scope != Scope::Project
                || registration.is_some_and(|registration| registration.receipt.command == line)
                || (hook_command::is_plain(&line) && self.binary_of(&line).is_some());
            checks.extend(match flaw {
                Some(flaw) => Some(problem(format!("{place} {flaw}"), &reinstall)),
                None if setup.events.first() != Some(event) => None,
                None if !is_vouched => Some(note(format!("not tested, as you did not register it: {line}"))),
                None => Some(self_test::run(setup, &line, self.dirs, self.root).unwrap_or_else(|error| {
                    let fix = if registration.is_some() { &reinstall } else { "put `hookrein` on your PATH" };
                    problem(format!("the command in {place} fails: {error:#}"), fix)
                })),
            });
        }
        checks
    }

    /// What can be told to be wrong with a line without running it.
    fn flaw_in(&self, line: &str) -> Option<String> {
        if let Some(other) = hook_command::client_of(line).filter(|name| name != self.client.name()) {
            return Some(format!("runs the hook for {other}, whose answers this client does not obey"));
        }
        // A line with a variable is left to the self-test.
        let written = hook_command::binary_of(line).filter(|binary| !binary.contains(['$', '~']))?;
        let this = hook_command::this_binary().ok()?.canonicalize().ok()?;
        match self.binary_of(line) {
            None => Some(format!("runs {written}, which is not there")),
            Some(binary) => (binary != this).then(|| format!("runs {}, not this binary", binary.display())),
        }
    }

    /// The file that a line's binary is, through symlinks.
    fn binary_of(&self, line: &str) -> Option<PathBuf> {
        let written = hook_command::binary_of(line).filter(|binary| !binary.contains(['$', '~']))?;
        let path = if written.contains('/') { self.root.join(written) } else { hook_command::on_path(&written)? };
        path.canonicalize().ok()
    }

    fn reinstall(&self, file: &Settings) -> String {
        let is_usual = self.client.setup().file(file.scope, &self.dirs.home, self.root).as_ref() == Some(&file.path);
        self.install(&match file.scope {
            _ if !is_usual => format!(" --path {}", shlex::try_quote(&file.path.to_string_lossy()).unwrap_or_default()),
            Scope::User => String::new(),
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
