//! The trait, and the steps that the component and the harness both run.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use crate::{
    Action, Call, CallResult, Cause, Explanation, Judgement, Kind, ProblemKind, Result, Rule, Turn, Via, settings,
};

/// A pure function of the call, its settings, the session's history and the project's files.
pub trait Policy {
    /// Read from the config's `settings` table; `()` if there are none. An unknown key is an error at any depth,
    /// without `deny_unknown_fields` (except inside a `flatten` field or an enum with data).
    type Settings: DeserializeOwned;

    /// Lower-case letters, digits and dashes.
    const NAME: &str;

    /// Every rule that it may report.
    const RULES: &[Rule];

    /// A longer account of each rule that has one. [`rules!`](crate::rules) sets this and `RULES` together.
    const EXPLANATIONS: &[(Rule, Explanation)] = &[];

    /// The rules whose asks the host must put to the person each time. It remembers the approval of any other.
    const ALWAYS_ASKS: &[Rule] = &[];

    /// It sees only the calls that match one of these, or all if there is none. A call it never sees costs nothing.
    const TRIGGERS: &[Trigger] = &[];

    /// What it reads beyond the call.
    const NEEDS: &[Need] = &[];

    /// A sentence for each top-level setting, shown by `hookrein inspect`.
    const SETTINGS_HELP: &[(&str, &str)] = &[];

    /// A JSON Schema of the settings, made from their type. Override it if they hold raw JSON values.
    fn settings_schema() -> String {
        settings::schema::<Self::Settings>(Self::SETTINGS_HELP)
    }

    /// Runs when the config is loaded. Override it to check settings, or to make rules and triggers from them. The
    /// error is shown to the person.
    fn configure(_settings: &Self::Settings) -> Result<Configuration, String> {
        Ok(Configuration::of::<Self>())
    }

    /// Judges one call. An error is reported as "could not judge", and the findings so far still count. The problem
    /// `Unavailable` only ends the evaluation, since a recording without files is no fault.
    fn evaluate(call: &Call, settings: &Self::Settings, judgement: &mut Judgement) -> Result;

    /// Remarks on a call that has run. It needs [`Trigger::AfterCall`]. Every finding is context for the agent.
    fn after_call(
        _call: &Call,
        _result: &CallResult,
        _settings: &Self::Settings,
        _judgement: &mut Judgement,
    ) -> Result {
        Ok(())
    }

    /// Judges the agent's work as it is about to hand back. It needs [`Trigger::EndOfTurn`]. A deny sends the agent back,
    /// once in a turn for each rule and target. Any other finding, and a repeated deny, is a notice to the person.
    fn end_of_turn(_turn: &Turn, _settings: &Self::Settings, _judgement: &mut Judgement) -> Result {
        Ok(())
    }
}

/// What a policy does with one set of settings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Configuration {
    pub rules: Vec<Rule>,
    pub triggers: Vec<Trigger>,
}

impl Configuration {
    /// The policy's `RULES` and `TRIGGERS`.
    pub fn of<P: Policy + ?Sized>() -> Self {
        Self { rules: P::RULES.to_vec(), triggers: P::TRIGGERS.to_vec() }
    }
}

/// A sort of call that a policy wants to see.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Trigger {
    Kind(Kind),
    /// A call with such an effect.
    Action(Action),
    /// A shell line that runs this program.
    Program(Cow<'static, str>),
    /// Any call by a subagent.
    Subagent,
    /// Any call for which one of [`files::roots`](crate::files::roots) holds this relative path. It needs [`Need::Files`].
    File(Cow<'static, str>),
    /// A call with an effect that has this attribute and value.
    Attribute(&'static str, &'static str),
    /// A call with an effect whose resolved target starts so.
    Target(&'static str),
    /// A shell line in which a word or a wrapper, without its folder, starts so.
    Word(Cow<'static, str>),
    /// A call with an effect whose target or one of whose attributes holds this text, ignoring ASCII case.
    Text(&'static str),
    /// A call with an effect on a path that is not known, or lies in or above one of
    /// [`details::guarded_paths`](crate::details::guarded_paths).
    Guarded,
    /// A call that matches each of these.
    All(&'static [Trigger]),
    /// Every proposed call. A trigger that names none of the two events below is for proposed calls too.
    BeforeCall,
    /// Every call that has run. Put it in [`Trigger::All`] to choose some.
    AfterCall,
    /// The end of each turn.
    EndOfTurn,
    /// With [`Trigger::AfterCall`]: a file that really changed has this in its path, ignoring ASCII case; or the changes
    /// are not known.
    Changed(&'static str),
}

impl Trigger {
    /// A shell line that runs this program.
    pub const fn program(name: &'static str) -> Self {
        Self::Program(Cow::Borrowed(name))
    }

    /// A call with an effect that is opaque for this cause.
    pub const fn cause(cause: Cause) -> Self {
        Self::Attribute("cause", cause.as_str())
    }

    /// A call that stages, commits, pushes or publishes.
    pub const fn via(via: Via) -> Self {
        Self::Attribute("via", via.as_str())
    }
}

/// An import that must be asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Need {
    /// The [`history`](crate::history) module.
    History,
    /// The [`files`](crate::files), [`git`](crate::git) and [`undo`](crate::undo) modules.
    Files,
}

pub fn configure<P: Policy>(json: &str) -> Result<Configuration, String> {
    P::configure(&settings::check(json)?)
}

pub fn judge<P: Policy>(json: &str, export: impl FnOnce(&P::Settings, &mut Judgement) -> Result) -> Judgement {
    let mut judgement = Judgement::default();
    match settings::parse(json).map(|settings| export(&settings, &mut judgement)) {
        Ok(Err(problem)) if problem.kind != ProblemKind::Unavailable => judgement.cannot_judge(problem.message),
        Ok(_) => {}
        Err(reason) => judgement.cannot_judge(reason),
    }
    judgement
}
