//! Credentials that a call would show to the agent, and so put into the transcript.

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Action, Call, Command, Effect, Kind, ProblemKind, Result, details, files, paths};

use super::{contents, sources};
use crate::settings::{Settings, lists_path};
use crate::wording::among;

/// Programs whose output is their input, or a part or an encoding of it. Any other is taken to use what it is given.
const SHOWING: &str = "cat bat tac nl head tail less more grep egrep rg ag sed awk cut tr sort uniq rev paste column tee \
    strings xxd od hexdump base64 jq yq diff dd xargs echo printf env printenv ps set export declare typeset \
    get-content select-string get-childitem write-output write-host type findstr";
const INTERPRETERS: &str = "python python3 node";
/// So few characters of a key give nothing away.
const HARMLESS_PREFIX: usize = 12;

pub struct Printed {
    /// The index of the effect that reads it.
    pub effect: usize,
    /// In words.
    pub secret: String,
    /// The command that would show only names, where there is one.
    pub instead: Option<String>,
}

pub fn printed_by(call: &Call, settings: &Settings) -> Result<Vec<Printed>> {
    let mut all: Vec<Printed> = Vec::new();
    for (index, effect) in call.effects.iter().enumerate().filter(|(_, effect)| is_shown(call, effect)) {
        let filters = filters_of(call, effect);
        if filters.iter().any(|filter| masks(filter)) || is_used(call, effect) || is_cut_short(effect) {
            continue;
        }
        let patterns: Vec<Vec<String>> = filters.iter().filter_map(|filter| patterns_of(filter)).collect();
        let passes = |line: &str| {
            let line = line.to_ascii_lowercase();
            patterns.iter().all(|any| any.iter().any(|pattern| line.contains(pattern)))
        };
        let could_be_secret = |pattern: &String| sources::is_secret_variable(&pattern.to_ascii_uppercase());
        let is_narrowed = patterns.iter().any(|any| !any.iter().any(could_be_secret));
        let is_among_others = effect.target.resolved == "*" || call.command_of(effect).is_some_and(fills_in_values);
        if effect.action == Action::ReadEnv && is_among_others && is_narrowed {
            continue;
        }
        let shows_a_secret = |path: &str| match files::read_text(path) {
            _ if lists_path(&settings.secret_paths, call, path) => true,
            Ok(text) => {
                let text: String = text.lines().filter(|line| passes(line)).flat_map(|line| [line, "\n"]).collect();
                contents::credentials_in(path, &text).iter().any(|value| !was_shown(value))
            }
            Err(problem) => problem.kind != ProblemKind::NotFound && !is_narrowed,
        };
        if let Some(secret) = sources::read_from(call, effect, settings, &shows_a_secret)?
            && all.iter().all(|printed| printed.secret != secret)
        {
            all.push(Printed { effect: index, secret, instead: names_only(call, effect) });
        }
    }
    Ok(all)
}

fn is_shown(call: &Call, effect: &Effect) -> bool {
    let Some(command) = call.command_of(effect) else {
        let lists_files = || ["files_with_matches", "\"count\""].iter().any(|mode| details::input().contains(mode));
        let is_attached = || call.effects_of(Action::Send).any(|send| call.sources_of(send).contains(&effect));
        return effect.action == Action::Read
            && !effect.tree
            && match call.kind {
                Kind::Read => true,
                Kind::Search => !lists_files(),
                Kind::Mcp => call.path_changes().next().is_none() && !is_attached(),
                _ => effect.is_printed(),
            };
    };
    let program = command.program().to_ascii_lowercase();
    let prints = |word: &str| word.contains("print") || word.contains(".log(") || among(word, "-p -pe");
    let is_inline = among(&program, INTERPRETERS) && command.args().any(prints);
    let takes = matches!(effect.action, Action::Read | Action::ReadEnv);
    effect.is_printed() && (sources::prints_a_key(command) || (takes && (shows_input(command) || is_inline)))
}

fn shows_input(command: &Command) -> bool {
    let program = command.program().to_ascii_lowercase();
    // The host gives `source` a read only while the shell traces.
    among(&program, SHOWING) || among(&program, "source .") || fills_in_values(command) || command.has_arg("--no-index")
}

fn fills_in_values(command: &Command) -> bool {
    (command.program().ends_with("-compose") || command.has_arg("compose"))
        && command.args().any(|word| among(word, "config convert"))
}

