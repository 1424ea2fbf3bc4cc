//! Follows the expressions of inline code, and what its variables hold.

use std::collections::{BTreeMap, BTreeSet};

use super::Language;
use super::object::{Argument, Kind, Object};
use super::tokens::{self, Token};
use crate::shell::limits;
use crate::shell::mention::looks_like_path;
use crate::shell::table::Run;
use crate::shell::value::{UNKNOWN, Value, among};

const KEYWORDS: &str = "and as assert async await break case catch class const continue del elif else except export \
    finally global if in instanceof is lambda let my new not of or pass raise return switch throw try typeof unless \
    var void while with yield";

pub struct Evaluator<'e, 'r, 'a> {
    pub run: &'e mut Run<'r, 'a>,
    pub language: Language,
    pub variables: BTreeMap<String, Object>,
    /// The strings that no known function has taken yet.
    pub loose: BTreeSet<String>,
    /// What unknown functions were given, if any was called.
    pub unknown: Option<Vec<Value>>,
    /// A file is changed whose path is not known, so any string may have a part in it.
    pub vague: bool,
    /// Where a socket was last connected to.
    pub last_host: String,
    strings: BTreeSet<String>,
    arguments: &'e [Value],
    code: &'e Value,
    depth: usize,
}

pub type Tokens<'s, 't> = &'s [Token<'t>];

/// Records the effects of the code. If it is not all understood, the result is what it mentions besides.
pub fn program(run: &mut Run, language: Language, code: &Value, arguments: &[Value]) -> Option<Vec<Value>> {
    let unknown = (language == Language::Other).then(Vec::new);
    let loose = arguments.iter().map(|argument| argument.text.clone()).collect();
    let mut evaluator = Evaluator {
        run,
        language,
        variables: BTreeMap::new(),
        strings: BTreeSet::new(),
        loose,
        unknown,
        vague: false,
        last_host: UNKNOWN.into(),
        arguments,
        code,
        depth: 0,
    };
    evaluator.text(&code.text);
    let mut mentions = evaluator.unknown.or(evaluator.vague.then(Vec::new))?;
    mentions.extend(evaluator.strings.into_iter().filter(|_| evaluator.vague).map(Value::new));
    // A plain word counts if it is the name of a file.
    let is_word = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    mentions.retain(|mention| looks_like_path(&mention.text) || mention.text == "~" || is_word(&mention.text));
    mentions.extend(evaluator.loose.into_iter().filter(|text| looks_like_path(text)).map(Value::new));
    Some(mentions)
}

/// How far ahead the `for` of a comprehension is looked for.
const ITEM_TOKENS: usize = 64;

/// The `f(x)` and the `for x in y…` of a comprehension, which are evaluated in the other order.
fn comprehension<'s, 't>(tokens: Tokens<'s, 't>) -> Option<(Tokens<'s, 't>, Tokens<'s, 't>)> {
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate().take(ITEM_TOKENS) {
        match token {
            Token::Mark('(' | '[' | '{') => depth += 1,
            Token::Mark(')' | ']' | '}') => depth = depth.checked_sub(1)?,
            Token::Name("for") if depth == 0 => return Some(tokens.split_at(at)),
            _ => {}
        }
    }
    None
}

fn eat(tokens: &mut Tokens, wanted: &Token) -> bool {
    tokens.first() == Some(wanted) && tokens.split_off_first().is_some()
}

fn name<'t>(tokens: &mut Tokens<'_, 't>) -> Option<&'t str> {
    let Some(Token::Name(name)) = tokens.first() else {
        return None;
    };
    tokens.split_off_first();
    Some(name)
}

