//! A row or more for each entry in the table of programs, by family.

use super::{check, recorded};
use crate::model::{Action, attribute};
use crate::shell::programs::{FAMILIES, find};
use crate::shell::table::table_name;

const ROWS: &[&str] = &[
    include_str!("rows/archives.txt"),
    include_str!("rows/builds.txt"),
    include_str!("rows/cloud.txt"),
    include_str!("rows/databases.txt"),
    include_str!("rows/files.txt"),
    include_str!("rows/formatters.txt"),
    include_str!("rows/git.txt"),
    include_str!("rows/network.txt"),
    include_str!("rows/options.txt"),
    include_str!("rows/packages.txt"),
    include_str!("rows/sql.txt"),
    include_str!("rows/shell.txt"),
    include_str!("rows/system.txt"),
    include_str!("rows/text.txt"),
    include_str!("rows/unlisted.txt"),
    include_str!("rows/windows.txt"),
    include_str!("rows/wrappers.txt"),
];

#[test]
fn each_row_has_its_effects() {
    check(&ROWS.concat());
}

#[test]
fn each_entry_has_a_row() {
    let mut tested = std::collections::BTreeSet::new();
    for row in ROWS.iter().flat_map(|rows| rows.lines()).filter_map(|row| row.rsplit_once(" ==>")) {
        for command in recorded(&row.0.replace('⏎', "\n")).commands {
            let wrappers =
                command.attributes.iter().filter(|(name, _)| name == attribute::WRAPPER).map(|(_, name)| name.as_str());
            tested.extend(
                wrappers
                    .chain([command.program()])
                    .filter_map(|name| find(&table_name(name)))
                    .map(|program| program.names),
            );
        }
    }
    let untested: Vec<_> =
        FAMILIES.concat().iter().map(|program| program.names).filter(|names| !tested.contains(names)).collect();
    assert!(untested.is_empty(), "{untested:#?}");
}

#[test]
fn each_name_leads_to_its_own_entry() {
    for program in FAMILIES.concat() {
        for name in program.names.split(' ') {
            assert_eq!(find(name).map(|found| found.names), Some(program.names), "{name}");
            assert!(!name.is_empty() && name == name.to_lowercase(), "{name}");
        }
    }
    assert!(find("no-such-program").is_none());
}

#[test]
fn padding_past_a_limit_hides_no_loss() {
    let options: String = (0..100).map(|number| format!("--new{number} a ")).collect();
    for line in [
        format!("kubectl {options} delete ns a"),
        format!("psql -c 'DELETE FROM a WHERE {}1 = 1'", "b = 1 OR ".repeat(2000)),
        format!("psql -c 'DELETE FROM a WHERE {}true{}'", "(".repeat(99), ")".repeat(99)),
    ] {
        assert!(recorded(&line).effects.iter().any(|effect| effect.action == Action::Delete), "{line}");
    }
    let narrow = format!("psql -c 'DELETE FROM a WHERE id IN ({}1)'", "1, ".repeat(5000));
    assert!(recorded(&narrow).effects.iter().all(|effect| effect.action != Action::Delete));
}
