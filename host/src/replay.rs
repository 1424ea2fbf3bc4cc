//! Judges each call of a recording by what preceded it. It runs nothing, records nothing, and never looks at the disk.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};

use crate::call::{Request, Site};
use crate::chain::Chain;
use crate::client::{CLIENTS, Client, Reader};
use crate::history::{Entry, History, PastFinding};
use crate::log::Row;
use crate::runtime::{Circumstances, Scene};
use crate::verdict;

/// Bytes at the start of a file by which its format is told.
const OPENING: u64 = 64 << 10;

/// One row for each call, in order. `progress` is told each count of bytes read.
pub fn replay(chain: &Chain, path: &Path, mut progress: impl FnMut(u64)) -> Result<Vec<Row>> {
    let mut file = File::open(path)?;
    let mut opening = Vec::new();
    file.by_ref().take(OPENING).read_to_end(&mut opening)?;
    let opening = opening.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&opening);
    if opening.trim_ascii().is_empty() {
        return Ok(Vec::new());
    }
    let start = String::from_utf8_lossy(opening);
    let client =
        CLIENTS.iter().find(|client| client.recognises(&start)).context("it is no known client's transcript")?;
    let mut player = Player {
        chain,
        client: *client,
        path,
        stage: Stage::Opening(Vec::new()),
        seen: HashSet::new(),
        rows: Vec::new(),
    };
    let (mut reader, mut entries) = (Reader::default(), Vec::new());
    for line in BufReader::with_capacity(1 << 18, opening.chain(file)).split(b'\n') {
        let line = line?;
        progress(line.len() as u64 + 1);
        client.read_row(&line, &mut reader, &mut entries);
        player = entries.drain(..).fold(player, Player::play);
    }
    Ok(player.rows)
}

struct Player<'a> {
    chain: &'a Chain,
    client: &'static dyn Client,
    path: &'a Path,
    stage: Stage,
    /// The ids of the calls judged.
    seen: HashSet<String>,
    rows: Vec<Row>,
}

enum Stage {
    /// What came before the first call, which tells where the session took place.
    Opening(Vec<Entry>),
    Playing(Box<(Circumstances, History)>),
}

impl Player<'_> {
    fn play(mut self, entry: Entry) -> Self {
        match entry {
            Entry::Call(request) if request.id.is_empty() || self.seen.insert(request.id.clone()) => {
                self.judge(request)
            }
            entry => {
                match &mut self.stage {
                    Stage::Opening(entries) => entries.push(entry),
                    Stage::Playing(playing) => playing.1.ingest(entry),
                }
                self
            }
        }
    }

    fn judge(mut self, request: Request) -> Self {
        let (circumstances, history) = match self.stage {
            Stage::Playing(playing) => *playing,
            Stage::Opening(entries) => {
                let root = Site::recorded(&request.cwd, "").root;
                let site = self.chain.site(root.clone(), home_above(&root).into(), false);
                let mut history = History::in_memory(&site);
                entries.into_iter().for_each(|entry| history.ingest(entry));
                (Circumstances { client: self.client.name(), site, ..Circumstances::default() }, history)
            }
        };
        let (scene, outcome) = verdict::decide(self.chain, Scene::new(circumstances, request, history), |_, _| {});
        let Scene { circumstances, request, call, mut history, .. } = *scene;
        history.record(&request, &call, &outcome.enforced().map(PastFinding::from).collect::<Vec<_>>(), false);
        self.rows.push(Row::of(self.path.to_string_lossy().into_owned(), &request).judged(&outcome));
        Self { stage: Stage::Playing(Box::new((circumstances, history))), ..self }
    }
}

/// The home folder that a recorded path lies in, by the usual layouts. Empty if it lies in none.
fn home_above(path: &str) -> &str {
    let depth = match path.split('/').nth(1) {
        Some("home" | "Users") => 3,
        Some("root") => 2,
        _ => return "",
    };
    path.match_indices('/').nth(depth - 1).and_then(|(end, _)| path.get(..end)).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_home_is_told_from_the_recorded_folder() {
        let homes = ["/home/a/b", "/Users/a", "C:/Users/a/b/c", "/root/b", "/srv/a"].map(super::home_above);
        assert_eq!(homes, ["/home/a", "/Users/a", "C:/Users/a", "/root", ""]);
    }
}
