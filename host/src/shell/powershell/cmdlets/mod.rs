//! What is known of cmdlets: a file for each family, and in it an entry for each cmdlet.

mod content;
mod items;
mod locations;
mod pipeline;
mod session;
mod system;
pub mod web;

pub use self::session::evaluate;
use super::binding::{Bound, Given, Parameter, bind};
use super::calls::{Arguments, Invocation, invoke};
use super::{capture, control, emit, objects, paths, variables};
use crate::shell::state::windows::switches;
use crate::shell::state::{Completion, Shell};
use crate::shell::table::Run;
use crate::shell::value::{Value, among_any_case};

pub const FAMILIES: &[&[Cmdlet]] = &[
    content::CMDLETS,
    items::CMDLETS,
    locations::CMDLETS,
    pipeline::CMDLETS,
    session::CMDLETS,
    system::CMDLETS,
    web::CMDLETS,
];

const PATH: &str = "Path|LiteralPath|PSPath|LP";
const COMMON_SWITCHES: &str = "WhatIf|wi Confirm|cf Verbose|vb Debug|db";
const COMMON_VALUED: &str = "ErrorAction|ea WarningAction|wa InformationAction|infa ProgressAction|proga \
    ErrorVariable|ev WarningVariable|wv InformationVariable|iv OutVariable|ov OutBuffer|ob PipelineVariable|pv";

/// On Windows these are aliases, and elsewhere programs. Arguments that the cmdlet would refuse are the program's.
const ALSO_PROGRAMS: &str = "rm rmdir cp mv ls cat mkdir tee sort kill ps sleep diff curl wget sc";
/// These are cmd's commands too, and are often written with its switches.
const ALSO_IN_CMD: &str = "del erase rd rmdir copy move dir";
/// By PowerShell's conventions, a cmdlet with one of these verbs changes nothing.
const READING_VERBS: &str = "Get Test Measure ConvertTo ConvertFrom Compare Find Resolve Wait Show";

/// Each list is separated by spaces, and a parameter's aliases follow its name after a `|`.
#[derive(Clone, Copy)]
pub struct Cmdlet {
    /// Its name, and then its aliases.
    pub names: &'static str,
    positional: [&'static str; 2],
    valued: &'static str,
    switches: &'static str,
    /// It runs the blocks that it is given. For any other cmdlet, a block computes the argument from each input.
    runs_blocks: bool,
    handler: fn(&mut Call),
}

const fn cmdlet(names: &'static str, handler: fn(&mut Call)) -> Cmdlet {
    Cmdlet { names, positional: ["", ""], valued: "", switches: "", runs_blocks: false, handler }
}

impl Cmdlet {
    const fn positional(self, first: &'static str, second: &'static str) -> Self {
        Self { positional: [first, second], ..self }
    }

    const fn valued(self, valued: &'static str) -> Self {
        Self { valued, ..self }
    }

    const fn switches(self, switches: &'static str) -> Self {
        Self { switches, ..self }
    }

    const fn runs_blocks(self) -> Self {
        Self { runs_blocks: true, ..self }
    }

    fn bind(&self, given: Vec<Given>) -> Bound<'static> {
        let positional = self.positional.into_iter().flat_map(|list| listed(list, false, true, false));
        let own =
            positional.chain(listed(self.valued, false, false, false)).chain(listed(self.switches, true, false, false));
        bind(&own.chain(common_parameters()).collect::<Vec<_>>(), given)
    }
}

fn listed<'p>(
    list: &'p str,
    is_switch: bool,
    is_positional: bool,
    is_common: bool,
) -> impl Iterator<Item = Parameter<'p>> {
    list.split_ascii_whitespace().map(move |names| Parameter { names, is_switch, is_positional, is_common })
}

pub fn common_parameters<'p>() -> impl Iterator<Item = Parameter<'p>> {
    listed(COMMON_SWITCHES, true, false, true).chain(listed(COMMON_VALUED, false, false, true))
}

