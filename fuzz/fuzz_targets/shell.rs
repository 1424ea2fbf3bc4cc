//! Analyses any text as a shell line. The site is a recording's, so nothing is run and the disk is not looked at.

#![no_main]

use hookrein_fuzz::call::{Dialect, Site};

libfuzzer_sys::fuzz_target!(|line: &str| {
    let site = Site::recorded("/home/dev/app", "/home/dev");
    let analysis = hookrein_fuzz::shell::analyse(line, Dialect::Posix, &site.root, &site);
    assert_eq!(analysis.flaw(), None);
});
