//! Finds production and throwaway targets. A name that says so needs no config, so the gain is where one file tells
//! what a neutral name stands for: the host in `.env.production`, or the context whose cluster is `prod`.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;

use super::ConfigList::{Production, Test};
use super::project_files::{self, EnvVariable, ProjectFiles};
use super::{Suggestion, hosts};
use crate::base::paths;
use crate::shell::resource::{Connection, is_local_host, is_throwaway, names_production, yaml_values};

#[rustfmt::skip]
const DATABASE_SCHEMES: &[&str] = &[
    "postgres", "postgresql", "postgis", "mysql", "mysql2", "mariadb", "mongodb", "redis", "rediss", "sqlserver", "mssql",
    "clickhouse", "cockroachdb", "libsql",
];

/// The ends of the names of variables that hold a database's host, and its name.
const HOST_VARIABLES: &[&str] = &["DB_HOST", "DATABASE_HOST", "PGHOST", "POSTGRES_HOST", "MYSQL_HOST", "REDIS_HOST"];
const NAME_VARIABLES: &[&str] = &["POSTGRES_DB", "MYSQL_DATABASE", "MARIADB_DATABASE", "MONGO_INITDB_DATABASE"];

/// How the contexts start that tools make for a cluster on this machine.
const LOCAL_CONTEXTS: &[&str] =
    &["kind-", "k3d-", "minikube", "docker-desktop", "rancher-desktop", "orbstack", "colima"];

/// The variables and backend settings by which Terraform files name their stage.
const STAGE_KEYS: &[&str] = &["env", "environment", "stage", "key", "prefix", "bucket"];

pub(super) fn find(files: &ProjectFiles, home: &Path) -> Vec<Suggestion> {
    [in_env_files(files), in_kube_configs(home), in_terraform(files), in_compose_files(files)]
        .into_iter()
        .flatten()
        .collect()
}

fn in_env_files(files: &ProjectFiles) -> Vec<Suggestion> {
    let variables = files.variables();
    let connections: Vec<_> = variables.iter().filter_map(|variable| Some((variable, connection(variable)?))).collect();
    let is_for_tests =
        |variable: &EnvVariable| is_throwaway(paths::name(variable.file)) || is_throwaway(&variable.name);
    let suggest = |(variable, connection): &(&EnvVariable, Connection)| {
        let (host, database) = (connection.host.as_deref().unwrap_or_default(), connection.database.as_deref());
        if let Some(host) = hosts::checked(host) {
            let marks = [paths::name(variable.file), &variable.name, &host];
            return marks
                .into_iter()
                .any(names_production)
                .then(|| Suggestion::new(Production, &host, variable.source()));
        }
        let database = database.filter(|name| is_local_host(host) && is_word(name))?;
        // Tests often share the developer's own database.
        let mut users = connections.iter().filter(|(_, other)| other.database.as_deref() == Some(database));
        (is_throwaway(database) || users.all(|(user, _)| is_for_tests(user)))
            .then(|| throwaway(database, variable.source()))
    };
    connections.iter().filter_map(suggest).collect()
}

fn connection(variable: &EnvVariable) -> Option<Connection> {
    if HOST_VARIABLES.iter().any(|end| variable.name.ends_with(end)) {
        return Some(Connection { host: variable.value.split(':').next().map(Into::into), ..Connection::default() });
    }
    let connection = Connection::parse(&variable.value);
    DATABASE_SCHEMES.contains(&connection.scheme.split('+').next()?).then_some(connection)
}

/// A glob in `test` holds on every server, so a name that does not itself say "throwaway" is only a guess.
fn throwaway(name: &str, source: String) -> Suggestion {
    let suggestion = Suggestion::new(Test, name, source);
    if is_throwaway(paths::name(name)) { suggestion } else { suggestion.guess() }
}

