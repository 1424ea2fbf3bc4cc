//! Where secrets come from: credential files, the environment, and commands that print a key.

use hookrein_sdk::{Action, Call, Command, Effect, Kind, Result, TargetKind, details, names, paths, places};

use crate::describe;
use crate::settings::{Settings, lists_path};
use crate::trees::Selection;

/// Programs with the words that make them print a credential.
#[rustfmt::skip]
const PRINTERS: &[(&str, &[&str])] = &[
    ("gh", &["auth", "token"]), ("gcloud", &["print-access-token"]), ("gcloud", &["print-identity-token"]),
    ("gcloud", &["secrets", "access"]), ("az", &["get-access-token"]), ("az", &["secret", "show"]),
    ("aws", &["export-credentials"]), ("aws", &["get-secret-value"]), ("aws", &["get-session-token"]),
    ("aws", &["configure", "get", "aws_secret_access_key"]), ("aws", &["--with-decryption"]), ("kubectl", &["get", "secret"]),
    ("kubectl", &["get", "secrets"]), ("kubectl", &["view", "--raw"]), ("vault", &["read"]), ("vault", &["kv", "get"]),
    ("op", &["read"]), ("pass", &["show"]), ("security", &["find-generic-password"]),
    ("security", &["find-internet-password"]), ("secret-tool", &["lookup"]), ("gpg", &["--export-secret-keys"]),
    ("git", &["credential", "fill"]), ("sops", &["-d"]), ("sops", &["--decrypt"]), ("heroku", &["auth:token"]),
    ("aws", &["get-login-password"]), ("gh", &["auth", "--show-token"]), ("security", &["dump-keychain"]),
    ("heroku", &["config"]), ("doppler", &["secrets", "download", "--no-file"]), ("doppler", &["secrets", "get"]),
    ("infisical", &["export"]), ("infisical", &["secrets", "get"]), ("railway", &["variables", "--kv"]),
    ("bw", &["get", "password"]), ("bw", &["get", "item"]), ("bw", &["export"]),
];
/// These subcommands print every value, unless another follows or an option sets one or asks for names.
const LISTERS: &[(&str, &str)] = &[("doppler", "secrets"), ("infisical", "secrets"), ("railway", "variables")];
/// With one of these, any program prints what it would otherwise mask.
const REVEALING: &[&str] = &["--show-secrets", "--reveal"];
/// Subcommands that print the one setting that they are given.
const GETTERS: &[&[&str]] = &[&["config", "get"], &["env", "get"], &["config:get"], &["env:get"], &["output"]];

/// The secret that an effect reads, in words.
pub fn read_by(call: &Call, effect: &Effect, settings: &Settings) -> Result<Option<String>> {
    read_from(call, effect, settings, &|_| true)
}

/// The same, where only some credential files count.
pub fn read_from(
    call: &Call,
    effect: &Effect,
    settings: &Settings,
    counts: &dyn Fn(&str) -> bool,
) -> Result<Option<String>> {
    let command = call.command_of(effect);
    if effect.action == Action::UseCredential || command.is_some_and(shows_no_values) {
        return Ok(None);
    }
    if let Some(command) = command.filter(|command| prints_a_key(command)) {
        return Ok(Some(format!("the credential from `{}`", command.program())));
    }
    let name = effect.target.resolved.as_str();
    Ok(match (effect.action, effect.target.kind) {
        (Action::ReadEnv, _) if name == "*" => Some("the whole environment".into()),
        (Action::ReadEnv, _) => is_secret_variable(name).then(|| format!("the value of ${}", describe::short(name))),
        (Action::Read | Action::Move | Action::Opaque, TargetKind::Path | TargetKind::RemotePath) => {
            file_in(call, effect, settings, counts)?.map(|path| content_of(call, &path))
        }
        _ => None,
    })
}

pub fn content_of(call: &Call, path: &str) -> String {
    format!("the credentials in {}", describe::path(call, path))
}

