//! The contract, the SDK and the policies know no client's words.

use std::fs;

use crate::support::checkout;

/// Tools whose names are ordinary words count only as string literals. A model's name is no client's word.
const WORDS: &str = r#"
    tool_input tool_name tool_use_id tool_response transcript_path hook_event_name hookSpecificOutput permissionDecision
    additionalContext systemMessage PreToolUse PostToolUse BeforeTool AfterTool disableAllHooks hooksConfig
    bypassPermissions dontAsk CLAUDE_PROJECT_DIR GEMINI_PROJECT_DIR old_string new_string subagent_type
    "Bash" "Read" "Write" "Edit" "Grep" "Glob" "Task" "Agent" MultiEdit NotebookEdit WebFetch WebSearch TodoWrite
    apply_patch exec_command write_stdin update_plan spawn_agent run_shell_command invoke_agent google_web_search
    "read_file" "write_file" "web_fetch" "claude-code" "gemini-cli"
"#;

fn words_in(text: &str) -> Vec<&'static str> {
    WORDS.split_whitespace().filter(|word| text.contains(word)).collect()
}

#[test]
fn no_clients_word_is_in_the_contract_the_sdk_or_a_policy() {
    assert!(
        words_in(&fs::read_to_string(checkout("host/src/client/codex/tools.rs")).unwrap()).contains(&"exec_command")
    );
    let (mut folders, mut found, mut read) = (Vec::from(["wit", "sdk", "policies"].map(checkout)), Vec::new(), 0);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_name().unwrap().to_str().unwrap();
            if path.is_dir() {
                folders.extend(
                    (!matches!(name, "target" | "node_modules") && !name.starts_with('.')).then(|| path.clone()),
                );
            // A case may quote a client's settings file, as data for the policy to judge.
            } else if let (Ok(text), false) =
                (fs::read_to_string(&path), matches!(name, "cases.toml" | "spellings.txt"))
            {
                found.extend(words_in(&text).into_iter().map(|word| format!("{word} in {}", path.display())));
                read += 1;
            }
        }
    }
    assert!(read > 20 && found.is_empty(), "{found:#?}");
}
