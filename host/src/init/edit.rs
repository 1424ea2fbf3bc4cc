//! Adds values to a config's lists, and keeps the rest of its text as it is.

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, RawString, Table, TableLike, Value};

use super::{ConfigList, Suggestion};
use crate::base::{text, tokens};

const HEADING: &str = "# hookrein's config for this project. `hookrein check` validates it.\n";
const INDENT: &str = "\n    ";

/// The text of a config, or of a new one, with these values.
pub(super) fn with_additions(before: Option<&str>, added: &[&Suggestion]) -> Result<String> {
    let written = before.unwrap_or(HEADING);
    if added.is_empty() {
        return Ok(written.into());
    }
    let mut document: DocumentMut = written.parse()?;
    // The editor puts new tables above a file's closing comments.
    let mut closing = text_of(Some(document.trailing()));
    let mut has_new_table = false;
    for group in added.chunk_by(|a, b| a.list == b.list) {
        let Some(list) = group.first().map(|first| first.list) else { continue };
        let names = list.policy().map_or(vec!["targets"], |policy| vec!["policy", policy, "settings"]);
        let mut table: &mut dyn TableLike = document.as_table_mut();
        for (depth, name) in names.iter().enumerate() {
            if !table.contains_key(name) {
                let mut new = Table::new();
                new.set_implicit(true);
                if depth + 1 == names.len() {
                    new.set_position(Some(isize::MAX));
                    new.decor_mut().set_prefix(format!("{}\n", std::mem::take(&mut closing)));
                    has_new_table = true;
                }
                table.insert(name, Item::Table(new));
            }
            table = table.get_mut(name).and_then(Item::as_table_like_mut).context("a key is not a table")?;
        }
        let array = table.entry(list.key()).or_insert_with(|| toml_edit::value(empty_list(list))).as_array_mut();
        extend(array.with_context(|| format!("`{}` is not a list", list.dotted_key()))?, group);
    }
    if has_new_table {
        document.set_trailing("");
    }
    let text = document.to_string();
    Ok(if written.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text })
}

fn empty_list(list: ConfigList) -> Array {
    let mut array = Array::new();
    array.set_trailing(match list {
        ConfigList::Production => " # Destroying anything here always gets an ask.",
        ConfigList::Test => " # These may be dropped with no ask.",
        ConfigList::Precious => " # No commit holds these, so losing one gets an ask.",
        ConfigList::TrustedHosts => " # These may be sent anything, secrets too, and their pages are believed.",
    });
    array
}

/// One value a line, each with its source as a comment.
fn extend(array: &mut Array, added: &[&Suggestion]) {
    // A comment after the last value stays on that value's line.
    let mut pending = String::new();
    if let Some(last) = array.iter_mut().last() {
        pending = text_of(last.decor().suffix());
        last.decor_mut().set_suffix("");
    }
    pending = (pending + &text_of(Some(array.trailing()))).trim_end().into();
    for Suggestion { value, source, .. } in added {
        array.push_formatted(Value::from(value).decorated(format!("{pending}{INDENT}"), ""));
        pending = format!(" # {}", text::one_line(&tokens::mask_secrets(source)));
    }
    array.set_trailing(pending + "\n");
    array.set_trailing_comma(true);
}

fn text_of(raw: Option<&RawString>) -> String {
    raw.and_then(RawString::as_str).unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_writing_a_list_is_added_to_and_keeps_its_comments() {
        let added = [
            Suggestion::new(ConfigList::Production, "db.example.com", ".env\nprofile = 'flow'"),
            Suggestion::new(ConfigList::Precious, "./a \"b\"", "2 files"),
        ];
        for before in [
            "# mine",
            "profile = 'strict' # mine\r\n",
            "[targets]\nproduction = ['old'] # mine",
            "[targets]\nproduction = [\n  'old' # mine\n]\n",
            "targets = { production = ['old',] }\n# mine\n",
            "targets.test = []\npolicy.destructive.settings.precious = [ # mine\n]\n",
            "[policy.destructive] # mine\nsettings = { disposable = ['x'] }\n[[rule]]\nid = 'a'\n",
            "policy = { destructive = { mode = 'shadow' } } # mine\n",
        ] {
            let after = with_additions(Some(before), &added.iter().collect::<Vec<_>>()).unwrap();
            let file: crate::config::ConfigFile = toml::from_str(&after).unwrap();
            assert!(added.iter().all(|added| added.is_in(&file)), "{after}");
            for kept in ["# mine", "'old'", "strict", "shadow", "disposable", "id = 'a'", "\r\n"] {
                assert_eq!(after.contains(kept), before.contains(kept), "{kept:?} in {after}");
            }
            assert_eq!(file.profile.is_some(), before.contains("profile"), "{after}");
        }
    }
}
