//! Reads any text as a file of code, of tasks or of SQL. The first byte chooses which kind.
//!
//! The line writes the file and then runs it, so the disk is not needed.

#![no_main]

use hookrein::model::{Dialect, Environment};

const READERS: &[(&str, &str)] = &[
    ("x.py", "python3 x.py a"),
    ("x.js", "node x.js a"),
    ("x.ts", "tsx x.ts a"),
    ("x.rb", "ruby x.rb"),
    ("Makefile", "make"),
    ("justfile", "just"),
    ("Taskfile.yml", "task"),
    ("tox.ini", "tox"),
    ("pyproject.toml", "pdm run a; hatch run a; poe a; tox"),
    ("composer.json", "composer a"),
    ("x.zsh", "zsh x.zsh"),
    ("x.ps1", "pwsh x.ps1 a -b"),
    ("x.bat", "./x.bat a b"),
    ("x.sql", "psql -f x.sql; mysql < x.sql; sqlcmd -i x.sql"),
];

libfuzzer_sys::fuzz_target!(|input: (u8, &str)| {
    let (name, command) = READERS[usize::from(input.0) % READERS.len()];
    let line = format!("cat > {name} <<'END OF FILE'\n{}\nEND OF FILE\n{command}", input.1);
    let environment = Environment::recorded("/home/dev/app", "/home/dev");
    assert_eq!(hookrein::shell::analyse(&line, Dialect::Posix, &environment.root, &environment).flaw(), None);
});
