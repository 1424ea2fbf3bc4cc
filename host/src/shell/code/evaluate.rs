//! Follows the expressions of inline code, and what its variables hold.

use std::collections::{BTreeMap, BTreeSet};

use super::Language;
use super::tokens::{self, Token};
use crate::shell::limits;
use crate::shell::mention::looks_like_path;
use crate::shell::table::Run;
use crate::shell::value::{UNKNOWN, Value, among, merge};

const KEYWORDS: &str = "and as assert async await break case catch class const continue del elif else except export finally \
    global if in instanceof is lambda let my new not of or pass raise return switch throw try typeof unless var void while with yield";

#[derive(Clone, Default)]
pub enum Kind {
    #[default]
    Data,
    /// A dotted name that the code has not defined: a module, or something in one.
    Name(String),
    Path,
    /// A file that is open for writing. Its value is its path.
    Output,
    /// A connection. Its value is its host.
    Connection,
    /// The items of a list or an object, each with its key if it has one.
    Items(Vec<Argument>),
}

#[derive(Clone, Default)]
pub struct Object {
    pub kind: Kind,
    pub value: Value,
}

pub type Argument = (Option<String>, Object);

impl Object {
    pub fn data(value: Value) -> Self {
        Self { kind: Kind::Data, value }
    }

    pub fn name(name: String) -> Self {
        Self { kind: Kind::Name(name), value: Value::unknown(Vec::new()) }
    }

    pub fn list(items: Vec<Argument>) -> Self {
        Self { value: from_all(&items), kind: Kind::Items(items) }
    }

    fn size(&self) -> usize {
        let inner = if let Kind::Items(items) = &self.kind { items.iter().map(|(_, item)| item.size()).sum() } else { 0 };
        self.value.size() + inner + if let Kind::Name(name) = &self.kind { name.len() } else { 0 }
    }
}

/// Unknown text that comes from all of these.
pub fn from_all(arguments: &[Argument]) -> Value {
    let mut value = Value::unknown(Vec::new());
    arguments.iter().for_each(|(_, argument)| merge(&mut value.flow, &argument.value.flow));
    value
}

pub struct Evaluator<'e, 'r, 'a> {
    pub run: &'e mut Run<'r, 'a>,
    pub language: Language,
    pub variables: BTreeMap<String, Object>,
    /// The strings that no known function has taken yet.
    pub loose: BTreeSet<String>,
    /// What unknown functions were given, if any was called.
    pub unknown: Option<Vec<Value>>,
    arguments: &'e [Value],
    code: &'e Value,
    depth: usize,
}

type Tokens<'s, 't> = &'s [Token<'t>];

/// Records the effects of the code. If it is not all understood, the result is what it mentions besides.
pub fn program(run: &mut Run, language: Language, code: &Value, arguments: &[Value]) -> Option<Vec<Value>> {
    let unknown = (language == Language::Other).then(Vec::new);
    let loose = arguments.iter().map(|argument| argument.text.clone()).collect();
    let mut evaluator = Evaluator { run, language, variables: BTreeMap::new(), loose, unknown, arguments, code, depth: 0 };
    evaluator.text(&code.text);
    let mut mentions = evaluator.unknown?;
    mentions.extend(evaluator.loose.into_iter().map(Value::new));
    mentions.retain(|mention| looks_like_path(&mention.text) || mention.text == "~");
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
    let Some(Token::Name(name)) = tokens.first() else { return None };
    tokens.split_off_first();
    Some(name)
}

