//! From tree-sitter's JavaScript and TypeScript trees to ours.

use tree_sitter::Node;

use super::tree::{Expr, Function, Item, Target};
use super::{Lowering, children};
use crate::shell::value::unescape;

pub fn lower(code: &mut Lowering, node: Node) -> Expr {
    match node.kind() {
        "identifier" | "this" | "import" | "meta_property" => code.name(node),
        "number" => code.number(node),
        "true" | "false" => Expr::Bool(node.kind() == "true"),
        "null" | "undefined" => Expr::Null,
        "string" => {
            let text = code.text(node);
            code.literal(&unescape(text.get(1..text.len().saturating_sub(1)).unwrap_or_default()))
        }
        "string_fragment" | "escape_sequence" => code.literal(&unescape(code.text(node))),
        "template_string" => Expr::Template(code.all(node)),
        "member_expression" => code.field(node, "object").member(code.field_text(node, "property")),
        "subscript_expression" => Expr::Index(code.boxed(node, "object"), code.boxed(node, "index")),
        "call_expression" | "new_expression" => {
            let callee = code.boxed(node, if node.kind() == "new_expression" { "constructor" } else { "function" });
            match node.child_by_field_name("arguments") {
                Some(template) if template.kind() == "template_string" => {
                    Expr::Call(callee, vec![Item::Plain(code.expr(template))])
                }
                list => Expr::Call(callee, list.map(|list| items(code, list)).unwrap_or_default()),
            }
        }
        "array" | "object" => Expr::Items(items(code, node)),
        "parenthesized_expression"
        | "await_expression"
        | "expression_statement"
        | "template_substitution"
        | "as_expression"
        | "satisfies_expression"
        | "non_null_expression"
        | "else_clause"
        | "finally_clause" => code.first(node),
        "binary_expression" => {
            let operator = Some(code.field_text(node, "operator")).filter(|operator| !["/", "%"].contains(operator));
            Expr::binary(operator.unwrap_or_default(), code.field(node, "left"), code.field(node, "right"))
        }
        "unary_expression" if code.field_text(node, "operator") == "!" => Expr::Not(code.boxed(node, "argument")),
        "update_expression" => Expr::Assign {
            target: field_target(code, node, "argument"),
            value: Box::new(Expr::UNKNOWN),
            declares: false,
        },
        "ternary_expression" | "if_statement" => {
            let first = (code.field(node, "condition"), code.field(node, "consequence"));
            let otherwise = node.child_by_field_name("alternative").map(|other| (Expr::Bool(true), code.expr(other)));
            Expr::If([first].into_iter().chain(otherwise).collect())
        }
        "arrow_function" | "function_expression" | "generator_function" => function(code, node),
        "class" => class(code, node),
        _ => statement(code, node),
    }
}

