use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use super::*;
use crate::base::disk::sha256;

struct Fixture {
    files: Files,
    home: tempfile::TempDir,
}

impl Fixture {
    /// A project with `a.txt`, beside a secret, for a call whose targets are these paths in the home.
    fn new(targets: &[&str]) -> Self {
        let home = tempfile::tempdir().unwrap();
        let at = |path: &str| home.path().join(path);
        for folder in ["project/sub", "sibling/.hookrein", "sibling/inner/.hookrein"] {
            fs::create_dir_all(at(folder)).unwrap();
        }
        for file in ["project/a.txt", "secret", "sibling/plan"] {
            fs::write(at(file), "abcdef").unwrap();
        }
        let dirs = Dirs { home: at(""), config: at("config"), state: at("state"), cache: at("cache") };
        let files = Files {
            live: true,
            project: at("project").to_str().unwrap().into(),
            places: targets.iter().map(|target| at(target).to_str().unwrap().into()).collect(),
            project_folder: OnceLock::new(),
            others: OnceLock::new(),
            digests: Digests::cached(&dirs),
        };
        Self { files, home }
    }

    fn at(&self, path: &str) -> String {
        self.home.path().join(path).to_str().unwrap().into()
    }
}

#[test]
fn no_path_leads_out_of_the_project() {
    let fixture = Fixture::new(&[]);
    symlink(fixture.at("secret"), fixture.at("project/absolute")).unwrap();
    symlink("../..", fixture.at("project/sub/up")).unwrap();
    assert_eq!(fixture.files.read("sub/../a.txt").unwrap(), b"abcdef");
    for path in ["../secret", "absolute", "sub/up/secret", &fixture.at("secret"), &fixture.at("sibling/plan")] {
        assert_eq!(fixture.files.read(path).unwrap_err().kind, ProblemKind::Denied, "{path}");
    }
    for path in ["../secret", "sub/up/secret", &fixture.at("secret")] {
        let found = fixture.files.fingerprints("", &[(path, None)], &mut 100).unwrap();
        assert_eq!(found[0].as_ref().unwrap_err().kind, ProblemKind::Denied, "{path}");
    }
}

#[test]
fn each_marked_folder_above_a_target_is_a_root() {
    let fixture = Fixture::new(&["sibling/inner/x", "secret"]);
    assert_eq!(fixture.files.roots().unwrap(), ["project", "sibling/inner", "sibling"].map(|root| fixture.at(root)));
    assert_eq!(fixture.files.read_range(&fixture.at("sibling/plan"), 4, 10).unwrap(), b"ef");
    assert!(fixture.files.any_root_has("plan") && !fixture.files.any_root_has("secret"));
}

#[test]
fn a_digest_is_remembered_until_the_file_changes() {
    let fixture = Fixture::new(&[]);
    let path = fixture.at("project/a.txt");
    assert_eq!(fixture.files.digest("a.txt", &mut 5).unwrap_err().kind, ProblemKind::TooLarge);
    std::thread::sleep(Duration::from_millis(50));
    assert_eq!(fixture.files.digest("a.txt", &mut 6).unwrap(), sha256(b"abcdef"));
    assert_eq!(fixture.files.digest("a.txt", &mut 0).unwrap(), sha256(b"abcdef"));
    let start = fixture.files.fingerprints("", &[("a.txt", Some(2))], &mut 2).unwrap();
    assert_eq!(start[0].as_ref().unwrap().digest, sha256(b"ab"));

    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    fs::write(&path, "ABCDEF").unwrap();
    fs::File::open(&path).unwrap().set_modified(modified).unwrap();
    assert_eq!(fixture.files.digest("a.txt", &mut 6).unwrap(), sha256(b"ABCDEF"));
}

#[test]
fn limits_and_odd_files_are_refused() {
    let fixture = Fixture::new(&[]);
    assert_eq!(fixture.files.names("", 2).unwrap().len(), 2);
    assert_eq!(fixture.files.names("", 1).unwrap_err().kind, ProblemKind::TooLarge);
    fs::File::create(fixture.at("project/big")).unwrap().set_len(MAX_READ + 1).unwrap();
    assert_eq!(fixture.files.read("big").unwrap_err().kind, ProblemKind::TooLarge);
    assert!(std::process::Command::new("mkfifo").arg(fixture.at("project/pipe")).status().unwrap().success());
    assert_eq!(fixture.files.read("pipe").unwrap_err().kind, ProblemKind::Unreadable);
}

#[test]
fn a_recording_has_no_files() {
    let files = Files { live: false, ..Fixture::new(&[]).files };
    assert_eq!(files.read("a.txt").unwrap_err().kind, ProblemKind::Unavailable);
}
