use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use super::*;

#[test]
fn ten_thousand_calls_are_all_kept_in_under_a_kilobyte_each() {
    let bench = Bench::new();
    for n in 0..10_000 {
        let id = format!("c{n}");
        bench.hook(request(&id, "Read", json!({"file_path": format!("/p/{n}")})), None);
        bench.append(&result_row(&id, Ok(&format!("host{n}.example.org"))));
    }
    let history = bench.next();
    assert_eq!((history.usage().calls, history.fault()), (10_000, None));
    for n in [0, 127, 128, 5000, 9999] {
        assert_eq!(holders(&history, &format!("host{n}.example.org")), [format!("c{n}")]);
    }
    let size = bench.journal().metadata().unwrap().len();
    assert!(size < 10_000 << 10, "{size} bytes");
}

#[test]
fn a_journal_that_outgrows_its_limit_is_made_again_from_the_transcript() {
    let bench = Bench::new();
    let output = " ".repeat(1 << 20);
    for n in 0..18 {
        let id = format!("c{n}");
        bench.post_tool(&shell(&id, &format!("run {id}")), Some(CallOutcome::Ok), &output);
        bench.append(&ran(&id, ""));
    }
    assert_eq!(bench.next().usage().calls, 18);
    assert!(bench.journal().metadata().unwrap().len() < 4 << 20);
}

#[test]
fn damage_anywhere_in_the_journal_never_gives_a_wrong_answer() {
    let bench = Bench::new();
    bench.append(&(0..140).map(|n| ran(&format!("c{n}"), &format!("host{n}.example.org"))).collect::<String>());
    let answers = |history: &History| (listed(history, &[("agent", "")]), holders(history, "host7.example.org"));
    let expected = answers(&bench.next());
    let sound = fs::read(bench.journal()).unwrap();
    let used = (0..sound.len()).filter(|at| sound[*at] != 0);
    let mut noticed = 0;
    for at in used.step_by(1499).chain([20, 70, sound.len() - 1]) {
        let mut flipped = sound.clone();
        flipped[at] ^= 0x10;
        for damaged in [&flipped[..], &sound[..at]] {
            fs::write(bench.journal(), damaged).unwrap();
            let history = bench.next();
            assert_eq!(answers(&history), expected, "at {at}");
            noticed += usize::from(history.fault().is_some_and(|fault| fault.contains("damaged")));
            drop(history);
            assert_eq!(bench.next().fault(), None, "at {at}");
        }
    }
    assert!(noticed > 10);
}

#[test]
fn state_that_cannot_be_written_leaves_the_transcript_to_judge_from() {
    let spoilers: [fn(&Bench); 2] = [
        |bench| fs::write(&bench.dirs.state, "a file, not a folder").unwrap(),
        |bench| fs::create_dir_all(bench.journal()).unwrap(),
    ];
    for spoil in spoilers {
        let bench = Bench::new();
        spoil(&bench);
        bench.append(&ran("a", &long("x.example.org")));
        let history = bench.hook(shell("b", "ls"), None);
        assert_eq!((listed(&history, &[]).as_str(), holders(&history, "x.example.org").len()), ("a:ok b:pending", 1));
        assert!(history.fault().unwrap().contains("cannot be written"));
    }
}

#[test]
fn a_hook_that_never_lets_go_does_not_hold_up_the_next() {
    let bench = Bench::new();
    bench.append(&ran("a", ""));
    let stuck = bench.next();
    let history = bench.next();
    assert_eq!(listed(&history, &[]), "a:ok");
    assert!(history.fault().unwrap().contains("another process holds it"));
    assert!(bench.journal().with_extension("stalled.journal").exists());
    assert!(bench.next().fault().is_some());
    drop(stuck);
    assert_eq!(bench.next().fault(), None);
}

#[test]
fn a_new_session_deletes_only_old_journals_and_keeps_its_own_private() {
    let mut bench = Bench::new();
    let mut journals = Vec::new();
    for (id, days) in [("young", 13), ("old", 15), ("../new", 0)] {
        bench.session.id = id.into();
        bench.hook(shell("a", "ls"), None);
        let file = fs::File::open(bench.journal()).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(days * 24 * 3600)).unwrap();
        journals.push(bench.journal());
    }
    assert_eq!(journals.iter().map(|path| path.exists()).collect::<Vec<_>>(), [true, false, true]);
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&journals[2]), mode(&bench.dirs.state.join("sessions"))), (0o600, 0o700));
}