impl Evaluator<'_, '_, '_> {
    /// Evaluates code, and gives the value of its first expression.
    fn text(&mut self, code: &str) -> Object {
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
        if let Some((item, mut rest)) = closer.and_then(|_| comprehension(tokens)).filter(|_| self.language == Language::Python) {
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
            [Name("const" | "let" | "var"), Mark('{'), rest @ ..] => {
                *tokens = rest;
                let names: Vec<_> = std::iter::from_fn(|| (eat(tokens, &Mark(',')), name(tokens)).1).collect();
                let source = (eat(tokens, &Mark('}')) && eat(tokens, &Mark('='))).then(|| self.expression(tokens))??;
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
                let key = if let Name(key) = key { (*key).to_owned() } else if let Text(key) = key { key.clone() } else { String::new() };
                return Some((Some(key), self.expression(tokens)?));
            }
            [Name(keyword), ..] if among(keyword, KEYWORDS) && !among(keyword, "await new") => {}
            _ => {
                let shorthand = if let [Name(key), Mark(',' | '}'), ..] = *tokens { Some((*key).to_owned()) } else { None };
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

    /// `import a as b, c`, `from a import b as c`, and `import a, {b as c} from 'm'`.
    fn import(&mut self, tokens: &mut Tokens) {
        let mut ended = false;
        let in_line = |token: &&Token| !std::mem::replace(&mut ended, matches!(token, Token::Text(_))) && !matches!(token, Token::Mark('\n' | ';'));
        let (line, rest) = tokens.split_at(tokens.iter().take_while(in_line).count());
        *tokens = rest;
        let spell = |token: &Token| match token {
            Token::Name(name) if among(name, "import from as") => format!(" {name} "),
            Token::Name(name) => (*name).to_owned(),
            Token::Text(module) => module.clone(),
            Token::Mark(mark @ ('.' | ',' | '{')) => mark.to_string(),
            _ => String::new(),
        };
        let line: String = line.iter().map(spell).collect();
        let (module, names) = match (line.strip_prefix(" from "), line.trim_start_matches(" import ")) {
            (Some(rest), _) => rest.split_once(" import ").unwrap_or((rest, "")),
            (None, rest) => rest.rsplit_once(" from ").map_or(("", rest), |(names, module)| (module, names)),
        };
        let mut members = self.language == Language::Python;
        for item in names.split(',').filter(|_| self.run.shell.record.spend(module.len())).collect::<Vec<_>>() {
            members |= item.contains('{');
            let (name, alias) = item.split_once(" as ").unwrap_or((item, item));
            let (name, alias) = (name.trim_matches('{'), alias.trim_matches('{'));
            let whole = if members { format!("{module}.{name}").trim_start_matches('.').to_owned() } else { module.to_owned() };
            self.variables.insert(alias.into(), Object::name(whole));
        }
    }

    /// Operands joined by `+`, `/`, `%` or a choice.
    fn expression(&mut self, tokens: &mut Tokens) -> Option<Object> {
        let mut left = self.chain(tokens)?;
        while let [Token::Mark(operator @ ('+' | '/' | '%')), rest @ ..] = *tokens {
            *tokens = rest;
            let assigns = eat(tokens, &Token::Mark('='));
            let Some(right) = self.chain(tokens).filter(|_| !assigns) else { break };
            self.loose.remove(&right.value.text);
            self.loose.remove(&left.value.text);
            left = match operator {
                '/' => Object { kind: Kind::Path, value: Value::join([&left.value.child(&right.value.text), &right.value.with("")], "") },
                '%' => Object::data(Value::join([&left.value.with(left.value.text.replacen("%s", &right.value.text, 1)), &right.value.with("")], "")),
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
        }
    }

    /// A value with the members, calls and indexes that follow it.
    fn chain(&mut self, tokens: &mut Tokens) -> Option<Object> {
        while eat(tokens, &Token::Name("await")) || eat(tokens, &Token::Name("new")) {}
        let mut object = self.primary(tokens)?;
        while self.run.shell.record.spend(object.size()) {
            let dotted = tokens.iter().take(2).position(|token| *token != Token::Mark('\n')).and_then(|at| tokens.get(at..));
            object = match (dotted, *tokens) {
                (Some([Token::Mark('.'), Token::Name(method), Token::Mark('('), rest @ ..]), _) => {
                    *tokens = rest;
                    self.bind_callback(&object, tokens);
                    let arguments = self.sequence(tokens, Some(')'));
                    self.call_method(object, method, arguments)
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
                (_, [Token::Text(_), ..]) if self.language == Language::Other && matches!(object.kind, Kind::Name(_)) => {
                    let arguments = self.primary(tokens).map(|argument| (None, argument));
                    self.call(&object, arguments.into_iter().collect())
                }
                (_, [Token::Mark('['), rest @ ..]) => {
                    let position = if let [Token::Name(number), ..] = rest { number.parse::<usize>().ok() } else { None };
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
        if let [Name(item), Mark('='), Mark('>'), ..] | [Mark('('), Name(item), Mark(')'), Mark('='), Mark('>'), ..] = tokens {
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
            (Kind::Name(name), Some((_, key))) if among(name, "os.environ process.env ENV") => Object::data(self.variable(&key.value)),
            (Kind::Items(items), _) if position.is_some() => position.and_then(|at| items.get(at)).map_or(object.clone(), |(_, item)| item.clone()),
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
                let closer = [('(', ')'), ('[', ']')].into_iter().find(|(open, _)| open == opener).map_or('}', |(_, close)| close);
                let mut items = self.sequence(tokens, Some(closer));
                return Some(if *opener == '(' && items.len() == 1 { items.pop()?.1 } else { Object::list(items) });
            }
            Token::Mark(_) => return None,
            Token::Text(text) => Object::data(if crate::shell::value::is_known(text) { Value::new(text) } else { self.code.with(text) }),
            Token::Template(pieces) => {
                let piece = |(position, piece): (usize, &String)| if position % 2 == 0 { Value::new(piece) } else { self.text(piece).value };
                Object::data(Value::join(&pieces.iter().enumerate().map(piece).collect::<Vec<_>>(), ""))
            }
        };
        tokens.split_off_first();
        self.note(&object);
        Some(object)
    }
}
