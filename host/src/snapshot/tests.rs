use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use super::disk::settled_stamp;
use super::*;
use crate::base::clock;
use crate::base::dirs::Dirs;
use crate::config::UndoSettings;
use crate::model::{Action, Call, Effect, Environment, Kind, ProblemKind};

const DAY: u64 = 24 * 3_600_000;

struct Home {
    dirs: Dirs,
    store: Store,
    root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Home {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let dirs = Dirs::under(folder.path().canonicalize().unwrap(), |_| None);
        let root = dirs.home.join("project");
        fs::create_dir(&root).unwrap();
        Self { store: Store::new(&dirs), dirs, root, _folder: folder }
    }

    /// Adds a record of one file, and returns the file's digest.
    fn record(&self, time: u64, content: &str) -> String {
        let digest = self.store.objects.put(content.as_bytes()).unwrap();
        let node = SavedNode::File { digest: digest.clone(), size: content.len() as u64, mode: 0o644 };
        let entry = SavedEntry { path: self.root.join("file"), origin: FileOrigin::Untracked, node, stamp: None };
        self.store.add(&mut SavedCall { id: format!("{time:08x}"), time, ..SavedCall::default() }, &[entry]).unwrap();
        digest
    }

    fn prune_at(&self, now: u64) {
        self.store.prune(&UndoSettings::default(), now, Duration::from_secs(5)).unwrap();
    }

    fn holds(&self, digest: &str) -> bool {
        self.store.objects.read(digest, 100).is_ok()
    }
}

#[test]
fn a_file_that_could_change_again_within_the_tick_gets_no_stamp() {
    let path = Home::new();
    let file = path.root.join("file");
    // A slow machine may take longer than a tick between two lines.
    let is_unsettled = |_| fs::write(&file, "a").is_ok() && settled_stamp(&fs::metadata(&file).unwrap()).is_none();
    assert!((0..100).any(is_unsettled));
    assert!(settled_stamp(&fs::metadata("/bin/sh").unwrap()).is_some());
}

#[test]
fn pruning_takes_old_records_and_orphans_and_leaves_what_a_newer_record_shares() {
    let home = Home::new();
    let [old, shared, _, new] =
        [(1, "old"), (2, "shared"), (10, "shared"), (11, "new")].map(|(day, text)| home.record(day * DAY, text));
    let orphan = home.store.objects.put(b"orphan").unwrap();
    home.prune_at(15 * DAY);
    assert_eq!([&old, &orphan].map(|digest| home.holds(digest)), [true, false]);
    home.prune_at(17 * DAY);
    assert_eq!([&old, &shared, &new].map(|digest| home.holds(digest)), [false, true, true]);
    assert_eq!(home.store.records().count(), 2);
}

