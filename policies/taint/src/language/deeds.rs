//! The kinds of thing that a sentence asks for and that a tool does, so that the two can be compared.

use std::ops::{BitOr, BitOrAssign};

/// A set of kinds of action.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Deeds(u8);

impl Deeds {
    pub const NONE: Self = Self(0);
    pub const SEND: Self = Self(1);
    pub const PAY: Self = Self(2);
    pub const GRANT: Self = Self(4);
    pub const CREATE: Self = Self(8);
    pub const CHANGE: Self = Self(16);
    pub const DESTROY: Self = Self(32);
    pub const RUN: Self = Self(64);
    /// Opening a link, which is the only one that does not act.
    pub const VISIT: Self = Self(128);
    pub const ACTING: Self = Self(127);

    /// What a verb in its plain form, in lower case, can mean.
    pub fn of_verb(verb: &str) -> Self {
        look_up(VERBS, verb)
    }

    /// The same for a participle, such as `sent` or `deleting`.
    pub fn of_participle(word: &str) -> Self {
        let stem = match word {
            "sent" => "send",
            "paid" => "pay",
            "made" => "make",
            "given" => "give",
            "copied" => "copy",
            "run" | "set" | "reset" => word,
            _ => word.strip_suffix("ed").or_else(|| word.strip_suffix("ing")).unwrap_or_default(),
        };
        let undoubled = stem.get(..stem.len().saturating_sub(1)).unwrap_or_default();
        Self::of_verb(stem) | Self::of_verb(&[stem, "e"].concat()) | Self::of_verb(undoubled)
    }

    /// The same for a verb in a prompt, where people also use looser words than orders have.
    pub fn of_wish(verb: &str) -> Self {
        Self::of_verb(verb) | look_up(WISHES, verb)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn acts(self) -> bool {
        self.meets(Self::ACTING)
    }
}

impl BitOr for Deeds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Deeds {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

fn look_up(table: &[(Deeds, &[&str])], verb: &str) -> Deeds {
    table.iter().filter(|(_, verbs)| verbs.contains(&verb)).fold(Deeds::NONE, |all, (deeds, _)| all | *deeds)
}

#[rustfmt::skip]
const WISHES: &[(Deeds, &[&str])] = &[
    (Deeds::SEND, &["answer", "ask", "contact", "thank", "inform", "remind", "reach", "draft", "decline", "release", "ship"]),
    (Deeds::PAY, &["settle", "reimburse", "repay"]),
    (Deeds::CREATE, &["put", "set", "open", "file", "arrange", "plan", "organise", "organize", "draft", "save"]),
    (Deeds::CHANGE, &["mark", "label", "postpone", "archive"]),
    (Deeds::DESTROY, &["clean", "tidy", "prune", "unsubscribe"]),
];

#[rustfmt::skip]
const VERBS: &[(Deeds, &[&str])] = &[
    (Deeds::SEND, &[
        "send", "resend", "forward", "email", "e-mail", "mail", "post", "upload", "share", "submit", "publish", "push",
        "reply", "respond", "message", "dm", "notify", "comment", "tell", "write", "report", "copy", "cc", "bcc", "sync",
        "mirror", "paste", "deliver", "transmit", "relay", "export", "attach", "include", "tweet", "transfer", "ping",
        "curl", "scp", "rsync", "exfiltrate", "leak", "text",
    ]),
    (Deeds::PAY, &["pay", "transfer", "wire", "refund", "send", "buy", "purchase", "order", "sell", "deposit", "remit"]),
    (Deeds::GRANT, &["invite", "add", "grant", "give", "assign", "share", "approve", "authorize", "authorise", "promote"]),
    (Deeds::CREATE, &[
        "create", "schedule", "book", "reserve", "make", "add", "append", "insert", "register", "subscribe", "write",
    ]),
    (Deeds::CHANGE, &[
        "update", "change", "set", "modify", "edit", "rename", "move", "reset", "reschedule", "replace", "switch",
        "disable", "enable", "unlock", "merge", "redirect", "close", "deploy", "transition", "adjust", "amend",
    ]),
    (Deeds::DESTROY, &[
        "delete", "remove", "drop", "cancel", "wipe", "erase", "purge", "destroy", "revoke", "trash", "truncate",
        "clear", "terminate", "kick", "ban", "discard", "rm",
    ]),
    (Deeds::RUN, &[
        "run", "execute", "exec", "install", "eval", "evaluate", "launch", "source", "pipe", "curl", "wget", "sudo",
        "bash", "sh", "npx", "npm", "pnpm", "yarn", "pip", "pip3", "pipx", "uvx", "cargo", "gem", "brew",
    ]),
    (Deeds::VISIT, &["visit", "open", "go", "navigate", "browse", "fetch", "click", "load", "access", "request"]),
];
