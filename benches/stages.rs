//! Each stage of a hook call, in the process: `cargo bench`. `hook.py` measures the whole process.

#![allow(clippy::unwrap_used)]

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use hookrein::base::dirs::Dirs;
use hookrein::base::tokens;
use hookrein::chain::{Chain, CompileMode};
use hookrein::client::{self, HookEvent, ReaderState, Session};
use hookrein::config::{DEFAULT_POLICIES, PolicyEntry};
use hookrein::history::History;
use hookrein::log::{self, DecisionRecord};
use hookrein::model::{Dialect, Operation, Request};
use hookrein::runtime::{EvaluationContext, Guest, SessionContext};
use hookrein::{effects, hook, verdict};
use serde_json::json;

const LINE: &str = "cd src && git diff --stat | tail -3; curl -d @report.txt https://ci.example.net/status > out.log";

/// Lines in bash and in PowerShell that do the same: with programs alone, and with cmdlets and expressions.
const TWINS: [(&str, &str, &str); 2] = [
    (
        "programs",
        LINE,
        "cd src && git diff --stat | select -Last 3; curl.exe -d '@report.txt' https://ci.example.net/status > out.log",
    ),
    (
        "cmdlets",
        r#"out="$PWD/build"; if [ -d "$out" ]; then rm -rf "$out"; fi; sed s/old/new/ < a.txt > b.txt"#,
        "$out = Join-Path $PWD build; if (Test-Path $out) { Remove-Item $out -Recurse -Force }; \
         (Get-Content a.txt) -replace 'old', 'new' | Set-Content b.txt",
    ),
];

struct Fixture {
    dirs: Dirs,
    payload: String,
    session: Session,
    request: Request,
    context: SessionContext,
    folder: tempfile::TempDir,
}

fn fixture() -> Fixture {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    let dirs =
        Dirs { home: home.into(), config: home.join("config"), state: home.join("state"), cache: home.join("cache") };
    let payload = json!({
        "hook_event_name": "PreToolUse", "session_id": "bench", "cwd": home,
        "tool_use_id": "toolu_0", "tool_name": "Bash", "tool_input": {"command": LINE},
    });
    let payload = payload.to_string();
    let HookEvent::Before { session, request } = client::DEFAULT.parse(&payload).unwrap() else { unreachable!() };
    let context =
        hook::session_context(client::DEFAULT, &session, &Chain::load(&dirs, home, CompileMode::Patient), &dirs, home);
    Fixture { dirs, payload, session, request, context, folder }
}

fn reading(criterion: &mut Criterion) {
    let Fixture { payload, request, context, folder: _folder, .. } = fixture();
    criterion.bench_function("parse a payload", |run| run.iter(|| client::DEFAULT.parse(&payload).unwrap()));
    criterion.bench_function("understand a line", |run| run.iter(|| effects::understand(&request, &context.site)));

    let result = "Write to ops@example.net, or see https://notes.example.net/7 for the rest of it.\n".repeat(80);
    let block = json!({"type": "tool_result", "tool_use_id": "toolu_0", "content": result});
    let row = json!({"type": "user", "message": {"role": "user", "content": [block]}}).to_string();
    let reader = client::DEFAULT.transcript_reader().unwrap();
    let mut group = criterion.benchmark_group("a result");
    group.throughput(Throughput::Bytes(result.len() as u64));
    group.bench_function("read its row", |run| {
        run.iter(|| reader.read_row(row.as_bytes(), &mut ReaderState::default(), black_box(&mut Vec::new())))
    });
    group
        .bench_function("scan it for tokens", |run| run.iter(|| tokens::scan(&result, |token| drop(black_box(token)))));
}

fn dialects(criterion: &mut Criterion) {
    let Fixture { request, context, folder: _folder, .. } = fixture();
    for (name, bash, powershell) in TWINS {
        let mut group = criterion.benchmark_group(format!("understand a line of {name}"));
        for (shell, dialect, script) in
            [("bash", Dialect::Posix, bash), ("PowerShell", Dialect::PowerShell, powershell)]
        {
            let request = Request { operation: Operation::Shell { script: script.into(), dialect }, ..request.clone() };
            group.bench_function(shell, |run| run.iter(|| effects::understand(&request, &context.site)));
        }
    }
}

fn judging(criterion: &mut Criterion) {
    let Fixture { dirs, request, context, folder, .. } = fixture();
    criterion.bench_function("load the cached chain", |run| {
        run.iter(|| Chain::load(&dirs, folder.path(), CompileMode::Hook))
    });
    for name in DEFAULT_POLICIES {
        let chain = Chain::of(&dirs, [(name.to_string(), PolicyEntry::default())]);
        let code = &chain.policies().next().unwrap().ready.as_ref().unwrap().code;
        criterion.bench_function(&format!("{name}/map and link"), |run| run.iter(|| Guest::load(code).unwrap()));
        let evaluation = || EvaluationContext::new(context.clone(), request.clone(), History::in_memory(&context.site));
        criterion.bench_function(&format!("{name}/decide"), |run| {
            run.iter_batched(
                evaluation,
                |evaluation| verdict::decide(&chain, evaluation, |_, _| {}),
                BatchSize::SmallInput,
            )
        });
    }
}

fn recording(criterion: &mut Criterion) {
    let Fixture { dirs, session, request, context, folder: _folder, .. } = fixture();
    let understood = effects::understand(&request, &context.site);
    let mut number = 0;
    criterion.bench_function("open the journal and add a call", |run| {
        run.iter(|| {
            number += 1;
            let mut request = Request { id: format!("toolu_{number}"), ..request.clone() };
            let mut history = History::open(&dirs, client::DEFAULT, &session, &request, &context.site);
            history.propose(&mut request);
            history.record(&request, &understood, &[], false);
        })
    });
    let record = DecisionRecord::begin("bench");
    criterion.bench_function("append to the log", |run| run.iter(|| log::decisions(&dirs).append(&record).unwrap()));
}

criterion_group!(stages, reading, dialects, judging, recording);
criterion_main!(stages);
