//! The contract, the SDK and the policies know no client's words.

use std::fs;
use std::sync::LazyLock;

use super::rows::table;
use crate::support::checkout;

/// Tools whose names are ordinary words count only as string literals. A model's name is no client's word.
static WORDS: LazyLock<String> = LazyLock::new(|| table().into_iter().map(|(_, row)| row.words + " ").collect());

fn words_in(text: &str) -> Vec<&'static str> {
    WORDS.split_whitespace().filter(|word| text.contains(word)).collect()
}

#[test]
fn no_clients_word_is_in_the_contract_the_sdk_or_a_policy() {
    assert!(
        words_in(&fs::read_to_string(checkout("host/src/client/codex/tools.rs")).unwrap()).contains(&"exec_command")
    );
    let (mut folders, mut found, mut read) = (Vec::from(["wit", "sdk", "policies"].map(checkout)), Vec::new(), 0);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_name().unwrap().to_str().unwrap();
            if path.is_dir() {
                folders.extend(
                    (!matches!(name, "target" | "node_modules") && !name.starts_with('.')).then(|| path.clone()),
                );
            // A case may quote a client's settings file, as data for the policy to judge, and so may its message.
            } else if let (Ok(text), false) =
                (fs::read_to_string(&path), matches!(name, "cases.toml" | "spellings.txt" | "messages.snap"))
            {
                found.extend(words_in(&text).into_iter().map(|word| format!("{word} in {}", path.display())));
                read += 1;
            }
        }
    }
    assert!(read > 20 && found.is_empty(), "{found:#?}");
}
