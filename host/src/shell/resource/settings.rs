//! What a program would learn of its target from options, variables and files.
//!
//! These reads are no effects of the call. What they find may hold secrets, so only a [`Location`] is made of it.

use yaml_rust2::parser::{Event, Parser};

use super::{Connection, Location, Operation, is_local_host, is_throwaway};
use crate::base::paths;
use crate::model::{Action, Node};
use crate::shell::limits;
use crate::shell::state::place::Last;
use crate::shell::state::scope::Machine;
use crate::shell::table::Run;
use crate::shell::value::{among, base_name, fill_holes, hole, is_known, is_name};

/// Bytes of a file of settings that are read. A kubeconfig holds certificates.
const SETTINGS_BYTES: u64 = 1 << 20;
/// Levels of a YAML file that are read.
const YAML_DEPTH: usize = 16;

/// The variables that tell a framework which stage it runs in.
const STAGES: &str = "RAILS_ENV RACK_ENV MIX_ENV APP_ENV DJANGO_ENV FLASK_ENV ASPNETCORE_ENVIRONMENT NODE_ENV";
const DATABASE_URLS: &str = "DATABASE_URL DATABASE_URI DB_URL SQLALCHEMY_DATABASE_URI POSTGRES_URL MYSQL_URL \
    MONGODB_URI MONGO_URL";

impl Run<'_, '_> {
    /// Records an effect on a resource.
    pub fn affect(&mut self, action: Action, location: &Location, kind: &str, name: &str) {
        let name = if name.is_empty() { self.title() } else { name.to_owned() };
        self.add(location.effect(action, kind, &name, self.shell.environment));
    }

    /// Records an operation on a resource. `attributes` say more of it.
    pub fn operate(
        &mut self,
        operation: Operation,
        location: &Location,
        kind: &str,
        name: &str,
        attributes: &[(&str, &str)],
    ) {
        let action = match operation {
            Operation::Empty => Action::Delete,
            Operation::Plan | Operation::PlanDestroy => Action::Read,
            _ => Action::Modify,
        };
        let name = if name.is_empty() { self.title() } else { name.to_owned() };
        let effect = Operation::mark(location.effect(action, kind, &name, self.shell.environment), operation);
        self.add(attributes.iter().fold(effect, |effect, (name, value)| effect.with(name, *value)));
    }

    /// The machine or container that the program runs in.
    pub fn here(&self) -> Location {
        match (&self.shell.choices.machine, self.shell.scope.machine.host()) {
            (_, None) => Location::here(),
            (Some(machine), _) => machine.clone(),
            (None, Some(host)) => Location::elsewhere().within(host),
        }
    }

    /// A server as the program's machine names it. In a container, a name without a dot is another container.
    pub fn server(&self, host: &str) -> Location {
        let here = self.here();
        match () {
            () if is_local_host(host) => here,
            () if *self.shell.scope.machine != Machine::Local && is_known(host) && !host.contains(['.', ':']) => {
                Location { throwaway: false, ..here.within(host) }
            }
            () => Location::on(host),
        }
    }

    pub fn connect(&self, connection: &Connection) -> Location {
        connection.at(self.server(connection.host.as_deref().unwrap_or_default()))
    }

    /// The value of one of `options`, before or after the subcommand.
    pub fn option(&mut self, options: &str) -> Option<String> {
        let value = self.args.value(options).or_else(|| self.outer.value(options))?;
        Some(self.resolve(&value.text))
    }

    /// The value of one of `options`, or else of the first of `variables` that is set.
    pub fn setting(&mut self, options: &str, variables: &str) -> Option<String> {
        self.option(options).or_else(|| self.variable(variables))
    }

    /// The first of these variables that the program would find set.
    pub fn variable(&mut self, names: &str) -> Option<String> {
        names.split_terminator(' ').find_map(|name| {
            let inherited = self.inherited(name);
            let set = self.shell.scope.variable(name).filter(|set| set.exported || inherited.is_some());
            let value = if set.is_some() {
                self.shell.scope.value(name).map(|value| self.resolve(&value.text))
            } else {
                inherited
            };
            value.filter(|value| !value.is_empty())
        })
    }

    /// `text` with the values of the variables that the line inherits, as far as those are known.
    pub fn resolve(&mut self, text: &str) -> String {
        fill_holes(text, |name| is_name(name).then(|| self.inherited(name)).flatten().unwrap_or_else(|| hole(name)))
    }

