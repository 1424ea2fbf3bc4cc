//! The tree that code of every language becomes. A statement is an expression too.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Program {
    pub body: Expr,
    pub has_errors: bool,
    /// Part of it is missing, since it is too deep or too long.
    pub is_cut: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Expr {
    Null,
    Bool(bool),
    Number(i64),
    Text(String),
    /// Its parts, joined as text.
    Template(Vec<Expr>),
    Name(String),
    Member(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    /// A list, a tuple, a dictionary or an object.
    Items(Vec<Item>),
    Call(Box<Expr>, Vec<Item>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    /// An unknown value that is made from these.
    Unknown(Vec<Expr>),
    Function(Rc<Function>),
    Class {
        name: String,
        bases: Vec<Expr>,
        body: Vec<Expr>,
    },
    /// A module, by the name that the code gives.
    Import(String),
    /// With `declares`, a name is made in the current scope, and else it is looked for in the outer ones first.
    Assign {
        target: Target,
        value: Box<Expr>,
        declares: bool,
    },
    Block(Vec<Expr>),
    /// Conditions, each with what runs if it is the first to hold.
    If(Vec<(Expr, Expr)>),
    /// Its value is a list of the body's values.
    For {
        target: Target,
        items: Box<Expr>,
        body: Box<Expr>,
    },
    /// A loop without items, which is walked once.
    While(Box<Expr>, Box<Expr>),
    Try {
        body: Box<Expr>,
        handlers: Vec<Expr>,
        finally: Box<Expr>,
    },
    Return(Box<Expr>),
    /// `continue` or `break`.
    EndTurn,
    Throw(Box<Expr>),
}

impl Expr {
    pub const UNKNOWN: Self = Self::Unknown(Vec::new());

    pub fn declare(target: Target, value: Self) -> Self {
        Self::Assign { target, value: Box::new(value), declares: true }
    }

    pub fn member(self, name: &str) -> Self {
        Self::Member(Box::new(self), name.into())
    }

    pub fn binary(operator: &str, left: Self, right: Self) -> Self {
        let (known, is_negated) = match operator {
            "+" => (Operator::Add, false),
            "/" => (Operator::Divide, false),
            "%" => (Operator::Format, false),
            "and" | "&&" => (Operator::And, false),
            "or" | "||" | "??" => (Operator::Or, false),
            "==" | "===" | "is" => (Operator::Equal, false),
            "!=" | "!==" | "is not" => (Operator::Equal, true),
            "in" => (Operator::In, false),
            "not in" => (Operator::In, true),
            "<" => (Operator::Less, false),
            ">=" => (Operator::Less, true),
            ">" => (Operator::Greater, false),
            "<=" => (Operator::Greater, true),
            _ => return Self::Unknown(vec![left, right]),
        };
        let binary = Self::Binary(known, Box::new(left), Box::new(right));
        if is_negated { Self::Not(Box::new(binary)) } else { binary }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Operator {
    Add,
    /// Joins paths.
    Divide,
    /// Python's `%`.
    Format,
    And,
    Or,
    Equal,
    In,
    Less,
    Greater,
}

/// An argument, or a member of a list or an object.
#[derive(Serialize, Deserialize)]
pub enum Item {
    Plain(Expr),
    Keyed(String, Expr),
    /// `*items` or `...items`.
    Spread(Expr),
}

/// What a value is assigned to.
#[derive(Serialize, Deserialize)]
pub enum Target {
    Nothing,
    Name(String),
    /// A member or an item of something, with its key.
    Part(Box<Expr>, Box<Expr>),
    /// The items of a list, in order.
    List(Vec<Target>),
    /// The members of an object, by name.
    Members(Vec<(String, Target)>),
    /// With the value that it gets if none is given.
    Default(Box<Target>, Box<Expr>),
    /// All the items that are left.
    Rest(String),
}

impl Target {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            Self::Default(target, _) => target.name(),
            _ => None,
        }
    }

    pub fn or(self, default: Option<Expr>) -> Self {
        match default {
            Some(default) => Self::Default(Box::new(self), Box::new(default)),
            None => self,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Function {
    pub parameters: Vec<Target>,
    pub body: Expr,
}

impl Function {
    pub fn expr(parameters: Vec<Target>, body: Expr) -> Expr {
        Expr::Function(Rc::new(Self { parameters, body }))
    }
}
