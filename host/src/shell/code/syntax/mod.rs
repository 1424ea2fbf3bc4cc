//! Parses code into one small tree for all languages, which holds only what can lead to an effect.
//!
//! tree-sitter parses Python, JavaScript and TypeScript, and goes on after an error. Perl, Ruby and PHP are only split
//! into tokens, of which `other` makes calls.

mod javascript;
mod other;
mod python;
mod tokens;
pub mod tree;

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use self::tree::{Expr, Program};
use super::Language;
use crate::model::Disk;
use crate::shell::cache;
use crate::shell::value::{fill_holes, hole};

/// Levels of the tree. Whatever walks it recurses this deep.
const DEPTH: usize = 64;
/// How often the parser may report progress, which it does every hundred steps. Recovering from errors takes many.
const PROGRESS_REPORTS: usize = 20_000;

/// Like [`parse`], but the tree is kept in the cache.
pub fn parse_file(disk: &Disk, language: Language, text: &str) -> Program {
    const FORMAT: u64 = cache::fingerprint(&[
        include_bytes!("mod.rs"),
        include_bytes!("tree.rs"),
        include_bytes!("python.rs"),
        include_bytes!("javascript.rs"),
    ]);
    cache::parsed(disk, FORMAT ^ language as u64, text, || parse(language, text))
}

pub fn parse(language: Language, code: &str) -> Program {
    let (grammar, lower): (_, fn(&mut Lowering, Node) -> Expr) = match language {
        Language::Python => (tree_sitter_python::LANGUAGE, python::lower),
        Language::JavaScript => (tree_sitter_javascript::LANGUAGE, javascript::lower),
        Language::TypeScript => (tree_sitter_typescript::LANGUAGE_TYPESCRIPT, javascript::lower),
        Language::Other => return other::parse(code),
    };
    // A name in the place of each hole parses both inside and outside a string.
    let mut holes = Vec::new();
    let source = fill_holes(code, |name| {
        holes.push(hole(name));
        format!("{HOLE_NAME}{}_", holes.len() - 1)
    });
    let (mut parser, mut reports) = (Parser::new(), 0..PROGRESS_REPORTS);
    let mut progress = |_: &ParseState| reports.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()));
    let tree = parser.set_language(&grammar.into()).ok().and_then(|()| {
        let options = ParseOptions::new().progress_callback(&mut progress);
        parser.parse_with_options(&mut |at, _| source.as_bytes().get(at..).unwrap_or_default(), None, Some(options))
    });
    let Some(tree) = tree else {
        return Program { body: Expr::UNKNOWN, has_errors: true, is_cut: true };
    };
    let mut lowering = Lowering { source: &source, holes, lower, depth: 0, is_cut: false, globals: Vec::new() };
    let body = lowering.expr(tree.root_node());
    Program { body, has_errors: tree.root_node().has_error(), is_cut: lowering.is_cut }
}

const HOLE_NAME: &str = "_hookrein_hole_";

/// The state of turning a parser's tree into ours.
struct Lowering<'s> {
    source: &'s str,
    holes: Vec<String>,
    lower: fn(&mut Lowering, Node) -> Expr,
    depth: usize,
    is_cut: bool,
    /// The names that Python's `global` and `nonlocal` have declared.
    globals: Vec<String>,
}

impl<'s> Lowering<'s> {
    fn expr(&mut self, node: Node) -> Expr {
        self.deeper(Expr::UNKNOWN, |lowering| (lowering.lower)(lowering, node))
    }

    fn deeper<T>(&mut self, otherwise: T, lower: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= DEPTH {
            self.is_cut = true;
            return otherwise;
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }

    fn field(&mut self, node: Node, name: &str) -> Expr {
        node.child_by_field_name(name).map_or(Expr::Null, |child| self.expr(child))
    }

    fn boxed(&mut self, node: Node, name: &str) -> Box<Expr> {
        Box::new(self.field(node, name))
    }

    fn first(&mut self, node: Node) -> Expr {
        children(node).first().map_or(Expr::Null, |child| self.expr(*child))
    }

    fn all(&mut self, node: Node) -> Vec<Expr> {
        children(node).into_iter().map(|child| self.expr(child)).collect()
    }

    fn text(&self, node: Node) -> &'s str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn field_text(&self, node: Node, name: &str) -> &'s str {
        node.child_by_field_name(name).map_or("", |child| self.text(child))
    }

    fn name(&self, node: Node) -> Expr {
        let name = self.text(node);
        if name.contains(HOLE_NAME) { self.literal(name) } else { Expr::Name(name.into()) }
    }

    /// Text with its holes back in place.
    fn literal(&self, text: &str) -> Expr {
        let mut pieces = text.split(HOLE_NAME);
        let start = pieces.next().unwrap_or_default().to_owned();
        Expr::Text(pieces.fold(start, |text, piece| {
            let (number, rest) = piece.split_once('_').unwrap_or_default();
            text + number.parse().ok().and_then(|at: usize| self.holes.get(at)).map_or("", String::as_str) + rest
        }))
    }

    fn number(&self, node: Node) -> Expr {
        self.text(node).parse().map_or(Expr::UNKNOWN, Expr::Number)
    }
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk())
        .filter(|child| !matches!(child.kind(), "comment" | "line_continuation"))
        .collect()
}
