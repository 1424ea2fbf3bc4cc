//! Has tree-sitter parse an outline, and turns its tree into ours.

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use super::tree::Expr;
use crate::shell::value::NUMBER;

/// Stands for `??`, which the grammar lacks. The value of neither is worked out further than "one of the two".
pub const NULL_OPERATOR: &str = "-bxor";
/// Levels of one outline's tree, of which a row of operators takes one each.
const DEPTH: usize = 100;

/// What is kept from one outline to the next.
#[derive(Default)]
pub struct Grammar {
    /// Most lines are only commands, and need none.
    parser: Option<Parser>,
    /// Of all the scripts of the line.
    pub(super) tokens: usize,
}

/// Source for the grammar, in which `$N` and `[N]` stand for parts that the scanner has read.
#[derive(Default)]
pub struct Outline {
    source: String,
    parts: Vec<Expr>,
    ends_in_cast: bool,
}

impl Outline {
    pub fn push(&mut self, source: &str) {
        self.source.push_str(source);
        self.ends_in_cast = false;
    }

    pub fn add(&mut self, part: Expr) {
        self.push(&format!("${}", self.parts.len()));
        self.parts.push(part);
    }

    pub fn cast(&mut self, name: String) {
        self.push(&format!("[{}]", self.parts.len()));
        self.parts.push(Expr::Type(name));
        self.ends_in_cast = true;
    }

    pub fn ends_in_cast(&self) -> bool {
        self.ends_in_cast
    }
}

impl Grammar {
    /// `text` is what the outline was made from.
    pub fn parse(&mut self, mut outline: Outline, text: &str, is_cut: &mut bool) -> Expr {
        if outline.source == "$0" {
            return outline.parts.pop().unwrap_or_default();
        }
        outline.push("\n");
        let parser = self.parser.get_or_insert_with(|| {
            let mut parser = Parser::new();
            _ = parser.set_language(&tree_sitter_powershell::LANGUAGE.into());
            parser
        });
        let source = outline.source.as_bytes();
        // Recovering from an error is slow, and its result is not used.
        let mut progress =
            |state: &ParseState| if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let tree = parser.parse_with_options(&mut |at, _| source.get(at..).unwrap_or_default(), None, Some(options));
        let Some(tree) = tree.filter(|tree| !tree.root_node().has_error()) else {
            parser.reset();
            // Recovering from an error takes as long as many tokens do.
            self.tokens += 20;
            return Expr::Unparsed(text.into(), outline.parts);
        };
        let mut lowering = Lowering { outline, depth: 0, is_cut: false };
        let expr = lowering.expr(tree.root_node());
        *is_cut |= lowering.is_cut;
        // Whatever found no place in the tree may still run.
        lowering.outline.parts.retain(|part| !matches!(part, Expr::Null));
        if lowering.outline.parts.is_empty() {
            return expr;
        }
        lowering.outline.parts.push(expr);
        Expr::Unparsed(text.into(), lowering.outline.parts)
    }
}

struct Lowering {
    outline: Outline,
    depth: usize,
    is_cut: bool,
}

impl Lowering {
    fn expr(&mut self, mut node: Node) -> Expr {
        // Each level of precedence has a node, even around a single value.
        while let Some(only) = node.child(0).filter(|_| node.child_count() == 1) {
            node = only;
        }
        if self.depth >= DEPTH {
            self.is_cut = true;
            return Expr::Null;
        }
        self.depth += 1;
        let children: Vec<_> = node.children(&mut node.walk()).collect();
        let expr = if node.kind().ends_with("_statement") {
            self.control(node, &children)
        } else {
            self.operation(node, &children)
        };
        self.depth -= 1;
        expr
    }

    fn boxed(&mut self, node: &Node) -> Box<Expr> {
        Box::new(self.expr(*node))
    }

    fn text(&self, node: &Node) -> &str {
        self.outline.source.get(node.byte_range()).unwrap_or_default().trim()
    }

    /// The one part that lies in a node.
    fn part(&mut self, node: &Node) -> Expr {
        let number = self.text(node).trim_matches(|character: char| !character.is_ascii_digit()).parse::<usize>();
        number.ok().and_then(|number| self.outline.parts.get_mut(number)).map(std::mem::take).unwrap_or_default()
    }

    fn operation(&mut self, node: Node, children: &[Node]) -> Expr {
        match (node.kind(), children) {
            (_, []) => self.part(&node),
            ("array_literal_expression", _) => {
                Expr::List(children.iter().step_by(2).map(|item| self.expr(*item)).collect())
            }
            ("cast_expression", [name, value]) => match self.part(name) {
                Expr::Type(name) => Expr::Cast(name, self.boxed(value)),
                _ => self.expr(*value),
            },
            ("pre_increment_expression" | "pre_decrement_expression", [_, target])
            | ("post_increment_expression" | "post_decrement_expression", [target, _]) => {
                let value = Box::new(Expr::Text(NUMBER.into()));
                Expr::Assign { target: self.boxed(target), operator: String::new(), value }
            }
            ("member_access", [target, _, name]) => Expr::Member(self.boxed(target), self.boxed(name)),
            ("element_access", [target, _, index, _]) => Expr::Index(self.boxed(target), self.boxed(index)),
            ("invokation_expression", [target, _, name, arguments]) => {
                let arguments = if let Expr::List(arguments) = self.part(arguments) { arguments } else { Vec::new() };
                Expr::Call(self.boxed(target), self.boxed(name), arguments)
            }
            ("expression_with_unary_operator", [operator, value]) => match self.text(operator).to_owned() {
                comma if comma == "," => Expr::List(vec![self.expr(*value)]),
                operator => Expr::Unary(operator, self.boxed(value)),
            },
            (kind, [left, operator, right]) if kind.ends_with("_expression") => {
                Expr::Binary(self.text(operator).to_owned(), self.boxed(left), self.boxed(right))
            }
            _ => Expr::Null,
        }
    }

    fn control(&mut self, node: Node, children: &[Node]) -> Expr {
        let of_kind = |kind: &str| children.iter().find(|child| child.kind() == kind);
        let all_in = |kind| of_kind(kind).map(|list| list.children(&mut list.walk()).collect()).unwrap_or(Vec::new());
        let mut part = |kind| Box::new(of_kind(kind).map(|child| self.part(child)).unwrap_or_default());
        let body = part("statement_block");
        match node.kind() {
            "if_statement" => {
                let (mut branches, otherwise) = (vec![(*part("pipeline"), *body)], part("else_clause"));
                for clause in all_in("elseif_clauses") {
                    let mut parts = clause
                        .named_children(&mut clause.walk())
                        .map(|child| self.part(&child))
                        .collect::<Vec<_>>()
                        .into_iter();
                    branches.push((parts.next().unwrap_or_default(), parts.next().unwrap_or_default()));
                }
                Expr::If(branches, otherwise)
            }
            "foreach_statement" => Expr::ForEach { variable: part("variable"), items: part("pipeline"), body },
            "try_statement" => {
                let finally = part("finally_clause");
                Expr::Try {
                    body,
                    finally,
                    handlers: all_in("catch_clauses").iter().map(|clause| self.part(clause)).collect(),
                }
            }
            "do_statement" => Expr::While(Box::new(Expr::List(vec![*body, *part("while_condition")])), Box::default()),
            _ => Expr::While(part("while_condition"), body),
        }
    }
}
