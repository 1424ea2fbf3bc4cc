//! The SDK as a policy author uses it.

use std::collections::BTreeMap;

use hookrein_sdk::history::Filter;
use hookrein_sdk::serde_json::{self, Value, json};
use hookrein_sdk::testing::{self, Host};
use hookrein_sdk::{Action, Call, Effect, Glob, Judgement, Kind, Level, Need, Outcome, Policy, Problem, ProblemKind};
use hookrein_sdk::{Result, Rule, Trigger, files, optional};
use serde::Deserialize;

const SEEN: Rule = Rule::ask("seen", "Any edit.");

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    limit: Option<u32>,
    groups: Vec<Group>,
    levels: BTreeMap<String, Level>,
}

#[derive(Deserialize)]
struct Group {
    #[serde(rename = "match")]
    _paths: Glob,
}

struct Reader;

impl Policy for Reader {
    type Settings = Settings;
    const NAME: &str = "reader";
    const RULES: &[Rule] = &[SEEN];
    const TRIGGERS: &[Trigger] = &[Trigger::Action(Action::Modify)];
    const NEEDS: &[Need] = &[Need::Files];
    const SETTINGS_HELP: &[(&str, &str)] = &[("limit", "How many.")];

    fn evaluate(_: &Call, _: &Settings, judgement: &mut Judgement) -> Result {
        judgement.add(SEEN.finding("a", "An edit."));
        optional(files::read("notes")).map(drop)
    }
}

hookrein_sdk::export!(Reader);

struct Forgetful;

impl Policy for Forgetful {
    type Settings = ();
    const NAME: &str = "forgetful";
    const RULES: &[Rule] = &[];

    fn evaluate(_: &Call, _: &(), _: &mut Judgement) -> Result {
        Filter::new().latest().map(drop)
    }
}

#[test]
fn bad_settings_are_named() {
    for (settings, expected) in [
        (r#"{"limt": 1}"#, "unknown setting `limt`; expected one of limit, groups, levels"),
        (r#"{"groups": [{"match": "a", "b": 1}]}"#, "unknown setting `groups[0].b`; expected one of match"),
        (r#"{"limit": "3"}"#, r#"`limit` must be of type integer, not "3""#),
        (r#"{"groups": "a"}"#, r#"`groups` must be of type array, not "a""#),
        (r#"{"levels": {"a": "allow"}}"#, r#"`levels.a` must be one of context, ask, deny, not "allow""#),
        (r#"{"groups": [{"match": "{a"}]}"#, "`{a` is not a glob"),
        (r#"{"groups": [{}]}"#, "missing field `match`"),
    ] {
        let error = Host::new().settings(settings).configure::<Reader>().unwrap_err();
        assert!(error.starts_with(expected), "{settings}: {error}");
    }
    assert!(Host::new().settings(r#"{"limit": 3, "levels": {"a": "ask"}}"#).configure::<Reader>().is_ok());
    assert!(Host::new().settings(r#"{"limit": 3}"#).configure::<Forgetful>().is_err());
}

#[test]
fn the_schema_comes_from_the_type() {
    let group = json!({"type": "object", "properties": {"match": {"type": "string"}}, "additionalProperties": false});
    let properties = json!({
        "limit": {"type": "integer", "description": "How many."},
        "groups": {"type": "array", "items": group},
        "levels": {"type": "object", "additionalProperties": {"type": "string", "enum": ["context", "ask", "deny"]}},
    });
    let schema: Value = serde_json::from_str(&testing::schema::<Reader>()).unwrap();
    assert_eq!(schema, json!({"type": "object", "properties": properties, "additionalProperties": false}));
}

#[test]
fn a_problem_keeps_the_findings_and_a_recording_is_no_fault() {
    for (kind, unjudged) in [(ProblemKind::Unreadable, Some("why".into())), (ProblemKind::Unavailable, None)] {
        let mut host = Host::new();
        host.files_problem = Some(Problem::new(kind, "why"));
        let judgement = host.judge::<Reader>(&testing::edit("a"));
        assert_eq!((judgement.rules(), &judgement.unjudged), (vec!["seen"], &unjudged));
    }
}

#[test]
fn triggers_and_needs_hold_as_in_the_host() {
    assert_eq!(Host::new().judge::<Reader>(&testing::read("a")), Judgement::default());
    assert_eq!(Host::new().judge::<Forgetful>(&testing::read("a")).unjudged.unwrap(), "NEEDS lacks Need::History");
}

#[test]
fn history_is_read_across_pages() {
    let host = (0..70).fold(Host::new(), |host, _| host.prompt("go").ran(testing::read("a"), Outcome::Ok, ""));
    let numbers: Vec<_> = host.enter(|| Filter::new().kind(Kind::Read).iter().map(|e| e.unwrap().number).collect());
    assert_eq!(numbers, (0..70).rev().map(|turn| turn * 2 + 1).collect::<Vec<_>>());
}

#[test]
fn globs_are_anchored_by_their_form() {
    let call = testing::shell(&[]);
    for (pattern, path, expected) in [
        ("vendor", "lib/vendor/a.c", true),
        ("vendor/", "vendor/a.c", true),
        ("./vendor", "lib/vendor/a.c", false),
        ("src/*.rs", "src/a.rs", true),
        ("src/*.rs", "/other/src/a.rs", false),
        ("**/keys/*", "/other/keys/a", true),
        ("*.pem", "/other/a.pem", true),
        ("project", "a.txt", false),
        ("~/.ssh", "~/.ssh/config", true),
        ("/etc/*", "/etc/ssh/config", true),
        ("!src", "src/a.rs", false),
        ("!src", "docs/a.md", true),
    ] {
        let glob = Glob::try_from(pattern.to_owned()).unwrap();
        assert_eq!(glob.matches_path(&call, &testing::target(path).resolved), expected, "{pattern} on {path}");
    }
}

#[test]
fn sources_are_followed_through_other_effects() {
    let effect = |action, path, sources: &[u32]| Effect { sources: sources.into(), ..testing::effect(action, path) };
    let send = effect(Action::Send, "https://a.example", &[2]);
    let earlier = [effect(Action::Read, "a", &[]), effect(Action::Read, "b", &[]), effect(Action::Create, "c", &[0])];
    let call = testing::call(Kind::Shell, earlier);
    assert_eq!(call.sources_of(&send).iter().map(|source| &source.target.written).collect::<Vec<_>>(), ["a", "c"]);
}

#[test]
fn operands_leave_out_options() {
    let command = testing::command("/bin/rm -rf a -- -b");
    assert_eq!((command.program(), command.operands().collect::<Vec<_>>()), ("rm", vec!["a", "-b"]));
}
