//! From tree-sitter's Python tree to ours.

use tree_sitter::Node;

use super::tree::{Expr, Function, Item, Target};
use super::{Lowering, children};
use crate::shell::value::unescape;

pub fn lower(code: &mut Lowering, node: Node) -> Expr {
    match node.kind() {
        "identifier" => code.name(node),
        "integer" => code.number(node),
        "true" | "false" => Expr::Bool(node.kind() == "true"),
        "none" | "pass_statement" | "future_import_statement" => Expr::Null,
        "string" => string(code, node),
        "concatenated_string" => Expr::Template(code.all(node)),
        "attribute" => code.field(node, "object").member(code.field_text(node, "attribute")),
        "subscript" => subscript(code, node),
        "call" => {
            let arguments = node.child_by_field_name("arguments");
            let arguments = match arguments.filter(|list| list.kind() == "argument_list") {
                Some(list) => items(code, list),
                None => vec![Item::Plain(code.field(node, "arguments"))],
            };
            Expr::Call(code.boxed(node, "function"), arguments)
        }
        "list" | "tuple" | "set" | "dictionary" | "expression_list" => Expr::Items(items(code, node)),
        "list_comprehension" | "set_comprehension" | "generator_expression" | "dictionary_comprehension" => {
            comprehension(code, node, children(node).get(1..).unwrap_or_default())
        }
        "parenthesized_expression" | "await" | "expression_statement" if children(node).len() == 1 => code.first(node),
        "binary_operator" | "boolean_operator" => {
            Expr::binary(code.field_text(node, "operator"), code.field(node, "left"), code.field(node, "right"))
        }
        "comparison_operator" => match children(node).as_slice() {
            [left, right] => Expr::binary(code.field_text(node, "operators"), code.expr(*left), code.expr(*right)),
            _ => Expr::Unknown(code.all(node)),
        },
        "not_operator" => Expr::Not(code.boxed(node, "argument")),
        "unary_operator" if code.text(node).parse::<i64>().is_ok() => code.number(node),
        "conditional_expression" => match <[Expr; 3]>::try_from(code.all(node)) {
            Ok([then, condition, otherwise]) => Expr::If(vec![(condition, then), (Expr::Bool(true), otherwise)]),
            Err(parts) => Expr::Unknown(parts),
        },
        "lambda" => Function::expr(parameters(code, node), Expr::Return(code.boxed(node, "body"))),
        _ => statement(code, node),
    }
}

