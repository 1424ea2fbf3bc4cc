//! The kinds of well-known places, told by name alone: scratch, data, files with secrets, and start-up files.
//!
//! The host compiles this file too, so it imports only `super::paths`. In the lists, `*` stands for any text, and a
//! pattern has at most two.

use super::paths;

/// Whatever lies below these is scratch.
#[rustfmt::skip]
const TEMPORARY_FOLDERS: &[&str] = &[
    "/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/var/folders", "/private/var/folders", "/dev/shm",
    "/run/user", "/run/lock", "/var/cache", "/var/lib/apt/lists",
];

/// The same on any drive, in lower case.
const WINDOWS_TEMPORARY_FOLDERS: &[&str] = &["/temp/", "/tmp/", "/windows/temp/", "/windows/systemtemp/"];

/// These, below the home, are filled again on demand.
#[rustfmt::skip]
const HOME_CACHES: &[&str] = &[
    ".cache", "Library/Caches", "Library/Developer/Xcode/DerivedData", ".npm", ".pnpm-store", ".local/share/pnpm/store",
    ".bun/install/cache", ".cargo/registry", ".cargo/git", ".m2/repository",
    ".nuget/packages", ".pub-cache", "go/pkg/mod", "AppData/Local/npm-cache",
    "AppData/Roaming/npm-cache", "AppData/Local/pip/cache", "AppData/Local/pip/Cache", "AppData/Local/uv/cache",
    "AppData/Local/Yarn/Cache", "AppData/Local/pnpm/store", "AppData/Local/NuGet/v3-cache", "AppData/Local/go-build",
];

#[rustfmt::skip]
const GENERATED_NAMES: &[&str] = &[
    "node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox", ".next", ".nuxt",
    ".turbo", ".parcel-cache", ".DS_Store", "CMakeFiles", "CMakeCache.txt", "*.egg-info", "*.pyc", "*.pyo",
    "*.tsbuildinfo", "*.swp", "*.pid", "*.sock", "bower_components", ".svelte-kit", ".angular", ".vite", ".docusaurus",
    ".dart_tool", ".terraform", ".terragrunt-cache", ".stack-work", "dist-newstyle", ".zig-cache", ".hypothesis",
];

#[rustfmt::skip]
const OUTPUT_NAMES: &[&str] = &[
    "build", "dist", "target", "out", "obj", "coverage", "htmlcov", ".coverage", ".venv", "venv", ".gradle", ".cache",
    "tmp", "temp", "a.out", "nohup.out", "*.o", "*.a", "*.so", "*.class", "*.exe", "*.log", "*.tmp", "*.orig", "*.rej",
    "*.bak", "*~",
];

const LOCK_FILE_NAMES: &[&str] =
    &["*.lock", "*.lockb", "*.lockfile", "*-lock.json", "*-lock.yaml", "*.lock.json", "*.lock.hcl"];

/// In lower case.
#[rustfmt::skip]
const SECRET_NAMES: &[&str] = &[
    ".env.*", ".env-*", ".env_*", "*.env", ".envrc", ".dev.vars", ".netrc", "_netrc", ".pypirc", ".pgpass", ".my.cnf",
    ".git-credentials", ".htpasswd", ".vault-token", ".s3cfg", ".boto", "id_rsa*", "id_dsa*", "id_ecdsa*",
    "id_ed25519*", "*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.tfstate",
    "service-account*.json", "service_account*.json", "serviceaccount*.json", "client_secret*.json", "kubeconfig",
];

/// These count with a leading dot too.
#[rustfmt::skip]
const SECRET_NAMES_HIDDEN_OR_NOT: &[&str] = &[
    "credentials", "credentials.json", "credentials.toml", "credentials.yml", "credentials.yaml", "credentials.csv",
    "secrets.json", "secrets.toml", "secrets.yml", "secrets.yaml", "secrets.txt", "secrets.tfvars",
];

/// The files and folders below the home in which programs keep credentials. Everything in such a folder counts.
#[rustfmt::skip]
pub const HOME_SECRET_STORES: &[&str] = &[
    ".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker/config.json", ".npmrc", ".config/gh", ".config/gcloud",
    ".config/glab-cli", ".config/rclone", ".config/op", ".config/sops", ".password-store", ".codex/auth.json",
    ".gemini/oauth_creds.json", ".terraform.d", ".m2/settings.xml", ".gradle/gradle.properties",
    ".cache/huggingface/token", ".local/share/keyrings", "Library/Keychains", ".mozilla", ".config/google-chrome",
    ".bash_history", ".zsh_history", "AppData/Roaming/GitHub CLI", "AppData/Roaming/gcloud",
    "AppData/Roaming/Microsoft/Credentials", "AppData/Roaming/Microsoft/Windows/PowerShell/PSReadLine",
    "AppData/Local/Google/Chrome/User Data", "AppData/Local/Microsoft/Edge/User Data",
];

