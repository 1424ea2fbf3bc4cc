//! Cmdlets that pass objects on, filter them and print them.

use super::{Call, Cmdlet, cmdlet};
use crate::shell::powershell::filters::{self, Filter};
use crate::shell::powershell::syntax::tree::{Expr, Variable};
use crate::shell::powershell::{capture, control, members, objects, session, statements, variables};
use crate::shell::state::{Completion, Shell};
use crate::shell::value::{NUMBER, UNKNOWN, Value, among, merge};

const OPERATORS: &str = "EQ|IEQ CEQ NE|INE CNE Like|ILike CLike NotLike|INotLike CNotLike Match|IMatch CMatch \
    NotMatch|INotMatch CNotMatch In|IIn CIn NotIn|INotIn CNotIn Contains NotContains GT GE LT LE Is IsNot Not";

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet("ForEach-Object % foreach", for_each)
        .positional("Process|MemberName", "")
        .valued("Begin End Parallel RemainingScripts ArgumentList|Args InputObject ThrottleLimit TimeoutSeconds")
        .switches("AsJob UseNewRunspace")
        .runs_blocks(),
    cmdlet("Where-Object ? where", keep_where)
        .positional("Property|FilterScript", "Value")
        .valued("InputObject")
        .switches(OPERATORS)
        .runs_blocks(),
    cmdlet("Select-Object select", select)
        .positional("Property", "")
        .valued("ExpandProperty ExcludeProperty First Last Skip SkipLast Index SkipIndex InputObject")
        .switches("Unique CaseInsensitive Wait")
        .runs_blocks(),
    cmdlet("Sort-Object sort", pass_on)
        .positional("Property", "")
        .valued("Top Bottom Culture InputObject")
        .switches("Descending Unique Stable CaseSensitive")
        .runs_blocks(),
    cmdlet("Get-Unique gu", pass_on),
    cmdlet("Write-Output echo write", |call| {
        call.output = [call.take_input(), objects::items(std::mem::take(&mut call.bound.rest))].concat()
    })
    .valued("InputObject")
    .switches("NoEnumerate")
    .runs_blocks(),
    cmdlet("Out-String oss", |call| {
        let input = call.take_input();
        call.output = vec![objects::lines(call.run.shell, &input)];
    })
    .valued("Width InputObject")
    .switches("Stream NoNewline"),
    cmdlet("Write-Host", print),
    cmdlet("Out-Host oh", print),
    cmdlet("Out-Default", print),
    cmdlet("Write-Error", print),
    cmdlet("Write-Warning", print),
    cmdlet("Write-Verbose", print),
    cmdlet("Write-Debug", print),
    cmdlet("Write-Information", print),
    cmdlet("Write-Progress", |_| {}),
    cmdlet("Out-Null", |_| {}),
    cmdlet("Clear-Host cls clear", |_| {}),
    cmdlet("Start-Sleep sleep", |_| {}).positional("Seconds", "").valued("Milliseconds|ms Duration"),
    cmdlet("Format-Table ft", summarise).runs_blocks(),
    cmdlet("Format-List fl", summarise).runs_blocks(),
    cmdlet("Format-Wide fw", summarise).runs_blocks(),
    cmdlet("Group-Object group", summarise).runs_blocks(),
    cmdlet("Compare-Object compare diff", summarise).positional("ReferenceObject", "DifferenceObject").runs_blocks(),
    cmdlet("Join-String", summarise).runs_blocks(),
    cmdlet("Get-Member gm", summarise),
    cmdlet("Add-Member", summarise).runs_blocks(),
    cmdlet("Read-Host", summarise),
    cmdlet("ConvertFrom-Json", summarise),
    cmdlet("ConvertTo-Json", |call| {
        let input = call.take_input();
        let mut text = objects::joined(call.run.shell, &input, "\n");
        text.text.insert_str(0, UNKNOWN);
        call.output = vec![text];
    })
    .positional("InputObject", "")
    .valued("Depth EscapeHandling")
    .switches("Compress AsArray EnumsAsStrings"),
    // These show nothing of what they are given.
    cmdlet("Measure-Object measure", |call| call.output = vec![Value::new(NUMBER)]),
    cmdlet("Test-Path", |call| call.output = objects::unknown([])),
    cmdlet("Get-Date", |call| call.output = vec![Value::new(NUMBER)]),
    cmdlet("Get-Random", |call| {
        let input = call.take_input();
        call.output = if input.is_empty() { vec![Value::new(NUMBER)] } else { input };
    }),
    cmdlet("New-Guid", |call| call.output = vec![Value::new(call.run.shell.temporary_name("XXXXXXXX"))]),
    cmdlet("New-TimeSpan", summarise),
];

fn print(call: &mut Call) {
    merge(&mut session(call.run.shell).process.printed, &call.run.input);
}

