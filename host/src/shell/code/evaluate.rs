//! Works out the values of expressions, as far as they follow from the code and its arguments.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Language;
use super::argparse::Parser;
use super::branches::{Leaving, Narrowing};
use super::frames::Frames;
use super::object::{Argument, Closure, FrameId, Given, Kind, Object};
use super::syntax::tree::{Expr, Item, Operator, Program};
use crate::shell::limits;
use crate::shell::state::mention::looks_like_path;
use crate::shell::table::Run;
use crate::shell::value::{NUMBER, UNKNOWN, Value, among, is_known};

/// Levels of expressions and calls that are walked.
const DEPTH: usize = 96;
/// What walking one expression counts as, in bytes of work.
const STEP_COST: usize = 64;
/// Bytes of work for one program.
const WORK_BYTES: usize = limits::TOKENS * STEP_COST * 2;

pub struct Evaluator<'e, 'r, 'a> {
    pub run: &'e mut Run<'r, 'a>,
    pub language: Language,
    /// The code is a file on the disk, and not part of the line.
    pub is_file: bool,
    pub frames: Frames,
    pub leaving: Option<Leaving>,
    /// What the running function may return.
    pub returns: Vec<Object>,
    pub narrowing: Narrowing,
    /// How often a variable was used that holds listed files.
    pub listed_uses: usize,
    /// The frame of each module by its file.
    pub modules: BTreeMap<String, FrameId>,
    pub parsers: Vec<Parser>,
    /// The last URL of a database that the code put into a variable or a setting.
    pub configured_database: Option<Rc<Value>>,
    /// The text of `.env`, once it has been needed.
    pub env_file: Option<String>,
    /// The strings that no known function has taken yet.
    pub loose: BTreeSet<String>,
    /// What unknown functions were given, if any was called.
    pub unknown: Option<Vec<Value>>,
    /// A file is changed whose path is not known, so any string may have a part in it.
    pub vague: bool,
    /// Where a socket or an SSH client was last connected to.
    pub last_host: String,
    /// A limit was passed, and part of the code was not walked.
    pub is_cut: bool,
    pub arguments: &'e [Value],
    strings: BTreeSet<String>,
    code: &'e Value,
    depth: usize,
    work: usize,
}

impl<'e, 'r, 'a> Evaluator<'e, 'r, 'a> {
    pub fn new(run: &'e mut Run<'r, 'a>, language: Language, code: &'e Value, arguments: &'e [Value]) -> Self {
        Self {
            // Code that other code starts shares the stack with it.
            depth: 3 * run.shell.control.depth,
            run,
            language,
            is_file: false,
            frames: Frames::default(),
            leaving: None,
            returns: Vec::new(),
            narrowing: Narrowing::None,
            listed_uses: 0,
            modules: BTreeMap::new(),
            parsers: Vec::new(),
            configured_database: None,
            env_file: None,
            loose: arguments.iter().map(|argument| argument.text.clone()).collect(),
            unknown: None,
            vague: false,
            last_host: UNKNOWN.into(),
            is_cut: false,
            arguments,
            strings: BTreeSet::new(),
            code,
            work: 0,
        }
    }

    /// Walks the code that the interpreter was started with.
    pub fn main(&mut self, program: &Program, file: Option<&str>) {
        self.is_file = file.is_some();
        self.frames.current = self.new_module("__main__", file);
        self.program(program);
    }

    pub fn program(&mut self, program: &Program) -> Object {
        self.is_cut |= program.is_cut;
        if program.has_errors {
            self.unknown.get_or_insert_default();
        }
        self.evaluate(&program.body)
    }

    /// What the code mentions besides its effects, unless all of it was understood.
    pub fn mentions(self) -> Option<Vec<Value>> {
        let mut mentions = self.unknown.or(self.vague.then(Vec::new))?;
        mentions.extend(self.strings.into_iter().filter(|_| self.vague).map(Value::new));
        // A plain word counts if it is the name of a file.
        let is_word = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        mentions.retain(|mention| looks_like_path(&mention.text) || mention.text == "~" || is_word(&mention.text));
        mentions.extend(self.loose.into_iter().filter(|text| looks_like_path(text)).map(Value::new));
        Some(mentions)
    }

