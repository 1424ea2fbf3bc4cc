//! The members and methods of text, paths and lists that decide which files are meant.

use super::evaluate::{Evaluator, spread};
use super::frames::Role;
use super::object::{Given, Kind, Object};
use crate::shell::value::{UNKNOWN, Value, among, base_name, folder_name, is_known};

/// Bytes of a name such as `Order.objects.all()`.
const NAME_BYTES: usize = 256;

impl Object {
    /// What a member or a call leads to, of which only the way there is known.
    pub fn onward(&self, name: String) -> Self {
        let mut next = self.unknown();
        if name.len() <= NAME_BYTES {
            next.kind = Kind::Name(name);
        }
        next
    }

    /// A word for it in such a name.
    pub fn label(&self) -> String {
        let text = match &self.kind {
            Kind::Name(name) => {
                name.strip_suffix(')').and_then(|call| call.rsplit_once('(')).map_or(name.as_str(), |(_, table)| table)
            }
            _ => &self.value.text,
        };
        let last = text.rsplit('.').next().unwrap_or_default();
        let is_word = !last.is_empty() && last.chars().all(|c| c.is_alphanumeric() || "_-/".contains(c));
        if is_word { last.into() } else { "…".into() }
    }
}

impl Evaluator<'_, '_, '_> {
    pub fn member(&mut self, object: &Object, member: &str) -> Object {
        match &object.kind {
            Kind::Name(name) => self.named_member(object, name, member),
            Kind::Namespace(id) => self.defined_member(*id, member).unwrap_or_else(|| {
                let (role, name) =
                    self.frames.get(*id).map(|frame| (frame.role, frame.name.clone())).unwrap_or_default();
                let found = (role == Role::Module).then(|| self.submodule(&name, member)).flatten();
                found.unwrap_or_else(|| {
                    if member == "default" { object.clone() } else { object.onward(format!("{name}.{member}")) }
                })
            }),
            Kind::Either(all) => Object::either(all.iter().map(|one| self.member(one, member))),
            Kind::Items(items) => match object.keyed(member) {
                Some(item) => item.clone(),
                None if member == "length" => Object::of(Kind::Number(items.len() as i64)),
                None if member == "default" => object.clone(),
                None => object.unknown(),
            },
            Kind::Function(_) if member == "default" => object.clone(),
            Kind::Path | Kind::Data => self.path_member(object, member).unwrap_or_else(|| object.unknown()),
            _ => object.unknown(),
        }
    }

    fn named_member(&mut self, object: &Object, name: &str, member: &str) -> Object {
        let program = |evaluator: &Self| evaluator.frames.get(0).and_then(|main| main.file.clone()).map(Object::text);
        let arguments = self.arguments.iter().cloned().map(Object::data);
        match (name, member) {
            ("process.env" | "Bun.env", _) => Object::data(self.variable(&Value::new(member))),
            ("sys", "argv") => {
                Object::plain_list([program(self).unwrap_or_else(|| Object::text("-c"))].into_iter().chain(arguments))
            }
            ("process" | "Bun", "argv") => {
                Object::plain_list([Object::text("node")].into_iter().chain(program(self)).chain(arguments))
            }
            ("Deno", "args") => Object::plain_list(arguments),
            ("sys", "executable") => Object::text("python3"),
            ("process", "execPath") => Object::text("node"),
            ("os" | "path" | "os.path", "sep") => Object::text("/"),
            (_, "default") if self.language.is_javascript() => object.clone(),
            _ if name.starts_with('.') && self.language == super::Language::Python && !name.contains('(') => {
                self.submodule(name, member).unwrap_or_else(|| object.onward(format!("{name}.{member}")))
            }
            _ => object.onward(format!("{name}.{member}")),
        }
    }

    fn path_member(&mut self, object: &Object, member: &str) -> Option<Object> {
        let path = &object.value;
        let (name, is_listed) = (base_name(&path.text), self.run.shell.selected(&path.text).is_some());
        let (stem, suffix) = name.split_at(name.rfind('.').filter(|at| *at > 0).unwrap_or(name.len()));
        Some(match member {
            "parent" if path.text.contains('/') || is_known(&path.text) => {
                Object::path(path.with(folder_name(&path.text)))
            }
            "parents" if is_known(&path.text) => {
                let folders = std::iter::successors(Some(folder_name(&path.text)), |folder| Some(folder_name(folder)));
                Object::plain_list(folders.take(6).map(|folder| Object::path(path.with(folder))))
            }
            "path" | "pathname" if matches!(object.kind, Kind::Path) => object.clone(),
            "name" if is_listed || (is_known(name) && matches!(object.kind, Kind::Path)) => {
                Object::data(path.with(name))
            }
            "suffix" if is_listed => Object::name(LISTED_SUFFIX),
            "stem" | "suffix" if is_known(name) => {
                Object::data(path.with(if member == "stem" { stem } else { suffix }))
            }
            _ => return None,
        })
    }

    pub fn compare(&mut self, left: &Object, right: &Object) -> Object {
        let test = |glob: String| Object::of(Kind::NameTest { glob, negated: false });
        match (&left.kind, right.value.known()) {
            (Kind::Name(name), Some(suffix)) if name == LISTED_SUFFIX => test(format!("*{suffix}")),
            (_, Some(name)) if self.run.shell.selected(&left.value.text).is_some() => test(name.into()),
            _ => Object::bool(left.equals(right)),
        }
    }

    pub fn contains(&mut self, whole: &Object, part: &Object) -> Object {
        match (whole.items(), whole.value.known(), part.value.known()) {
            (Some(items), ..) => {
                let equal = |(key, item): &(Option<String>, Object)| {
                    key.as_ref().map_or_else(|| item.equals(part), |key| Object::text(key).equals(part))
                };
                let answers: Vec<_> = items.iter().map(equal).collect();
                let is_sure = !answers.contains(&None) && part.equals(part).is_some();
                Object::bool(if answers.contains(&Some(true)) { Some(true) } else { is_sure.then_some(false) })
            }
            (_, Some(text), Some(part)) => Object::bool(Some(text.contains(part))),
            (_, _, Some(part)) if self.run.shell.selected(&whole.value.text).is_some() => {
                Object::of(Kind::NameTest { glob: format!("*{part}*"), negated: false })
            }
            _ => Object::default(),
        }
    }

    /// A method of text or of a list whose result is worked out. None for any other.
    pub fn computed_method(&mut self, object: &Object, method: &str, given: &Given) -> Option<Object> {
        let is_list = matches!(object.kind, Kind::Items(_) | Kind::Each(_));
        let callback = given.object(0).filter(|callback| matches!(callback.kind, Kind::Function(_) | Kind::Name(_)));
        match (method, callback) {
            ("forEach" | "map" | "flatMap", Some(callback)) => Some(self.for_each(object, &mut |evaluator, item| {
                evaluator.call(callback, Given::of([item, Object::default()]))
            })),
            ("filter", Some(callback)) if is_list => Some(self.for_each(object, &mut |evaluator, item| {
                let test = evaluator.call(callback, Given::of([item.clone()]));
                if test.truth() == Some(false) {
                    evaluator.leaving.get_or_insert(super::branches::Leaving::Turn);
                }
                evaluator.filtered(item, &test)
            })),
            ("includes" | "has", _) => Some(self.contains(object, given.object(0)?)),
            _ if is_list => self.list_method(object, method, given),
            _ if matches!(object.kind, Kind::Data | Kind::Path) => self.text_method(object, method, given),
            _ => None,
        }
    }

    fn list_method(&mut self, list: &Object, method: &str, given: &Given) -> Option<Object> {
        let pair = |(key, item): &(Option<String>, Object)| {
            Object::plain_list([key.as_ref().map(Object::text).unwrap_or_default(), item.clone()])
        };
        Some(match (method, given.object(0).map(|first| &first.kind)) {
            ("sort" | "reverse" | "copy" | "flat", _) => list.clone(),
            ("slice", Some(Kind::Number(start))) if given.0.len() == 1 => {
                Object::list(list.items()?.iter().skip(usize::try_from(*start).ok()?).cloned().collect())
            }
            ("concat", _) => Object::list([list].into_iter().chain(given.positional()).flat_map(spread).collect()),
            ("join", _) => {
                self.joined(list, &given.object(0).map_or_else(|| ",".into(), |glue| glue.value.text.clone()))
            }
            ("get", _) => list.keyed(given.at(0).known()?).or(given.object(1))?.clone(),
            ("values", _) => Object::plain_list(list.items()?.iter().map(|(_, item)| item.clone())),
            ("items", _) => Object::plain_list(list.items()?.iter().map(pair)),
            _ => return None,
        })
    }

    fn joined(&mut self, list: &Object, glue: &str) -> Object {
        let items = spread(list);
        let affordable = self.spend(items.len() * glue.len());
        Object::data(Value::join(items.iter().filter(|_| affordable).map(|(_, item)| &item.value), glue))
    }

    fn text_method(&mut self, object: &Object, method: &str, given: &Given) -> Option<Object> {
        let (text, first) = (object.value.text.as_str(), given.at(0));
        let changed = |text: String| {
            Object::data(Value {
                text,
                flow: Value::join([&object.value, &super::object::from_all(&given.0)], "").flow,
            })
        };
        let is_listed = self.run.shell.selected(text).is_some();
        let name_test = |glob: String| Object::of(Kind::NameTest { glob, negated: false });
        Some(match method {
            "endswith" | "endsWith" if is_listed => name_test(format!("*{}", first.known()?)),
            "startswith" | "startsWith" if is_listed => name_test(format!("{}*", first.known()?)),
            "is_file" | "is_dir" | "exists" | "isFile" | "isDirectory" if is_listed => name_test("*".into()),
            "endswith" | "endsWith" => Object::bool(Some(object.value.known()?.ends_with(first.known()?))),
            "startswith" | "startsWith" => Object::bool(Some(object.value.known()?.starts_with(first.known()?))),
            "strip" | "trim" if given.0.is_empty() => changed(text.trim().into()),
            "rstrip" if first.text == "/" => changed(text.trim_end_matches('/').into()),
            "lower" | "toLowerCase" => changed(object.value.known()?.to_lowercase()),
            "split" if is_known(text) && given.0.len() <= 1 && self.spend(text.len() * 16) => {
                let pieces: Vec<_> = match given.object(0) {
                    None => text.split_whitespace().collect(),
                    Some(_) => text.split(first.known().filter(|separator| !separator.is_empty())?).collect(),
                };
                Object::plain_list(pieces.into_iter().map(|piece| Object::data(object.value.with(piece))))
            }
            "join" if matches!(given.object(0)?.kind, Kind::Items(_)) => self.joined(given.object(0)?, text),
            "format"
                if is_known(text)
                    && self.spend(
                        text.len() * given.0.iter().map(|(_, item)| item.value.text.len()).sum::<usize>() / 2,
                    ) =>
            {
                let (mut positional, mut pieces) = (given.positional(), text.split('{'));
                let start = pieces.next()?.to_owned();
                changed(pieces.fold(start, |text, piece| {
                    let (field, rest) = piece.split_once('}').unwrap_or((UNKNOWN, piece));
                    let value = if field.is_empty() {
                        positional.next()
                    } else {
                        field.parse().map_or_else(|_| given.keyword(field), |at| given.object(at))
                    };
                    text + value.map_or(UNKNOWN, |value| &value.value.text) + rest
                }))
            }
            _ if among(method, "with_name with_suffix") && matches!(object.kind, Kind::Path) => {
                let name = base_name(text);
                let dropped =
                    if method == "with_name" { name.len() } else { name.rfind('.').map_or(0, |at| name.len() - at) };
                Object::path(changed(format!("{}{}", text.get(..text.len() - dropped)?, first.text)).value)
            }
            _ => return None,
        })
    }
}

/// Stands for the ending of a listed file's name, until that is compared with something.
pub const LISTED_SUFFIX: &str = " suffix";