/// Runs the blocks that compute properties, as in `Sort-Object { $_.Length }`, and gives what they put out.
fn run_blocks(call: &mut Call, input: &[Value]) -> Vec<Value> {
    let shell = &mut *call.run.shell;
    let mut given: Vec<_> =
        call.bound.values.iter().flat_map(|(.., values)| values).chain(&call.bound.rest).cloned().collect();
    let tables: Vec<_> = given.iter().filter_map(|value| objects::as_table(shell, value)).collect();
    given.extend(tables.iter().flat_map(|table| &table.entries).flat_map(|(_, values)| values).cloned());
    let blocks: Vec<_> =
        given.iter().filter_map(|value| objects::as_script(shell, value)).filter(|block| block.acts).collect();
    let input = if input.is_empty() { vec![Value::new(UNKNOWN)] } else { input.to_vec() };
    let each = |shell: &mut Shell, item| {
        variables::with_item(shell, item, |shell| {
            blocks.iter().for_each(|block| _ = shell.nested(|shell| statements::block(shell, block)))
        });
        Completion::default()
    };
    if blocks.is_empty() {
        Vec::new()
    } else {
        capture(shell, |shell| control::for_each_item(shell, input, false, each)).0
    }
}

pub fn summarise(call: &mut Call) {
    let input = call.take_input();
    let computed = run_blocks(call, &input);
    call.output = objects::unknown(computed.iter().chain([&call.run.unknown_output()]));
}

fn pass_on(call: &mut Call) {
    let input = call.take_input();
    let computed = run_blocks(call, &input);
    let is_some =
        call.bound.values.iter().any(|(name, ..)| among(name, "First Last Skip SkipLast Index SkipIndex Top Bottom"));
    call.output = if is_some { filters::keep_where(call.run.shell, input, &Filter::Unknown) } else { input };
    // What a block has read goes on with the objects.
    let read = Value::join(&objects::unknown(&computed), "").with("");
    call.output.iter_mut().for_each(|item| item.push(&read));
}

fn select(call: &mut Call) {
    pass_on(call);
    if let Some(name) = call.text("ExpandProperty") {
        call.output = members::property(call.run.shell, std::mem::take(&mut call.output), &name.text.to_lowercase());
    }
}

fn for_each(call: &mut Call) {
    let input = call.input.take().unwrap_or_else(|| vec![Value::default()]);
    let given = ["Process", "Parallel", "RemainingScripts"].map(|name| call.values(name)).concat();
    let blocks_of = |call: &Call, values: &[Value]| {
        values.iter().filter_map(|value| objects::as_script(call.run.shell, value)).collect::<Vec<_>>()
    };
    let mut blocks = blocks_of(call, &[given.as_slice(), &call.bound.rest].concat());
    let (mut first, last) = (blocks_of(call, &call.values("Begin")), blocks_of(call, &call.values("End")));
    first.extend((first.is_empty() && blocks.len() > 1).then(|| blocks.remove(0)));
    if blocks.is_empty() {
        return member_of_each(call, input);
    }
    let run_all = |shell: &mut Shell, blocks: &[_]| {
        blocks.iter().for_each(|block: &std::rc::Rc<_>| _ = shell.nested(|shell| statements::block(shell, block)));
        Completion::default()
    };
    let walk = |shell: &mut Shell| {
        run_all(shell, &first);
        let (before, acts) = (shell.scope.clone(), blocks.iter().any(|block| block.acts));
        control::for_each_item(shell, input, acts, |shell, item| {
            variables::with_item(shell, item, |shell| run_all(shell, &blocks))
        });
        // There may have been no input at all.
        shell.join(vec![shell.scope.clone(), before]);
        run_all(shell, &last)
    };
    call.output = capture(call.run.shell, walk).0;
}

/// `ForEach-Object Name`, `ForEach-Object Delete $true`
fn member_of_each(call: &mut Call, input: Vec<Value>) {
    let name = call.text("Process").unwrap_or_default();
    let arguments: Vec<_> =
        [call.values("ArgumentList"), call.bound.rest.clone()].concat().into_iter().map(|value| vec![value]).collect();
    let lower = name.text.to_lowercase();
    call.output = match name.known() {
        None => return call.run.opaque("dynamic", "it runs a block that is only known when it runs", &[name]),
        Some(name) if !arguments.is_empty() || among(&lower, "delete kill trim tostring tolower toupper") => {
            members::call(call.run.shell, input, name, &arguments)
        }
        Some(_) => members::property(call.run.shell, input, &lower),
    };
}

fn keep_where(call: &mut Call) {
    let input = call.take_input();
    if let Some(block) = call.values("Property").first().and_then(|first| objects::as_script(call.run.shell, first)) {
        return call.output = filters::keep_where(call.run.shell, input, &Filter::Block(&block));
    }
    let name = Box::new(Expr::Text(call.text("Property").unwrap_or_default().text));
    let property = Box::new(Expr::Member(Box::new(Expr::Variable(Variable::Local("$_".into()))), name));
    let is_operator = |name: &&str| OPERATORS.split(' ').any(|names| names.split('|').next() == Some(name));
    let operator = call.bound.values.iter().map(|(name, ..)| *name).find(is_operator);
    let mut values: Vec<_> = call.values("Value").into_iter().map(|value| Expr::Text(value.text)).collect();
    let value = if values.len() == 1 { values.remove(0) } else { Expr::List(values) };
    let condition = match operator.map(|operator| format!("-{}", operator.to_lowercase())) {
        Some(not) if not == "-not" => Expr::Unary(not, property),
        Some(operator) => Expr::Binary(operator, property, Box::new(value)),
        None => *property,
    };
    call.output = filters::keep_where(call.run.shell, input, &Filter::Condition(&condition));
}
