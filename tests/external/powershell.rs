//! The analysis against a real PowerShell. Every line runs in a temporary folder, and none of its paths leads out.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use hookrein::base::paths::within;
use hookrein::model::{Action, Dialect, Effect, Environment};
use hookrein::shell::Analysis;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

/// `HOOKREIN_SHELL_LINES` asks for another number.
const LINES: usize = 400;

/// Starting PowerShell takes most of a second, so one process runs all lines, each in its own folder and scope.
const RUNNER: &str = r#"
foreach ($case in Get-Content -Raw $args[0] | ConvertFrom-Json) {
    Set-Location -LiteralPath $case.folder
    [Environment]::CurrentDirectory = $case.folder
    $printed = try { & ([scriptblock]::Create($case.line)) 2>$null } catch { }
    Set-Content -LiteralPath "$($case.folder).out" -Value $printed
}"#;

#[rustfmt::skip]
const PATHS: &[&str] = &[
    "a.txt", "b.log", "new", "d", "d/", r"d\c.txt", r"d\new", r".\d\e", "./a.txt", "'x y'", "x` y", "\"é.txt\"", "*.txt",
    "*.LOG", r"d\*", "?.log", "[ab].*", "$v", "\"$V\"", "\"${v}.bak\"", "$env:W", r#""$PWD\b.log""#, "(Join-Path d c.txt)",
    "(Join-Path $PWD 'd' 'e')", "$('a' + '.txt')", "('{0}.log' -f 'b')", "a.txt, b.log", "@('d', 'new')", "$list", "$list[1]",
    "$table.k", "($v -replace 'txt', 'old')", "(Get-Item b.log)", "(Split-Path d/e/g.log)", "(Resolve-Path d).Path",
];

/// `§` stands for a path.
#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "'x' > §", "echo x >> §", "(Get-Content §) > §", "Get-Item missing 2> §", "'x' | Tee-Object §", "'x' | Out-File § -Append",
    "Set-Content § x", "Set-Content -Value x -Path §", "'x' | Add-Content §", "Clear-Content §", "Remove-Item §", "ri § -r -fo",
    "del -Rec -LiteralPath §", "rm -rf §", "Remove-Item § -Recurse -Include *.log", "Remove-Item § -Recurse -Exclude *.txt",
    "Remove-Item § -Filter *.txt", "ri § -r -Filter *.log", "Remove-Item § -WhatIf:$false", "$p = @{ Path = §; Recurse = $true }; Remove-Item @p",
    "Copy-Item § §", "cpi § -Dest § -Recurse -Force", "Copy-Item § § -Recurse -Filter *.log", "Move-Item § § -Force", "mi § d",
    "Rename-Item § other", "New-Item § -Force", "ni -ItemType Directory §", "ni -Path d -Name n -Value x", "md n/m",
    "New-Item -Type SymbolicLink § -Target a.txt", "Get-ChildItem § | Remove-Item -Recurse", "gci § -Recurse -File | ri",
    "gci -Recurse -Include *.txt, *.log | ri", "gci -r -Filter g.* | % { ri $_.FullName }", "gci § -Recurse -Exclude c* | clc",
    "gci -File | ? Name -like 'a*' | % { $_.Delete() }", "gci -r | ? { $_.Extension -ne '.txt' -and !$_.PSIsContainer } | ri",
    "gci -r -File | ? { $_.FullName -notmatch 'e.g' } | ri", "gci -r -File | ? Name -match '^[cg]' | ri",
    "gci *.txt | Rename-Item -NewName { $_.BaseName + '.md' }", "gci d -File | Move-Item -Destination .", "gci -Name -File | ri",
    "gci -r -File | Copy-Item -Destination d/e", "gci -File | sort Length | select -First 1 | ri", "gi § | ri -r",
    "foreach ($f in gci -r -File) { if ($f.Name -like '*.log') { continue }; 'y' > $f.FullName }", "Get-Content list | ri",
    "[IO.File]::WriteAllText('a.txt', 'x')", "[IO.File]::Move('b.log', 'd/m')", "[IO.Directory]::Delete('d', $true)",
    "[IO.Directory]::GetFiles('d') | ri", "gi b.log | Export-Csv §", "Compress-Archive b.log z.zip -Force", "touch t.txt",
    "Start-Process touch made -Wait -WorkingDirectory d", "$v = 'b.log'", "$list += 'x y'", "cd d", "Push-Location missing",
];