fn statement(code: &mut Lowering, node: Node) -> Expr {
    let declared =
        |code: &mut Lowering, value| Expr::declare(Target::Name(code.field_text(node, "name").into()), value);
    match node.kind() {
        "program" | "statement_block" => {
            // A function may be called above its declaration.
            let is_function = |child: &Node| {
                child.child_by_field_name("declaration").unwrap_or(*child).kind() == "function_declaration"
            };
            let (functions, rest): (Vec<_>, Vec<_>) = children(node).into_iter().partition(is_function);
            Expr::Block(functions.into_iter().chain(rest).map(|child| code.expr(child)).collect())
        }
        "lexical_declaration" | "variable_declaration" | "sequence_expression" => Expr::Block(code.all(node)),
        "variable_declarator" => Expr::declare(field_target(code, node, "name"), code.field(node, "value")),
        "public_field_definition" | "field_definition" => {
            let name = if node.kind() == "field_definition" { "property" } else { "name" };
            Expr::declare(Target::Name(code.field_text(node, name).into()), code.field(node, "value"))
        }
        "assignment_expression" | "augmented_assignment_expression" => {
            let mut value = code.field(node, "right");
            if let Some(operator) = code.field_text(node, "operator").strip_suffix('=') {
                // Lowering more than a dotted name twice could take exponential time.
                let is_plain = !code.field_text(node, "left").contains(['(', '[']);
                value = Expr::binary(operator, if is_plain { code.field(node, "left") } else { Expr::UNKNOWN }, value);
            }
            Expr::Assign { target: field_target(code, node, "left"), value: Box::new(value), declares: false }
        }
        "function_declaration" | "generator_function_declaration" | "method_definition" => {
            let function = function(code, node);
            declared(code, function)
        }
        "class_declaration" | "abstract_class_declaration" => {
            let class = class(code, node);
            declared(code, class)
        }
        "import_statement" => import(code, node),
        "export_statement" => export(code, node),
        "switch_statement" => switch(code, node),
        "for_in_statement" => {
            let items = code.field(node, "right");
            let items = if code.field_text(node, "operator") == "of" { items } else { Expr::Unknown(vec![items]) };
            Expr::For {
                target: field_target(code, node, "left"),
                items: Box::new(items),
                body: code.boxed(node, "body"),
            }
        }
        "for_statement" => {
            // The counter is stepped first, so that the one turn that is walked stands for all.
            let head = vec![code.field(node, "initializer"), code.field(node, "increment")];
            let condition = Expr::Unknown(vec![code.field(node, "condition")]);
            Expr::Block(vec![Expr::Block(head), Expr::While(Box::new(condition), code.boxed(node, "body"))])
        }
        "while_statement" | "do_statement" => {
            Expr::While(Box::new(Expr::Unknown(vec![code.field(node, "condition")])), code.boxed(node, "body"))
        }
        "try_statement" => {
            let handler = node.child_by_field_name("handler").map(|handler| code.field(handler, "body"));
            Expr::Try {
                body: code.boxed(node, "body"),
                handlers: Vec::from_iter(handler),
                finally: code.boxed(node, "finalizer"),
            }
        }
        "return_statement" => Expr::Return(Box::new(code.first(node))),
        "throw_statement" => Expr::Throw(Box::new(code.first(node))),
        "continue_statement" | "break_statement" => Expr::EndTurn,
        "interface_declaration" | "type_alias_declaration" | "ambient_declaration" | "hash_bang_line" => Expr::Null,
        _ => Expr::Unknown(code.all(node)),
    }
}

fn function(code: &mut Lowering, node: Node) -> Expr {
    let list = node.child_by_field_name("parameters").map(children).unwrap_or_default();
    let parameters =
        list.into_iter().chain(node.child_by_field_name("parameter")).map(|child| target(code, child)).collect();
    let is_block = node.child_by_field_name("body").is_some_and(|body| body.kind() == "statement_block");
    Function::expr(parameters, if is_block { code.field(node, "body") } else { Expr::Return(code.boxed(node, "body")) })
}

fn class(code: &mut Lowering, node: Node) -> Expr {
    let heritage = children(node).into_iter().find(|child| child.kind() == "class_heritage");
    let base = heritage.and_then(|heritage| children(heritage).first().copied());
    let bases = Vec::from_iter(base.map(|base| code.expr(base.child_by_field_name("value").unwrap_or(base))));
    let body = node.child_by_field_name("body").map(|body| code.all(body)).unwrap_or_default();
    Expr::Class { name: code.field_text(node, "name").into(), bases, body }
}

/// Holds the subject of a `switch`. No variable of the code has such a name.
const SUBJECT: &str = " subject";

/// A case without statements shares those of the next.
fn switch(code: &mut Lowering, node: Node) -> Expr {
    let (mut branches, mut labels) = (Vec::new(), Vec::new());
    for case in node.child_by_field_name("body").map(children).unwrap_or_default() {
        labels.push(Item::Plain(code.field(case, "value")));
        let body: Vec<_> =
            case.children_by_field_name("body", &mut case.walk()).map(|statement| code.expr(statement)).collect();
        if !body.is_empty() {
            let listed = Expr::binary("in", Expr::Name(SUBJECT.into()), Expr::Items(std::mem::take(&mut labels)));
            branches.push((if case.kind() == "switch_default" { Expr::Bool(true) } else { listed }, Expr::Block(body)));
        }
    }
    branches.sort_by_key(|(condition, _)| matches!(condition, Expr::Bool(_)));
    // As a loop of one turn, it gives `break` something to leave.
    let subject = Expr::Items(vec![Item::Plain(code.field(node, "value"))]);
    Expr::For { target: Target::Name(SUBJECT.into()), items: Box::new(subject), body: Box::new(Expr::If(branches)) }
}

fn items(code: &mut Lowering, node: Node) -> Vec<Item> {
    let item = |child: Node| match child.kind() {
        "pair" if code.field_text(child, "key").starts_with('[') => Item::Spread(Expr::Unknown(code.all(child))),
        "pair" => {
            Item::Keyed(code.field_text(child, "key").trim_matches(['"', '\'']).into(), code.field(child, "value"))
        }
        "shorthand_property_identifier" => Item::Keyed(code.text(child).into(), code.name(child)),
        "method_definition" => Item::Keyed(code.field_text(child, "name").into(), function(code, child)),
        "spread_element" => Item::Spread(code.first(child)),
        _ => Item::Plain(code.expr(child)),
    };
    children(node).into_iter().map(item).collect()
}