/// One run of a cmdlet.
pub struct Call<'c, 'r, 'a> {
    run: &'c mut Run<'r, 'a>,
    bound: Bound<'static>,
    /// What comes through the pipe, or as `-InputObject`.
    input: Option<Vec<Value>>,
    output: Vec<Value>,
}

impl Call<'_, '_, '_> {
    fn values(&self, name: &str) -> Vec<Value> {
        objects::items(self.bound.get(name).unwrap_or_default().to_vec())
    }

    fn texts(&mut self, name: &str) -> Vec<Value> {
        objects::texts(self.run.shell, self.bound.get(name).unwrap_or_default())
    }

    fn text(&mut self, name: &str) -> Option<Value> {
        Some(objects::joined(self.run.shell, self.bound.get(name)?, " "))
    }

    fn take_input(&mut self) -> Vec<Value> {
        self.input.take().unwrap_or_default()
    }

    /// The objects that it is to work on: those of `-Path`, or else its input.
    fn subjects(&mut self) -> Vec<Value> {
        if self.bound.get("Path").is_some() { self.values("Path") } else { self.take_input() }
    }

    fn files(&mut self) -> Vec<Value> {
        let subjects = self.subjects();
        paths::files(self.run.shell, &subjects, self.bound.is_literal())
    }

    /// The one file that a parameter names, which need not exist.
    fn file(&mut self, name: &str) -> Option<Value> {
        paths::files(self.run.shell, self.bound.get(name)?, true).pop()
    }

    /// Puts out something unknown that is made from all that went in.
    fn put_unknown(&mut self) {
        self.output = vec![self.run.unknown_output()];
    }

    /// Has the effects of a program with these words, and then `more`.
    fn act_as(&mut self, words: &str, more: impl IntoIterator<Item = Value>) {
        self.run.act_as(&words.split(' ').map(Value::new).chain(more).collect::<Vec<_>>());
    }
}

pub fn find(name: &str) -> Option<&'static Cmdlet> {
    // A module's name may stand before the cmdlet's.
    let name =
        name.split_once('\\').filter(|(module, _)| module.starts_with("Microsoft.")).map_or(name, |(_, name)| name);
    FAMILIES.iter().copied().flatten().find(|cmdlet| among_any_case(name, cmdlet.names))
}

/// The entry for a cmdlet that is known only by its verb.
fn by_verb(name: &str) -> Option<&'static Cmdlet> {
    const READS: Cmdlet = cmdlet("", pipeline::summarise).runs_blocks();
    const DESTROYS: Cmdlet = system::REMOVE_RESOURCE;
    let (verb, noun) = name.split_once('-').filter(|_| !name.contains(['.', '/', '\\']))?;
    if among_any_case(verb, READING_VERBS) && noun.starts_with(char::is_uppercase) {
        return Some(&READS);
    }
    system::resource_type(name).map(|_| &DESTROYS)
}

