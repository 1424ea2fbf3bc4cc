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

words! {
    /// Why the host could not understand something.
    #[non_exhaustive]
    Cause {
        /// The program is not known.
        Program = "program",
        /// Inline code.
        Code = "code",
        /// What runs is only known when the line runs.
        Dynamic = "dynamic",
        Syntax = "syntax",
        /// A shell whose language is not read.
        Dialect = "dialect",
        /// A shell that takes its input later.
        Interactive = "interactive",
        /// The line is past a limit of the analysis.
        Limit = "limit",
    }
}

words! {
    /// The step that an effect is part of.
    #[non_exhaustive]
    Via {
        Stage = "stage",
        Commit = "commit",
        Push = "push",
        Publish = "publish",
        /// A change of a file by `hookrein undo`.
        Undo = "undo",
    }
}

words! {
    /// A class of entries to which an effect is limited.
    #[non_exhaustive]
    FileClass {
        Tracked = "tracked",
        Untracked = "untracked",
        Ignored = "ignored",
        /// Tracked, and as it was committed.
        Clean = "clean",
        Empty = "empty",
    }
}

words! {
    /// What the place that holds a resource is used for.
    #[non_exhaustive]
    ResourceClass {
        Production = "production",
        /// It is on this machine.
        Local = "local",
        Test = "test",
        Unknown = "unknown",
    }
}

words! {
    /// What is done to a resource.
    #[non_exhaustive]
    Operation {
        Empty = "empty",
        Overwrite = "overwrite",
        Plan = "plan",
        PlanDestroy = "plan-destroy",
        Apply = "apply",
        Replace = "replace",
        PushState = "push-state",
        ScaleToZero = "scale-to-zero",
        Drain = "drain",
        SetVisibility = "set-visibility",
        ShutDown = "shut-down",
        Kill = "kill",
    }
}

words! {
    /// Whether `hookrein undo` could bring something back.
    #[non_exhaustive]
    CoverageState {
        /// A commit holds each file, or the host will copy it before the call.
        Covered = "covered",
        TooLarge = "too-large",
        Unreadable = "unreadable",
        /// The person has switched saving off.
        Off = "off",
    }
}

words! {
    /// What a request to a service is meant to do.
    #[non_exhaustive]
    Intent {
        Read = "read",
        Post = "post",
        Change = "change",
        Run = "run",
        Grant = "grant",
        Pay = "pay",
        Destroy = "destroy",
    }
}
