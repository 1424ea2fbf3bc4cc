use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::lock::{Event, Kind, LockFile, Pattern, RegisteredFile, Scope, Shape, format, sha256};

fn holding(name: &str) -> LockFile {
    let path = format!("in/x{name}");
    let pattern = Pattern { text: path.clone(), shape: Shape::File, append_only: false };
    LockFile {
        scopes: vec![Scope { lock: "plan".into(), patterns: vec![pattern], ignores: vec![path.clone()] }],
        entries: vec![RegisteredFile { lock: "plan".into(), path, kind: Kind::File, size: 0, digest: sha256(&[]) }],
        history: vec![Event {
            action: "freeze".into(),
            lock: "plan".into(),
            facts: vec![("reason".into(), name.into())],
        }],
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_name_survives_the_lock_file(name in "([ %#=\\n\\r\\t\\u{85}\\u{2028}a-f0-9]|[^/]){0,12}") {
        let file = holding(&name);
        let text = format::render(&file);
        prop_assert_eq!(format::parse(text.as_bytes()), Ok(file.clone()));
        prop_assert_eq!(format::parse_head(text.as_bytes(), &|_| true).map(|head| head.scopes), Some(file.scopes));
    }

    #[test]
    fn no_changed_byte_changes_what_is_read(at: prop::sample::Index, byte: u8) {
        let file = holding("é a");
        let mut bytes = format::render(&file).into_bytes();
        *at.get_mut(&mut bytes) = byte;
        prop_assert!(format::parse(&bytes).ok().is_none_or(|read| read == file));
    }
}