impl Evaluator<'_, '_, '_> {
    /// Evaluates code, and gives the value of its first expression.
    pub fn text(&mut self, code: &str) -> Object {
        let spent = self.run.shell.record.spend(code.len());
        let Some(tokens) = tokens::split(code, self.language, limits::TOKENS).filter(|_| spent) else {
            self.run.shell.record.exceed("its inline code is too long");
            return Object::default();
        };
        self.sequence(&mut tokens.as_slice(), None).into_iter().next().map(|(_, first)| first).unwrap_or_default()
    }

    /// Evaluates the statements or items up to a closing mark.
    fn sequence(&mut self, tokens: &mut Tokens, closer: Option<char>) -> Vec<Argument> {
        let mut items = Vec::new();
        if self.depth >= limits::DEPTH {
            self.run.shell.record.exceed("its inline code is nested too deeply");
            *tokens = &[];
        }
        self.depth += 1;
        if let Some((item, mut rest)) =
            closer.and_then(|_| comprehension(tokens)).filter(|_| self.language == Language::Python)
        {
            self.statement(&mut rest, closer);
            items = self.sequence(&mut { item }, None);
            *tokens = rest;
        }
        while !tokens.is_empty() && !closer.is_some_and(|closer| eat(tokens, &Token::Mark(closer))) {
            let before = tokens.len();
            items.extend(self.statement(tokens, closer));
            if tokens.len() == before {
                tokens.split_off_first();
            }
            if !self.run.shell.record.spend(size_of::<Argument>()) {
                *tokens = &[];
            }
        }
        self.depth -= 1;
        items
    }

    fn statement(&mut self, tokens: &mut Tokens, closer: Option<char>) -> Option<Argument> {
        use Token::{Mark, Name, Text};
        match *tokens {
            [Name("import"), Name(_) | Mark('{' | '*'), ..] | [Name("from"), Name(_), ..] => self.import(tokens),
            [Name("def" | "function" | "sub"), Name(function), rest @ ..] => {
                *tokens = rest;
                self.variables.insert((*function).into(), Object::name("len".into()));
            }
            [Name("for"), Name(variable), Name("in"), rest @ ..]
            | [Name("for"), Mark('('), Name(_), Name(variable), Name("of"), rest @ ..] => {
                *tokens = rest;
                // The variable stands for all the items, so that a call with it is made for each.
                let items = self.expression(tokens)?;
                self.variables.insert((*variable).into(), items);
            }
            // `for folder, _, names in os.walk(…)`
            [Name("for"), Name(folder), Mark(','), Name(_), Mark(','), Name(_), Name("in"), rest @ ..] => {
                *tokens = rest;
                let below = self.expression(tokens)?;
                self.variables.insert((*folder).into(), below);
            }
            [Name("const" | "let" | "var"), Mark('{'), rest @ ..] => {
                *tokens = rest;
                let names: Vec<_> = std::iter::from_fn(|| (eat(tokens, &Mark(',')), name(tokens)).1).collect();
                let source =
                    (eat(tokens, &Mark('}')) && eat(tokens, &Mark('='))).then(|| self.expression(tokens))??;
                for name in names {
                    let member = self.member(source.clone(), name);
                    self.variables.insert(name.into(), member);
                }
            }
            [Name(key), Mark('='), rest @ ..] if !matches!(rest, [Mark('=' | '>'), ..]) => {
                *tokens = rest;
                let value = self.expression(tokens)?;
                if closer == Some(')') && self.language == Language::Python {
                    return Some((Some((*key).into()), value));
                }
                self.variables.insert((*key).into(), value);
            }
            [key @ (Name(_) | Text(_)), Mark(':'), rest @ ..] if closer == Some('}') => {
                *tokens = rest;
                let key = if let Name(key) = key {
                    (*key).to_owned()
                } else if let Text(key) = key {
                    key.clone()
                } else {
                    String::new()
                };
                return Some((Some(key), self.expression(tokens)?));
            }
            [Name(keyword), ..] if among(keyword, KEYWORDS) && !among(keyword, "await new") => {}
            _ => {
                let shorthand =
                    if let [Name(key), Mark(',' | '}'), ..] = *tokens { Some((*key).to_owned()) } else { None };
                let value = self.expression(tokens)?;
                if let [Name("as"), Name(variable), rest @ ..] = *tokens {
                    *tokens = rest;
                    self.variables.insert((*variable).into(), value.clone());
                }
                return Some((shorthand.filter(|_| closer == Some('}')), value));
            }
        }
        None
    }

    /// Operands joined by `+`, `/`, `%` or a choice.
    fn expression(&mut self, tokens: &mut Tokens) -> Option<Object> {
        let mut left = self.chain(tokens)?;
        while let [Token::Mark(operator @ ('+' | '/' | '%')), rest @ ..] = *tokens {
            *tokens = rest;
            let assigns = eat(tokens, &Token::Mark('='));
            let Some(right) = self.chain(tokens).filter(|_| !assigns) else {
                break;
            };
            self.loose.remove(&right.value.text);
            self.loose.remove(&left.value.text);
            left = match operator {
                '/' => Object {
                    kind: Kind::Path,
                    value: Value::join([&left.value.child(&right.value.text), &right.value.with("")], ""),
                },
                '%' => Object::data(Value::join(
                    [&left.value.with(left.value.text.replacen("%s", &right.value.text, 1)), &right.value.with("")],
                    "",
                )),
                _ => Object::data(Value::join([&left.value, &right.value], "")),
            };
            self.note(&left);
        }
        Some(left)
    }

    /// Counts a value's cost, and keeps its text in case nothing known takes it.
    fn note(&mut self, object: &Object) {
        if self.run.shell.record.spend(object.size()) && object.value.text.len() < limits::MENTION_BYTES {
            self.loose.insert(object.value.text.clone());
            self.strings.insert(object.value.text.clone());
        }
    }

    /// A value with the members, calls and indexes that follow it.
    fn chain(&mut self, tokens: &mut Tokens) -> Option<Object> {
        while eat(tokens, &Token::Name("await")) || eat(tokens, &Token::Name("new")) {}
        let mut object = self.primary(tokens)?;
        while self.run.shell.record.spend(object.size()) {
            let dotted =
                tokens.iter().take(2).position(|token| *token != Token::Mark('\n')).and_then(|at| tokens.get(at..));
            object = match (dotted, *tokens) {
                (Some([Token::Mark('.'), Token::Name(method), Token::Mark('('), rest @ ..]), _) => {
                    *tokens = rest;
                    self.bind_callback(&object, tokens);
                    let arguments = self.sequence(tokens, Some(')'));
                    self.call_method(object, method, arguments)
                }
                // Ruby calls without brackets.
                (Some([Token::Mark('.'), Token::Name("home"), rest @ ..]), _) if self.language == Language::Other => {
                    *tokens = rest;
                    self.call_method(object, "home", Vec::new())
                }
                (Some([Token::Mark('.'), Token::Name(member), rest @ ..]), _) => {
                    *tokens = rest;
                    self.member(object, member)
                }
                (_, [Token::Mark('('), rest @ ..]) => {
                    *tokens = rest;
                    let arguments = self.sequence(tokens, Some(')'));
                    self.call(&object, arguments)
                }
                // `unlink "a"`
                (_, [Token::Text(_), ..] | [Token::Name("glob"), Token::Text(_), ..])
                    if self.language == Language::Other && matches!(object.kind, Kind::Name(_)) =>
                {
                    let (operand, rest) =
                        tokens.split_at(if matches!(tokens.first(), Some(Token::Text(_))) { 1 } else { 2 });
                    *tokens = rest;
                    let arguments = self.sequence(&mut { operand }, None);
                    self.call(&object, arguments)
                }
                (_, [Token::Mark('['), rest @ ..]) => {
                    let position =
                        if let [Token::Name(number), ..] = rest { number.parse::<usize>().ok() } else { None };
                    *tokens = rest;
                    let index = self.sequence(tokens, Some(']'));
                    self.index(object, position, &index)
                }
                _ => return Some(object),
            };
        }
        None
    }

    /// In `items.forEach(item => …)` the parameter stands for the items.
    fn bind_callback(&mut self, items: &Object, tokens: Tokens) {
        use Token::{Mark, Name};
        if let [Name(item), Mark('='), Mark('>'), ..] | [Mark('('), Name(item), Mark(')'), Mark('='), Mark('>'), ..] =
            tokens
        {
            self.variables.insert((*item).into(), items.clone());
        }
    }

    fn index(&mut self, object: Object, position: Option<usize>, index: &[Argument]) -> Object {
        let given = |skipped: usize| position.and_then(|position| self.arguments.get(position.checked_sub(skipped)?));
        match (&object.kind, index.first()) {
            (Kind::Name(name), _) if among(name, "sys.argv process.argv") => {
                let argument = given(1).or(given(2)).or(self.arguments.first());
                Object::data(argument.cloned().unwrap_or(object.value))
            }
            (Kind::Name(name), Some((_, key))) if among(name, "os.environ process.env ENV") => {
                Object::data(self.variable(&key.value))
            }
            (Kind::Items(items), _) if position.is_some() => {
                position.and_then(|at| items.get(at)).map_or(object.clone(), |(_, item)| item.clone())
            }
            _ => Object::data(object.value.with(UNKNOWN)),
        }
    }

    fn primary(&mut self, tokens: &mut Tokens) -> Option<Object> {
        let object = match tokens.first()? {
            Token::Name(name) if among(name, KEYWORDS) || *name == "for" => return None,
            Token::Name(name) => {
                tokens.split_off_first();
                return Some(self.variables.get(*name).cloned().unwrap_or_else(|| Object::name((*name).into())));
            }
            Token::Mark(opener @ ('(' | '[' | '{')) => {
                tokens.split_off_first();
                let closer = [('(', ')'), ('[', ']')]
                    .into_iter()
                    .find(|(open, _)| open == opener)
                    .map_or('}', |(_, close)| close);
                let mut items = self.sequence(tokens, Some(closer));
                return Some(if *opener == '(' && items.len() == 1 { items.pop()?.1 } else { Object::list(items) });
            }
            Token::Mark(_) => return None,
            Token::Text(text) if self.language == Language::Other && text.contains("$ENV{HOME}") => {
                Object::data(Value::new(text.replace("$ENV{HOME}", &self.run.shell.with_home("~"))))
            }
            Token::Text(text) => {
                Object::data(if crate::shell::value::is_known(text) { Value::new(text) } else { self.code.with(text) })
            }
            Token::Template(pieces) => {
                let piece = |(position, piece): (usize, &String)| {
                    if position % 2 == 0 { Value::new(piece) } else { self.text(piece).value }
                };
                Object::data(Value::join(&pieces.iter().enumerate().map(piece).collect::<Vec<_>>(), ""))
            }
        };
        tokens.split_off_first();
        self.note(&object);
        Some(object)
    }
}
