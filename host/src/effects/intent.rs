//! What a request to a service is meant to do, told from the words of its name.
//!
//! An MCP tool and a command such as `gh repo deploy-key add` are both named by a verb and an object. A verb that is
//! not listed here may change anything.

use crate::model::{Effect, attribute};

/// From the least to the most that can come of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Intent {
    Read,
    /// It adds something and takes nothing away: a message, a comment, a record, a click.
    Post,
    Change,
    Run,
    /// It changes who or what has access.
    Grant,
    Pay,
    Destroy,
}

#[rustfmt::skip]
const VERBS: &[(Intent, &[&str])] = &[
    (Intent::Read, &[
        "get", "list", "ls", "search", "read", "find", "fetch", "query", "view", "show", "describe", "lookup", "check",
        "count", "download", "browse", "navigate", "visit", "resolve", "retrieve", "inspect", "ask", "explain", "select",
        "analyze", "analyse", "validate", "compare", "scrape", "crawl", "grep", "cat", "wait", "watch", "preview", "open",
    ]),
    (Intent::Post, &[
        "send", "resend", "post", "reply", "respond", "forward", "email", "mail", "message", "comment", "notify", "tweet",
        "upload", "submit", "publish", "push", "attach", "create", "new", "add", "append", "insert", "draft", "schedule",
        "reschedule", "save", "store", "commit", "label", "tag", "mark", "pin", "react", "ack", "acknowledge", "assign",
        "click", "type", "press", "fill", "hover", "scroll", "drag", "resize",
    ]),
    (Intent::Change, &[
        "update", "change", "set", "put", "patch", "modify", "edit", "write", "replace", "rename", "move", "copy", "reset",
        "enable", "disable", "merge", "close", "apply", "deploy", "scale", "upgrade", "restore", "stop", "restart",
        "manage", "configure", "upsert", "archive", "redirect", "empty",
    ]),
    (Intent::Run, &["run", "execute", "exec", "eval", "evaluate", "call", "start", "launch", "invoke", "install"]),
    (Intent::Grant, &["grant", "invite", "share", "authorize", "authorise", "promote", "approve", "unlock", "revoke"]),
    (Intent::Pay, &[
        "pay", "transfer", "wire", "refund", "buy", "purchase", "sell", "deposit", "withdraw", "charge", "donate", "book",
        "reserve", "order", "trade",
    ]),
    (Intent::Destroy, &[
        "delete", "del", "remove", "rm", "drop", "destroy", "purge", "wipe", "erase", "truncate", "terminate", "teardown",
        "uninstall", "flush", "prune", "clear", "cancel", "trash", "kick", "ban",
    ]),
];

/// Beside another verb these are things: `mail_search`, `order_cancel`, `label_delete`.
#[rustfmt::skip]
const VERBS_THAT_ARE_NOUNS: &[&str] = &[
    "mail", "email", "message", "comment", "post", "tweet", "order", "trade", "book", "label", "tag", "pin", "draft",
    "schedule", "store", "commit", "query", "view", "run", "call", "deploy", "archive", "type", "list", "check", "share",
    "transfer", "charge", "refund", "open", "new", "set", "watch", "preview", "trash", "empty",
];

/// With no verb, a name that ends so only reads: `git_status`, `channel_history`.
#[rustfmt::skip]
const READ_ENDINGS: &[&str] = &[
    "status", "log", "logs", "history", "diff", "staged", "unstaged", "info", "details", "stats", "statistics", "tree",
    "snapshot", "screenshot", "overview", "summary", "docs", "documentation", "help", "ping", "whoami", "me", "version",
    "schema", "metrics", "messages", "requests", "thinking", "time", "weather",
];

/// To write to one of these changes who or what has access.
#[rustfmt::skip]
const ACCESS_NOUNS: &[&str] = &[
    "access", "acl", "admin", "collaborator", "credential", "firewall", "forwarding", "hook", "iam", "invitation",
    "invite", "key", "member", "membership", "mfa", "owner", "ownership", "password", "permission", "policy", "privacy",
    "protection", "recovery", "role", "rolebinding", "clusterrolebinding", "secret", "security", "sharing",
    "subscription", "token", "user", "visibility", "webhook", "authentication", "lock", "door", "factor", "2fa",
    "allowlist", "whitelist",
];

/// To reset or to empty one of these loses what it holds.
const DATA_NOUNS: &[&str] = &["database", "db", "schema", "table", "collection", "data", "branch", "bucket", "trash"];

#[rustfmt::skip]
const MONEY_NOUNS: &[&str] = &[
    "payment", "payout", "payee", "money", "fund", "transaction", "credit", "wallet", "bill", "refund", "charge",
    "withdrawal", "deposit", "purchase",
];

