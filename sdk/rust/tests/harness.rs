//! The SDK as a policy author uses it.

use std::collections::BTreeMap;

use hookrein_sdk::history::Filter;
use hookrein_sdk::serde_json::{self, Value, json};
use hookrein_sdk::testing::{self, Host};
use hookrein_sdk::{Action, Call, Effect, Glob, Judgement, Kind, Level, Need, Outcome, Policy, Problem, ProblemKind};
use hookrein_sdk::{CallResult, ChangedFile, Result, Rule, Trigger, Turn, files, git, optional};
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

#[test]
fn one_finding_stands_for_the_rest_of_its_rule_and_level() {
    let condensed = |targets: &str| {
        let mut judgement = Judgement::default();
        targets.split(' ').for_each(|target| judgement.add(SEEN.finding(target, "An edit.")));
        judgement.add(SEEN.finding("late", "An edit.").at(Level::Deny));
        judgement.condense(1);
        judgement.findings
    };
    let findings = condensed("a b c d");
    let messages: Vec<_> = findings.iter().map(|finding| finding.message.as_str()).collect();
    assert_eq!(messages, ["An edit.", "An edit. The same holds for 2 more.", "An edit."]);
    assert_eq!((findings[0].target.as_str(), findings[2].level), ("a", Level::Deny));
    assert_ne!(findings[1].target, condensed("a b c e")[1].target);
    assert_eq!(condensed("a b")[1].target, "b");
}

#[test]
fn an_uncertain_effect_may_cover_whatever_its_patterns_select() {
    let named = testing::effect(Action::Delete, "/a");
    let unknown = Effect { certain: false, ..named.clone() }.with("matching", "*.md");
    let globbed = Effect { certain: false, tree: true, ..named.clone() }.with("glob", "*/n*");
    let covered = |effect: &Effect| {
        let all = ["/a", "/a/b.md", "/a/b.rs", "/a/b/n.md", "/a/b/n/c", "/b/n.md"];
        all.into_iter().filter(|path| effect.may_cover(path)).collect::<Vec<_>>().join(" ")
    };
    assert_eq!([&named, &unknown, &globbed].map(covered), ["/a", "/a /a/b.md", "/a /a/b/n.md /a/b/n/c"]);
}

struct Finisher;

impl Policy for Finisher {
    type Settings = ();
    const NAME: &str = "finisher";
    const RULES: &[Rule] = &[SEEN];
    const NEEDS: &[Need] = &[Need::Files];
    const TRIGGERS: &[Trigger] = &[Trigger::All(&[Trigger::AfterCall, Trigger::Changed(".py")]), Trigger::EndOfTurn];

    fn evaluate(_: &Call, _: &(), judgement: &mut Judgement) -> Result {
        judgement.add(SEEN.finding("call", "No trigger is for this event."));
        Ok(())
    }

    fn after_call(_: &Call, result: &CallResult, _: &(), judgement: &mut Judgement) -> Result {
        judgement.add(SEEN.finding("result", &result.text));
        Ok(())
    }

    fn end_of_turn(turn: &Turn, _: &(), judgement: &mut Judgement) -> Result {
        for commit in git::commits_to_push(&turn.root, "origin", "HEAD")? {
            judgement.add(SEEN.finding(git::paths_of_commit(&turn.root, &commit.id)?.concat(), commit.message));
        }
        Ok(())
    }
}

#[test]
fn each_event_is_judged_only_for_its_own_triggers() {
    let (host, call) = (Host::new(), testing::shell(&["make"]));
    let after = |path: Option<&str>| {
        let changed = path.map(|path| vec![ChangedFile { path: path.into(), action: Action::Modify }]);
        host.after_call::<Finisher>(&call, &CallResult { changed, ..CallResult::default() }).level()
    };
    assert_eq!(host.judge::<Finisher>(&call).level(), None);
    assert_eq!([Some("/a.PY"), Some("/a.rs"), None].map(after), [Some(Level::Context), None, Some(Level::Context)]);
}

#[test]
fn the_end_of_a_turn_sees_the_commits_that_are_not_pushed() {
    let host = Host::new().commit("First", &[("a", "1")]).pushed().commit("Second", &[("b", "2")]);
    let findings = host.end_of_turn::<Finisher>("Done.").findings;
    let said: Vec<_> = findings.iter().map(|finding| (finding.target.as_str(), finding.message.as_str())).collect();
    assert_eq!(said, [(format!("{}/b", testing::ROOT).as_str(), "Second")]);
}
