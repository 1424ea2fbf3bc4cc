//! Pi's tools in neutral words.

use crate::base::os_text;
use crate::client::json::JsonObject;
use crate::client::tool::{self, Tool};
use crate::model::Operation;

pub const SHELL: &str = "bash";

pub fn translate(name: String, input: &JsonObject) -> Tool {
    let operation = operation(&name, input);
    Tool::new(name, operation)
}

fn operation(name: &str, input: &JsonObject) -> Option<Operation> {
    let path = || input.text("path").map(opened);
    Some(match name {
        SHELL => tool::shell(input.text("command")?),
        "powershell" => tool::powershell(input.text("command")?),
        "read" => tool::read(path()?),
        "write" => tool::write(path()?, input),
        "edit" => {
            // A transcript may have the one edit that earlier releases took.
            let edits = input.objects("edits");
            let parts = if edits.is_empty() { std::slice::from_ref(input) } else { &edits };
            tool::change(tool::replacing(path()?, parts, ["oldText", "newText", ""]))
        }
        "grep" | "ls" => tool::search(path()),
        "find" => tool::glob(path(), &input.text("pattern")?),
        _ => tool::mcp(name)?,
    })
}

/// The file that Pi opens for a path.
fn opened(path: String) -> String {
    let home = std::env::home_dir().unwrap_or_default();
    tool::collapsed(&tool::with_home(&tool::path_in(path), &os_text::from_path(&home)))
}
