//! The report, as a real browser shows it.

use std::net::TcpListener;

use serde_json::json;

use crate::support::Sandbox;

/// The page's DOM once Chromium has loaded it.
fn in_browser(sandbox: &Sandbox) -> String {
    let mut browser = sandbox.program("chromium");
    browser.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    browser.args(["--disable-component-update", "--disable-sync", "--dump-dom"]);
    // Chromium's own sandbox does not start as root.
    browser.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    let output = browser.arg(format!("--user-data-dir={}", sandbox.path("~/browser").display()));
    let output = output.arg(format!("file://{}", sandbox.path("hookrein-report.html").display())).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_page_shows_what_happened_and_commands_stay_text() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let markup = format!("</code><img src=http://{}/x><script>document.title=1</script>", server.local_addr().unwrap());
    let sandbox = Sandbox::new();
    sandbox.commit();
    let notes = sandbox.write("<b>notes.md", "The only copy.\n");
    let run = |line: &str, act: &dyn Fn()| {
        let mut payload = sandbox.payload("Bash", json!({"command": line}));
        sandbox.send(&payload);
        act();
        (payload["hook_event_name"], payload["tool_response"]) = ("PostToolUse".into(), json!({"stdout": ""}));
        sandbox.send(&payload);
    };
    run("./tidy", &|| std::fs::remove_file(&notes).unwrap());
    run(&format!("dropdb '{markup}'"), &|| {});
    sandbox.bash("dropdb shop").is("ask", "");
    sandbox.bash("rm -rf ~").is("deny", "");
    sandbox.ok(&["report", "--since", "1h"]);

    let dom = in_browser(&sandbox);
    let undo = format!("hookrein undo {}", sandbox.log()[0]["decision_id"].as_str().unwrap());
    let as_text = markup.replace('<', "&lt;").replace('>', "&gt;");
    let shown = [
        "<title>hookrein report</title>",
        "<dt>Calls</dt><dd>4</dd>",
        "<dt>Asked</dt><dd>2</dd>",
        "<dt>Denied</dt><dd>1</dd>",
        "<td>destructive/drop-resource</td><td>2</td><td>2</td><td>1</td>",
        "You approved it",
        "It did not run",
        "It stayed denied",
        "&lt;b&gt;notes.md",
        &undo,
        &as_text,
    ];
    for part in shown {
        assert!(dom.contains(part), "{part} is not in {dom}");
    }
    assert!(!dom.contains("<img") && !dom.contains("<script"), "{dom}");
    server.set_nonblocking(true).unwrap();
    assert!(server.accept().is_err(), "the page fetched something");
}
