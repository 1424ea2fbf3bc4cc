//! The tree that a script becomes. A statement is an expression too.

use std::rc::Rc;

#[derive(Default)]
pub struct Block {
    pub parameters: Vec<Parameter>,
    pub statements: Vec<Statement>,
    /// The text of a block in braces, which is what another program gets of it.
    pub text: String,
    /// It holds a command or calls a method, and so may have an effect.
    pub acts: bool,
    /// It declares `SupportsShouldProcess`, and so hands `-WhatIf` on to the cmdlets in it.
    pub takes_what_if: bool,
}

pub struct Statement {
    pub expr: Expr,
    /// The variables that it reads itself, outside the blocks in it.
    pub variables: Vec<Variable>,
}

pub struct Parameter {
    /// In lower case.
    pub name: String,
    /// The types and attributes before it, in lower case.
    pub attributes: String,
    pub default: Option<Expr>,
}

#[derive(Clone, PartialEq)]
pub enum Variable {
    Environment(String),
    /// Its name with the `$`, in lower case.
    Local(String),
    /// The same, for one that outlasts the function which sets it.
    Outer(String),
}

#[derive(Default)]
pub enum Expr {
    #[default]
    Null,
    Text(String),
    /// Its parts, joined as text.
    Template(Vec<Expr>),
    Variable(Variable),
    /// Its name in lower case, without `System.`.
    Type(String),
    List(Vec<Expr>),
    Table(Vec<(Expr, Expr)>),
    /// Code as a value.
    Script(Rc<Block>),
    /// Code that runs where it stands, and whose value is what it puts out.
    Group(Rc<Block>),
    Member(Box<Expr>, Box<Expr>),
    Index(Box<Expr>, Box<Expr>),
    /// A target, the name of its method, and the arguments.
    Call(Box<Expr>, Box<Expr>, Vec<Expr>),
    Cast(String, Box<Expr>),
    Unary(String, Box<Expr>),
    Binary(String, Box<Expr>, Box<Expr>),
    /// `operator` is what stands before the `=`.
    Assign {
        target: Box<Expr>,
        operator: String,
        value: Box<Expr>,
    },
    Command(Box<Command>),
    Redirected(Box<Expr>, Vec<Redirect>),
    Pipeline(Vec<Expr>),
    /// Pipelines, each with whether it runs on the success or on the failure of what came before.
    Chain(Box<Expr>, Vec<(bool, Expr)>),
    /// Conditions, each with what runs if it is the first to hold, and what runs if none does.
    If(Vec<(Expr, Expr)>, Box<Expr>),
    Switch(Box<Expr>, Vec<(Expr, Expr)>),
    ForEach {
        variable: Box<Expr>,
        items: Box<Expr>,
        body: Box<Expr>,
    },
    /// A condition and a body.
    While(Box<Expr>, Box<Expr>),
    Try {
        body: Box<Expr>,
        handlers: Vec<Expr>,
        finally: Box<Expr>,
    },
    Trap(Box<Expr>),
    Function(String, Rc<Block>),
    /// A `process` block, which runs for each item of the input.
    Process(Box<Expr>),
    Leave(Leave, Box<Expr>),
    /// Text that does not parse, with the commands and strings that were found in it.
    Unparsed(String, Vec<Expr>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Leave {
    Return,
    Exit,
    Throw,
    /// `break` or `continue`.
    Turn,
}

pub struct Command {
    pub name: Expr,
    pub arguments: Vec<Argument>,
    /// It follows a dot, and so runs in the caller's own scope.
    pub is_sourced: bool,
}

pub enum Argument {
    /// `-Name` or `-Name:value`, without the dash.
    Name(String, Option<Expr>),
    /// A word without quotes, in which a program gets wildcards and `~` expanded.
    Bare(Expr),
    Value(Expr),
    /// Words with nothing but commas between them, which a program gets as one.
    Tight(Expr),
    Splat(Expr),
    /// What follows `--%`.
    Verbatim(String),
}

pub struct Redirect {
    /// It takes the output, and not only errors or other messages.
    pub takes_output: bool,
    pub appends: bool,
    pub path: Expr,
}

impl Expr {
    pub fn group(expr: Self, variables: Vec<Variable>) -> Self {
        Self::Group(Rc::new(Block { statements: vec![Statement { expr, variables }], ..Block::default() }))
    }

    /// What is inside any parentheses.
    pub fn bare(&self) -> &Self {
        match self {
            Self::Group(block) => block.only().unwrap_or(self),
            _ => self,
        }
    }
}

impl Block {
    /// Its statement, if it has just one.
    pub fn only(&self) -> Option<&Expr> {
        if let [only] = self.statements.as_slice() { Some(only.expr.bare()) } else { None }
    }
}

impl Command {
    pub fn values(&self) -> impl Iterator<Item = &Expr> {
        self.arguments.iter().filter_map(Argument::value)
    }
}

impl Argument {
    pub fn value(&self) -> Option<&Expr> {
        match self {
            Self::Name(_, value) => value.as_ref(),
            Self::Bare(value) | Self::Value(value) | Self::Tight(value) | Self::Splat(value) => Some(value),
            Self::Verbatim(_) => None,
        }
    }
}