#[test]
fn nothing_is_pruned_while_a_hook_saves_or_past_a_record_of_a_later_format() {
    let home = Home::new();
    let orphan = home.store.objects.put(b"not yet named").unwrap();
    let saving = home.store.share(Duration::ZERO).unwrap();
    assert!(home.store.purge(Duration::ZERO).is_err());
    drop(saving);
    home.store.objects.write(&home.store.record_path("0000000000001-0000abcd"), br#"{"format":2}"#).unwrap();
    assert!(home.store.prune(&UndoSettings::default(), DAY, Duration::from_secs(5)).is_err());
    assert!(home.holds(&orphan));
}

#[test]
fn a_pin_outlasts_the_caps_and_ends_a_month_after_its_release_or_its_project() {
    let (home, now) = (Home::new(), clock::now());
    let [held, released] = ["held", "released"].map(|text| home.store.objects.put(text.as_bytes()).unwrap());
    home.store.pin(&home.root, vec![held.clone(), released.clone()]).unwrap();
    home.store.pin(&home.root, vec![held.clone()]).unwrap();
    let holds_at = |day: u64| {
        home.prune_at(now + day * DAY);
        [&held, &released].map(|digest| home.holds(digest))
    };
    assert_eq!([holds_at(29), holds_at(400)], [[true, true], [true, false]]);
    fs::remove_dir(&home.root).unwrap();
    assert_eq!([holds_at(401), holds_at(430), holds_at(432)], [[true, false], [true, false], [false, false]]);
}

#[test]
fn coverage_follows_the_caps_and_only_covered_is_relied_on() {
    let home = Home::new();
    let text = |path: &std::path::Path| path.to_str().unwrap().to_owned();
    let environment =
        Environment { root: text(&home.root), home: text(&home.dirs.home), live: true, ..Environment::default() };
    fs::create_dir(home.root.join("work")).unwrap();
    fs::write(home.root.join("work/fits"), vec![0; 1 << 20]).unwrap();
    fs::write(home.root.join("work/large"), vec![0; (1 << 20) + 1]).unwrap();
    let deletion = Effect { tree: true, ..Effect::new(Action::Delete, environment.path(&environment.root, "work")) };
    let (root, cwd) = (environment.root.clone(), environment.root.clone());
    let call = Call {
        id: String::new(),
        kind: Kind::Shell,
        tool: String::new(),
        cwd,
        root,
        time: 0,
        commands: vec![],
        effects: vec![deletion],
    };
    let mut reliance = Reliance::default();
    reliance.settings = UndoSettings { max_file_mb: Some(1), max_time_ms: Some(60_000), ..UndoSettings::default() };
    let ask = |reliance: &mut Reliance, path| {
        let coverage = reliance.coverage(&call, &environment, &home.dirs, &text(&home.root.join(path)));
        coverage.map(|coverage| coverage.state).map_err(|problem| problem.kind)
    };
    let answers = ["work", "work/fits", "other", "work/../other"].map(|path| ask(&mut reliance, path));
    assert_eq!(answers, [Ok("too-large"), Ok("covered"), Err(ProblemKind::Denied), Err(ProblemKind::Invalid)]);
    let gap = |path| [(home.root.join(path), SkipReason::DiskFull)];
    assert!(reliance.broken_by(&gap("work/fits")).is_some() && reliance.broken_by(&gap("work/large")).is_none());
    reliance.settings.enabled = Some(false);
    assert_eq!(ask(&mut reliance, "work/fits"), Ok("off"));
}

#[test]
fn edits_are_the_agents_only_in_an_unbroken_run_of_its_calls_from_a_commit() {
    let home = Home::new();
    let file = home.root.join("file");
    fs::write(&file, "committed").unwrap();
    let commit = "git init -q && git add . && git -c user.name=d -c user.email=d@example.com commit -qm Start";
    let mut sh = std::process::Command::new("sh");
    assert!(sh.args(["-c", commit]).current_dir(&home.root).env("HOME", &home.dirs.home).status().unwrap().success());
    let time = std::cell::Cell::new(0);
    let agent_writes = |text: &str| {
        let before = capture(&home.store, &mut Observer::default(), &file).unwrap();
        fs::write(&file, text).unwrap();
        let change = PathChange { path: file.clone(), before, after: Observer::default().node(&file, None) };
        let mut record =
            SavedCall { time: time.replace(time.get() + 1), session: "one".into(), ..SavedCall::default() };
        home.store.add(&mut record, &[]).and_then(|()| home.store.finish(&mut record, &[change])).unwrap();
    };
    let is_agents = |session| {
        super::authorship::Authorship::of(&home.store, session).has_only_agent_edits(
            &home.store,
            &file,
            &home.dirs.home,
        )
    };
    agent_writes("first");
    agent_writes("second");
    assert!(is_agents("one") && !is_agents("another"));
    fs::write(&file, "the person's").unwrap();
    assert!(!is_agents("one"));
    agent_writes("the person's, and more");
    assert!(!is_agents("one"));
}