/// `§` stands for a command.
#[rustfmt::skip]
const FORMS: &[&str] = &[
    "§", "§; §", "§\n§\n§", "if (Test-Path a.txt) { § } else { § }; §", "if ($v -eq 'A.TXT') { § } elseif (1) { § }",
    "function f { § }; §; f; §", "& { § }; §", ". { § }; §", "$null = $(§); §", "try { § } catch { § } finally { § }",
    "1..2 | % { § }; §", "switch ($v) { 'a.txt' { § } default { § } }", "iex @'\n§\n'@\n§", "do { § } while ($false); §",
    "for ($i = 0; $i -lt 1; $i++) { § }", "$s = { § }; §; Invoke-Command $s",
];

const PRELUDE: &str = "$v = 'a.txt'; $env:W = 'b.log'; $list = 'a.txt', 'd/c.txt'; $table = @{ k = 'd' }";

/// Each row runs `printf`, which must get the words that were predicted.
const WORDS: &str = r#"
a`tb 'c''d' "e""f" g'h i'j "k"l a#b c>d
--save-dev @types/node --format=%H -m"a b" -- HEAD^ stash@`{0`} a,b
$v ${v}x "$v.x" $v/y $list "$list" $list[0] $list[-1] $table.k "$($table.k)/z"
(1..3) ('a' + 'b') ('{1}-{0}' -f 'a', 'b') ($list -join '+') ('a.b' -split '\.') ('abc' -replace 'b(.)', '$1')
' a '.Trim() 'A'.ToLower() 'a-b'.Replace('-', '+') (Split-Path a/b.c -Leaf) ([IO.Path]::Combine('a', 'b')) $null
*.txt '*.txt' *.none @list ($list -like 'd*') ($null ?? 'n') ($true ? 'y' : 'n')
"#;

fn fill(form: &str, items: &[String]) -> String {
    form.split('§').zip([String::new()].iter().chain(items)).flat_map(|(text, item)| [item.as_str(), text]).collect()
}

fn lines() -> impl Strategy<Value = String> {
    let path = select(PATHS).prop_map(String::from);
    let command = (select(COMMANDS), prop::collection::vec(path, 2)).prop_map(|(form, paths)| fill(form, &paths));
    (select(FORMS), prop::collection::vec(command, 3)).prop_map(|(form, commands)| fill(form, &commands))
}

/// What each path holds, without following links.
fn snapshot(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).into_iter().map(|entry| entry.unwrap().into_path());
    let content = |path: &Path| {
        let link = fs::read_link(path).map(|to| to.into_os_string().into_encoded_bytes());
        link.or_else(|_| fs::read(path)).unwrap_or_default()
    };
    entries.map(|path| (path.to_str().unwrap().into(), content(&path))).collect()
}

struct Outcome {
    folder: String,
    analysis: Analysis,
    /// Each with whether it is new.
    changed: Vec<(String, bool)>,
    printed: String,
}

/// Analyses each line in a fresh folder, and then runs it there.
fn run(lines: &[String]) -> Vec<Outcome> {
    let temporary = tempfile::tempdir().unwrap();
    let top = temporary.path().canonicalize().unwrap();
    let (mut cases, mut prepared) = (Vec::new(), Vec::new());
    for (number, line) in lines.iter().enumerate() {
        let (root, line) = (top.join(number.to_string()), format!("{PRELUDE}; {line}"));
        fs::create_dir_all(root.join("d/e")).unwrap();
        for file in ["a.txt", "b.log", "x y", "d/c.txt", "d/e/g.log"] {
            fs::write(root.join(file), "zz").unwrap();
        }
        fs::write(root.join("list"), "x y\r\nd/c.txt\r\n").unwrap();
        let folder = root.to_str().unwrap().to_owned();
        let environment = Environment { root: folder.clone(), live: true, ..Environment::default() };
        let analysis = hookrein::shell::analyse(&line, Dialect::PowerShell, &folder, &environment);
        cases.push(serde_json::json!({ "folder": folder, "line": line }));
        prepared.push((folder, analysis, snapshot(&root)));
    }
    fs::write(top.join("cases.json"), serde_json::to_string(&cases).unwrap()).unwrap();
    fs::write(top.join("run.ps1"), RUNNER).unwrap();
    let mut pwsh = Command::new("timeout");
    pwsh.arg("900").arg(std::env::var_os("HOOKREIN_PWSH").unwrap_or("pwsh".into()));
    pwsh.args(["-NoProfile", "-NonInteractive", "-File", "run.ps1", "cases.json"]).current_dir(&top).env_clear();
    pwsh.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &top).env("LANG", "C.UTF-8");
    pwsh.env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("POWERSHELL_UPDATECHECK", "Off");
    let output = pwsh.stdin(Stdio::null()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let outcome = |(folder, analysis, before): (String, Analysis, BTreeMap<_, _>)| {
        let after = snapshot(Path::new(&folder));
        let gone = before.keys().filter(|path| !after.contains_key(*path));
        let changed = gone.chain(after.keys().filter(|path| before.get(*path) != after.get(*path)));
        let changed = changed.map(|path| (path.clone(), !before.contains_key(path))).collect();
        Outcome { printed: fs::read_to_string(format!("{folder}.out")).unwrap_or_default(), folder, analysis, changed }
    };
    prepared.into_iter().map(outcome).collect()
}

fn covers(effect: &Effect, path: &str, is_new: bool) -> bool {
    let target = &effect.target.resolved;
    let below = (effect.tree || !effect.certain) && !target.is_empty() && within(path, target);
    effect.action.changes_target() && (path == target || below || (is_new && within(target, path)))
}

impl Outcome {
    /// The paths that changed and were not predicted. `opaque` would excuse anything, so here it covers nothing.
    fn missed(&self) -> Vec<String> {
        let is_missed = |(path, is_new): &&(String, bool)| {
            !self.analysis.effects.iter().any(|effect| covers(effect, path, *is_new))
        };
        self.changed.iter().filter(is_missed).map(|(path, _)| path.replace(&self.folder, ".")).collect()
    }
}

#[test]
fn every_path_that_powershell_changes_was_predicted() {
    let count = std::env::var("HOOKREIN_SHELL_LINES").map_or(LINES, |count| count.parse().unwrap());
    let mut runner = TestRunner::new_with_rng(Config::default(), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let lines: Vec<_> = (0..count).map(|_| lines().new_tree(&mut runner).unwrap().current()).collect();
    let (mut changes, mut report) = (0, String::new());
    for (line, outcome) in lines.iter().zip(run(&lines)) {
        changes += outcome.changed.len();
        if !outcome.missed().is_empty() {
            report += &format!("{line:?}\n    also changed {:?}\n", outcome.missed());
        }
    }
    assert!(report.is_empty(), "\n{report}");
    assert!(changes > count, "only {changes} paths changed");
}

#[test]
fn the_comparison_notices_a_change_that_is_not_predicted() {
    assert_eq!(run(&["Remove-Item 'xa.txt'.Substring(1)".into()])[0].missed(), ["./a.txt"]);
}

#[test]
fn programs_get_the_words_that_were_predicted() {
    let lines: Vec<_> = WORDS.trim().lines().map(|words| format!("printf '%s|' {words}")).collect();
    for (line, outcome) in lines.iter().zip(run(&lines)) {
        let predicted = outcome.analysis.commands.last().unwrap().argv[2..].join("|");
        assert_eq!(format!("{predicted}|\n"), outcome.printed, "{line}");
    }
}

/// A switch that was taken for a parameter with a value would swallow the path, and the reverse would add one.
#[test]
fn no_parameter_or_alias_of_a_cmdlet_hides_its_path() {
    let list = "foreach ($name in -split 'Remove-Item Clear-Content Set-Content Add-Content Out-File Get-Content Export-Csv') {
        (Get-Alias -Definition $name -ea 0).Name | ? { $_ } | % { \"$_ a.txt\" }
        foreach ($p in (Get-Command $name).Parameters.Values | ? Name -notmatch 'Path|WhatIf|NoClobber|Filter|Include$') {
            @($p.Name) + $p.Aliases | % { \"$name -$_ $(if (!$p.SwitchParameter) { 'x' }) a.txt\" }
        }
    }";
    let printed = run(&[list.into()]).remove(0).printed;
    let environment = Environment::recorded("/app", "/home/dev");
    let is_hidden = |line: &&str| {
        let effects = hookrein::shell::analyse(line, Dialect::PowerShell, "/app", &environment).effects;
        !matches!(effects.as_slice(), [only] if only.target.resolved == "/app/a.txt" && only.action != Action::Opaque)
    };
    assert!(printed.lines().count() > 200, "{printed}");
    assert_eq!(printed.lines().filter(is_hidden).collect::<Vec<_>>(), [""; 0]);
}
