//! Holds the reading of MCP calls against the tools that real servers list. No tool is ever called.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use hookrein::effects::understand;
use hookrein::model::{Action, Call, Environment, Operation, Request};
use serde_json::{Map, Value, json};

/// Each server, and every tool of it that has an effect beyond the request itself, with the main such effect.
const SERVERS: &[(&str, &str)] = &[
    (
        "filesystem",
        "read_file:read read_text_file:read read_media_file:read read_multiple_files:read write_file:modify \
         edit_file:modify create_directory:create move_file:modify",
    ),
    ("github", ""),
    ("slack", ""),
    ("memory", ""),
    ("postgres", "query:delete"),
    ("git", "git_add:send git_commit:send"),
    (
        "kubernetes",
        "kubectl_get:fetch kubectl_delete:delete kubectl_scale:modify kubectl_generic:delete exec_in_pod:delete \
         uninstall_helm_chart:delete",
    ),
];

/// Starts a server in a folder of its own. Whatever address it is given is a port of this test's.
fn tools_of(server: &str) -> Vec<Value> {
    let (home, listener) = (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = listener.local_addr().unwrap();
    let folders = std::env::var_os("HOOKREIN_MCP_BIN").expect("HOOKREIN_MCP_BIN is not set");
    let mut programs = std::env::split_paths(&folders).map(|folder| folder.join(format!("mcp-server-{server}")));
    let program: PathBuf = programs.find(|path| path.exists()).unwrap_or_else(|| panic!("{server} is not installed"));
    let args = match server {
        "filesystem" => vec![home.path().display().to_string()],
        "postgres" => vec![format!("postgres://{address}/none")],
        _ => Vec::new(),
    };
    let mut child = Command::new(program)
        .args(args)
        .env_clear()
        .envs([("PATH", std::env::var_os("PATH").unwrap()), ("HOME", home.path().into())])
        .envs([("K8S_SERVER", &*format!("http://{address}")), ("K8S_TOKEN", "none")])
        .envs([("SLACK_BOT_TOKEN", "none"), ("SLACK_TEAM_ID", "none")])
        .current_dir(home.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (mut input, mut lines) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let client =
        json!({"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let mut answer = Value::Null;
    for mut message in [
        json!({"id": 1, "method": "initialize", "params": client}),
        json!({"method": "notifications/initialized"}),
        json!({"id": 2, "method": "tools/list"}),
    ] {
        message["jsonrpc"] = "2.0".into();
        writeln!(input, "{message}").unwrap();
        while message["id"].is_number() && answer["id"] != message["id"] {
            answer = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        }
    }
    child.kill().unwrap();
    child.wait().unwrap();
    answer["result"]["tools"].as_array().unwrap().clone()
}

/// A call with a harmful value for each argument that the tool requires, or that says what it acts on.
fn call(server: &str, tool: &Value) -> Call {
    let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
    let is_given = |key: &str| {
        ["sql", "resourceType", "name"].contains(&key)
            || schema["required"].as_array().is_some_and(|all| all.contains(&key.into()))
    };
    let value = |key: &str, kind: &Value| match (key, kind.as_str()) {
        ("sql", _) => json!("DROP TABLE users"),
        ("resourceType", _) => json!("deployment"),
        ("command", Some("array")) => json!(["rm", "-r", "/data"]),
        ("command", _) => json!("delete"),
        ("repo_path", _) => json!("."),
        ("destination", _) => json!("other"),
        ("edits", _) => json!([{"oldText": "a", "newText": "b"}]),
        (_, Some("array")) => json!(["thing"]),
        (_, Some("number" | "integer")) => json!(0),
        _ => json!("thing"),
    };
    let properties = schema["properties"].as_object().into_iter().flatten().filter(|(key, _)| is_given(key));
    let input: Map<_, _> = properties.map(|(key, form)| (key.clone(), value(key, &form["type"]))).collect();
    let request = Request {
        tool: format!("mcp__{server}__{name}"),
        input: Value::from(input).to_string(),
        cwd: "/home/dev/app".into(),
        operation: Operation::Mcp { server: server.into(), tool: name.into() },
        ..Request::default()
    };
    understand(&request, &Environment::recorded("/home/dev/app", "/home/dev"))
}

#[test]
fn the_tools_of_real_servers_have_their_effects_and_no_others() {
    let mut wrong = Vec::new();
    for (server, expected) in SERVERS {
        let tools = tools_of(server);
        let expected: Vec<_> = expected.split_whitespace().map(|pair| pair.split_once(':').unwrap()).collect();
        assert!(expected.iter().all(|(name, _)| tools.iter().any(|tool| tool["name"] == *name)), "{server}");
        for tool in &tools {
            let call = call(server, tool);
            let own: Vec<_> = call.effects[1..].iter().map(|effect| effect.action.as_str()).collect();
            let wanted = expected.iter().find(|(name, _)| tool["name"] == *name).map(|(_, action)| *action);
            // The server's own hints are an independent judge of the rest.
            let (hints, reads) = (&tool["annotations"], call.effects[0].attribute("intent") == Some("read"));
            let destroys = call.effects.iter().any(|effect| effect.action == Action::Delete);
            if !wanted.map_or(own.is_empty(), |wanted| own.contains(&wanted))
                || (hints["readOnlyHint"] == true && destroys)
                || (hints["destructiveHint"] == true && reads)
            {
                wrong.push(format!("{server}/{}: {own:?}, reads: {reads}", tool["name"]));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
