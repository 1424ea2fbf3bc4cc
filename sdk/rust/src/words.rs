//! The contract's open vocabularies, as enums. A word that a later host adds arrives as `Other`.

macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$inner:meta])* $member:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize)]
        pub enum $name {
            $($(#[$inner])* #[doc = concat!("(`", $word, "`)")] #[serde(rename = $word)] $member,)+
            /// Anything else, including what a later version of hookrein adds.
            #[default]
            #[serde(rename = "other")]
            Other,
        }

        impl $name {
            /// The contract's word for it.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$member => $word,)+
                    Self::Other => "other",
                }
            }
        }

        impl From<&str> for $name {
            fn from(word: &str) -> Self {
                match word {
                    $($word => Self::$member,)+
                    _ => Self::Other,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(self.as_str())
            }
        }
    };
}

words! {
    /// The sort of tool that is called.
    Kind {
        Shell = "shell",
        Read = "read",
        Write = "write",
        Edit = "edit",
        Search = "search",
        Fetch = "fetch",
        Spawn = "spawn",
        Mcp = "mcp",
        /// Only in the history: a prompt, which is no call.
        Prompt = "prompt",
    }
}

words! {
    /// What an effect does to its target.
    Action {
        Read = "read",
        Create = "create",
        Modify = "modify",
        Delete = "delete",
        Move = "move",
        Link = "link",
        Chmod = "chmod",
        Execute = "execute",
        ReadEnv = "read-env",
        UseCredential = "use-credential",
        Fetch = "fetch",
        Send = "send",
        Spawn = "spawn",
        /// The host could not understand it.
        Opaque = "opaque",
    }
}

words! {
    /// The sort of thing that an effect acts on.
    TargetKind {
        Path = "path",
        /// A file on another machine.
        RemotePath = "remote-path",
        Url = "url",
        Host = "host",
        /// Mail or an account.
        Address = "address",
        Variable = "variable",
        /// A git remote.
        Remote = "remote",
        /// A git branch, tag or stash.
        Ref = "ref",
        Package = "package",
        /// A database, bucket or cluster.
        Resource = "resource",
        /// An MCP tool, a web search or a forge.
        Service = "service",
        Agent = "agent",
        None = "none",
    }
}

words! {
    /// Why the host has no answer.
    ProblemKind {
        /// Not granted, or out of bounds.
        Denied = "denied",
        NotFound = "not-found",
        /// A recording has no files. That is no fault.
        Unavailable = "unavailable",
        TooLarge = "too-large",
        Unreadable = "unreadable",
        Invalid = "invalid",
    }
}

words! {
    /// How an earlier call ended.
    Outcome {
        Ok = "ok",
        Failed = "failed",
        /// It never ran.
        Refused = "refused",
        Pending = "pending",
    }
}

words! {
    /// The sort of value that a token is.
    TokenKind {
        Url = "url",
        Host = "host",
        Address = "address",
        Account = "account",
        Identifier = "identifier",
        Secret = "secret",
    }
}

words! {
    /// What is at a path.
    FileKind {
        File = "file",
        Folder = "folder",
        Symlink = "symlink",
    }
}

words! {
    /// Why the guard depends on a path.
    Role {
        Config = "config",
        State = "state",
        Cache = "cache",
        Binary = "binary",
        Registration = "registration",
        Transcript = "transcript",
    }
}

words! {
    /// Why no commit holds something.
    GitState {
        /// Tracked and changed, staged or not.
        Dirty = "dirty",
        Untracked = "untracked",
        Ignored = "ignored",
        /// The top of another work tree.
        Nested = "nested",
        /// A `.git` folder.
        History = "history",
    }
}
