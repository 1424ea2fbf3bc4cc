//! Where secrets come from: credential files, the environment, and commands that print a key.

use hookrein_sdk::{Action, Call, Command, Effect, Result, TargetKind, details, glob_match, paths};

use crate::settings::{Settings, lists_path};
use crate::{describe, mcp, trees};

#[rustfmt::skip]
const NAMES: &[&str] = &[
    ".env", ".env.*", ".env-*", ".env_*", "*.env", ".envrc", ".dev.vars", ".netrc", "_netrc", ".pypirc", ".pgpass",
    ".my.cnf", ".git-credentials", ".htpasswd", ".vault-token", ".s3cfg", ".boto", "id_{rsa,dsa,ecdsa,ed25519}*",
    "*.{pem,key,p8,p12,pfx,ppk,jks,keystore,kdbx,tfstate}", "*.tfstate.backup", "{,.}credentials{,.json,.toml,.yml,.yaml,.csv}",
    "{,.}secrets.{json,toml,yml,yaml,txt,tfvars}", "service{-,_,}account*.json", "client_secret*.json", "kubeconfig",
];
/// Below the home folder. Everything in such a folder counts.
#[rustfmt::skip]
const IN_HOME: &[&str] = &[
    ".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker/config.json", ".npmrc", ".config/gh", ".config/gcloud",
    ".config/glab-cli", ".config/rclone", ".config/op", ".config/sops", ".password-store", ".codex/auth.json",
    ".gemini/oauth_creds.json", ".terraform.d", ".m2/settings.xml", ".gradle/gradle.properties", ".cache/huggingface/token",
    ".local/share/keyrings", "Library/Keychains", ".mozilla", ".config/google-chrome", ".bash_history", ".zsh_history",
];
const ON_SYSTEM: &[&str] = &["/etc/{shadow,gshadow}", "/proc/*/environ", "/etc/ssh/*_key", "{,/var}/run/secrets/**"];
/// Parts of a name that mark a template, or the public half of a pair.
#[rustfmt::skip]
const PUBLIC: &[&str] = &[
    "example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema", "pub", "public", "cert", "crt", "ca",
    "chain", "fullchain", "cacert", "csr", "enc", "gpg", "age", "md", "ts", "js", "py", "go", "rs",
];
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
];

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
        return Ok(Some(format!("the credential that `{}` prints", command.program())));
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
    format!("the credentials in {}", describe::short(call.display_path(path)))
}

fn file_in(call: &Call, effect: &Effect, settings: &Settings, counts: &dyn Fn(&str) -> bool) -> Result<Option<String>> {
    let path = &effect.target.resolved;
    let mut by_glob = effect.attributes.all("matching").map(|glob| paths::join(path, &glob.replace('*', "")));
    let is_secret = |path: &str| is_credential_file(call, path, settings) && counts(path);
    // A symlink may lead from a telling name to one that is not.
    if is_secret(path)
        || (effect.certain && is_secret(&effect.target.written) && !lists_path(&settings.public_paths, call, path))
    {
        return Ok(Some(path.clone()));
    }
    // What an unknown program does with a folder, or which file an unknown name is, cannot be told.
    if !effect.tree
        || effect.action == Action::Opaque
        || (!effect.certain && effect.attributes.get("matching").is_none())
    {
        return Ok(None);
    }
    if let Some(path) = by_glob.find(|path| is_secret(path)) {
        return Ok(Some(path));
    }
    let home = details::attribute("home").unwrap_or_default();
    for store in IN_HOME.iter().map(|store| paths::join(&home, store)).filter(|store| paths::within(store, path)) {
        if trees::includes(call, effect, &store)? {
            return Ok(Some(store));
        }
    }
    // A search prints only the lines that match.
    let searches = call.command_of(effect).is_none_or(|command| {
        matches!(command.program(), "grep" | "rg" | "ag")
            && !command.operands().any(|pattern| is_secret_variable(&pattern.to_ascii_uppercase()))
    });
    if searches { Ok(None) } else { trees::find(call, effect, is_secret) }
}

pub fn is_credential_file(call: &Call, path: &str, settings: &Settings) -> bool {
    if lists_path(&settings.public_paths, call, path) {
        return false;
    }
    let name = paths::name(path).to_ascii_lowercase();
    let name = [".bak", ".backup", ".old", ".orig", "~"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
    let is_public = matches!(name, "known_hosts" | "authorized_keys")
        || path.ends_with("/.ssh/config")
        || path.ends_with("/.aws/config")
        || (name.split(['.', '-', '_']).any(|part| PUBLIC.contains(&part))
            && !name.ends_with("key.pem")
            && !name.ends_with(".key"))
        || name.contains("public");
    let in_home = || {
        let home = details::attribute("home").unwrap_or_default();
        let inside = path.strip_prefix("~/").or_else(|| paths::relative(path, &home));
        inside.is_some_and(|inside| IN_HOME.iter().any(|store| paths::within(inside, store)))
    };
    let is_named =
        || NAMES.iter().any(|glob| glob_match(glob, name)) || ON_SYSTEM.iter().any(|glob| glob_match(glob, path));
    lists_path(&settings.secret_paths, call, path) || (!is_public && (is_named() || in_home()))
}

pub fn is_secret_variable(name: &str) -> bool {
    let words = mcp::words_of(name);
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

fn prints_a_key(command: &Command) -> bool {
    PRINTERS
        .iter()
        .any(|(program, words)| *program == command.program() && words.iter().all(|word| command.has_arg(word)))
}

/// It gives counts, digests or the names of variables.
fn shows_no_values(command: &Command) -> bool {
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