    /// A variable from the env files that the line has loaded, or else from the client's environment.
    fn inherited(&mut self, name: &str) -> Option<String> {
        if !self.shell.sees_disk() || !self.shell.recorder.spend(self.shell.recorder.effects.len()) {
            return None;
        }
        let is_env_file = |path: &str| base_name(path).split('.').any(|part| among(part, "env envrc"));
        let recorder = &self.shell.recorder;
        let loaded = recorder.effects.iter().rev().filter(|effect| is_env_file(&effect.target.resolved));
        // `source .env` and `dotenv -e .env`, or a file that is read into `export` or `env`.
        let exports = |effect: &crate::model::Effect| {
            let later = recorder.commands.iter().skip(effect.command.unwrap_or_default() as usize).take(4);
            self.shell.control.wrappers.iter().any(|wrapper| among(wrapper, "dotenv env"))
                || later.into_iter().any(|command| among(command.program(), "export eval"))
        };
        let loaded = loaded
            .filter(|effect| effect.action == Action::Execute || (effect.action == Action::Read && exports(effect)));
        let files: Vec<_> = loaded.take(limits::ALTERNATIVES).map(|effect| effect.target.resolved.clone()).collect();
        files
            .iter()
            .find_map(|file| env_value(&self.settings_file(file)?, name))
            .or_else(|| self.shell.disk.variable(name))
    }

    /// The text of a file, as the line has left it. A leading `~` is the home.
    pub fn settings_file(&mut self, path: &str) -> Option<String> {
        if !self.shell.sees_disk() {
            return None;
        }
        let path = self.shell.with_home(path);
        if let Some(written) = self.shell.written_text(&path) {
            return written.known().map(str::to_owned);
        }
        let place = self.shell.place(&path, Last::Followed).filter(|place| place.node == Node::File)?;
        let text = self.shell.disk.read_text(place.exact()?, SETTINGS_BYTES)?.text;
        (self.shell.recorder.spend(limits::READ_COST + text.len() / 16) && is_known(&text)).then_some(text)
    }

    /// What the line has switched a setting to, as with `kubectl config use-context`.
    pub fn selected(&self, setting: &str) -> Option<String> {
        self.shell.choices.selected.get(setting).cloned()
    }

    pub fn select(&mut self, setting: &str, value: &str) {
        let value = self.resolve(value);
        self.shell.choices.selected.insert(setting.into(), value);
    }

    /// A path as a part of a location: from the project's root if it lies below, and empty for the root itself.
    pub fn in_project(&self, path: &str) -> String {
        let (whole, root) = (self.shell.logical(path), &self.shell.environment.root);
        let is_inside = *self.shell.scope.machine == Machine::Local && paths::within(&whole, root);
        whole
            .get(root.len()..)
            .filter(|_| is_inside)
            .map_or_else(|| whole.clone(), |rest| rest.trim_start_matches('/').into())
    }

    /// The database of the application in the working folder, as frameworks and ORMs find it.
    pub fn application_database(&mut self) -> (Location, Connection) {
        let given =
            |run: &mut Self, name: &str| run.args.setting(name).map(|value| value.text).or_else(|| run.variable(name));
        let stage =
            self.option(if self.name == "rails" { "-e --environment" } else { "--env" }).map(|stage| ("", stage));
        let stage = stage.or_else(|| STAGES.split(' ').find_map(|name| Some((name, given(self, name)?))));
        let (stage_variable, stage) = stage.unwrap_or_default();
        let files = [format!(".env.{stage}.local"), format!(".env.{stage}"), ".env.local".into(), ".env".into()];
        let files = files.iter().skip(if stage.is_empty() { 2 } else { 0 });
        let mut texts: Vec<_> = files.filter_map(|file| self.settings_file(file)).collect();
        if texts.is_empty() {
            texts.extend(self.settings_file(&format!("{}/.env", self.shell.environment.root)));
        }
        let mut find = |names: &str| {
            let in_file = |text: &String| names.split(' ').find_map(|name| env_value(text, name));
            self.variable(names).or_else(|| texts.iter().find_map(in_file))
        };
        let connection = match find(DATABASE_URLS) {
            Some(url) if url.starts_with("file:") || url.starts_with("sqlite") => {
                let file = base_name(url.split('?').next().unwrap_or_default()).trim_start_matches("file:");
                Connection { scheme: "sqlite".into(), database: Some(file.into()), ..Connection::default() }
            }
            Some(url) if url.contains("://") || url.contains('=') || !is_known(&url) => Connection::parse(&url),
            _ => Connection {
                scheme: find("DB_CONNECTION").unwrap_or_default(),
                host: find("DB_HOST DATABASE_HOST PGHOST"),
                port: None,
                database: find("DB_DATABASE DB_NAME DATABASE_NAME PGDATABASE"),
            },
        };
        let location = self.connect(&connection);
        // Rails and Ecto have a database of their own for tests. Other tools take the one that they are given.
        let has_own = among(stage_variable, "RAILS_ENV RACK_ENV MIX_ENV") || connection.database.is_none();
        let is_test = location.is_here() && has_own && is_throwaway(&stage);
        (location.within(if stage == "development" { "" } else { &stage }).throwaway_if(is_test), connection)
    }
}

