//! `budget` on the figures that a client reports.

use serde_json::json;

use crate::support::{Reply, Sandbox};

/// A subagent whose own transcript reports this much context runs a command.
fn subagent_runs(sandbox: &Sandbox, agent: &str, tokens: u64, command: &str) -> Reply {
    let usage = json!({"input_tokens": 10, "cache_read_input_tokens": tokens - 10});
    let message = json!({"role": "assistant", "id": format!("m{tokens}"), "content": [], "usage": usage});
    let row =
        json!({"type": "assistant", "uuid": format!("{agent}-{tokens}"), "isSidechain": true, "message": message});
    let file = sandbox.transcript().with_extension("").join(format!("subagents/agent-{agent}.jsonl"));
    let earlier = std::fs::read_to_string(&file).unwrap_or_default();
    sandbox.write(file.to_str().unwrap(), format!("{earlier}{row}\n"));
    let mut payload = sandbox.payload("Bash", json!({ "command": command }));
    payload["agent_id"] = agent.into();
    payload["agent_type"] = "Explore".into();
    sandbox.send(&payload)
}

#[test]
fn each_subagent_is_told_once_and_the_main_agent_never() {
    let sandbox = Sandbox::new();
    subagent_runs(&sandbox, "a1", 149_999, "ls a").is_silent();
    subagent_runs(&sandbox, "a1", 150_000, "ls b").is("context", "150000 tokens of context");
    subagent_runs(&sandbox, "a1", 190_000, "ls c").is_silent();
    subagent_runs(&sandbox, "a2", 1_000, "ls d").is_silent();
    subagent_runs(&sandbox, "a2", 160_000, "ls e").is("context", "budget/wrap-up");
    let usage = json!({"input_tokens": 900_000});
    sandbox.append_row(json!({"type": "assistant", "message": {"role": "assistant", "content": [], "usage": usage}}));
    sandbox.bash("ls f").is_silent();
}

#[test]
fn a_stopped_agent_can_still_commit_and_is_free_again_after_compaction() {
    let sandbox = Sandbox::new();
    sandbox.configure("[policy.budget]\nsettings = { warn.context_tokens = 0, stop.context_tokens = 50000 }\n");
    subagent_runs(&sandbox, "a1", 60_000, "grep -r x .").is("deny", "budget/spent");
    subagent_runs(&sandbox, "a1", 61_000, "git add -A && git commit -m Save").is_silent();
    subagent_runs(&sandbox, "a1", 9_000, "grep -r y .").is_silent();
}