fn statement(code: &mut Lowering, node: Node) -> Expr {
    match node.kind() {
        "module" | "block" | "else_clause" | "finally_clause" | "with_clause" => Expr::Block(code.all(node)),
        // Only an annotation.
        "assignment" if node.child_by_field_name("right").is_none() => Expr::Null,
        "assignment" | "augmented_assignment" | "named_expression" => assignment(code, node),
        "global_statement" | "nonlocal_statement" => {
            let names: Vec<_> = children(node).into_iter().map(|name| code.text(name).to_owned()).collect();
            code.globals.extend(names);
            Expr::Null
        }
        "function_definition" => {
            let outer = std::mem::take(&mut code.globals);
            let function = Function::expr(parameters(code, node), code.field(node, "body"));
            code.globals = outer;
            Expr::declare(Target::Name(code.field_text(node, "name").into()), function)
        }
        "decorated_definition" => code.field(node, "definition"),
        "class_definition" => {
            let name = code.field_text(node, "name").to_owned();
            let bases = node.child_by_field_name("superclasses").map(|list| code.all(list)).unwrap_or_default();
            Expr::declare(Target::Name(name.clone()), Expr::Class { name, bases, body: vec![code.field(node, "body")] })
        }
        "import_statement" | "import_from_statement" => import(code, node),
        "if_statement" => {
            let clauses =
                children(node).into_iter().filter(|child| matches!(child.kind(), "elif_clause" | "else_clause"));
            let branch = |clause: Node| match clause.kind() {
                "else_clause" => (Expr::Bool(true), code.field(clause, "body")),
                _ => (code.field(clause, "condition"), code.field(clause, "consequence")),
            };
            Expr::If([node].into_iter().chain(clauses).map(branch).collect())
        }
        "match_statement" => {
            let cases = node.child_by_field_name("body").map(children).unwrap_or_default();
            let branch = |case: Node| {
                let pattern = children(case).first().and_then(|pattern| children(*pattern).first().copied());
                let is_literal = |pattern: &Node| pattern.kind() == "string";
                let pattern = pattern.filter(is_literal).map_or(Expr::UNKNOWN, |pattern| code.expr(pattern));
                (Expr::binary("==", Expr::Name(SUBJECT.into()), pattern), code.field(case, "consequence"))
            };
            let branches = Expr::If(cases.into_iter().map(branch).collect());
            Expr::Block(vec![Expr::declare(Target::Name(SUBJECT.into()), code.field(node, "subject")), branches])
        }
        "for_statement" => {
            let target = field_target(code, node, "left");
            let turns = Expr::For { target, items: code.boxed(node, "right"), body: code.boxed(node, "body") };
            Expr::Block(vec![turns, code.field(node, "alternative")])
        }
        "while_statement" => Expr::While(code.boxed(node, "condition"), code.boxed(node, "body")),
        "with_statement" => Expr::Block(code.all(node)),
        "with_item" => code.field(node, "value"),
        "as_pattern" => {
            let alias = node.child_by_field_name("alias").and_then(|alias| children(alias).first().copied());
            Expr::declare(alias.map_or(Target::Nothing, |alias| target(code, alias)), code.first(node))
        }
        "try_statement" => {
            let mut parts = |kinds: &[&str]| -> Vec<Expr> {
                let chosen = children(node).into_iter().filter(|child| kinds.contains(&child.kind()));
                chosen.map(|child| code.expr(child)).collect()
            };
            let body = Box::new(Expr::Block(parts(&["block", "else_clause"])));
            Expr::Try {
                body,
                handlers: parts(&["except_clause"]),
                finally: Box::new(Expr::Block(parts(&["finally_clause"]))),
            }
        }
        "return_statement" => Expr::Return(Box::new(code.first(node))),
        "raise_statement" => Expr::Throw(Box::new(code.first(node))),
        "continue_statement" | "break_statement" => Expr::EndTurn,
        _ => Expr::Unknown(code.all(node)),
    }
}

/// Holds the subject of a `match`. No variable of the code has such a name.
const SUBJECT: &str = " subject";

fn assignment(code: &mut Lowering, node: Node) -> Expr {
    let (left, right) = if node.kind() == "named_expression" { ("name", "value") } else { ("left", "right") };
    let mut value = code.field(node, right);
    if let Some(operator) = code.field_text(node, "operator").strip_suffix('=') {
        value = Expr::binary(operator, again(code, node), value);
    }
    let declares = !code.globals.iter().any(|name| name == code.field_text(node, left));
    Expr::Assign { target: field_target(code, node, left), value: Box::new(value), declares }
}

/// The left side of `a += b` as a value. Lowering more than a dotted name twice could take exponential time.
fn again(code: &mut Lowering, node: Node) -> Expr {
    if code.field_text(node, "left").contains(['(', '[']) { Expr::UNKNOWN } else { code.field(node, "left") }
}

fn string(code: &mut Lowering, node: Node) -> Expr {
    let prefix = children(node).first().map_or("", |start| code.text(*start)).to_ascii_lowercase();
    let mut parts = Vec::new();
    for child in children(node) {
        match child.kind() {
            "string_content" => {
                let text = code.text(child);
                let text = if prefix.contains('f') { text.replace("{{", "{").replace("}}", "}") } else { text.into() };
                parts.push(code.literal(&if prefix.contains('r') {
                    text
                } else {
                    unescape(&text.replace("\\\n", ""))
                }));
            }
            "interpolation" if child.child_by_field_name("format_specifier").is_some() => {
                parts.push(Expr::Unknown(vec![code.field(child, "expression")]));
            }
            "interpolation" => parts.push(code.field(child, "expression")),
            _ => {}
        }
    }
    parts.pop_if(|_| !prefix.contains('f')).unwrap_or(Expr::Template(parts))
}