/// The value of a variable in the text of an env file. A value that is made from others is unknown in those parts.
pub(crate) fn env_value(text: &str, name: &str) -> Option<String> {
    let value = raw_env_value(text, name)?;
    let mut pieces = value.split('$');
    let mut whole = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces.take(limits::TURNS) {
        let (name, rest) = match piece.strip_prefix('{') {
            Some(inside) => inside.split_once('}').unwrap_or((inside, "")),
            None => piece.split_at(piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(piece.len())),
        };
        let known = raw_env_value(text, name).filter(|value| !value.contains('$'));
        whole.extend([known.map_or_else(|| hole("…"), str::to_owned), rest.to_owned()]);
    }
    Some(whole)
}

fn raw_env_value<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    text.lines().rev().find_map(|line| {
        let line = line.trim().trim_start_matches("export ").strip_prefix(name)?;
        let value = line.trim_start().strip_prefix('=')?.trim_start();
        match value.chars().next() {
            Some(quote @ ('"' | '\'')) => value.split(quote).nth(1),
            _ => value.split(" #").next().map(str::trim_end),
        }
    })
}

/// The value of `key` under `[section]`. The empty section is what comes before any.
pub(in crate::shell) fn ini_value(text: &str, section: &str, key: &str) -> Option<String> {
    let mut current = "";
    text.lines().map(str::trim).find_map(|line| {
        if let Some(name) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            current = name.trim();
        }
        let (name, value) = line.split_once('=')?;
        (current == section && name.trim() == key).then(|| value.trim().trim_matches(['"', '\'']).to_owned())
    })
}

/// Each scalar of a YAML or JSON text, with its path of keys and positions, such as `contexts.0.name`. Aliases are not
/// followed, so the result is no larger than a few times the text.
pub(crate) fn yaml_values(text: &str) -> Vec<(String, String)> {
    enum SettingStep {
        Item(usize),
        Key(Option<String>),
    }
    let (mut parser, mut steps, mut values) = (Parser::new_from_str(text), Vec::new(), Vec::new());
    while let Ok((event, _)) = parser.next_token() {
        match event {
            Event::StreamEnd => break,
            _ if steps.len() > YAML_DEPTH => break,
            Event::MappingStart(..) => steps.push(SettingStep::Key(None)),
            Event::SequenceStart(..) => steps.push(SettingStep::Item(0)),
            Event::Scalar(name, ..) if matches!(steps.last(), Some(SettingStep::Key(None))) => {
                steps.pop();
                steps.push(SettingStep::Key(Some(crate::base::text::shorten(&name, 64).into_owned())));
            }
            Event::Scalar(..) | Event::Alias(_) | Event::MappingEnd | Event::SequenceEnd => {
                match event {
                    Event::Scalar(value, ..) => {
                        let name = |step: &SettingStep| match step {
                            SettingStep::Item(position) => position.to_string(),
                            SettingStep::Key(name) => name.clone().unwrap_or_default(),
                        };
                        values.push((steps.iter().map(name).collect::<Vec<_>>().join("."), value));
                    }
                    Event::Alias(_) => {}
                    _ => _ = steps.pop(),
                }
                match steps.last_mut() {
                    Some(SettingStep::Item(position)) => *position += 1,
                    Some(SettingStep::Key(name)) => *name = None,
                    None => {}
                }
            }
            _ => {}
        }
        if values.len() > limits::LISTED_ENTRIES {
            break;
        }
    }
    values
}
