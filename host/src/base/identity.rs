//! Who runs this process, and where.

use std::process::Command;
use std::sync::OnceLock;

/// Variables that CI systems set. All but the first are for those that do not set `CI`.
const CI_VARIABLES: &[&str] = &["CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION", "CODEBUILD_BUILD_ID"];

/// The machine's name. Empty if it has none.
pub fn host() -> String {
    whoami::hostname().unwrap_or_default()
}

/// The account's name as the system has it, whatever `USER` says. Empty if it has none. The answer may come from a
/// directory server, so the hook does not ask on every call.
pub fn user() -> &'static str {
    static USER: OnceLock<String> = OnceLock::new();
    // A static binary sees only the local accounts.
    let from_directory = || {
        let said = Command::new("/usr/bin/id").arg("-un").env_clear().output().ok()?;
        said.status.success().then(|| String::from_utf8_lossy(&said.stdout).trim().to_owned())
    };
    USER.get_or_init(|| whoami::username().ok().or_else(from_directory).unwrap_or_default())
}

pub fn is_ci() -> bool {
    let is_on = |value: String| !matches!(value.to_ascii_lowercase().as_str(), "" | "0" | "false");
    CI_VARIABLES.iter().any(|name| std::env::var(name).is_ok_and(is_on))
}