fn subscript(code: &mut Lowering, node: Node) -> Expr {
    let value = code.field(node, "value");
    // `items[2:]`
    match code.field_text(node, "subscript").strip_suffix(':').and_then(|start| start.parse().ok()) {
        Some(start) => Expr::Call(Box::new(value.member("slice")), vec![Item::Plain(Expr::Number(start))]),
        None => Expr::Index(Box::new(value), code.boxed(node, "subscript")),
    }
}

fn items(code: &mut Lowering, node: Node) -> Vec<Item> {
    let item = |child: Node| match child.kind() {
        "keyword_argument" => Item::Keyed(code.field_text(child, "name").into(), code.field(child, "value")),
        "pair" => match (code.field(child, "key"), code.field(child, "value")) {
            (Expr::Text(key), value) => Item::Keyed(key, value),
            (key, value) => Item::Spread(Expr::Unknown(vec![key, value])),
        },
        "list_splat" | "dictionary_splat" => Item::Spread(code.first(child)),
        _ => Item::Plain(code.expr(child)),
    };
    children(node).into_iter().map(item).collect()
}

/// `[body for … if …]` as loops around the body.
fn comprehension(code: &mut Lowering, node: Node, clauses: &[Node]) -> Expr {
    let Some((clause, rest)) = clauses.split_first() else {
        return code.field(node, "body");
    };
    let body = code.deeper(Expr::UNKNOWN, |code| comprehension(code, node, rest));
    if clause.kind() == "if_clause" {
        return Expr::Block(vec![Expr::If(vec![(Expr::Not(Box::new(code.first(*clause))), Expr::EndTurn)]), body]);
    }
    Expr::For { target: field_target(code, *clause, "left"), items: code.boxed(*clause, "right"), body: Box::new(body) }
}

fn import(code: &mut Lowering, node: Node) -> Expr {
    let from = node.child_by_field_name("module_name").map(|module| code.text(module));
    let mut statements = Vec::new();
    for name in node.children_by_field_name("name", &mut node.walk()) {
        let is_aliased = name.kind() == "aliased_import";
        let imported = if is_aliased { code.field_text(name, "name") } else { code.text(name) };
        let alias =
            if is_aliased { code.field_text(name, "alias") } else { imported.split('.').next().unwrap_or_default() };
        let value = match from {
            Some(module) => Expr::Import(module.into()).member(imported),
            None if is_aliased => Expr::Import(imported.into()),
            None => Expr::Block(vec![Expr::Import(imported.into()), Expr::Import(alias.into())]),
        };
        statements.push(Expr::declare(Target::Name(alias.into()), value));
    }
    if let Some(module) = from.filter(|_| statements.is_empty()) {
        statements.push(Expr::declare(Target::Name("*".into()), Expr::Import(module.into())));
    }
    Expr::Block(statements)
}

fn parameters(code: &mut Lowering, node: Node) -> Vec<Target> {
    let list = node.child_by_field_name("parameters").map(children).unwrap_or_default();
    list.into_iter().filter(|child| !child.kind().ends_with("separator")).map(|child| target(code, child)).collect()
}

fn field_target(code: &mut Lowering, node: Node, name: &str) -> Target {
    node.child_by_field_name(name).map_or(Target::Nothing, |child| target(code, child))
}

fn target(code: &mut Lowering, node: Node) -> Target {
    code.deeper(Target::Nothing, |code| match node.kind() {
        "identifier" => Target::Name(code.text(node).into()),
        "attribute" => {
            Target::Part(code.boxed(node, "object"), Box::new(Expr::Text(code.field_text(node, "attribute").into())))
        }
        "subscript" => Target::Part(code.boxed(node, "value"), code.boxed(node, "subscript")),
        "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" => {
            Target::List(children(node).into_iter().map(|child| target(code, child)).collect())
        }
        "default_parameter" | "typed_default_parameter" => {
            field_target(code, node, "name").or(Some(code.field(node, "value")))
        }
        "typed_parameter" => children(node).first().map_or(Target::Nothing, |name| target(code, *name)),
        "list_splat_pattern" | "dictionary_splat_pattern" => {
            Target::Rest(code.text(node).trim_start_matches('*').into())
        }
        _ => Target::Nothing,
    })
}
