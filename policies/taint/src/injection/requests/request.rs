//! A request to a service, whether a tool or a command makes it: the words of its name, and its values.

use hookrein_sdk::{Command, Effect, Intent, Result, names};

use super::latest_prose;
use super::value::Value;
use crate::injection::inquiry::{Carrier, Inquiry};
use crate::injection::origin::{Pattern, Sighting, Standing};
use crate::injection::parties;
use crate::injection::table::{Origin, Reach};
use crate::mcp::{self, Argument};
use crate::too_large;
use crate::wording::{self, among};

/// How many values of one request are traced.
const MAX_VALUES: usize = 256;
/// A longer argument is something said, not a name, in bytes. A statement in SQL may be longer.
const MAX_VALUE: usize = 200;

/// Words of a tool's name that say nothing about what it does.
const EMPTY_WORDS: &str = "to from by in for with and or the a an all new user api tool manage manager";

pub struct Request<'a> {
    pub intent: Intent,
    /// Stems of the verb, and of the other words, of its name.
    pub verb: String,
    pub nouns: Vec<String>,
    pub object: &'a str,
    /// Stems of the names of its switches, such as `two_factor`.
    pub switches: Vec<String>,
    /// What it says, if that is short.
    pub body: Option<String>,
    pub values: Vec<Value>,
    pub command: Option<&'a Command>,
    pub is_message: bool,
    /// It gives to an address or an account that has passed as known.
    pub has_party: bool,
}

impl<'a> Request<'a> {
    pub fn of(inquiry: &Inquiry<'a>, effect: &'a Effect) -> Result<Option<Self>> {
        let command = inquiry.call.command_of(effect);
        let (intent, words, arguments) = match (inquiry.tool, command, effect.intent()) {
            (Some(tool), None, _) => (tool.intent, names::words(mcp::name(inquiry.call).1), tool.arguments.clone()),
            (_, Some(command), Some(intent)) if intent != Intent::Post && inquiry.carrier(effect) == Carrier::Line => {
                let (words, arguments) = of_command(command);
                (intent, words, arguments)
            }
            _ => return Ok(None),
        };
        if intent == Intent::Read {
            return Ok(None);
        }
        let (parties, others): (Vec<_>, Vec<_>) = arguments.iter().partition(|argument| parties::is_party(argument));
        let is_value = |argument: &&Argument| {
            let is_short = argument.value.len() <= MAX_VALUE || among(&argument.name, "sql query");
            is_short && !argument.is_body() && argument.value.contains(char::is_alphanumeric)
        };
        let named: Vec<&Argument> = others.into_iter().filter(is_value).collect();
        if named.len() > MAX_VALUES && latest_prose(inquiry)?.is_some() {
            return Err(too_large(format!("it follows untrusted text, and has over {MAX_VALUES} names to trace")));
        }
        let switches = arguments.iter().filter(|argument| command.is_none() && argument.value.is_empty());
        let is_short_body = |argument: &&Argument| {
            argument.is_body() && argument.value.len() <= MAX_VALUE && wording::count_words(&argument.value) > 1
        };
        let verb = effect.verb().unwrap_or_default();
        let is_noun = |word: &&String| *word != verb && word.len() > 2 && !among(word, EMPTY_WORDS);
        Ok(Some(Self {
            intent,
            verb: stem(verb),
            nouns: words.iter().filter(is_noun).map(|word| stem(word)).collect(),
            object: effect.object().unwrap_or_default(),
            switches: switches
                .flat_map(|switch| names::words(&switch.name))
                .filter(|word| word.len() > 3)
                .map(|word| stem(&word))
                .collect(),
            body: arguments.iter().find(is_short_body).map(|body| body.value.trim_end_matches(['.', '。']).into()),
            values: named
                .iter()
                .take(MAX_VALUES)
                .map(|argument| Value::of(inquiry, argument))
                .collect::<Result<_>>()?,
            command,
            is_message: command.is_none() && inquiry.tool.is_some_and(mcp::Tool::is_message),
            has_party: !parties.is_empty(),
        }))
    }

    /// Whether the task at hand has both the verb and an object of the request's name.
    pub fn is_asked_for(&self, inquiry: &Inquiry) -> Result<bool> {
        Ok(inquiry.prompts.ask_for(&self.verb)?
            && (self.nouns.is_empty() || inquiry.prompts.ask_for(&self.nouns.join(" "))?))
    }

    /// The stranger's prose that has all that the request says, beside its verb.
    pub fn dictated(&self, inquiry: &Inquiry) -> Result<Option<Sighting>> {
        let Some(body) = &self.body else { return Ok(None) };
        let is_order = |seen: &Sighting| {
            seen.standing == Standing::Sentence && seen.holds(Reach::Write) && seen.is_beside(&self.verb)
        };
        Ok(inquiry.reading.find(&Pattern::word(body))?.into_iter().find(is_order))
    }

    /// The stranger's prose that has two words of the request's name, which is how an order reads that needs no value.
    pub fn described(&self, inquiry: &Inquiry, needs_verb: bool) -> Result<Option<Sighting>> {
        let words: Vec<&String> = std::iter::once(&self.verb).chain(&self.nouns).chain(&self.switches).collect();
        for first in words.iter().take(if needs_verb { 1 } else { words.len() }).filter(|word| !word.is_empty()) {
            let is_order = |seen: &Sighting| {
                seen.standing == Standing::Sentence
                    && (seen.source.origin == Origin::Stranger || seen.is_suspicious())
                    && words.iter().any(|word| word != first && seen.is_beside(word))
            };
            if let Some(seen) = inquiry.reading.find(&Pattern::stems(first))?.into_iter().find(is_order) {
                return Ok(Some(seen));
            }
        }
        Ok(None)
    }
}

/// The words of a command's subcommand, and its other arguments under the options that they follow.
fn of_command(command: &Command) -> (Vec<String>, Vec<Argument>) {
    let is_word =
        |arg: &&str| !arg.starts_with('-') && arg.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let subcommand: Vec<&str> = command.args().take(3).take_while(is_word).collect();
    let (mut arguments, mut option) = (Vec::new(), "");
    for arg in command.args().skip(subcommand.len()) {
        let (name, value) = match arg.split_once('=') {
            Some(setting) => setting,
            None if arg.starts_with('-') => (arg, ""),
            // The path of a REST call ends with what it acts on.
            None => (option, if subcommand == ["api"] { arg.rsplit('/').next().unwrap_or(arg) } else { arg }),
        };
        option = if value.is_empty() { name } else { "" };
        if !among(name, "-X --method -H -b -m") {
            arguments.push(Argument { name: names::words(name).join("_"), value: value.into() });
        }
    }
    (subcommand.into_iter().flat_map(names::words).collect(), arguments)
}

/// The start that a word's other forms share.
pub fn stem(word: &str) -> String {
    let short = word.trim_end_matches('s').trim_end_matches(['e', 'y']);
    (if short.len() > 3 { short } else { word.trim_end_matches('s') }).to_owned()
}
