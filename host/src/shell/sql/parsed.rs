//! What one statement does, by sqlparser's tree of it.

use sqlparser::ast::{
    AlterTableOperation, AssignmentTarget, BinaryOperator, Delete, Expr, FromTable, JoinConstraint, JoinOperator,
    MergeAction, MergeClauseKind, ObjectName, ObjectType, Query, SetExpr, Statement, TableFactor, TableObject,
    TableWithJoins, UnaryOperator, Update, Value,
};
use sqlparser::dialect::{self, GenericDialect, MsSqlDialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::parser::Parser;

use super::{Change, Dialect, How, split};
use crate::shell::value::{among, fill_holes, hole};

/// A longer statement is read by its words alone. A long chain of conditions makes a tree as deep.
const STATEMENT_BYTES: usize = 8 << 10;
/// The same for levels of parentheses, at each of which the parser may try more than one way.
const PARENTHESES: usize = 12;
const RECURSION: usize = 40;

/// Stands on both sides of a hole's name, to make it a name that parses.
const HOLE_MARK: &str = "__hole__";

/// None if the statement is too large, or no dialect parses it.
pub(super) fn changes(statement: &split::Statement, dialect: Dialect) -> Option<Vec<Change>> {
    let mut depths = statement.words.iter().scan(0_usize, |depth, word| {
        *depth = (*depth + usize::from(word == "(")).saturating_sub(usize::from(word == ")"));
        Some(*depth)
    });
    if statement.text.len() > STATEMENT_BYTES || depths.any(|depth| depth > PARENTHESES) {
        return None;
    }
    let text = fill_holes(&statement.text, |name| {
        format!("{HOLE_MARK}{}{HOLE_MARK}", name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', ""))
    });
    let (postgres, mysql, sql_server) = (PostgreSqlDialect {}, MySqlDialect {}, MsSqlDialect {});
    let dialects: &[&dyn dialect::Dialect] = match dialect {
        Dialect::Postgres => &[&postgres, &GenericDialect],
        Dialect::MySql => &[&mysql, &GenericDialect],
        Dialect::Sqlite => &[&SQLiteDialect {}, &GenericDialect],
        Dialect::SqlServer => &[&sql_server, &GenericDialect],
        Dialect::Unknown => &[&GenericDialect, &postgres, &mysql, &sql_server],
    };
    let parse = |dialect: &&dyn dialect::Dialect| {
        Parser::new(*dialect).with_recursion_limit(RECURSION).try_with_sql(&text).ok()?.parse_statements().ok()
    };
    let mut changes = StatementChanges::default();
    dialects.iter().find_map(parse)?.iter().for_each(|statement| changes.of_statement(statement));
    Some(changes.0)
}

#[derive(Default)]
struct StatementChanges(Vec<Change>);

impl StatementChanges {
    fn add(&mut self, how: How, kind: &'static str, name: &ObjectName) {
        self.0.push(Change::new(how, kind, name_of(name)));
    }

    fn add_table(&mut self, how: How, table: &TableFactor) {
        if let TableFactor::Table { name, .. } = table {
            self.add(how, "table", name);
        }
    }

    fn of_statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Drop { object_type, names, temporary: false, .. } => {
                let kind = match object_type {
                    ObjectType::Table => "table",
                    ObjectType::Schema => "schema",
                    ObjectType::Database => "database",
                    _ => return,
                };
                names.iter().for_each(|name| self.add(How::Drop, kind, name));
            }
            Statement::Truncate(truncate) => {
                truncate.table_names.iter().for_each(|table| self.add(How::Empty, "table", &table.name));
            }
            Statement::AlterTable(alter) => {
                alter.operations.iter().for_each(|operation| self.of_alteration(&alter.name, operation));
            }
            Statement::Delete(delete) => self.of_delete(delete),
            Statement::Update(update) => self.of_update(update),
            Statement::Insert(insert) => {
                if let (TableObject::TableName(name), true) = (&insert.table, insert.overwrite) {
                    self.add(How::Empty, "table", name);
                }
                insert.source.iter().for_each(|query| self.of_query(query));
            }
            Statement::Merge(merge) => {
                for clause in &merge.clauses {
                    let takes_all =
                        clause.clause_kind == MergeClauseKind::NotMatchedBySource || is_always(&merge.on, &[]);
                    if matches!(clause.action, MergeAction::Delete { .. }) && clause.predicate.is_none() && takes_all {
                        self.add_table(How::Empty, &merge.table);
                    }
                }
            }
            Statement::Query(query) => self.of_query(query),
            Statement::Explain { analyze, options, statement, .. }
                if *analyze
                    || options.iter().flatten().any(|option| option.name.value.eq_ignore_ascii_case("analyze")) =>
            {
                self.of_statement(statement);
            }
            Statement::Prepare { statement, .. } => self.of_statement(statement),
            _ => {}
        }
    }

    fn of_alteration(&mut self, table: &ObjectName, operation: &AlterTableOperation) {
        let column = |how, name: &str| Change::new(how, "column", format!("{}.{}", name_of(table), with_holes(name)));
        match operation {
            AlterTableOperation::DropColumn { column_names, .. } => {
                self.0.extend(column_names.iter().map(|name| column(How::Drop, &name.value)));
            }
            AlterTableOperation::AddColumn { column_def, .. } => {
                self.0.push(column(How::AddColumn, &column_def.name.value));
            }
            AlterTableOperation::DropPartitions { .. } => self.add(How::Empty, "partition", table),
            _ => {}
        }
    }

    fn of_query(&mut self, query: &Query) {
        query.with.iter().flat_map(|with| &with.cte_tables).for_each(|table| self.of_query(&table.query));
        match &*query.body {
            SetExpr::Insert(inner) | SetExpr::Update(inner) | SetExpr::Delete(inner) | SetExpr::Merge(inner) => {
                self.of_statement(inner);
            }
            SetExpr::Query(inner) => self.of_query(inner),
            _ => {}
        }
    }

    fn of_delete(&mut self, delete: &Delete) {
        let (FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from)) = &delete.from;
        let is_narrowed = delete.limit.is_some() || from.iter().chain(delete.using.iter().flatten()).any(is_joined);
        if !is_narrowed && delete.selection.as_ref().is_none_or(|condition| is_always(condition, &[])) {
            from.iter().for_each(|table| self.add_table(How::Empty, &table.relation));
        }
    }

    fn of_update(&mut self, update: &Update) {
        let names = update.assignments.iter().flat_map(|assignment| match &assignment.target {
            AssignmentTarget::ColumnName(name) => std::slice::from_ref(name),
            AssignmentTarget::Tuple(names) => names,
        });
        let columns: Vec<_> = names.map(|name| last_part(&name_of(name))).collect();
        let is_narrowed = update.limit.is_some() || is_joined(&update.table);
        if !is_narrowed && update.selection.as_ref().is_none_or(|condition| is_always(condition, &columns)) {
            self.add_table(How::Overwrite(columns), &update.table.relation);
        }
    }
}

