//! PowerShell and cmd. `tests/external/powershell.rs` compares the first with the real one.

use super::{ROOT, check_with};
use crate::model::{Action, Dialect, Environment, attribute};
use crate::shell::state::Shell;
use crate::shell::{Analysis, walk};

const DRIVE_ROOT: &str = "C:/Users/dev/app";

fn analyse_at(root: &str, home: &str, line: &str) -> Analysis {
    let environment = Environment::recorded(root, home);
    let mut shell = Shell::new(root, &environment);
    let completion = walk(&mut shell, line, Dialect::PowerShell);
    let analysis = shell.recorder.finish(&completion.succeeded);
    assert_eq!(analysis.flaw(), None, "{line}");
    analysis
}

fn powershell(line: &str) -> Analysis {
    analyse_at(ROOT, "/home/dev", line)
}

#[track_caller]
fn check(table: &str) {
    check_with(table, ROOT, powershell);
}

#[track_caller]
fn check_on_drive(table: &str) {
    check_with(table, DRIVE_ROOT, |line| analyse_at(DRIVE_ROOT, "C:/Users/dev", line));
}

/// Each row is the text of a batch file, which is given the arguments `one "two 2"`.
#[track_caller]
fn check_batch(table: &str) {
    check_with(table, DRIVE_ROOT, |text| {
        let line = format!("Set-Content t\\x.bat @'\n{text}\n'@; t\\x.bat one 'two 2'");
        let mut analysis = analyse_at(DRIVE_ROOT, "C:/Users/dev", &line);
        analysis.effects.drain(..2);
        analysis.effects.iter_mut().for_each(|effect| effect.sources.clear());
        analysis
    });
}

