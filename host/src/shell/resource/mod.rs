//! Where a resource lies, and whose data that is.

mod class;
mod connection;
mod settings;

use std::collections::BTreeMap;

pub(crate) use self::class::{is_throwaway, names_production};
pub(crate) use self::connection::{Connection, is_local_host};
pub(super) use self::settings::ini_value;
pub(crate) use self::settings::{env_value, yaml_values};
use super::value::{is_known, shown};
use crate::model::resource::Class;
pub(crate) use crate::model::resource::Operation;
use crate::model::{Action, Effect, Environment, Target, TargetKind, attribute};

impl Operation {
    pub(crate) fn mark(effect: Effect, operation: Self) -> Effect {
        effect.with(attribute::OPERATION, operation.as_str())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Reach {
    /// On the person's own machine.
    Here,
    /// In an emulator or a cluster that is made for tests, whatever its names say.
    Emulator,
    Elsewhere,
}

/// The whole place of a resource, outermost part first. A part may have holes, and never holds a password.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    reach: Reach,
    host: Option<String>,
    parts: Vec<String>,
    database: Option<String>,
    /// One of its parts marks it as made to be thrown away.
    throwaway: bool,
}

/// What the line has settled about where its resources lie.
#[derive(Default)]
pub(crate) struct Choices {
    /// What it has switched to, such as a context or a workspace, by the name of the setting.
    pub selected: BTreeMap<String, String>,
    /// The machine or container that the walk is in, if not the person's own.
    pub machine: Option<Location>,
}

impl Location {
    pub fn here() -> Self {
        Self { reach: Reach::Here, host: None, parts: Vec::new(), database: None, throwaway: false }
    }

    pub fn elsewhere() -> Self {
        Self { reach: Reach::Elsewhere, ..Self::here() }
    }

    pub fn emulator() -> Self {
        Self { reach: Reach::Emulator, ..Self::here() }
    }

    /// A server as this machine names it. An empty name or a socket stands for the machine itself.
    pub fn on(host: &str) -> Self {
        if is_local_host(host) {
            return Self::here();
        }
        let host = if is_known(host) { host.to_ascii_lowercase() } else { host.to_owned() };
        Self { host: Some(host.clone()).filter(|host| is_known(host)), ..Self::elsewhere().within(&host) }
    }

    /// The host and the database of a URL or a string of settings.
    pub fn of_connection(text: &str) -> Self {
        let connection = Connection::parse(text);
        connection.at(Self::on(connection.host.as_deref().unwrap_or_default()))
    }

    /// One part further in. An empty part is left out.
    pub fn within(mut self, part: &str) -> Self {
        self.parts.extend((!part.is_empty()).then(|| part.to_owned()));
        self
    }

    pub fn database(self, name: &str) -> Self {
        Self { database: (!name.is_empty()).then(|| name.to_owned()), ..self }
    }

    /// The same without its database.
    pub fn server(&self) -> Self {
        self.clone().database("")
    }

    pub fn throwaway_if(self, throwaway: bool) -> Self {
        Self { throwaway: self.throwaway || throwaway, ..self }
    }

    pub fn is_here(&self) -> bool {
        self.reach != Reach::Elsewhere
    }

    pub fn is_production(&self, environment: &Environment) -> bool {
        self.class(&self.shown(), "database", "", environment) == Class::Production
    }

    fn shown(&self) -> String {
        shown(&self.all_parts().collect::<Vec<_>>().join("/"))
    }

    fn class(&self, location: &str, kind: &str, name: &str, environment: &Environment) -> Class {
        class::configured(&environment.targets, self, location, &shown(name))
            .unwrap_or_else(|| class::by_names(self, kind, name))
    }

    fn all_parts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().chain(&self.database).map(String::as_str)
    }

    /// An effect on the resource of this type and name here.
    pub fn effect(&self, action: Action, kind: &str, name: &str, environment: &Environment) -> Effect {
        let location = self.shown();
        let written = shown(name);
        let resolved = if location.is_empty() { written.clone() } else { format!("{written} at {location}") };
        let class = self.class(&location, kind, name, environment);
        let target = Target { kind: TargetKind::Resource, written, resolved, host: self.host.clone() };
        let mut effect = Effect::new(action, target).with(attribute::TYPE, kind);
        effect.certain = is_known(name) && self.all_parts().all(is_known);
        effect.attributes.extend((!location.is_empty()).then(|| (attribute::LOCATION.into(), location)));
        effect.with(attribute::CLASS, class.as_str())
    }
}