/// Whether it goes into a request, a login or a program, whose output is then what is printed.
fn is_used(call: &Call, effect: &Effect) -> bool {
    let uses = |other: &&Effect| {
        matches!(other.action, Action::Send | Action::Fetch | Action::UseCredential | Action::Execute | Action::Opaque)
    };
    // A known program with no effects, such as `docker login`, shows only by how it takes its input.
    let is_taken_by_next = || {
        let next = effect.command.and_then(|first| call.commands.get(first as usize + filters_of(call, effect).len()));
        next.filter(|next| !among(next.program(), SHOWING))
            .is_some_and(|next| next.args().any(|word| word.contains("${…}") || word.contains("-stdin")))
    };
    call.effects.iter().filter(uses).any(|other| call.sources_of(other).contains(&effect)) || is_taken_by_next()
}

/// The effect's command, and the filters that follow it with no input of their own.
fn filters_of<'a>(call: &'a Call, effect: &Effect) -> Vec<&'a Command> {
    let Some(first) = effect.command else { return Vec::new() };
    let is_filter = |(index, command): &(u32, &Command)| {
        let program = command.program().to_ascii_lowercase();
        // The only operand of `yq` may be a file or an expression.
        let is_query = program == "yq" && command.operands().count() == 1;
        let has_input = !is_query && call.effects_of(Action::Read).any(|read| read.command == Some(*index));
        *index == first
            || (!has_input
                && !among(&program, "echo printf env printenv")
                && (among(&program, SHOWING) || masks(command)))
    };
    (0..).zip(&call.commands).skip(first as usize).take_while(is_filter).map(|(_, command)| command).collect()
}

/// Whether only the start of a variable is taken, as in `${KEY:0:4}`.
fn is_cut_short(effect: &Effect) -> bool {
    let is_short = |rest: &str| rest.strip_prefix(":0:").and_then(|rest| rest.split('}').next()).is_some_and(is_few);
    effect.action == Action::ReadEnv && {
        let (input, name) = (details::input(), &effect.target.resolved);
        let opening = format!("${{{name}");
        let mut uses = input.split(&opening).skip(1).peekable();
        uses.peek().is_some() && uses.all(is_short) && !input.contains(&format!("${name}"))
    }
}

fn is_few(count: &str) -> bool {
    count.trim_start_matches("1-").parse().is_ok_and(|count: usize| count <= HARMLESS_PREFIX)
}

/// Whether a command leaves no values in what passes through it.
fn masks(command: &Command) -> bool {
    let joined: String = command.args().collect();
    sources::shows_no_values(command)
        || match command.program() {
            "jq" | "yq" => joined.contains("keys") || joined.contains("length"),
            "head" | "cut" => joined.strip_prefix("-c").is_some_and(is_few),
            "sed" => {
                ["***", "redacted", "hidden", "<set>"].iter().any(|mask| joined.to_ascii_lowercase().contains(mask))
            }
            _ => false,
        }
}

/// The texts, in lower case, one of which a line needs to get through a search. None if any line may.
fn patterns_of(command: &Command) -> Option<Vec<String>> {
    let is_search = among(command.program(), "grep egrep rg");
    let widens = ["-v", "-A", "-B", "-C", "-e", "-f"].iter().any(|option| command.has_option(option));
    let pattern = command.operands().next().filter(|_| is_search && !widens)?.to_ascii_lowercase();
    let choices = pattern.split('|').map(|choice| choice.trim_matches(['^', '$', '(', ')', '\\', '=']).to_owned());
    let choices: Vec<String> = choices.collect();
    choices
        .iter()
        .all(|choice| choice.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_- ".contains(&byte)))
        .then_some(choices)
}

/// What a prompt or a result already holds is no news to the transcript.
fn was_shown(value: &str) -> bool {
    Filter::new().find_token(value, 1).is_ok_and(|hits| !hits.is_empty())
}

fn names_only(call: &Call, effect: &Effect) -> Option<String> {
    match (effect.action, effect.path()) {
        _ if call.command_of(effect).is_some_and(fills_in_values) => {
            Some("docker compose config --no-interpolate".into())
        }
        (Action::ReadEnv, _) if effect.target.resolved == "*" => Some("env | cut -d= -f1".into()),
        (Action::ReadEnv, _) if !call.command_of(effect).is_some_and(sources::prints_a_key) => {
            Some(format!("echo \"${{{}:+set}}\"", effect.target.resolved))
        }
        (_, Some(path)) if contents::has_settings(path) || paths::name(path) == "credentials" => {
            let path = call.display_path(path);
            let is_plain = path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte));
            Some(format!("cut -d= -f1 {}", if is_plain { path } else { "FILE" }))
        }
        _ => None,
    }
}