fn file_in(call: &Call, effect: &Effect, settings: &Settings, counts: &dyn Fn(&str) -> bool) -> Result<Option<String>> {
    let path = &effect.target.resolved;
    let mut by_glob = effect.matching().map(|glob| paths::join(path, &glob.replace('*', "")));
    let is_secret = |path: &str| is_credential_file(call, path, settings) && counts(path);
    // A symlink may lead from a telling name to one that is not.
    if is_secret(path)
        || (effect.is_client_credential() && counts(path))
        || (effect.certain && is_secret(&effect.target.written) && !lists_path(&settings.public_paths, call, path))
    {
        return Ok(Some(path.clone()));
    }
    // What an unknown program does with a folder cannot be told.
    if (effect.certain && !effect.tree) || effect.action == Action::Opaque {
        return Ok(None);
    }
    if let Some(path) = by_glob.find(|path| is_secret(path)) {
        return Ok(Some(path));
    }
    if path.is_empty() {
        return Ok(None);
    }
    let (selection, home) = (Selection::of(call, effect), details::home().unwrap_or_default());
    let stores = places::HOME_SECRET_STORES.iter().map(|store| paths::join(&home, store));
    for store in stores.chain(effect.held_credentials().map(String::from)) {
        if selection.includes(&store)? {
            return Ok(Some(store));
        }
    }
    let searches = call.command_of(effect).map_or(call.kind != Kind::Shell, searches);
    // A search that is given a glob reads each file that it names.
    let is_listed = effect.path().is_some() && (!searches || effect.glob().is_some());
    if is_listed { selection.find(is_secret) } else { Ok(None) }
}

/// Whether it prints only lines that match, and is not looking for secrets.
pub fn searches(command: &Command) -> bool {
    matches!(command.program(), "grep" | "rg" | "ag")
        && !command.operands().any(|pattern| is_secret_variable(&pattern.to_ascii_uppercase()))
}

pub fn is_credential_file(call: &Call, path: &str, settings: &Settings) -> bool {
    !lists_path(&settings.public_paths, call, path)
        && (lists_path(&settings.secret_paths, call, path) || places::is_secret_file(path, details::home().as_deref()))
}

pub fn is_secret_variable(name: &str) -> bool {
    let words = names::words(name);
    let about = ["file", "path", "dir", "id", "name", "sock", "user", "type", "count", "limit", "url", "host"];
    let telling =
        ["key", "apikey", "token", "secret", "secrets", "pass", "passwd", "passphrase", "pat", "dsn", "cookie"];
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let is_connection = has(&["database", "db", "postgres", "mongodb", "mongo", "redis"]) && has(&["url", "uri"]);
    let is_about =
        words.last().is_some_and(|last| about.contains(&last.as_str())) || has(&["public", "cache", "max", "page"]);
    // A script's own `$key` or `$token` is no part of the environment.
    let is_exported = name.contains('_') || !name.contains(char::is_lowercase);
    is_exported
        && (is_connection || (!is_about && (has(&telling) || words.iter().any(|word| word.ends_with("password")))))
}

pub fn prints_a_key(command: &Command) -> bool {
    // Without a format, kubectl lists only the names of secrets.
    let lists_names = command.program() == "kubectl"
        && command.has_arg("get")
        && !command.args().any(|word| ["yaml", "json", "template"].iter().any(|format| word.contains(format)));
    let is_listed = |(program, words): &(&str, &[&str])| {
        *program == command.program() && words.iter().all(|word| command.has_arg(word))
    };
    let operands: Vec<&str> = command.operands().collect();
    let mut gotten = GETTERS.iter().filter_map(|getter| operands.strip_prefix(*getter)?.first().copied());
    let lists_values = || {
        matches!(operands[..], [verb] if LISTERS.contains(&(command.program(), verb)))
            && !command.args().any(|word| word.starts_with("--set") || word == "--only-names")
    };
    !lists_names
        && (PRINTERS.iter().any(is_listed)
            || lists_values()
            || REVEALING.iter().any(|option| command.has_arg(option))
            || gotten.any(is_secret_variable))
}

/// It gives counts, digests or the names of variables.
pub fn shows_no_values(command: &Command) -> bool {
    let joined = || command.args().collect::<String>();
    match command.program() {
        "wc" | "ls" | "stat" | "du" | "file" | "sha256sum" | "shasum" | "md5sum" | "test" | "[" | "ssh-keygen" => true,
        "cloc" | "tokei" | "scc" => true,
        "grep" | "rg" => {
            let takes_names = |pattern: &str| pattern.starts_with("^[") && !pattern.contains('.');
            ["-c", "-q", "-l", "-L", "--count"].iter().any(|flag| command.has_arg(flag))
                || (command.args().any(|word| word.starts_with("-o"))
                    && command.operands().next().is_some_and(takes_names))
        }
        "awk" => joined().contains("-F=") && joined().contains("print $1") && joined().matches('$').count() == 1,
        "cut" => {
            joined().contains("-d=")
                && joined()
                    .split("-f1")
                    .nth(1)
                    .is_some_and(|rest| !rest.starts_with([',', '-']) || rest.starts_with("-d"))
        }
        "sed" => joined().contains("s/=.*/"),
        _ => false,
    }
}
