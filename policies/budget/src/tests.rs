use hookrein_sdk::history::PastFinding;
use hookrein_sdk::testing::{self, Host};
use hookrein_sdk::{Level, Outcome, Problem, ProblemKind};

use super::*;

fn subagent(attribute: &str, used: &str) -> Host {
    Host::new().attribute("agent", "a1").attribute(attribute, used)
}

fn rules(host: &Host) -> Vec<String> {
    host.judge::<Budget>(&testing::read("a.rs")).findings.into_iter().map(|finding| finding.rule).collect()
}

#[test]
fn each_default_warns_at_its_threshold_and_never_stops() {
    for (attribute, below, at) in
        [("context-tokens", "149999", "150000"), ("calls", "199", "200"), ("spawns", "9", "10")]
    {
        assert!(rules(&subagent(attribute, below)).is_empty());
        assert_eq!(rules(&subagent(attribute, at)), ["wrap-up"]);
        assert_eq!(rules(&subagent(attribute, "99999999")), ["wrap-up"]);
    }
}

#[test]
fn the_main_agent_has_a_budget_only_on_request() {
    let main = Host::new().attribute("calls", "500");
    assert!(rules(&main).is_empty());
    assert_eq!(rules(&main.settings(r#"{"agents": "all"}"#)), ["wrap-up"]);
}

#[test]
fn each_agent_is_told_once() {
    let mut host = subagent("calls", "300").ran(testing::read("a.rs"), Outcome::Ok, "");
    let (policy, rule, target) = ("budget".into(), "wrap-up".into(), "calls of a1".into());
    host.history[0].findings.push(PastFinding { policy, rule, level: Level::Context, target });
    host.history[0].event.agent = "a1".into();
    assert!(rules(&host).is_empty());
    assert_eq!(rules(&host.attribute("agent", "a2")), ["wrap-up"]);
}

#[test]
fn a_stop_that_is_set_alone_is_announced() {
    let at = |used| rules(&subagent("calls", used).settings(r#"{"stop": {"calls": 50}}"#)).concat();
    assert_eq!(["39", "40", "49", "50"].map(at), ["", "wrap-up", "wrap-up", "spent"]);
}

#[test]
fn zero_switches_a_warning_off() {
    assert!(rules(&subagent("calls", "900").settings(r#"{"warn": {"calls": 0}}"#)).is_empty());
}

#[test]
fn a_warning_at_or_after_the_stop_is_refused() {
    let host = Host::new().settings(r#"{"warn": {"context_tokens": 9}, "stop": {"context_tokens": 9}}"#);
    let error = host.configure::<Budget>().unwrap_err();
    assert_eq!(error, "`warn.context_tokens` (9) must be less than `stop.context_tokens` (9)");
}

#[test]
fn a_stop_cannot_be_judged_without_the_history() {
    let mut host = subagent("calls", "0").settings(r#"{"stop": {"calls": 50}}"#);
    host.history_problem = Some(Problem::new(ProblemKind::Unreadable, "damaged"));
    assert_eq!(host.judge::<Budget>(&testing::read("a.rs")).unjudged.as_deref(), Some("damaged"));
}
