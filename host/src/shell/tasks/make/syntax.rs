//! A Makefile as a list of statements whose text is not yet expanded.

use makefile_lossless::{ConditionalItem, Makefile, MakefileItem, MakefileVariant, VariableDefinition};
use serde::{Deserialize, Serialize};

use crate::model::Disk;
use crate::shell::cache;

const GNU: MakefileVariant = MakefileVariant::GNUMake;

#[derive(Serialize, Deserialize)]
pub enum Statement {
    Assign(Assignment),
    /// Starts a rule, to which the recipe lines that follow belong.
    Rule {
        targets: String,
        pattern: Option<String>,
        prerequisites: String,
        order_only: String,
        is_double: bool,
    },
    /// A variable that holds while these targets are made.
    TargetAssign(String, Assignment),
    Recipe(String),
    Include(String),
    /// Text that is expanded for its side effects, such as `$(eval …)`.
    Expand(String),
    /// The first branch whose condition holds counts.
    Branches(Vec<(Condition, Vec<Statement>)>),
    NotUnderstood,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Assignment {
    pub name: String,
    /// Empty for a bare `export`.
    pub operator: String,
    pub value: String,
    pub exports: bool,
    pub overrides: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Condition {
    Always,
    Equal { left: String, right: String, holds: bool },
    Defined { name: String, holds: bool },
}

pub fn parse_file(disk: &Disk, text: &str) -> Vec<Statement> {
    const FORMAT: u64 = cache::fingerprint(&[include_bytes!("syntax.rs")]);
    cache::parsed(disk, FORMAT, text, || parse(text))
}

pub fn parse(text: &str) -> Vec<Statement> {
    let parsed = Makefile::parse_with_variant(text, GNU);
    let mut statements = Vec::from_iter((!parsed.is_ok()).then_some(Statement::NotUnderstood));
    parsed.tree().items().for_each(|item| add(ConditionalItem::Item(item), &mut statements));
    statements
}

fn assignments(definition: &VariableDefinition) -> Vec<Assignment> {
    let operator = definition.assignment_operator().or(definition.is_define().then(|| "=".into())).unwrap_or_default();
    let assignment = |name| Assignment {
        name,
        operator: operator.clone(),
        value: definition.value_for(GNU).unwrap_or_default(),
        exports: definition.is_export(),
        overrides: definition.is_override(),
    };
    let names: Vec<_> = definition.names().collect();
    if names.is_empty() { vec![assignment(String::new())] } else { names.into_iter().map(assignment).collect() }
}

/// The parser bounds how deep conditionals nest.
fn add(item: ConditionalItem, statements: &mut Vec<Statement>) {
    let words = |words: &mut dyn Iterator<Item = String>| words.collect::<Vec<_>>().join(" ");
    let item = match item {
        ConditionalItem::Recipe(recipe) => return statements.push(Statement::Recipe(recipe.shell_text())),
        ConditionalItem::Item(item) => item,
        _ => return statements.push(Statement::NotUnderstood),
    };
    match item {
        MakefileItem::Variable(definition) => {
            statements.extend(assignments(&definition).into_iter().map(Statement::Assign))
        }
        MakefileItem::Rule(rule) => {
            let targets = words(&mut rule.targets());
            if let Some(definition) = rule.scoped_assignment() {
                let scoped = assignments(&definition).into_iter();
                return statements
                    .extend(scoped.map(|assignment| Statement::TargetAssign(targets.clone(), assignment)));
            }
            statements.push(Statement::Rule {
                targets,
                pattern: rule.static_pattern(),
                prerequisites: words(&mut rule.prerequisites()),
                order_only: words(&mut rule.order_only_prerequisites()),
                is_double: rule.is_double_colon(),
            });
            rule.body_items().for_each(|item| add(item, statements));
        }
        MakefileItem::Include(include) => statements.extend(include.path().map(Statement::Include)),
        MakefileItem::ExpressionStatement(statement) => statements.push(Statement::Expand(statement.expression())),
        MakefileItem::Conditional(conditional) => {
            let branches = conditional.branches().map(|branch| {
                let kind = branch.conditional_type().unwrap_or_default();
                let condition = match (branch.ifeq_args(), branch.condition()) {
                    (Some((left, right)), _) => Condition::Equal { left, right, holds: kind == "ifeq" },
                    (None, Some(name)) if kind.ends_with("def") => Condition::Defined { name, holds: kind == "ifdef" },
                    _ => Condition::Always,
                };
                let mut body = Vec::new();
                branch.items().for_each(|item| add(item, &mut body));
                (condition, body)
            });
            statements.push(Statement::Branches(branches.collect()));
        }
        MakefileItem::Vpath(_) => {}
        _ => statements.push(Statement::NotUnderstood),
    }
}
