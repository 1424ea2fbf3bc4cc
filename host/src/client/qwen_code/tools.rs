//! Qwen Code's tools in neutral words.

use crate::base::paths;
use crate::client::is_set;
use crate::client::json::JsonObject;
use crate::client::tool::{self, Tool, quoted};
use crate::model::{CallOutcome, Edit, Operation, ToolResult};

pub const SHELL: &str = "run_shell_command";

/// Qwen Code takes a backslash before one of these in a path for a shell's escape, and drops it.
const ESCAPED: &str = " \t()[]{};|*?$`'\"#&<>!~,";

/// `cwd` tells the system that it runs on.
pub fn translate(name: String, input: &JsonObject, cwd: &str) -> Tool {
    let is_windows = paths::has_drive(cwd);
    let operation = operation(&name, input, is_windows);
    let folder = input.text("directory").filter(|_| matches!(operation, Some(Operation::Shell { .. })));
    Tool { folder, ..Tool::new(name, operation) }
}

fn operation(name: &str, input: &JsonObject, is_windows: bool) -> Option<Operation> {
    let path = |key| input.text(key).map(|path| if is_windows { path.trim().into() } else { unescaped(path.trim()) });
    Some(match name {
        SHELL | "monitor" if is_windows => on_windows(input.text("command")?),
        SHELL | "monitor" => tool::shell(input.text("command")?),
        "read_file" | "zoom_image" | "display_image" => tool::read(path("file_path")?),
        "lsp" => tool::read(path("filePath")?),
        "write_file" => tool::write(path("file_path")?, input),
        "edit" | "replace" => tool::replace(path("file_path")?, std::slice::from_ref(input), "replace_all"),
        "notebook_edit" => tool::change(Edit::Unknown { path: path("notebook_path")? }),
        "grep_search" | "search_file_content" | "list_directory" => tool::search(path("path")),
        "glob" => tool::glob(path("path"), &input.text("pattern")?),
        "web_fetch" => tool::fetch(input.text("url")?),
        "web_search" => Operation::WebSearch { query: input.text("query")? },
        "agent" | "task" => {
            Operation::Spawn { kind: input.text("subagent_type").unwrap_or_else(|| "general-purpose".into()) }
        }
        "workflow" | "create_sub_session" => Operation::Spawn { kind: name.into() },
        "read_mcp_resource" => Operation::Mcp { server: input.text("server_name")?, tool: "read_resource".into() },
        // Without the flag, Qwen Code refuses to remove a worktree that holds work.
        "exit_worktree" if input.is("action", "remove") && input.flag("discard_changes") => {
            let worktree = format!(".qwen/worktrees/{}", input.text("name")?);
            tool::shell(format!("git worktree remove --force {}", quoted(&worktree)))
        }
        _ => tool::mcp(name)?,
    })
}

/// It uses bash if it was started from Git's, and otherwise what `ComSpec` names.
fn on_windows(script: String) -> Operation {
    let shell = std::env::var("ComSpec").unwrap_or_default().to_ascii_lowercase();
    if is_set("MSYSTEM") {
        tool::shell(script)
    } else if shell.ends_with("powershell.exe") || shell.ends_with("pwsh.exe") {
        tool::powershell(script)
    } else {
        tool::shell(format!("cmd /c {}", quoted(&script)))
    }
}

fn unescaped(path: &str) -> String {
    let next = path.chars().skip(1).map(Some).chain([None]);
    let is_escape = |(c, next): &(char, Option<char>)| *c == '\\' && next.is_some_and(|next| ESCAPED.contains(next));
    path.chars().zip(next).filter(|pair| !is_escape(pair)).map(|(c, _)| c).collect()
}

/// What a call returned. A command's output stands between a copy of the command and its status.
pub fn result(is_shell: bool, outcome: CallOutcome, text: &str) -> ToolResult {
    let output = || {
        let (_, output) = text.strip_prefix("Command: ")?.split_once("\nDirectory: ")?.1.split_once("\nOutput: ")?;
        Some(output.rsplit_once("\nExit Code: ")?.0.rsplit_once("\nError: ")?.0)
    };
    let (outcome, text) = match output().filter(|_| is_shell) {
        Some("(empty)") => (outcome, ""),
        Some(output) => (outcome, output),
        None if is_shell && text.starts_with("Background shell started.") => (CallOutcome::Pending, text),
        None => (outcome, text),
    };
    ToolResult { outcome: Some(outcome), text: text.into() }
}
