//! Stacks that git wrote. `reftables/generate` makes them again.

use std::fs;
use std::path::{Path, PathBuf};

use gix_index::hash::Kind;

use crate::git::Result;
use crate::git::refs::Refs;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src/git/tests/reftables").join(name)
}

/// The refs and the stashes, as git lists them.
fn listings(folder: &Path, hash: Kind) -> Result<[String; 2]> {
    let refs = Refs::open(folder, folder, hash, Some("reftable"))?;
    let mut lines = String::new();
    for (name, target) in refs.below("refs/")? {
        let id = target.id().map_or_else(|| refs.id(&name), |id| Ok(Some(id)))?;
        lines.extend(id.map(|id| format!("{name} {id}\n")));
    }
    Ok([lines, refs.log("refs/stash")?.iter().map(|entry| format!("{} {}\n", entry.id, entry.message)).collect()])
}

#[test]
fn refs_and_logs_are_those_that_git_reads() {
    for (name, hash) in [("sha1", Kind::Sha1), ("sha256", Kind::Sha256)] {
        let folder = fixture(name);
        let expected = ["refs.txt", "stash.txt"].map(|file| fs::read_to_string(folder.join(file)).unwrap());
        assert_eq!(listings(&folder, hash).unwrap(), expected);
        let refs = Refs::open(&folder, &folder, hash, Some("reftable")).unwrap();
        for (name, id) in expected[0].lines().filter_map(|line| line.split_once(' ')) {
            assert_eq!(refs.id(name).unwrap().unwrap().to_string(), id);
        }
        assert_eq!(refs.symbolic("HEAD").unwrap().unwrap(), "refs/heads/topic");
        for absent in ["refs/heads/feature/7", "refs/heads/feature", "refs/zzz"] {
            assert_eq!(refs.id(absent), Ok(None));
        }
    }
}

#[test]
fn a_damaged_table_causes_no_panic_and_a_cut_one_is_an_error() {
    let (source, folder) = (fixture("sha1/reftable"), tempfile::tempdir().unwrap());
    let list = fs::read_to_string(source.join("tables.list")).unwrap();
    let table = fs::read(source.join(list.lines().next().unwrap())).unwrap();
    fs::create_dir(folder.path().join("reftable")).unwrap();
    fs::write(folder.path().join("reftable/tables.list"), "table\n").unwrap();
    assert!(listings(folder.path(), Kind::Sha1).is_err());
    let read = |bytes: &[u8]| {
        fs::write(folder.path().join("reftable/table"), bytes).unwrap();
        listings(folder.path(), Kind::Sha1)
    };
    assert!(read(&table).is_ok());
    for at in (0..64).chain((64..table.len()).step_by(37)) {
        assert!(read(&table[..at]).is_err(), "cut at {at}");
        let mut changed = table.clone();
        changed[at] = !changed[at];
        let _ = read(&changed);
    }
}