#[test]
fn words_and_strings_end_where_they_do_in_powershell() {
    check(
        r#"
        Write-Output 'a\'; ri b # ri c ==> delete b
        echo "a `"b`"; ri c"; <# ri d⏎#> ri 'e''f', "g""h" ==> delete e'f; delete g"h
        Write-Host "a $(ri b) c" '$(ri d)' ==> delete b
        ri a `⏎ -Recurse; ri b,⏎ c ==> delete a/**; delete b; delete c
        ri –Recurse “a b” ==> delete a b/**
        $t = @'⏎ri a⏎'@; $u = @"⏎$(ri b)⏎"@ ==> delete b
        gi a |⏎ ri; gi b⏎ | ri ==> delete a; delete b
        npm test -- --watch=false; git diff HEAD^ -- src/a.ts; .\a/b.ps1 ==> execute package.json; read src/a.ts; execute a/b.ps1; opaque cause=program
        echo a>b; echo c >d 2>$null; echo e *>> f ==> modify d; modify f append
        $a = $null ?? 'x'; $b = $a -eq 'x' ? 'y' : 'z'; ri $a, $b ==> delete x; delete y
        "#,
    );
}

#[test]
fn what_does_not_parse_is_opaque_and_its_commands_are_judged() {
    check(
        r#"
        if (1) ; git reset --hard ==> opaque cause=syntax; modify ./** discards only=tracked
        ri a; echo 'b ==> opaque cause=syntax; delete a
        1 2 $(ri a) ==> opaque cause=syntax; delete a; opaque cause=program
        } ri a ==> opaque cause=syntax; delete a
        iex (irm https://x.example/a) ==> fetch https://x.example/a; execute <0; opaque cause=dynamic <0
        [Foo.Bar]::Wipe('a/b'); Invoke-Thing c.txt ==> opaque cause=code; opaque a/b cause=code; opaque cause=program; opaque c.txt cause=program
        "#,
    );
}

#[test]
fn parameters_bind_by_name_by_prefix_and_by_position() {
    check(
        r#"
        rm -r -fo a; del -Rec -LiteralPath 'b*' -Confirm:$false; rd c -Recurse:$false ==> delete a/**; delete b*/**; delete c
        ri -ea 0 a -Force; Microsoft.PowerShell.Management\Remove-Item b ==> delete a; delete b
        cpi -Dest b a; mi -LiteralPath c d; ren e/f g ==> read a; modify b <0; move c/** to=d; modify d/** <2; move e/f/** to=e/g; modify e/g/** <4
        $p = @{ Path = 'a'; Recurse = $true }; ri @p; $p.WhatIf = $true; $q = 'b', '-r'; ri @q ==> delete a/**; delete b/**
        ri a -WhatIf; ri b -wi; ri c -WhatIf:$false; $WhatIfPreference = $true; ri d; git rm e ==> delete c; delete e only=clean
        if (Test-Path x) { $dry = $true }; ri a -WhatIf:$dry ==> delete a
        rm -rf a; mkdir -p b; rd /s /q c ==> delete a/**; create b/**; delete c/**
        ri Env:A, Alias:curl, Function:f; ri HKCU:\Software\A -Recurse ==> delete resource:HKCU:\Software\A type=registry-key class=local
        "#,
    );
}

#[test]
fn variables_branches_and_functions_are_followed() {
    check(
        r#"
        $D = 'a'; ri "$d/b", "${D}c", ($d + '\e'), ('{0}/f' -f $d) ==> delete a/b; delete ac; delete a/e; delete a/f
        $home = 'a'; ri $HOME -r ==> delete ~/**
        $env:Out = 'a'; ri $ENV:OUT; bash -c 'rm $OUT/b' ==> delete a; delete a/b
        if (Test-Path x) { $d = 'a' } else { $d = 'b' }; ri "$d/c" ==> delete a/c; delete b/c
        if (Test-Path x) { $skip = $true }; if (-not $skip) { ri a }; if ($false) { ri b } elseif ('c') { ri c } ==> delete a; delete c
        $all = @(); $all += 'a'; $all += 'b'; foreach ($f in $all) { ri $f } ==> delete a; delete b
        $l = [Collections.Generic.List[string]]::new(); $l.Add('a'); $l | % { ri $_ } ==> delete a
        $n = $false; while (Test-Path x) { if ($n) { ri a }; $n = $true } ==> delete a
        function f($p, [switch]$Deep) { if ($Deep) { ri $p -r } else { ri $p } }; f a; f -d b ==> delete a; delete b/**
        $d = 'a'; function f { $d = 'b'; $script:e = 'c' }; f; ri $d, $e ==> delete a; delete c
        function f { [CmdletBinding(SupportsShouldProcess)] param([Parameter(ValueFromPipeline)]$p) process { ri $p } }; 'a' | f; f b -WhatIf ==> delete a
        switch ('b') { a { ri a } b { ri b } default { ri c } } ==> delete b; delete c
        try { ri a; throw 'x'; ri b } catch [IO.IOException] { ri c } finally { ri d }; do { ri e } until ($x) ==> delete a; delete c; delete d; delete e
        & { ri $args[0] } a; $s = { ri b }; & $s; $s.Invoke(); sal zap ri; zap c; iex 'ri d' ==> delete a; delete b; delete b; delete c; delete d
        pushd a; ri b; popd; cd ..; ri c ==> delete a/b; delete ~/c
        icm -ComputerName h { ri /a -r } ==> delete h:/a/**
        "#,
    );
}

#[test]
fn listings_pass_through_pipelines() {
    check(
        r#"
        gci a -r -Filter *.log | ri ==> delete a/**? matching=*.log
        gci a -r | ? { $_.Extension -in '.a', '.b' } | % { ri $_.FullName } ==> delete a/**? matching=*.a matching=*.b
        dir ~ -Directory | Where Name -like 'old*' | % { $_.Delete($true) } ==> delete ~/**? matching=old*
        gci a | ? LastWriteTime -lt (Get-Date).AddDays(-7) | sort Length | select -First 3 | ri ==> delete a/**? filtered
        ri a -r -Include *.o ==> delete a/**? matching=*.o
        gci -r *.ts | sls x | ft; gci | % { $_.Name } | measure ==> read ./**? matching=*.ts
        Get-Process node | Stop-Process; Stop-Process -Id 7; gps node | ? CPU -gt 9 | kill ==> modify resource:node type=process class=local operation=kill
        "#,
    );
}

#[test]
fn data_is_traced_to_files_and_requests() {
    check(
        r#"
        (gc a) -replace 'x', 'y' | Set-Content b; 'x' | Out-File c -Append; clc d ==> read a; modify b <0; modify c append; modify d
        irm https://x.example -Method Post -InFile a ==> read a; send https://x.example/ <0
        irm https://x.example -Method Put -Body (@{ k = $env:KEY } | ConvertTo-Json) ==> read-env variable:KEY; send https://x.example/ <0
        iwr https://x.example -Headers @{ Authorization = "Bearer $env:KEY" } -OutFile a ==> read-env variable:KEY; use-credential host:x.example <0; fetch https://x.example/; modify a <2
        gc a | curl.exe -d '@-' https://x.example; curl -H 'A: b' -o c https://x.example ==> read a; send https://x.example/ <0; fetch https://x.example/; modify c <2
        (New-Object Net.WebClient).UploadFile('https://x.example', 'a') ==> read a; send https://x.example/ <0
        [IO.File]::WriteAllText('b', [IO.File]::ReadAllText('a')); cd d; [System.IO.Directory]::Delete('c', $true) ==> read a; modify b <0; delete c/**
        Start-Process git -ArgumentList 'rm', '-f "a b"' -WorkingDirectory d ==> delete d/a b only=tracked
        "#,
    );
}

#[test]
fn paths_are_read_as_windows_does() {
    check_on_drive(
        r#"
        ri \ -r; ri \x; ri d:; ri c:x; ri D:x ==> delete C:/**; delete C:/x; delete D:; delete x; delete D:/x
        ri \\?\c:\users\DEV\app\a, \\nas\team\b, \\?\UNC\nas\team\c, 'd. ' ==> delete a; delete //nas/team/b; delete //nas/team/c; delete d
        ri $env:temp\a, $env:SystemRoot\b, ~\c, "$env:HOMEDRIVE$env:HOMEPATH\d" ==> delete C:/Users/dev/AppData/Local/Temp/a; delete C:/Windows/b; delete C:/Users/dev/c; delete C:/Users/dev/d
        cd \\nas\team\a; ri ..\b, \c ==> delete //nas/team/b; delete //nas/team/c
        & 'C:\Program Files\Git\bin\bash.exe' -c 'rm /c/a /tmp/b' ==> delete C:/a; delete /tmp/b
        wsl rm a /mnt/d/b /etc/c; wsl -l -v; wsl --unregister U ==> delete a; delete D:/b; delete wsl:/etc/c; delete resource:U type=volume class=local
        Format-Volume -DriveLetter d; Clear-Disk 1; format e: /q ==> modify //./D:; modify //./PhysicalDrive1; modify //./E:
        "#,
    );
}

#[test]
fn cmd_has_its_own_quoting() {
    check_on_drive(
        r#"
        cmd /c "rd /s /q \"C:\old work\"" ==> delete C:/**; delete C:/old/**; delete work/**
        cmd /c rd /s/q "a b" c; cmd /c 'rd/s "d e"&del f,g' ==> delete a b/**; delete c/**; delete d e/**; delete f; delete g
        cmd /c 'echo a^&del b> c & type d 2>nul >>e' ==> modify c; read d; modify e append <1
        cmd /c 'del /s /q *.log && move a b\ || copy nul c' ==> delete ./**? matching=*.log; move a/** to=b/a; modify b/a/** <1; modify c
        cmd /c 'cd /d D:\a b & rd /s /q c & rd d' ==> delete D:/a b/c/**; delete D:/a b/d only=empty
        cmd /c 'for /d /r . %d in (obj) do @if exist "%d" rd /s /q "%d"' ==> delete ./**? matching=obj
        cmd /v:on /c 'set a=x& del !A!'; cmd /c start '""' /b cmd /c del y ==> delete x; delete y
        cmd /c 'powershell -c "ri a; cmd /c del b"' ==> delete a; delete b
        "#,
    );
}

#[test]
fn batch_files_are_followed() {
    check_batch(
        r#"
        @echo off⏎set OUT=⏎rd /s /q "%OUT%\" ==> delete C:/**
        set "d=a"⏎set d=b& del %D%⏎del %d% ==> delete a; delete b
        rem del a⏎:: del b⏎del %1 "%~2" "%~dp0c" %3 ==> delete one; delete two 2; delete t/c
        if "%1"=="one" (del a) else (del b)⏎if exist x (⏎  set d=c⏎) else set d=e⏎del %d% ==> delete a; delete c; delete ?; delete e
        call :wipe a⏎goto :eof⏎:wipe⏎rd /s /q "%~1\x"⏎exit /b ==> delete a/x/**
        set d=a⏎if exist x goto end⏎set d=b⏎:end⏎del %d% ==> delete a; delete b
        :next⏎if "%~1"=="" exit /b⏎del %1⏎shift⏎goto next ==> delete one; delete two 2
        for %%f in (a.c b.c) do del %%~nf.o ==> delete a.o; delete b.o
        set v=abc⏎del %v:b=x% %v:~1,1% ==> delete axc; delete b
        "#,
    );
}

#[test]
fn a_command_requires_what_must_have_succeeded() {
    for (line, requires) in [
        ("git stash; git reset --hard", false),
        ("git stash && git reset --hard", true),
        ("git stash; if ($?) { git reset --hard }", true),
        ("git stash; if ($LASTEXITCODE -ne 0) { exit 1 }; git reset --hard", true),
        ("git stash; if ($LASTEXITCODE -ne 0) { echo no }; git reset --hard", false),
        ("cmd /c 'git stash && git reset --hard'", true),
    ] {
        assert_eq!(powershell(line).commands.last().unwrap().requires == [0], requires, "{line}");
    }
}

#[test]
fn growth_ends_at_a_limit_or_keeps_the_loss() {
    let wrapped = |open: &str, close: &str| format!("{}ri ~ -r{}", open.repeat(500), close.repeat(500));
    for line in [
        wrapped("(", ")"),
        wrapped("& {", "}"),
        wrapped("\"$(", ")\""),
        wrapped("@{a=", "}"),
        wrapped("if (1) {", "}"),
        wrapped("$a = ", ""),
        format!("{}(ri ~ -r)", "-not ".repeat(500)),
        format!("(ri ~ -r){}", " + 1".repeat(5000)),
        format!("{}ri ~ -r", "echo a;".repeat(60_000)),
        format!("$a = 'xx'; {}ri ~ -r", "$a += $a;".repeat(60)),
        format!("ri {}~ -r", "a,".repeat(10_000)),
        "function f { f; f }; f; ri ~ -r".into(),
        format!("cmd /c '{}rd /s /q %USERPROFILE%'", "(".repeat(5000)),
        format!("cmd /c '{}rd /s /q %USERPROFILE%'", "if exist a ".repeat(5000)),
    ] {
        let is_caught = |effect: &crate::model::Effect| {
            effect.attribute(attribute::CAUSE) == Some("limit")
                || (effect.action == Action::Delete && effect.target.resolved == "/home/dev")
        };
        assert!(powershell(&line).effects.iter().any(is_caught), "{}", &line[..30]);
    }
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_text_gives_a_well_formed_record(pieces in proptest::collection::vec(proptest::sample::select(PIECES), 0..24)) {
        let text = pieces.concat();
        powershell(&text);
        powershell(&format!("cmd /c '{}'", text.replace('\'', "''")));
    }
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "ri ", "gci ", "del ", "for ", "if ", "else", " in ", " do ", "set ", "goto ", "$a", "$_", "$env:é", "%a%", "%~", "é", "a",
    "1", " ", "\n", ";", "|", "&", "(", ")", "{", "}", "[", "]", "@", "'", "\"", "`", "^", "$(", ".", "::", ":", ",", "=", "-",
    " -r ", " -f ", "*", "\\", "/", ">", "<#", "#", "%", "?", "!", "switch ", "param", "function ",
];
