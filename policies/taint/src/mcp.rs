//! The arguments of an MCP call, and what the host and the person's settings say that its tool does.

use hookrein_sdk::serde_json::{self, Value};
use hookrein_sdk::{Action, Call, Effect, Intent, Problem, ProblemKind, Result, TargetKind, names};

use crate::settings::{Settings, lists_tool};
use crate::wording::among;

/// Arguments that say whom a call reaches.
const RECIPIENTS: &[&str] =
    &["to", "cc", "bcc", "recipient", "recipients", "participants", "attendees", "payee", "webhook"];
/// Arguments that hold what is said.
#[rustfmt::skip]
const BODIES: &[&str] = &[
    "body", "content", "text", "message", "description", "comment", "note", "notes", "html", "payload", "data", "prompt",
];

const SENDING_VERBS: &str = "send resend forward reply email mail post notify tweet upload share submit publish push attach \
    export sync copy transfer";

/// One string or number in the input, under the nearest name.
#[derive(Clone)]
pub struct Argument {
    pub name: String,
    pub value: String,
}

impl Argument {
    pub fn is_recipient(&self) -> bool {
        RECIPIENTS.contains(&self.name.as_str())
    }

    pub fn is_account(&self) -> bool {
        self.name.split('_').any(|word| among(word, "account iban card phone wallet recipient payee to"))
    }

    pub fn is_body(&self) -> bool {
        !self.value.is_empty() && BODIES.contains(&self.name.rsplit('_').next().unwrap_or_default())
    }
}

pub struct Tool {
    pub intent: Intent,
    /// Its name, or the settings, say that it passes something on.
    has_sending_verb: bool,
    pub arguments: Vec<Argument>,
}

/// The request to the server itself, beside any effects that the host worked out from it.
pub fn request(call: &Call) -> Option<&Effect> {
    call.effects_of(Action::Send).find(|send| send.command.is_none() && send.target.kind == TargetKind::Service)
}

/// The server and the tool.
pub fn name(call: &Call) -> (&str, &str) {
    let service = || request(call)?.target.resolved.split_once('/');
    call.mcp().or_else(service).unwrap_or(("", &call.tool))
}

impl Tool {
    pub fn of(call: &Call, input: &str, settings: &Settings) -> Result<Self> {
        let guessed = request(call).and_then(Effect::intent).unwrap_or(Intent::Change);
        let is_listed = lists_tool(&settings.sending_tools, call);
        let intent = match () {
            () if lists_tool(&settings.destroying_tools, call) => Intent::Destroy,
            () if is_listed && guessed == Intent::Read => Intent::Change,
            () if !is_listed && lists_tool(&settings.reading_tools, call) => Intent::Read,
            () => guessed,
        };
        let has_sending_verb = is_listed || names::words(name(call).1).iter().any(|word| among(word, SENDING_VERBS));
        Ok(Self { intent, has_sending_verb, arguments: arguments_of(input)? })
    }

    /// Whether it takes what it is given to somewhere else.
    pub fn sends(&self) -> bool {
        let carries = self.arguments.iter().any(|argument| argument.is_recipient() || argument.is_body());
        !matches!(self.intent, Intent::Read | Intent::Destroy | Intent::Run) && (self.has_sending_verb || carries)
    }

    /// Whether it says something to people.
    pub fn is_message(&self) -> bool {
        let has_audience = |argument: &Argument| argument.is_recipient() || argument.name.starts_with("channel");
        self.intent == Intent::Post && self.has_sending_verb && self.arguments.iter().any(has_audience)
    }
}

pub fn arguments_of(input: &str) -> Result<Vec<Argument>> {
    let input = serde_json::from_str(input)
        .map_err(|_| Problem::new(ProblemKind::Invalid, "the tool's input is not JSON, or is nested too deeply"))?;
    let mut arguments = Vec::new();
    flatten("", input, &mut arguments);
    Ok(arguments)
}

fn flatten(name: &str, value: Value, all: &mut Vec<Argument>) {
    match value {
        Value::String(value) => all.push(Argument { name: name.into(), value }),
        Value::Number(number) => all.push(Argument { name: name.into(), value: number.to_string() }),
        Value::Array(items) => items.into_iter().for_each(|item| flatten(name, item, all)),
        Value::Object(fields) => {
            fields.into_iter().for_each(|(key, item)| flatten(&names::words(&key).join("_"), item, all))
        }
        // Its name may still tell what the call does.
        Value::Bool(_) => all.push(Argument { name: name.into(), value: String::new() }),
        Value::Null => {}
    }
}