/// Runs the cmdlet of this name. None if there is none, or if a program is meant.
pub fn run(
    shell: &mut Shell,
    name: &Value,
    arguments: &Arguments,
    input: &mut Option<Vec<Value>>,
) -> Option<Completion> {
    let cmdlet = find(&name.text).or_else(|| by_verb(&name.text))?;
    let bound = cmdlet.bind(arguments.given.clone());
    let has = |test: fn(&str) -> bool| arguments.words.iter().any(|(word, _)| test(&word.text));
    if among_any_case(&name.text, ALSO_IN_CMD)
        && has(|word| switches(word).is_some_and(|all| all.iter().all(|one| one.len() <= 2)))
    {
        let argv: Vec<_> =
            [Value::new("cmd"), Value::new("/c"), name.clone()].into_iter().chain(arguments.plain_words()).collect();
        return Some(super::calls::run_program(shell, &argv));
    }
    // curl's `-H` and `-d` are also the starts of the cmdlet's parameters.
    let is_program = if among_any_case(&name.text, "curl wget") {
        !has(|word| {
            word.starts_with('-')
                && among_any_case(word, "-Uri -OutFile -Method -Body -InFile -Headers -UseBasicParsing")
        })
    } else if name.text.eq_ignore_ascii_case("sc") {
        has(|word| among_any_case(word, "query queryex qc start stop create delete config"))
    } else {
        bound.has_strange_name
            || !bound.rest.is_empty()
            || has(|word| word.starts_with("--") || word == "-p" || word == "-9")
    };
    if is_program && among_any_case(&name.text, ALSO_PROGRAMS) {
        return None;
    }
    let own_name =
        cmdlet.names.split(' ').next().filter(|own| !own.is_empty()).map_or_else(|| name.clone(), Value::new);
    let argv: Vec<_> = [own_name].into_iter().chain(arguments.plain_words()).collect();
    let (mut output, input) = (Vec::new(), input.take());
    let completion = shell.run_builtin(&argv, |run| output = call(run, cmdlet, bound, input));
    emit(shell, output);
    Some(Completion { output: Value::default(), ..completion })
}

fn call(run: &mut Run, cmdlet: &Cmdlet, mut bound: Bound<'static>, input: Option<Vec<Value>>) -> Vec<Value> {
    let is_preferred = cmdlet.switches.contains("WhatIf") && variables::prefers(run.shell, "$whatifpreference", "true");
    if bound.surely_has("WhatIf") || (is_preferred && bound.get("WhatIf").is_none()) {
        return Vec::new();
    }
    // The cmdlet would refuse one path too many. It is judged as it was meant.
    if let Some((.., paths)) =
        bound.values.iter_mut().find(|(name, ..)| *name == "Path" && cmdlet.positional == [PATH, ""])
    {
        paths.extend(bound.rest.iter().filter(|word| !word.text.starts_with('-')).cloned());
    }
    let input = bound.get("InputObject").map(|values| objects::items(values.to_vec())).or(input);
    let kept_in = ["OutVariable", "PipelineVariable"].map(|name| bound.get(name).and_then(<[Value]>::first).cloned());
    let has_block =
        bound.values.iter().flat_map(|(.., values)| values).any(|value| objects::as_script(run.shell, value).is_some());
    let output = match input {
        Some(input) if has_block && !cmdlet.runs_blocks => call_for_each(run, cmdlet, &bound, input),
        input => {
            let mut call = Call { run, bound, input, output: Vec::new() };
            (cmdlet.handler)(&mut call);
            call.output
        }
    };
    kept_in.iter().flatten().for_each(|name| variables::set_named(run.shell, &name.text, output.clone()));
    output
}

/// `Rename-Item -NewName { $_.Name + '.old' }`
fn call_for_each(run: &mut Run, cmdlet: &Cmdlet, bound: &Bound<'static>, input: Vec<Value>) -> Vec<Value> {
    let mut turns = Vec::new();
    control::for_each_item(run.shell, input, true, |shell, item| {
        let mut computed = |value: &Value| match objects::as_script(shell, value) {
            Some(block) => variables::with_item(shell, item.clone(), |shell| {
                capture(shell, |shell| invoke(shell, &block, Invocation::default())).0
            }),
            None => vec![value.clone()],
        };
        let values = bound
            .values
            .iter()
            .map(|(name, alias, values)| (*name, *alias, values.iter().flat_map(&mut computed).collect()));
        turns.push((Bound { values: values.collect(), ..Bound::default() }, item));
        Completion::default()
    });
    let mut output = Vec::new();
    for (bound, item) in turns {
        let mut call = Call { run, bound, input: Some(vec![item]), output: Vec::new() };
        (cmdlet.handler)(&mut call);
        output.append(&mut call.output);
    }
    output
}