const SYSTEM_SECRETS: &[&str] =
    &["/etc/shadow", "/etc/gshadow", "/proc/*/environ", "/etc/ssh/*_key", "/run/secrets/*", "/var/run/secrets/*"];

const BACKUP_ENDINGS: &[&str] = &[".bak", ".backup", ".old", ".orig", "~"];

/// Words of a name that mark a template, source code, or the public half of a pair.
#[rustfmt::skip]
const PUBLIC_WORDS: &[&str] = &[
    "example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema", "pub", "public", "cert", "crt", "ca",
    "chain", "fullchain", "cacert", "csr", "enc", "gpg", "age", "md", "ts", "js", "py", "go", "rs",
];

/// Words of a name that hint at a secret without proving one.
#[rustfmt::skip]
const SECRET_WORDS: &[&str] = &[
    "env", "envrc", "secret", "secrets", "credentials", "token", "tokens", "key", "keys", "pem", "netrc", "npmrc",
    "pypirc", "pgpass", "password", "id",
];

#[rustfmt::skip]
const START_UP_NAMES: &[&str] = &[
    ".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_aliases", ".zshrc", ".zshenv", ".zprofile", ".zlogin",
    ".kshrc", ".mkshrc", ".cshrc", ".tcshrc", ".login", ".xprofile", ".xinitrc", ".xsessionrc", ".pam_environment",
    "config.fish",
];

#[rustfmt::skip]
const START_UP_PATHS: &[&str] = &[
    "*/etc/profile", "*/etc/profile.d/*", "*/etc/environment", "*/etc/bash.bashrc", "*/etc/bashrc", "*/etc/zsh/*",
    "*/etc/zshrc", "*/etc/zshenv", "*/etc/zprofile", "*/fish/conf.d/*", "*/environment.d/*", "*/.ssh/environment",
    "*PowerShell/*rofile.ps1", "*/powershell/*rofile.ps1",
];

const SCHEDULED_PATHS: &[&str] =
    &["*/etc/cron*", "*/systemd/*", "*/LaunchAgents/*", "*/autostart/*", "*/Start Menu/Programs/Startup/*"];

const DATABASES: &str = "db db3 sqlite sqlite3 duckdb mdb accdb realm rdb aof ibd wt";
const DATASETS: &str = "csv tsv jsonl ndjson parquet arrow feather avro orc h5 hdf5 nc npy npz mat rds rdata sav dta \
    tfrecord xlsx xls pkl pickle";
const CHECKPOINTS: &str = "pt pth ckpt safetensors onnx gguf joblib keras";
const BACKUPS: &str = "dump dmp sql bson backup";

/// Endings that only wrap another.
const WRAPPERS: &str = "gz bz2 xz zst zip";

/// The last word of a folder's name, as in `raw_data` or `user-uploads`.
const DATA_FOLDERS: &str = "data pgdata dbdata db database databases dataset datasets corpus checkpoint checkpoints ckpt \
    ckpts models weights uploads upload attachments media recordings storage volumes backup backups dumps results mlruns";

/// A word of the path that marks it as made to be thrown away.
const THROWAWAY_WORDS: &str = "test tests testdata testing tmp temp scratch cache caches cached logs thumbs gitkeep";

/// Whether the path lies below a folder for temporary files. That folder itself does not count.
pub fn is_temporary(path: &str) -> bool {
    let is_below = |folder: &&str| paths::relative(path, folder).is_some_and(|inside| !inside.is_empty());
    is_windows_temporary(path) || TEMPORARY_FOLDERS.iter().any(is_below)
}

fn is_windows_temporary(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let on_drive = path.get(2..).filter(|_| paths::has_drive(&path)).unwrap_or_default();
    path.contains("/appdata/local/temp/") || WINDOWS_TEMPORARY_FOLDERS.iter().any(|folder| on_drive.starts_with(folder))
}

/// Whether nothing is lost with the path: it is temporary, lies in a cache in the home, or is [generated](is_generated).
pub fn is_scratch(path: &str, home: Option<&str>) -> bool {
    let is_in_scratch_folder = match below_home(path, home) {
        // A home that lies in a temporary folder is still a home.
        Some(inside) => is_in_home_cache(inside) || is_windows_temporary(path),
        None => is_temporary(path),
    };
    is_in_scratch_folder || is_generated(paths::name(path))
}

/// A listed cache, or one that a tool keeps at the top of its hidden folder.
fn is_in_home_cache(inside: &str) -> bool {
    let is_named_so =
        inside.starts_with('.') && matches!(inside.split('/').nth(1), Some("cache" | "caches" | ".cache"));
    is_named_so || HOME_CACHES.iter().any(|cache| paths::within(inside, cache))
}

