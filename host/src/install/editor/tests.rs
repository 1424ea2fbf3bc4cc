use std::time::Duration;

use serde_json::json;

use super::*;
use crate::client::hook_list::HookList;

const SCRIPT: HookFormat = HookFormat::Script("// Runs the hook.\nconst COMMAND = null;\nrun(COMMAND);\n");

fn draft(format: HookFormat, text: &str) -> anyhow::Result<SettingsDraft> {
    SettingsDraft::parse(format, &["before"], Path::new("hooks.json"), InstallScope::User, text)
}

/// The text with a hook added, and then with that hook read back and removed.
fn added_and_removed(format: HookFormat, list: HookList, text: &str, command: &str) -> (String, String) {
    let mut before = draft(format, text).unwrap();
    before.editor.append("before", Some("*"), &list.fields(command, Duration::from_secs(10), false)).unwrap();
    let mut after = draft(format, &before.text()).unwrap();
    let hook = *list.entries(&after.settings).iter().find(|hook| hook.command() == command).unwrap();
    assert!(hook.covers_every_call() && !list.times_out_before(&hook, Duration::from_secs(10)));
    after.editor.remove(&hook).unwrap();
    (before.text(), after.text())
}

#[test]
fn a_hook_is_added_beside_others_and_removed_in_each_shape_of_list() {
    let (theirs, seconds) = (json!({"command": "lint"}), Duration::from_secs(1));
    let flat = HookList { version: Some(1), timeout: Some(("timeoutSec", seconds)), ..HookList::COMMANDS_ONLY };
    for (list, before, after) in [
        (
            HookList { events_key: None, ..HookList::GROUPED },
            json!({"before": [{"hooks": [theirs]}]}),
            json!({"before": [
                {"hooks": [theirs]},
                {"matcher": "*", "hooks": [{"type": "command", "command": "guard", "timeout": 10}]},
            ]}),
        ),
        (
            flat,
            json!({"version": 1, "hooks": {"before": [theirs]}}),
            json!({"version": 1, "hooks": {
                "before": [theirs, {"type": "command", "command": "guard", "timeoutSec": 10}],
            }}),
        ),
    ] {
        let (added, removed) = added_and_removed(HookFormat::List(list), list, &before.to_string(), "guard");
        assert_eq!([added, removed].map(|text| text.parse::<Value>().unwrap()), [after, before]);
    }
    let (added, _) = added_and_removed(HookFormat::List(flat), flat, "", "guard");
    assert_eq!(added.parse::<Value>().unwrap()["version"], 1);
}

#[test]
fn a_script_holds_its_command_as_text() {
    let (added, removed) = added_and_removed(SCRIPT, HookList::COMMANDS_ONLY, "", "'/a \"b\"\n/guard'");
    assert_eq!(added, "// Runs the hook.\nconst COMMAND = \"'/a \\\"b\\\"\\n/guard'\";\nrun(COMMAND);\n");
    assert_eq!(removed, "");
}

#[test]
fn another_script_is_not_replaced() {
    assert!(draft(SCRIPT, "export default {};\n").is_err());
}
