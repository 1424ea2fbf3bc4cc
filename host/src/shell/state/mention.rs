//! What is not understood: an `opaque` effect, and one more for each path or URL that it mentions.

use std::collections::BTreeSet;

use super::Shell;
use super::place::Last;
use crate::model::{Action, Effect, Node, Target, attribute};
use crate::shell::limits;
use crate::shell::value::{Flow, Value, is_blank, merge};

impl Shell<'_> {
    /// Records something opaque that is given these arguments. The result is the flow of what comes out of it.
    pub fn opaque(&mut self, cause: &str, reason: &str, arguments: &[Value]) -> Flow {
        let mut sources = self.stdin.as_ref().map(|input| input.flow.clone()).unwrap_or_default();
        arguments.iter().for_each(|argument| merge(&mut sources, &argument.flow));
        let mut flow = self.recorder.add(Effect::opaque(cause, reason, Target::none()), &sources);
        let mut seen = BTreeSet::new();
        for argument in arguments {
            let text = argument.text.as_str();
            let value = text.split_once('=').filter(|_| !text.contains("://") || text.starts_with('-'));
            let text = value.map_or(text, |(_, value)| value).trim_start_matches('@');
            let is_too_long = text.len() > limits::MENTION_BYTES && (!text.contains("://") || text.contains(' '));
            if text.starts_with('-') || is_too_long || text.contains('\n') || is_blank(text) {
                continue;
            }
            if !seen.insert(text) {
                continue;
            }
            if seen.len() > limits::MENTIONS {
                self.recorder.exceed("it mentions too many paths");
                break;
            }
            if let Some(mention) = self.mention(text) {
                let effect = Effect { reason: Some(reason.into()), ..mention }.with(attribute::CAUSE, cause);
                flow.extend(self.recorder.add(effect, &sources));
            }
        }
        flow.sort_unstable();
        flow.dedup();
        flow
    }

    fn mention(&mut self, text: &str) -> Option<Effect> {
        if text.contains("://") {
            return Some(Effect { certain: false, ..url_effect(Action::Opaque, text) });
        }
        let text = &if self.scope.options.windows_paths { text.replace('\\', "/") } else { text.to_owned() };
        let path = self.with_home(text);
        let place = self.place(&path, Last::Followed)?;
        let exists = matches!(place.node, Node::File | Node::Folder);
        (exists || looks_like_path(text))
            .then(|| Effect { certain: false, ..place.effect(Action::Opaque, place.node == Node::Folder) })
    }

    /// Expands a leading `~`, as many programs do for themselves.
    pub fn with_home(&mut self, path: &str) -> String {
        match path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => self.variable("HOME").text + rest,
            None => path.to_owned(),
        }
    }

    /// Records text in a language that is not read, with whatever in it looks like a path.
    pub fn opaque_text(&mut self, cause: &str, reason: &str, text: &Value) -> Flow {
        self.recorder.spend(text.text.len());
        let separates = |c: char| c.is_whitespace() || "\"'`;,|&<>()[]=".contains(c);
        let words = text.text.split(separates).filter(|word| looks_like_path(word) || *word == "~");
        let quoted = text.text.split(['"', '\'']).skip(1).step_by(2).filter(|text| text.starts_with(['/', '~', '.']));
        let mut mentions = vec![text.with("")];
        let distinct: BTreeSet<_> = words.chain(quoted).collect();
        mentions.extend(distinct.into_iter().take(limits::MENTIONS + 1).map(Value::new));
        self.opaque(cause, reason, &mentions)
    }
}

pub fn looks_like_path(text: &str) -> bool {
    let is_extension =
        |end: &str| end.len() <= 12 && end.starts_with(char::is_alphabetic) && end.chars().all(char::is_alphanumeric);
    let spaced = text.contains(' ') && !text.starts_with(['/', '~', '.']);
    let named = text.contains(char::is_alphanumeric);
    named && !spaced && (text.contains('/') || text.rsplit_once('.').is_some_and(|(_, end)| is_extension(end)))
}

/// The sources of what a URL carries. If all that is unknown is its user and password, that is a login and not data.
pub fn carried(url: &Value) -> &[u32] {
    let address = url.text.split_once("://").map_or(url.text.as_str(), |(_, rest)| rest);
    let login = address
        .split_once('@')
        .filter(|(login, rest)| !login.contains(['/', '?']) && crate::shell::value::is_known(rest));
    if login.is_some() { &[] } else { &url.flow }
}

/// An effect on a URL that may have holes. Its host is given only if it is wholly known.
pub fn url_effect(action: Action, url: &str) -> Effect {
    let Some((known, _)) = url.split_once(crate::shell::value::HOLE) else {
        return Effect::new(action, Target::url(url));
    };
    let address = known.split_once("://").map_or(known, |(_, rest)| rest);
    let whole = crate::shell::value::fill_holes(url, |_| "0".into());
    let authority = whole.split_once("://").map_or(whole.as_str(), |(_, rest)| rest).split(['/', '?', '#']).next();
    // A hole in the password or the port leaves the host known.
    let in_password =
        url.rsplit_once('@').is_some_and(|(_, rest)| rest.split('/').next().is_some_and(crate::shell::value::is_known))
            && authority.is_some_and(|authority| authority.contains('@'));
    let host_known = address.contains(['/', '?', '#'])
        || in_password
        || (address.ends_with(':') && !authority.is_some_and(|a| a.contains('@')));
    let host = host_known.then(|| Target::url(&whole).host).flatten();
    let target = Target { host, ..Target::named(crate::model::TargetKind::Url, url) };
    Effect { certain: false, ..Effect::new(action, target) }
}
