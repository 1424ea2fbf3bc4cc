//! Analyses any text as a line of bash, of PowerShell and of cmd. The environment is a recording's, so the disk is not
//! looked at.

#![no_main]

use hookrein::model::{Dialect, Environment};

libfuzzer_sys::fuzz_target!(|line: &str| {
    let (unix, windows) = (
        Environment::recorded("/home/dev/app", "/home/dev"),
        Environment::recorded("C:/Users/dev/app", "C:/Users/dev"),
    );
    let for_cmd = format!("cmd /c '{}'", line.replace('\'', "''"));
    for (line, dialect, environment) in [
        (line, Dialect::Posix, &unix),
        (line, Dialect::PowerShell, &windows),
        (&for_cmd, Dialect::PowerShell, &windows),
    ] {
        let analysis = hookrein::shell::analyse(line, dialect, &environment.root, environment);
        assert_eq!(analysis.flaw(), None);
    }
});
