use hookrein_sdk::testing::{self, Host};
use hookrein_sdk::{Action, Kind, Level, Trigger};

use super::*;
use crate::patterns::Patterns;

fn host(keys: &str) -> Host {
    Host::new().settings(&format!(r#"{{"rule": [{{"id": "r", "message": "No.", {keys}}}]}}"#))
}

#[test]
fn an_error_names_the_rule_and_the_way_out() {
    for (keys, error) in [
        (r#""comand": "npm""#, "unknown key `comand`; did you mean `command`?"),
        (r#""paths": "a""#, "unknown key `paths`; did you mean `path`?"),
        (r#""zzz": "a""#, "unknown key `zzz`; expected one of id, level, message, event, kind,"),
        (r#""kind": "shel""#, "`kind` cannot be `shel`; did you mean `shell`?"),
        (r#""effect": ["read", "!delte"]"#, "`effect` cannot be `delte`; did you mean `delete`?"),
        (r#""tool": "a", "level": "allow""#, "`level` cannot be `allow`; expected one of deny, ask, context, off"),
        (r#""command": 3"#, "`command` must be a string or a list of strings"),
        (r#""command": []"#, "`command` is an empty list"),
        (r#""command": " ""#, "`command` holds an empty pattern"),
        (r#""command": "a && b""#, "`command` takes one simple command"),
        (r#""path": "src/{a""#, "in `path`, `src/{a` is not a glob"),
        (r#""host": "https://a.example""#, "`host` takes a name"),
        (r#""adds": "!important""#, "`adds` has only exceptions"),
        (r#""requires": "make""#, "it would match every call"),
        (r#""tool": "a", "since_change": "src""#, "`since_change` needs `requires`"),
        (r#""tool": "a", "code_only": true"#, "`code_only` needs `adds`"),
        (r#""input": "a""#, "`input` must be a table"),
        (r#""input": {"a": {"b": 1}}"#, "`input.a` must be a glob"),
        (r#""environment": "prod""#, "`environment` cannot be `prod`; did you mean `production`?"),
        (r#""path": "a", "host": "b""#, "no effect is on more than one"),
    ] {
        let got = host(keys).configure::<Rules>().unwrap_err();
        assert!(got.starts_with(&format!("rule `r`: {error}")), "{keys}: {got}");
    }
}

#[test]
fn a_rule_that_can_never_match_is_refused_and_its_look_alike_is_not() {
    for (never, cause, sound) in [
        (r#""tool": "Run(npm:*)""#, "no tool's name", r#""tool": "Run*""#),
        (r#""tool": "mcp__db""#, "names only a server", r#""tool": ["mcp__db", "mcp__db__*"]"#),
        (r#""command": "CI=1 npm""#, "put that in `env`", r#""command": "npm --mode=ci""#),
        (r#""command": "--force""#, "has no program", r#""args": "--force""#),
        (r#""command": ["git push", "!git"]"#, "take away all", r#""command": ["git", "!git push"]"#),
        (r#""path": ["src/gen", "!src"]"#, "take away all", r#""path": ["src", "!src/gen"]"#),
        (r#""path": "$HOME/.ssh""#, "has a variable", r#""path": "~/.ssh""#),
        (r#""host": "localhost:80""#, "has a port", r#""host": "::1""#),
        (r#""kind": "shell", "tool": "mcp__db__*""#, "no call has", r#""kind": "mcp", "tool": "mcp__db__*""#),
        (r#""kind": "edit", "command": "sed""#, "runs commands", r#""kind": "!edit", "command": "sed""#),
        (r#""kind": "read", "path": "a""#, "only changes", r#""kind": "read", "path": "a", "effect": "read""#),
        (r#""effect": "read", "adds": "a""#, "no effect has", r#""effect": "change", "adds": "a""#),
    ] {
        let error = host(never).configure::<Rules>().unwrap_err();
        assert!(error.contains("it can never match") && error.contains(cause), "{never}: {error}");
        assert!(host(sound).configure::<Rules>().is_ok(), "{sound}");
    }
}

#[test]
fn a_rule_needs_its_own_id_and_a_message() {
    let error =
        |rules: &str| Host::new().settings(&format!(r#"{{"rule": [{rules}]}}"#)).configure::<Rules>().unwrap_err();
    let good = r#"{"id": "a", "message": "No.", "tool": "x"}"#;
    assert!(error(&format!(r#"{good}, {{"tool": "x"}}"#)).starts_with("rule 2: it needs an `id`"));
    assert!(error(r#"{"id": "a", "tool": "x"}"#).starts_with("rule `a`: it needs a `message`"));
    assert_eq!(error(&format!("{good}, {good}")), "rule `a`: an earlier rule has the same `id`");
}

#[test]
fn triggers_are_as_narrow_as_the_rule() {
    for (keys, triggers) in [
        (
            r#""command": ["npm", "git commit", "git push"]"#,
            vec![Trigger::Word("npm".into()), Trigger::Word("git".into())],
        ),
        (r#""command": "py*""#, vec![Trigger::Kind(Kind::Shell), Trigger::Kind(Kind::Mcp)]),
        (r#""path": "a", "effect": "read""#, vec![Trigger::Action(Action::Read)]),
        (r#""adds": "a""#, Action::CHANGES.map(Trigger::Action).to_vec()),
        (r#""tool": "mcp__db__*""#, vec![Trigger::Kind(Kind::Mcp)]),
        (r#""agent": "Explore""#, vec![Trigger::Subagent]),
        (r#""agent": "!Explore""#, vec![Trigger::BeforeCall]),
    ] {
        assert_eq!(host(keys).configure::<Rules>().unwrap().triggers, triggers, "{keys}");
    }
}

#[test]
fn without_a_readable_history_a_precedent_cannot_be_judged() {
    let mut host = host(r#""command": "git commit", "requires": "make test""#);
    let commit = testing::shell(&["git commit"]);
    assert_eq!(host.judge::<Rules>(&commit).level(), Some(Level::Deny));
    host.history_problem = Some(Problem::new(ProblemKind::Unreadable, "the transcript is damaged"));
    let unjudged = Some("rule `r`: the transcript is damaged".into());
    assert_eq!(host.judge::<Rules>(&commit), Judgement { findings: Vec::new(), unjudged });
    assert_eq!(host.judge::<Rules>(&testing::shell(&["git status"])), Judgement::default());
}

#[test]
fn text_is_counted_as_whole_words_with_free_spacing() {
    for (patterns, text, expected) in [
        ("any", "any many anyé any_1 (any)", 2),
        (": any", "a:any, b :\r\n any, c: anything", 2),
        ("as any", "as  any asany has any", 1),
        (".unwrap()", "a.unwrap() b\n  .unwrap( ) c.unwrap_or()", 2),
        ("assert*", "assert assertEqual reassert", 2),
        ("*Error", "KeyError Errors Error", 2),
        ("it(*only*)", "it(a, only, b)\nit(\nonly)", 1),
        ("\\!important", "a ! important; important", 1),
        ("SELECT \\*", "SELECT *, SELECT a", 1),
        ("any|!.any", "Promise.any(x as any)", 1),
        ("a*a*a*a*a*a*b", &"a".repeat(3_000), 0),
    ] {
        let mut parsed = Patterns::default();
        patterns.split('|').for_each(|pattern| parsed.add(pattern));
        assert_eq!(text::count(&parsed, text.as_bytes()), expected, "{patterns}");
    }
}

#[test]
fn comments_and_strings_are_not_code() {
    for (name, text, expected) in [
        ("a.ts", "a // b\nc /* d\n */ 'e' \"f\\\"\" `g\n` h", "a  \nc   ' \" ` h"),
        ("a.tsx", "<p>don't</p>\nb", "<p>don't</p>\nb"),
        ("a.py", "a // b # c\n'''d\n''' e", "a // b  \n' e"),
        ("a.rs", "f<'a>(b: &'a c, '\"', d)", "f<'a>(b: &'a c, ', d)"),
        ("a.sql", "a -- b", "a  "),
    ] {
        assert_eq!(code::without_comments_and_strings(name, text.as_bytes()), expected.as_bytes(), "{name}");
    }
}

#[test]
fn every_key_of_the_schema_is_read_and_documented() {
    let schema: Value = hookrein_sdk::serde_json::from_str(&testing::schema::<Rules>()).unwrap();
    let keys = schema["properties"]["rule"]["items"]["properties"].as_object().unwrap();
    assert_eq!(keys.len(), keys::names().split(' ').count());
    for key in keys.keys() {
        let error = host(&format!(r#""{key}": 1"#)).configure::<Rules>().unwrap_err();
        assert!(error.contains(&format!("`{key}` must be")), "{error}");
        assert!(include_str!("../../../docs/policies/rules.md").contains(&format!("`{key}`")), "{key}");
    }
}
