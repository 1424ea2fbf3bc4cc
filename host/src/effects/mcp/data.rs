//! Tools that run SQL, or that destroy something on their server.

use serde_json::Value;

use super::tool::{Tool, texts_of};
use crate::effects::intent::Intent;
use crate::model::{Action, Effect, Environment};
use crate::shell::resource::{Location, Operation};
use crate::shell::sql;

const SQL_KEYS: &[&str] = &["sql", "sqlquery", "sqlstatement", "sqlstatements", "migrationsql", "ddl"];
/// These hold SQL if it starts like SQL.
const QUERY_KEYS: &[&str] = &["query", "queries", "statement", "statements", "command", "script"];
#[rustfmt::skip]
const SQL_STARTS: &[&str] = &[
    "select", "with", "insert", "update", "delete", "merge", "replace", "drop", "truncate", "alter", "create", "grant",
    "revoke", "begin", "start", "set", "use", "do", "call", "explain", "show", "pragma", "vacuum", "analyze", "copy", "--",
    "match",
];
/// Such a tool looks at a text, and does not run it.
const NOT_RUNNING_WORDS: &[&str] =
    &["search", "find", "explain", "validate", "lint", "format", "parse", "docs", "graphql"];

const CONNECTION_KEYS: &[&str] = &["connectionstring", "connectionurl", "databaseurl", "dsn"];
/// The arguments that say where on the server a thing lies, outermost first.
#[rustfmt::skip]
const PLACE_KEYS: &[&[&str]] = &[
    &["context", "profile", "account", "accountid"], &["owner", "org", "organization", "workspace"], &["region"],
    &["project", "projectid", "projectname", "projectref", "repo"], &["environment", "env", "stage"],
    &["branch", "branchid"], &["cluster", "clustername", "instance"], &["namespace"],
    &["database", "databasename", "db", "dbname", "bucket"], &["schema"], &["collection", "table"],
];

/// The effects of the SQL in the input and what it is for, if there is any.
pub fn of_sql(tool: &Tool, environment: &Environment) -> Option<(Vec<Effect>, Intent)> {
    let starts_like_sql = |text: &String| {
        let first = text.trim_start_matches(|c: char| c.is_whitespace() || c == '(').split_whitespace().next();
        first.is_some_and(|first| first.starts_with("/*") || SQL_STARTS.contains(&first.to_ascii_lowercase().as_str()))
    };
    let takes_queries = matches!(tool.purpose.verb.as_str(), "query" | "run" | "execute" | "exec" | "apply" | "")
        || tool.has_word(&["sql", "cypher", "query", "migration"]);
    let mut statements = tool.texts(SQL_KEYS);
    if statements.is_empty() && takes_queries {
        statements = tool.texts(QUERY_KEYS).into_iter().filter(starts_like_sql).collect();
    }
    if statements.is_empty() || tool.has_word(NOT_RUNNING_WORDS) {
        return None;
    }
    let script = sql::read(&statements.join("\n;\n"), sql::Dialect::named(&tool.server));
    let effects = script.effects(&location(tool, ""), environment);
    let intent = match effects.iter().any(|effect| effect.action == Action::Delete) {
        true => Intent::Destroy,
        false if script.writes => Intent::Change,
        false => Intent::Read,
    };
    Some((effects, intent))
}

/// The things that a tool with a destroying verb names.
pub fn destroyed(tool: &Tool, environment: &Environment) -> Vec<Effect> {
    // These can be taken back, or lose no data.
    let keeps_data = matches!(tool.purpose.verb.as_str(), "cancel" | "trash" | "kick" | "ban")
        || (tool.purpose.verb == "remove" && tool.has_word(&["from"]));
    if has_condition(tool) || keeps_data {
        return Vec::new();
    }
    let kind = tool.text(&["resourcetype", "kind"]).map(str::to_ascii_lowercase).unwrap_or(tool.purpose.object.clone());
    let kind = if kind.is_empty() { "resource" } else { &kind };
    let given = || tool.arguments().filter(|(_, value)| !texts_of(value).is_empty()).map(|(key, _)| key);
    let key = given()
        .find(|key| {
            key.strip_prefix(kind).is_some_and(|rest| matches!(rest, "" | "s" | "id" | "ids" | "name" | "names"))
        })
        .or_else(|| {
            ["name", "names", "id", "ids", "key", "path"].into_iter().find(|key| given().any(|own| own == *key))
        })
        .or_else(|| PLACE_KEYS.iter().rev().find_map(|keys| given().find(|key| keys.contains(key))))
        .or_else(|| given().next())
        .unwrap_or_default();
    let (names, location) = (tool.texts(&[key]), location(tool, key));
    let names = if names.is_empty() { vec![format!("every {kind}")] } else { names };
    names.iter().map(|name| location.effect(Action::Delete, kind, name, environment)).collect()
}

/// The table of which a tool such as `update_many` sets every row.
pub fn overwritten(tool: &Tool, environment: &Environment) -> Option<Effect> {
    let is_for_all = tool.purpose.verb == "update" && tool.has_word(&["many", "all"]) && !has_condition(tool);
    let key = ["collection", "table"].into_iter().find(|key| is_for_all && tool.text(&[key]).is_some())?;
    let effect = location(tool, key).effect(Action::Modify, "table", tool.text(&[key])?, environment);
    Some(Operation::mark(effect, Operation::Overwrite))
}

/// Like a statement with a `WHERE`, it takes only some rows.
fn has_condition(tool: &Tool) -> bool {
    tool.value(&["filter", "where", "condition"]).is_some_and(|filter| match filter {
        Value::Object(fields) => !fields.is_empty(),
        other => !texts_of(other).is_empty(),
    })
}

/// Where the call lands. `own_key` holds the name of the thing itself.
fn location(tool: &Tool, own_key: &str) -> Location {
    if let Some(connection) = tool.text(CONNECTION_KEYS) {
        return Location::of_connection(connection);
    }
    let parts = PLACE_KEYS.iter().filter(|keys| !keys.contains(&own_key)).filter_map(|keys| tool.text(keys));
    parts.fold(Location::elsewhere().within(&tool.server), |location, part| location.within(part))
}
