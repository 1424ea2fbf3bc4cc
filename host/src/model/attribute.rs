//! The names of attributes. `docs/effects.md` and `wit/` say what each means, and the SDK has an accessor for each.

/// Defines the names, and the list of them.
macro_rules! of_effects {
    ($(pub const $constant:ident: &str = $name:literal;)+) => {
        $(pub const $constant: &str = $name;)+
        pub const OF_EFFECTS: &[&str] = &[$($constant),+];
    };
}

of_effects! {
    pub const ABORT: &str = "abort";
    pub const APPEND: &str = "append";
    pub const CAUSE: &str = "cause";
    pub const CLASS: &str = "class";
    pub const COMMIT: &str = "commit";
    pub const CREDENTIALS: &str = "credentials";
    pub const DATA: &str = "data";
    pub const DISCARDS: &str = "discards";
    pub const ECOSYSTEM: &str = "ecosystem";
    pub const EXCEPT: &str = "except";
    pub const FILE: &str = "file";
    pub const FILTERED: &str = "filtered";
    pub const FORCE: &str = "force";
    pub const GLOB: &str = "glob";
    pub const HARD: &str = "hard";
    pub const HOLDS_CREDENTIALS: &str = "holds-credentials";
    pub const IGNORES_CASE: &str = "ignores-case";
    pub const INTENT: &str = "intent";
    pub const LEASE: &str = "lease";
    pub const LOCATION: &str = "location";
    pub const MATCHING: &str = "matching";
    pub const MIRROR: &str = "mirror";
    pub const NAME: &str = "name";
    pub const OBJECT: &str = "object";
    pub const ONLY: &str = "only";
    pub const OPERATION: &str = "operation";
    pub const PARTIAL: &str = "partial";
    pub const PRINTED: &str = "printed";
    pub const REMOTE: &str = "remote";
    pub const REPOSITORY: &str = "repository";
    pub const REVISION: &str = "revision";
    pub const SITE: &str = "site";
    pub const TO: &str = "to";
    pub const TYPE: &str = "type";
    pub const UNPUSHED: &str = "unpushed";
    pub const URL: &str = "url";
    pub const VERB: &str = "verb";
    pub const VERSION: &str = "version";
    pub const VIA: &str = "via";
}

// Of a command.
pub const CLIENT: &str = "client";
pub const ENV: &str = "env";
pub const HOST: &str = "host";
pub const UNHOOKED: &str = "unhooked";
pub const UNSET: &str = "unset";
pub const WRAPPER: &str = "wrapper";

// Of an event in the history.
pub const AGENT_KIND: &str = "agent-kind";
pub const PARENT: &str = "parent";
pub const SPAWN: &str = "spawn";

// Of a rule.
pub const ALWAYS_ASKS: &str = "always-asks";
pub const EXPLANATION: &str = "explanation";
