//! The manual's tables of differences are made from what each client declares.
//!
//! `INSTA_UPDATE=always cargo test clients::differences` writes them anew.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use hookrein::client::Client;
use hookrein::client::registration::InstallScope;

use super::rows::{Row, table};
use crate::support::checkout;

/// A client's cells in one table.
type Cells = fn(&dyn Client, &Row) -> Vec<String>;

fn files(client: &dyn Client, _: &Row) -> Vec<String> {
    let file = |scope: &InstallScope| client.registration().file(*scope, Path::new("~"), Path::new(""));
    let shown = |scope| file(scope).map_or("none".into(), |file| format!("`{}`", file.display()));
    std::iter::once(format!("`{}`", client.name())).chain(InstallScope::ALL.iter().map(shown)).collect()
}

fn capabilities(client: &dyn Client, row: &Row) -> Vec<String> {
    let (can, reader) = (client.capabilities(), client.transcript_reader());
    let context = match (can.takes_context_before, can.answers_after_failure) {
        (true, _) => "before the call",
        (false, true) => "with its result",
        (false, false) => "with the next result that is no error",
    };
    let release = row.program.as_ref().and_then(|program| program.package.rsplit('@').next());
    vec![
        can.asks.map_or("becomes a deny".into(), |when| format!("prompts you, {when}")),
        context.into(),
        if can.shows_notices { "directly" } else { "through the agent" }.into(),
        if reader.is_some() { "its transcript" } else { "hook events; no `replay`" }.into(),
        release.map_or("payloads built from its docs".into(), |release| format!("release {release}")),
    ]
}

#[test]
fn the_tables_say_what_the_clients_declare() {
    let path = checkout("docs/clients.md");
    let columns: [(_, _, Cells); 2] = [
        ("files", "`--client` | Your own | With `--project` | With `--managed`, on Linux", files),
        (
            "differences",
            "An ask | Context reaches the agent | Notices reach you | History from | Tested with",
            capabilities,
        ),
    ];
    for (name, heads, cells) in columns {
        let mut made = format!("| Client | {heads} |\n|---|---|{}\n", "---|".repeat(heads.matches('|').count()));
        for (client, row) in table() {
            writeln!(made, "| {} | {} |", client.registration().title, cells(client, &row).join(" | ")).unwrap();
        }
        let (page, opening, closing) =
            (fs::read_to_string(&path).unwrap(), format!("<!-- {name} -->\n"), format!("<!-- /{name} -->"));
        let (above, rest) = page.split_once(&opening).unwrap();
        let (written, below) = rest.split_once(&closing).unwrap();
        if env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
            fs::write(&path, format!("{above}{opening}{made}{closing}{below}")).unwrap();
        } else {
            assert!(written == made, "{} should have this table:\n{made}", path.display());
        }
    }
}
