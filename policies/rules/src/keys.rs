//! The keys of a rule, for suggestions and for editors.

pub const KINDS: &str = "shell read write edit search fetch spawn mcp other";
pub const EFFECTS: &str = "change read create modify delete move link chmod execute read-env use-credential fetch send \
    spawn opaque";
pub const CLASSES: &str = "production local test unknown";
pub const EVENTS: &str = "before-call end-of-turn";
pub const LEVELS: &str = "deny ask context off";

const KEYS: &[(&str, &str)] = &[
    ("id", "The rule's name: lower-case letters, digits and dashes."),
    ("level", "The level of a match. The default is deny."),
    ("message", "What the agent should do instead."),
    ("event", "before-call, which is the default, or end-of-turn for what a turn requires before it ends."),
    ("kind", "The kind of call, such as shell, edit or mcp."),
    ("tool", "A glob for the client's name of the tool."),
    ("agent", "Who makes the call: main, subagent, or a glob for a subagent's kind."),
    ("branch", "A glob for the git branch that is checked out."),
    ("input", "Globs for the tool's arguments, by name."),
    ("folder", "A glob for the folder in which the command or the call runs."),
    ("env", "A glob for NAME=VALUE among the variables that the line sets for the command."),
    ("command", "A program with its first operands and any options, such as `git push --force`."),
    ("args", "A glob for any one argument of the command."),
    ("effect", "An action such as read, delete or send, or change for any change to a file."),
    ("path", "A glob for a file or folder. Without `effect` it matches changes."),
    ("host", "A glob for the host of a URL or a remote file."),
    ("target", "A glob for a package, a ref, a variable or a resource."),
    ("environment", "Where a resource lies: production, local, test, unknown, or a glob for its place."),
    ("subagent", "A glob for the kind of subagent that is started."),
    ("adds", "Text of which a file would have more."),
    ("removes", "Text of which a file would have less."),
    ("code_only", "Leave comments and string literals out of `adds` and `removes`."),
    ("requires", "A command whose earlier success lets the call through."),
    ("requires_tool", "A glob for a tool whose earlier use lets the call through."),
    ("requires_subagent", "The kind of subagent whose earlier run lets the call through."),
    ("since_change", "Globs for the paths whose change voids an earlier precedent."),
];

/// Separated by spaces.
pub fn names() -> String {
    KEYS.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" ")
}

pub fn schema() -> String {
    let property = |(name, help): &(&str, &str)| {
        let form = match *name {
            "id" | "message" => r#""type":"string""#.into(),
            "input" => r#""type":"object""#.into(),
            "code_only" => r#""type":"boolean""#.into(),
            "event" => format!(r#""enum":["{}"]"#, EVENTS.replace(' ', r#"",""#)),
            "level" => format!(r#""enum":["{}"]"#, LEVELS.replace(' ', r#"",""#)),
            _ => r#""type":["string","array"],"items":{"type":"string"}"#.into(),
        };
        format!(r#""{name}":{{{form},"description":"{help}"}}"#)
    };
    let keys = KEYS.iter().map(property).collect::<Vec<_>>().join(",");
    let closed = r#""type":"object","additionalProperties":false"#;
    let rule = format!(r#"{{{closed},"required":["id","message"],"properties":{{{keys}}}}}"#);
    let help = "The rules. A config file's [[rule]] tables arrive here.";
    format!(r#"{{{closed},"properties":{{"rule":{{"type":"array","description":"{help}","items":{rule}}}}}}}"#)
}