fn source(code: &Lowering, node: Node) -> Option<Expr> {
    Some(Expr::Import(code.text(node.child_by_field_name("source")?).trim_matches(['"', '\'']).into()))
}

/// `name` or `name as alias`, as the member that is taken and the variable that gets it.
fn specifier(code: &Lowering, node: Node) -> (String, Target) {
    let name = code.field_text(node, "name");
    (name.into(), Target::Name(node.child_by_field_name("alias").map_or(name, |alias| code.text(alias)).into()))
}

fn import(code: &mut Lowering, node: Node) -> Expr {
    if code.text(node).starts_with("import type ") {
        return Expr::Null;
    }
    let mut statements = Vec::from_iter(source(code, node));
    for clause in children(node).into_iter().filter(|child| child.kind() == "import_clause").flat_map(children) {
        let target = match clause.kind() {
            "named_imports" => {
                Target::Members(children(clause).into_iter().map(|name| specifier(code, name)).collect())
            }
            "namespace_import" => children(clause).first().map_or(Target::Nothing, |name| target(code, *name)),
            _ => Target::Members(vec![("default".into(), target(code, clause))]),
        };
        statements.extend(source(code, node).map(|module| Expr::declare(target, module)));
    }
    Expr::Block(statements)
}

/// Every variable of a module can be imported, so an export only has to give it its name.
fn export(code: &mut Lowering, node: Node) -> Expr {
    let default = |value| Expr::declare(Target::Name("default".into()), value);
    if let Some(declaration) = node.child_by_field_name("declaration") {
        let value = code.expr(declaration);
        return if code.text(node).starts_with("export default") { default(value) } else { value };
    }
    if let Some(value) = node.child_by_field_name("value") {
        return default(code.expr(value));
    }
    let clause = children(node).into_iter().find(|child| child.kind() == "export_clause");
    let names = clause.map(|clause| children(clause).into_iter().map(|name| specifier(code, name)).collect::<Vec<_>>());
    match (names, source(code, node)) {
        (Some(names), Some(module)) => Expr::declare(Target::Members(names), module),
        (Some(names), None) => {
            Expr::Block(names.into_iter().map(|(name, alias)| Expr::declare(alias, Expr::Name(name))).collect())
        }
        (None, module) => module.map_or(Expr::Null, |module| Expr::declare(Target::Name("*".into()), module)),
    }
}

fn field_target(code: &mut Lowering, node: Node, name: &str) -> Target {
    node.child_by_field_name(name).map_or(Target::Nothing, |child| target(code, child))
}

fn target(code: &mut Lowering, node: Node) -> Target {
    code.deeper(Target::Nothing, |code| match node.kind() {
        "identifier" | "shorthand_property_identifier_pattern" => Target::Name(code.text(node).into()),
        "member_expression" => {
            Target::Part(code.boxed(node, "object"), Box::new(Expr::Text(code.field_text(node, "property").into())))
        }
        "subscript_expression" => Target::Part(code.boxed(node, "object"), code.boxed(node, "index")),
        "array_pattern" => {
            // `[, , name]` skips items.
            let mut targets = Vec::new();
            let mut commas = 0;
            for child in node.children(&mut node.walk()) {
                commas += usize::from(child.kind() == ",");
                if child.is_named() && child.kind() != "comment" {
                    targets.resize_with(commas, || Target::Nothing);
                    targets.push(target(code, child));
                }
            }
            Target::List(targets)
        }
        "object_pattern" => {
            let member = |child: Node| match child.kind() {
                "pair_pattern" => (code.field_text(child, "key").to_owned(), field_target(code, child, "value")),
                _ => {
                    let target = target(code, child);
                    (target.name().unwrap_or_default().to_owned(), target)
                }
            };
            Target::Members(children(node).into_iter().map(member).collect())
        }
        "assignment_pattern" | "object_assignment_pattern" => {
            field_target(code, node, "left").or(Some(code.field(node, "right")))
        }
        "required_parameter" | "optional_parameter" => {
            field_target(code, node, "pattern").or(node.child_by_field_name("value").map(|value| code.expr(value)))
        }
        "rest_pattern" => Target::Rest(code.text(node).trim_start_matches('.').into()),
        _ => Target::Nothing,
    })
}