/// Nothing of lasting worth goes with one of these, or it is soon made again.
#[rustfmt::skip]
const SMALL_NOUNS: &[&str] = &[
    "comment", "label", "reaction", "draft", "observation", "relation", "watcher", "assignee", "reviewer", "todo", "reminder",
    "cookie", "cache", "breakpoint", "tab", "selection", "highlight", "filter", "notification", "star", "pin", "link",
    "dependency", "line", "symbol", "element", "layer", "console", "output", "context", "session", "memory", "entity",
];

/// What the words of a name say.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Purpose {
    pub intent: Intent,
    /// Empty if the name has no verb that is listed.
    pub verb: String,
    /// The kind of thing that it acts on, in the singular. Empty if the name does not say.
    pub object: String,
}

impl Purpose {
    pub fn of(words: &[String]) -> Self {
        let verbs: Vec<(usize, &str, Intent)> =
            words.iter().enumerate().filter_map(|(at, word)| Some((at, word.as_str(), of_verb(word)?))).collect();
        // In `list_deploy_keys` and `check_run_delete` alike, the first word that can only be a verb is the verb,
        // unless the name starts with a plain read.
        let starts_with_read = verbs.first().filter(|(_, verb, _)| *verb == "list");
        let main = starts_with_read.or(verbs.iter().find(|(_, verb, _)| !VERBS_THAT_ARE_NOUNS.contains(verb)));
        let is_joined = |at: usize| words.get(at.wrapping_sub(1)).is_some_and(|last| last == "and" || last == "or");
        let joined = verbs.iter().filter(|(at, ..)| is_joined(*at));
        let Some(&(at, verb, intent)) = joined.chain(main.or(verbs.first())).max_by_key(|(.., intent)| *intent) else {
            let reads = words.last().is_some_and(|last| READ_ENDINGS.contains(&last.as_str()));
            let object = words.last().map(|last| singular(last)).unwrap_or_default();
            let intent = if reads { Intent::Read } else { Intent::Change };
            return Self { intent, verb: String::new(), object }.touching(words);
        };
        let is_filler = |word: &str| matches!(word, "all" | "many" | "one" | "a" | "the" | "multiple" | "new");
        let ends_object = |word: &str| matches!(word, "to" | "from" | "by" | "in" | "for" | "with" | "and" | "or");
        let after = words.iter().skip(at + 1).take_while(|word| !ends_object(word)).filter(|word| !is_filler(word));
        let object = after.last().or(words.get(at.wrapping_sub(1))).map(|word| singular(word)).unwrap_or_default();
        let is_small = intent == Intent::Destroy && SMALL_NOUNS.contains(&object.as_str());
        let intent = match () {
            () if is_small => Intent::Change,
            () if matches!(verb, "reset" | "empty") && DATA_NOUNS.contains(&object.as_str()) => Intent::Destroy,
            () => intent,
        };
        let purpose = Self { intent, verb: verb.into(), object };
        if verb == "press" { purpose } else { purpose.touching(words) }
    }

    /// The same, raised if it writes and one of these words is about access or money.
    pub fn touching(mut self, words: &[String]) -> Self {
        let has = |nouns: &[&str]| words.iter().any(|word| nouns.contains(&singular(word).as_str()));
        if self.intent != Intent::Read && has(MONEY_NOUNS) {
            self.intent = self.intent.max(Intent::Pay);
        } else if self.intent != Intent::Read && has(ACCESS_NOUNS) {
            self.intent = self.intent.max(Intent::Grant);
        }
        self
    }

    /// Writes it into the attributes of the request.
    pub fn mark(&self, request: &mut Effect) {
        let values =
            [(attribute::INTENT, self.intent.word()), (attribute::VERB, &self.verb), (attribute::OBJECT, &self.object)];
        let known = values.into_iter().filter(|(_, value)| !value.is_empty());
        request.attributes.extend(known.map(|(name, value)| (name.into(), value.into())));
    }
}

impl Intent {
    pub fn word(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Post => "post",
            Self::Change => "change",
            Self::Run => "run",
            Self::Grant => "grant",
            Self::Pay => "pay",
            Self::Destroy => "destroy",
        }
    }
}

pub(super) fn of_verb(word: &str) -> Option<Intent> {
    VERBS.iter().find(|(_, verbs)| verbs.contains(&word)).map(|(intent, _)| *intent)
}

fn singular(word: &str) -> String {
    match (word.strip_suffix("ies"), word.strip_suffix('s')) {
        (Some(stem), _) => format!("{stem}y"),
        (_, Some(stem)) if stem.ends_with("sse") || stem.ends_with("che") && stem != "cache" => {
            stem.trim_end_matches('e').into()
        }
        (_, Some(stem)) if !stem.ends_with(['s', 'u', 'i']) => stem.into(),
        _ => word.into(),
    }
}