fn is_word(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

fn in_kube_configs(home: &Path) -> Vec<Suggestion> {
    let listed = env::var_os("KUBECONFIG").filter(|list| !list.is_empty());
    let files = listed.map_or_else(|| vec![home.join(".kube/config")], |list| env::split_paths(&list).collect());
    let mut found = Vec::new();
    for text in files.iter().filter_map(|file| project_files::read(file)) {
        let values: BTreeMap<_, _> = yaml_values(&text).into_iter().collect();
        let field =
            |list: &str, index: usize, key: &str| values.get(&format!("{list}.{index}.{key}")).map(String::as_str);
        let names = |list| (0..).map_while(move |index| Some((index, field(list, index, "name")?)));
        for (index, context) in names("contexts") {
            let cluster = field("contexts", index, "context.cluster").unwrap_or_default();
            let server = names("clusters")
                .find(|(_, name)| *name == cluster)
                .and_then(|(at, _)| field("clusters", at, "cluster.server"));
            let host = Connection::parse(server.unwrap_or_default()).host.unwrap_or_default();
            let namespace = field("contexts", index, "context.namespace").unwrap_or_default();
            if is_local_host(&host) && LOCAL_CONTEXTS.iter().any(|start| context.starts_with(start)) {
                found.push(Suggestion::new(Test, context, "a kube context on this machine"));
            } else if [context, cluster, &host, namespace].into_iter().any(names_production) {
                found.push(Suggestion::new(Production, context, "a kube context"));
            }
        }
    }
    found
}

fn in_terraform(files: &ProjectFiles) -> Vec<Suggestion> {
    let mut found = Vec::new();
    for (file, text) in files.read(|name| [".tf", ".tfvars", "terragrunt.hcl"].iter().any(|end| name.ends_with(end))) {
        let (folder, name) = (paths::parent(file).unwrap_or_default(), paths::name(file));
        let sets_stage = |line: &str| {
            let Some((key, value)) = line.split_once('=') else { return false };
            STAGE_KEYS.contains(&key.trim())
                && value
                    .trim()
                    .strip_prefix('"')
                    .and_then(|value| value.split('"').next())
                    .is_some_and(names_production)
        };
        // Other variable files are named on the command line, so they say nothing of their folder.
        let is_optional = name.ends_with(".tfvars") && name != "terraform.tfvars" && !name.ends_with(".auto.tfvars");
        let is_root_module = !name.ends_with(".tf") || text.contains("backend \"");
        let target = if is_optional { name } else { folder };
        if names_production(target) || (is_root_module && text.lines().any(sets_stage)) {
            found.push(Suggestion::new(Production, target, format!("Terraform, by {file}")));
        } else if is_throwaway(paths::name(target)) {
            // What it describes lies in a cloud, and may be shared.
            found.push(Suggestion::new(Test, target, format!("Terraform, by {file}")).guess());
        }
    }
    found
}

fn in_compose_files(files: &ProjectFiles) -> Vec<Suggestion> {
    let is_compose_file = |name: &str| name.contains("compose") && (name.ends_with(".yml") || name.ends_with(".yaml"));
    let mut found = Vec::new();
    for (file, text) in files.read(is_compose_file) {
        let name = paths::name(file);
        if names_production(name) {
            found.push(Suggestion::new(Production, file, "a compose file"));
            continue;
        }
        found.extend(is_throwaway(name).then(|| Suggestion::new(Test, file, "a compose file")));
        let values = yaml_values(&text);
        for (key, value) in &values {
            let Some((service, setting)) =
                key.strip_prefix("services.").and_then(|rest| rest.split_once(".environment."))
            else {
                continue;
            };
            // The variables are a table, or a list of assignments.
            let (variable, database) = value.split_once('=').unwrap_or((setting, value));
            let is_in_memory = || values.iter().any(|(key, _)| key.starts_with(&format!("services.{service}.tmpfs")));
            if NAME_VARIABLES.contains(&variable) && is_word(database) && (is_throwaway(database) || is_in_memory()) {
                found.push(throwaway(database, format!("the database of {service} in {file}")));
            }
        }
    }
    found
}
