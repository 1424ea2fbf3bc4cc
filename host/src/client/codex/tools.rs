//! Codex's tools in neutral words.

use crate::client::json::JsonObject;
use crate::client::tool::{self, Tool};
use crate::model::{Dialect, Operation};

/// What hooks call every tool that runs a shell line.
pub const SHELL: &str = "Bash";
pub const PATCH: &str = "apply_patch";

/// The name that hooks give to a tool which the model calls in a namespace.
pub fn full_name(namespace: &str, name: &str) -> String {
    if namespace.starts_with("mcp__") {
        format!("{}__{}", namespace.trim_end_matches('_'), name.trim_start_matches('_'))
    } else {
        format!("{namespace}{name}")
    }
}

/// Takes both the hook's form of a call and the model's.
pub fn translate(name: String, input: &JsonObject) -> Tool {
    let key = match name.as_str() {
        "exec_command" => "cmd",
        SHELL | "shell" | "shell_command" | "local_shell" | "container.exec" => "command",
        _ => return Tool::new(name.clone(), operation(&name, input)),
    };
    let operation = match input.text(key) {
        Some(script) => Some(Operation::Shell { script, dialect: dialect(&input.text("shell").unwrap_or_default()) }),
        None => input.get::<Vec<String>>(key).and_then(|argv| run(&argv)),
    };
    let folder = input.text("workdir").or_else(|| input.text("working_directory")).map(tool::path_in);
    let uses_system_shell = input.text(key).is_some() && !input.has("shell");
    Tool { folder, uses_system_shell, ..Tool::new(SHELL.into(), operation) }
}

fn operation(name: &str, input: &JsonObject) -> Option<Operation> {
    Some(match name {
        PATCH => tool::patch(&input.any_text(&["command", "input"])?),
        "view_image" => tool::read(input.text("path")?),
        "read_file" => tool::read(input.text("file_path")?),
        "list_dir" => tool::search(input.text("dir_path")),
        "grep_files" => tool::search(input.text("path")),
        "read_mcp_resource" => Operation::Mcp { server: input.text("server")?, tool: "read_resource".into() },
        _ if name.ends_with("spawn_agent") && !name.starts_with("mcp__") => {
            Operation::Spawn { kind: input.text("agent_type").unwrap_or_else(|| "default".into()) }
        }
        _ => tool::mcp(name)?,
    })
}

/// A program with its arguments, as the shell line that hooks are given for it.
fn run(argv: &[String]) -> Option<Operation> {
    Some(match argv {
        [shell, flag, script] if shell.ends_with("sh") && matches!(flag.as_str(), "-c" | "-lc") => {
            Operation::Shell { script: script.clone(), dialect: dialect(shell) }
        }
        [shell, .., script] if dialect(shell) == Dialect::PowerShell => {
            Operation::Shell { script: script.clone(), dialect: Dialect::PowerShell }
        }
        _ => tool::shell(shlex::try_join(argv.iter().map(String::as_str)).ok()?),
    })
}

fn dialect(shell: &str) -> Dialect {
    let program = shell.trim_end_matches(".exe");
    if program.ends_with("pwsh") || program.ends_with("powershell") { Dialect::PowerShell } else { Dialect::Posix }
}