/// Whether a join picks some of the table's rows.
fn is_joined(table: &TableWithJoins) -> bool {
    table.joins.iter().any(|join| match &join.join_operator {
        JoinOperator::Join(on) | JoinOperator::Inner(on) => match on {
            JoinConstraint::On(condition) => !is_always(condition, &[]),
            other => *other != JoinConstraint::None,
        },
        _ => false,
    })
}

/// Whether a condition spares no row that has anything to lose. `assigned` are the columns that the statement sets.
fn is_always(condition: &Expr, assigned: &[String]) -> bool {
    use BinaryOperator as Is;
    let is_key = |operand: &Expr| column(operand).is_some_and(|name| among(&name, "id rowid pk uuid"));
    let is_assigned = |operand: &Expr| column(operand).is_some_and(|name| assigned.contains(&name));
    match condition {
        Expr::Nested(inner) | Expr::IsTrue(inner) => is_always(inner, assigned),
        Expr::Value(value) if value.value == Value::Boolean(true) => true,
        Expr::UnaryOp { op: UnaryOperator::Not, expr } => {
            matches!(&**expr, Expr::Value(value) if value.value == Value::Boolean(false)) || number(expr) == Some(0.0)
        }
        Expr::IsNotNull(operand) => is_key(operand) || is_assigned(operand),
        Expr::Like { negated: false, pattern, .. } | Expr::ILike { negated: false, pattern, .. } => {
            pattern.to_string().trim_matches('\'').split('%').collect::<Vec<_>>() == ["", ""]
        }
        Expr::BinaryOp { left, op: Is::And, right } => is_always(left, assigned) && is_always(right, assigned),
        Expr::BinaryOp { left, op: Is::Or, right } => is_always(left, assigned) || is_always(right, assigned),
        Expr::BinaryOp { left, op, right } => match (number(left), op, number(right)) {
            (Some(left), Is::NotEq, Some(right)) => left != right,
            (Some(left), Is::Gt, Some(right)) => left > right,
            (Some(left), Is::Lt, Some(right)) => left < right,
            (_, Is::Eq | Is::GtEq | Is::LtEq, _) if left == right => true,
            // Keys count from one.
            (_, Is::Gt | Is::NotEq, Some(bound)) if is_key(left) => bound <= 0.0,
            (_, Is::GtEq, Some(bound)) => is_key(left) && bound <= 1.0,
            (_, Is::NotEq, _) => is_assigned(left) && matches!(**right, Expr::Value(_)),
            _ => false,
        },
        other => number(other).is_some_and(|number| number != 0.0),
    }
}

fn number(operand: &Expr) -> Option<f64> {
    match operand {
        Expr::Value(value) if matches!(value.value, Value::Number(..)) => value.to_string().parse().ok(),
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => number(expr).map(|number| -number),
        _ => None,
    }
}

fn column(operand: &Expr) -> Option<String> {
    match operand {
        Expr::Identifier(name) => Some(last_part(&name.value)),
        Expr::CompoundIdentifier(parts) => parts.last().map(|name| last_part(&name.value)),
        _ => None,
    }
}

fn last_part(name: &str) -> String {
    name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase()
}

fn name_of(name: &ObjectName) -> String {
    let parts = name.0.iter().map(|part| part.as_ident().map_or_else(|| part.to_string(), |name| name.value.clone()));
    with_holes(&parts.collect::<Vec<_>>().join("."))
}

fn with_holes(name: &str) -> String {
    let spell = |(index, part): (usize, &str)| match part {
        _ if index % 2 == 0 => part.to_owned(),
        "" => hole("…"),
        _ => hole(part),
    };
    name.split(HOLE_MARK).enumerate().map(spell).collect()
}
