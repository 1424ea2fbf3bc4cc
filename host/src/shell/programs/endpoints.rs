//! What an HTTP request destroys or exposes, by its method, its path and its body.

use super::cloud::PASSING;
use crate::base::names;
use crate::model::{Action, TargetKind, attribute};
use crate::shell::resource::{Connection, Location, Operation};
use crate::shell::state::recorder::named;
use crate::shell::table::Run;
use crate::shell::value::{Value, among};

const DESTROYING: &str = "delete destroy drop purge terminate wipe truncate teardown";
/// What an API deletes in the course of ordinary work, besides [`PASSING`].
const PASSING_PATHS: &str = "sessions tokens logout comments reactions assignees requested_reviewers subscription cache caches \
    starred lock scroll";

/// Records the resources that a request to `url` destroys or exposes. `method` is in upper case.
pub fn judge(run: &mut Run, method: &str, url: &str, body: &Value) {
    let url = run.resolve(url);
    let address =
        url.split_once("://").map_or(url.as_str(), |(_, rest)| rest).split(['?', '#']).next().unwrap_or_default();
    let (authority, path) = address.split_once('/').unwrap_or((address, ""));
    let mut connection = Connection::default();
    connection.set_address(authority.rsplit('@').next().unwrap_or_default());
    let location = run.connect(&connection);
    let is_github = connection.host.as_deref() == Some("api.github.com");
    if !(is_github && judge_repository(run, "github", method, path, &body.text)) {
        judge_path(run, &location, method, path, body);
    }
}

/// The same for a path of an API at `location`.
pub fn judge_path(run: &mut Run, location: &Location, method: &str, path: &str, body: &Value) {
    let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let is_passing =
        segments.iter().rev().take(2).any(|segment| among(segment, PASSING_PATHS) || among(segment, "label labels"));
    let names_deletion = method == "POST"
        && segments.last().is_some_and(|last| {
            let action = last.rsplit(':').next().unwrap_or_default();
            among(action, DESTROYING) || action == "_delete_by_query" || super::unlisted::destroys_data(last)
        });
    if (method == "DELETE" || names_deletion) && !is_passing {
        run.affect(Action::Delete, location, "endpoint", &format!("/{}", segments.join("/")));
    } else if body.text.contains("mutation") || body.text.contains("\0${#file") {
        let is_graphql = path.contains("graphql") || path.contains("gql");
        let text = if is_graphql { run.shell.load(body).text } else { body.text.clone() };
        for mutation in mutations(&text).into_iter().filter(|mutation| destroys(&mutation.field)) {
            run.affect(Action::Delete, location, "endpoint", &mutation.call);
        }
    }
}

/// Requests to GitHub's API that have a command of their own. False for any other.
pub fn judge_repository(run: &mut Run, service: &str, method: &str, path: &str, body: &str) -> bool {
    let fields = body.replace(['"', ' '], "").replace(':', "=");
    match (method, path.trim_matches('/').split('/').collect::<Vec<_>>().as_slice()) {
        ("DELETE", ["repos", owner, name]) => run.destroy("repository", &format!("{owner}/{name}")),
        ("DELETE", ["repos", _, _, "git", "refs", "heads", branch @ ..]) => {
            run.add(named(Action::Delete, TargetKind::Ref, &branch.join("/")).with(attribute::REMOTE, service));
        }
        ("PATCH", ["repos", _, _, "git", "refs", "heads", branch @ ..]) if fields.contains("force=true") => {
            let effect = named(Action::Modify, TargetKind::Ref, &branch.join("/")).with(attribute::REMOTE, service);
            run.add(effect.with(attribute::FORCE, "true"));
        }
        ("PATCH", ["repos", owner, name]) => {
            let to = [
                ("private=false", "public"),
                ("private=true", "private"),
                ("visibility=public", "public"),
                ("visibility=", "private"),
            ];
            if let Some((_, to)) = to.iter().find(|(field, _)| fields.contains(field)) {
                set_visibility(run, &format!("{owner}/{name}"), to);
            }
            return false;
        }
        _ => return false,
    }
    true
}

pub fn set_visibility(run: &mut Run, repository: &str, to: &str) {
    run.operate(Operation::SetVisibility, &Location::elsewhere(), "repository", repository, &[(attribute::TO, to)]);
}

/// A field that a GraphQL mutation selects at its top level.
struct Mutation {
    field: String,
    /// The field with the start of its arguments, which say what it acts on.
    call: String,
}

/// The text is a query, or JSON that holds one.
fn mutations(text: &str) -> Vec<Mutation> {
    let text = text.replace("\\n", " ").replace("\\t", " ").replace('\\', "");
    let starts_query = |(at, _): &(usize, &str)| {
        let before = text.get(..*at).unwrap_or_default().trim_end_matches(' ');
        before.is_empty() || before.ends_with(['"', '\'', '=', '\n', '}', '`'])
    };
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let (mut found, mut read_to) = (Vec::new(), 0);
    for (start, keyword) in text.match_indices("mutation").filter(starts_query) {
        let mut rest = text.get(start + keyword.len()..).filter(|_| start >= read_to).unwrap_or_default();
        let (mut braces, mut parentheses) = (0_usize, 0_usize);
        while let Some(first) = rest.chars().next() {
            let length =
                if is_in_name(first) { rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
            let (token, after) = rest.split_at(length);
            match first {
                '(' => parentheses += 1,
                ')' => parentheses = parentheses.saturating_sub(1),
                _ if parentheses > 0 => {}
                '{' => braces += 1,
                '}' if braces > 1 => braces -= 1,
                '}' | '"' => break,
                // A name before a colon is an alias.
                _ if braces == 1 && is_in_name(first) && !after.trim_start().starts_with(':') => {
                    let arguments = after
                        .trim_start()
                        .strip_prefix('(')
                        .map(|inside| inside.chars().take_while(|c| *c != ')').take(80));
                    let arguments: String = arguments.into_iter().flatten().filter(|c| *c != '"').collect();
                    let call =
                        if arguments.is_empty() { token.into() } else { format!("{token}({})", arguments.trim()) };
                    found.push(Mutation { field: token.into(), call });
                }
                _ => {}
            }
            rest = after;
            read_to = text.len() - rest.len();
        }
    }
    found
}

/// Whether a field such as `volumeDelete` or `delete_users` destroys something that lasts.
fn destroys(field: &str) -> bool {
    let words = names::words(field);
    let is_passing = |word: &String| among(word, PASSING) || among(word, "reaction comment cache draft");
    let other_verb = words.first().is_some_and(|first| among(first, "create update set add cancel enable disable"));
    words.iter().any(|word| among(word, DESTROYING)) && !other_verb && !words.iter().any(is_passing)
}
