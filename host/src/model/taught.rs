//! What the config teaches about the person's own programs and targets. The comments become the JSON Schema's.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::vocabulary;

/// An in-house program, or one of its subcommands.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProgramEntry {
    /// The program's name, and then its subcommands, such as "shipctl db drop".
    pub command: String,
    /// The options that take a value, each with what that value is. Subcommands have them too.
    #[serde(default)]
    pub options: BTreeMap<String, Argument>,
    /// What each operand is. The last goes for the rest.
    #[serde(default)]
    pub operands: Vec<Argument>,
    /// The type of resource that it destroys, such as "database".
    #[serde(default)]
    pub destroys: Option<String>,
    /// The options with which it changes nothing. Subcommands have them too.
    #[serde(default)]
    pub dry_run: Vec<String>,
    /// Variables that say where its resources lie, if no `location` argument does. Subcommands have them too.
    #[serde(default)]
    pub location_variables: Vec<String>,
}

vocabulary! {
    /// What an operand, or the value of an option, is to a program.
    pub enum Argument {
        Text = "text",
        Read = "read",
        Write = "write",
        Delete = "delete",
        Upload = "upload",
        Sql = "sql",
        Name = "name",
        Location = "location",
    }
}

/// Globs that class resources by their location, in place of what their names suggest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TargetClasses {
    /// What real users depend on. This list outweighs the others.
    pub production: Vec<String>,
    /// A developer's own data.
    pub local: Vec<String>,
    /// What may be destroyed freely.
    pub test: Vec<String>,
}

/// A `[[program]]` entry. One from a project that is not trusted only adds effects.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaughtProgram {
    pub entry: ProgramEntry,
    pub trusted: bool,
}

impl TargetClasses {
    pub fn extend(&mut self, more: &Self) {
        self.production.extend_from_slice(&more.production);
        self.local.extend_from_slice(&more.local);
        self.test.extend_from_slice(&more.test);
    }
}