    /// Counts work. False once the walk must end. A file leaves the line most of its room.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.work = self.work.saturating_add(bytes);
        let has_room = self.work <= WORK_BYTES && !(self.is_file && self.run.shell.recorder.load() > 40);
        self.is_cut |= !has_room;
        has_room && self.run.shell.recorder.spend(bytes / 8)
    }

    pub fn evaluate(&mut self, expr: &Expr) -> Object {
        self.evaluate_before(expr, "")
    }

    /// `next` is the method that is called on the result, such as the `where` that narrows a `delete`.
    fn evaluate_before(&mut self, expr: &Expr, next: &str) -> Object {
        self.is_cut |= self.depth >= DEPTH;
        if self.depth >= DEPTH || self.leaving.is_some() || !self.spend(STEP_COST) {
            return Object::default();
        }
        self.depth += 1;
        let object = match expr {
            Expr::Call(callee, arguments) => self.call_expr(callee, arguments, next),
            Expr::Block(statements) => self.block(statements),
            Expr::If(branches) => self.choose(branches),
            _ => self.other_expr(expr),
        };
        self.depth -= 1;
        if self.spend(object.size() / 2) { object } else { Object::default() }
    }

    fn block(&mut self, statements: &[Expr]) -> Object {
        let mut last = Object::of(Kind::Null);
        for statement in statements {
            if self.leaving.is_some() || self.work > WORK_BYTES {
                break;
            }
            last = self.evaluate(statement);
        }
        last
    }

    fn other_expr(&mut self, expr: &Expr) -> Object {
        match expr {
            Expr::Null => Object::of(Kind::Null),
            Expr::Bool(holds) => Object::of(Kind::Bool(*holds)),
            Expr::Number(number) => Object::of(Kind::Number(*number)),
            Expr::Text(text) => {
                self.noted(Object::data(if is_known(text) { Value::new(text) } else { self.code.with(text) }))
            }
            Expr::Template(parts) => self.template(parts),
            Expr::Name(name) => self.look_up(name),
            Expr::Member(object, member) => {
                let object = self.evaluate(object);
                self.member(&object, member)
            }
            Expr::Index(object, index) => {
                let (object, index) = (self.evaluate(object), self.evaluate(index));
                self.index(&object, &index)
            }
            Expr::Items(items) => Object::list(self.items(items)),
            Expr::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                self.logical(*operator, left, right)
            }
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.evaluate(left), self.evaluate(right));
                self.binary(*operator, &left, &right)
            }
            Expr::Not(operand) => match self.evaluate(operand) {
                Object { kind: Kind::NameTest { glob, negated }, .. } => {
                    Object::of(Kind::NameTest { glob, negated: !negated })
                }
                operand => Object::bool(operand.truth().map(|holds| !holds)),
            },
            Expr::Unknown(parts) => Object::plain_list(parts.iter().map(|part| self.evaluate(part))).unknown(),
            Expr::Function(function) => Object::of(Kind::Function(Closure {
                function: function.clone(),
                frame: self.frames.current,
                receiver: None,
            })),
            Expr::Class { name, bases, body } => self.class(name, bases, body),
            Expr::Import(module) => self.import(module),
            Expr::Assign { target, value, declares } => {
                let value = self.evaluate(value);
                self.note_database(&value);
                self.assign(target, Some(value.clone()), *declares);
                value
            }
            _ => self.control(expr),
        }
    }

    /// Keeps a value's text in case nothing known takes it.
    pub fn noted(&mut self, object: Object) -> Object {
        if !self.is_file && object.value.text.len() < limits::MENTION_BYTES {
            self.loose.insert(object.value.text.clone());
            self.strings.insert(object.value.text.clone());
        }
        object
    }

    fn template(&mut self, parts: &[Expr]) -> Object {
        let mut texts = vec![Value::default()];
        for part in parts {
            let mut part = self.evaluate(part);
            if texts.len() > 1 && matches!(part.kind, Kind::Either(_)) {
                part = part.unknown();
            }
            self.loose.remove(&part.value.text);
            match part.alternatives().as_slice() {
                [only] => texts.iter_mut().for_each(|text| text.push(&only.value)),
                all => texts = all.iter().map(|one| Value::join(texts.iter().chain([&one.value]), "")).collect(),
            }
        }
        Object::either(texts.into_iter().map(|text| self.noted(Object::data(text))))
    }

    pub fn items(&mut self, items: &[Item]) -> Vec<Argument> {
        let mut all = Vec::with_capacity(items.len());
        for item in items {
            match item {
                Item::Plain(value) => all.push((None, self.evaluate(value))),
                Item::Keyed(key, value) => all.push((Some(key.clone()), self.evaluate(value))),
                Item::Spread(value) => all.extend(spread(&self.evaluate(value))),
            }
        }
        all
    }

    fn call_expr(&mut self, callee: &Expr, arguments: &[Item], next: &str) -> Object {
        let Expr::Member(receiver, method) = callee else {
            let (callee, given) = (self.evaluate(callee), Given(self.items(arguments)));
            return self.call(&callee, given);
        };
        let (object, given) = (self.evaluate_before(receiver, method), Given(self.items(arguments)));
        if let Some(longer) =
            object.alternatives().iter().map(|list| extended(list, method, &given)).collect::<Option<Vec<_>>>()
        {
            self.replace(receiver, Object::either(longer));
            return Object::default();
        }
        self.call_method(&object, method, given, next)
    }

    fn binary(&mut self, operator: Operator, left: &Object, right: &Object) -> Object {
        if let Kind::Either(all) = &left.kind {
            return Object::either(all.iter().map(|left| self.binary(operator, left, right)));
        }
        let numbers =
            if let (Kind::Number(a), Kind::Number(b)) = (&left.kind, &right.kind) { Some((a, b)) } else { None };
        let joined = |text: String| Value { text, ..Value::join([&left.value, &right.value], "") };
        let object = match operator {
            Operator::Equal => return self.compare(left, right),
            Operator::In => return self.contains(right, left),
            Operator::Less => return Object::bool(numbers.map(|(a, b)| a < b)),
            Operator::Greater => return Object::bool(numbers.map(|(a, b)| a > b)),
            _ if matches!(left.kind, Kind::Number(_))
                && right.value.known().is_none_or(|text| text.parse::<i64>().is_ok()) =>
            {
                return Object::data(joined(NUMBER.into()));
            }
            Operator::Add if left.items().is_some() => return Object::list([spread(left), spread(right)].concat()),
            Operator::Divide => Object::path(joined(left.value.child(&right.value.text).text)),
            Operator::Format => {
                let mut values = spread(right).into_iter().map(|(_, item)| item.value.text);
                let mut pieces = left.value.text.split('%');
                let start = pieces.next().unwrap_or_default().to_owned();
                let fill = |text: String, piece: &str| match piece.strip_prefix(['s', 'd']) {
                    Some(rest) => text + values.next().as_deref().unwrap_or(UNKNOWN) + rest,
                    None => text + UNKNOWN + piece,
                };
                Object::data(joined(pieces.fold(start, fill)))
            }
            _ => Object::data(Value::join([&left.value, &right.value], "")),
        };
        self.loose.remove(&left.value.text);
        self.loose.remove(&right.value.text);
        self.noted(object)
    }

    pub fn index(&mut self, object: &Object, index: &Object) -> Object {
        match (&object.kind, &index.kind) {
            (Kind::Name(name), _) if among(name, "os.environ process.env ENV") => {
                Object::data(self.variable(&index.value))
            }
            (Kind::Items(items), Kind::Number(number)) => {
                let position = usize::try_from(if *number < 0 { number + items.len() as i64 } else { *number });
                match position.ok().and_then(|position| items.get(position)) {
                    Some((_, item)) => item.clone(),
                    None if self.language.is_javascript()
                        && items.iter().all(|(_, item)| item.value.known().is_some()) =>
                    {
                        Object::of(Kind::Null)
                    }
                    None => object.unknown(),
                }
            }
            (Kind::Each(item), _) => Object::clone(item),
            (Kind::Items(_) | Kind::Name(_) | Kind::Namespace(_), _) if index.value.known().is_some() => {
                self.member(object, &index.value.text)
            }
            // As `database[name]` is a collection, whichever that is.
            (Kind::Name(name), _) if object.address.is_some() => object.onward(format!("{name}.collection(any)")),
            // Any item may be meant, but not any function of a table of commands.
            (Kind::Items(items), _) if !items.is_empty() && items.iter().all(|(key, _)| key.is_none()) => {
                Object::either(items.iter().map(|(_, item)| item.clone()))
            }
            _ => object.unknown(),
        }
    }
}

/// The members of a list, or one that stands for them.
pub fn spread(object: &Object) -> Vec<Argument> {
    match &object.kind {
        Kind::Items(items) => items.to_vec(),
        Kind::Each(item) => vec![(None, Object::clone(item))],
        _ => vec![(None, object.clone())],
    }
}

/// The list after a method that adds to it.
fn extended(list: &Object, method: &str, given: &Given) -> Option<Object> {
    let added = match method {
        "append" | "push" | "add" => given.0.clone(),
        "extend" | "update" => given
            .0
            .iter()
            .flat_map(|added| if added.0.is_some() { vec![added.clone()] } else { spread(&added.1) })
            .collect(),
        _ => return None,
    };
    Some(Object::list([list.items()?, &added].concat()))
}