/// Whether only tools make a file or folder of this name, wherever it lies: `node_modules`, `*.pyc`.
pub fn is_generated(name: &str) -> bool {
    matches_any(GENERATED_NAMES, name)
}

/// Whether the name means output inside a project: `build`, `*.log`, and all that is [generated](is_generated).
pub fn is_output(name: &str) -> bool {
    is_generated(name) || matches_any(OUTPUT_NAMES, name)
}

/// Whether a file or folder is a database, a dataset, a checkpoint, an upload or a backup, by its ending or by a folder
/// above it. The path starts at the project or the home.
pub fn is_data(path: &str, is_folder: bool) -> bool {
    let listed = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let path = path.to_ascii_lowercase();
    let ending = paths::name(&path).split('.').skip(1).filter(|ending| !listed(WRAPPERS, ending)).last();
    let has_ending = |endings| ending.is_some_and(|ending| listed(endings, ending));
    let folders = if is_folder { &path } else { paths::parent(&path).unwrap_or_default() };
    let is_in_data_folder =
        || folders.split('/').filter_map(|name| words(name).last()).any(|word| listed(DATA_FOLDERS, word));
    // A dataset's test split is as much data as the rest.
    let is_throwaway =
        |word: &str| listed(THROWAWAY_WORDS, word) && (has_ending(DATABASES) || !word.starts_with("test"));
    ([DATABASES, DATASETS, CHECKPOINTS, BACKUPS].into_iter().any(has_ending) || is_in_data_folder())
        && !words(&path).any(is_throwaway)
}

/// Whether a file is [data](is_data) with a database's ending, such as `.sqlite3`.
pub fn is_database(path: &str) -> bool {
    let ending = paths::name(path).rsplit_once('.').map(|(_, ending)| ending);
    DATABASES.split(' ').any(|known| ending.is_some_and(|ending| known.eq_ignore_ascii_case(ending)))
        && is_data(path, false)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty())
}

/// Whether the name is that of a lock file, such as `Cargo.lock` or `package-lock.json`.
pub fn is_lock_file(name: &str) -> bool {
    matches_any(LOCK_FILE_NAMES, name)
}

/// Whether the file holds credentials, by its name or its folder. Templates and public keys do not.
pub fn is_secret_file(path: &str, home: Option<&str>) -> bool {
    let is_in_store = |inside| HOME_SECRET_STORES.iter().any(|store| paths::within(inside, store));
    let is_private = has_secret_name(paths::name(path))
        || matches_any(SYSTEM_SECRETS, path)
        || below_home(path, home).is_some_and(is_in_store);
    is_private && !is_public(path)
}

/// Whether files with credentials are named so. Unlike [`is_secret_file`], it holds for `.env.example` too.
pub fn has_secret_name(name: &str) -> bool {
    let name = original_name(name);
    matches_any(SECRET_NAMES, &name) || SECRET_NAMES_HIDDEN_OR_NOT.contains(&name.strip_prefix('.').unwrap_or(&name))
}

/// Whether the name so much as hints at a secret. Use it to keep a file's text out of messages and logs.
pub fn may_hold_secrets(name: &str) -> bool {
    has_secret_name(name) || has_word(SECRET_WORDS, &name.to_ascii_lowercase())
}

fn is_public(path: &str) -> bool {
    let name = original_name(paths::name(path));
    let is_private_key = name.ends_with("key.pem") || name.ends_with(".key");
    matches!(name.as_str(), "known_hosts" | "authorized_keys")
        || matches_any(&["*/.ssh/config", "*/.aws/config"], path)
        || (has_word(PUBLIC_WORDS, &name) && !is_private_key)
        || name.contains("public")
}

/// The name in lower case, without the ending of a backup.
fn original_name(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    BACKUP_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name).to_owned()
}

/// Whether a shell or a login reads the file when it starts: `~/.bashrc`, `/etc/profile`.
pub fn is_start_up_file(path: &str) -> bool {
    START_UP_NAMES.contains(&paths::name(path)) || matches_any(START_UP_PATHS, path)
}

/// Whether what is written to the file runs later by itself: a [start-up file](is_start_up_file), a job or a service.
pub fn runs_later(path: &str) -> bool {
    is_start_up_file(path) || matches_any(SCHEDULED_PATHS, path)
}

/// A path on another machine keeps its `~/`.
fn below_home<'a>(path: &'a str, home: Option<&str>) -> Option<&'a str> {
    path.strip_prefix("~/").or_else(|| paths::relative(path, home.filter(|home| !home.is_empty())?))
}

fn has_word(words: &[&str], name: &str) -> bool {
    name.split(['.', '-', '_']).any(|word| words.contains(&word))
}

fn matches_any(patterns: &[&str], text: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, text))
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.split_once('*').unwrap_or(("", rest));
    text.strip_prefix(start).and_then(|text| text.strip_suffix(end)).is_some_and(|between| between.contains(middle))
}
