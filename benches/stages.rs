//! Each stage of a hook call, in the process: `cargo bench`. `hook.py` measures the whole process.

#![allow(clippy::unwrap_used)]

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use hookrein::call::{self, Request};
use hookrein::chain::{Chain, Pace};
use hookrein::client::{self, HookEvent, Reader, Session};
use hookrein::config::{DEFAULT_POLICIES, Entry};
use hookrein::dirs::Dirs;
use hookrein::history::History;
use hookrein::log::{self, Record};
use hookrein::runtime::{Circumstances, Guest, Scene};
use hookrein::{hook, tokens, verdict};
use serde_json::json;

const LINE: &str = "cd src && git diff --stat | tail -3; curl -d @report.txt https://ci.example.net/status > out.log";

struct Fixture {
    dirs: Dirs,
    payload: String,
    session: Session,
    request: Request,
    circumstances: Circumstances,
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
    let circumstances =
        hook::circumstances(client::DEFAULT, &session, &Chain::load(&dirs, home, Pace::Patient), &dirs, home);
    Fixture { dirs, payload, session, request, circumstances, folder }
}

fn reading(criterion: &mut Criterion) {
    let Fixture { payload, request, circumstances, folder: _folder, .. } = fixture();
    criterion.bench_function("parse a payload", |run| run.iter(|| client::DEFAULT.parse(&payload).unwrap()));
    criterion.bench_function("understand a line", |run| run.iter(|| call::understand(&request, &circumstances.site)));

    let result = "Write to ops@example.net, or see https://notes.example.net/7 for the rest of it.\n".repeat(80);
    let block = json!({"type": "tool_result", "tool_use_id": "toolu_0", "content": result});
    let row = json!({"type": "user", "message": {"role": "user", "content": [block]}}).to_string();
    let mut group = criterion.benchmark_group("a result");
    group.throughput(Throughput::Bytes(result.len() as u64));
    group.bench_function("read its row", |run| {
        run.iter(|| client::DEFAULT.read_row(row.as_bytes(), &mut Reader::default(), black_box(&mut Vec::new())))
    });
    group
        .bench_function("scan it for tokens", |run| run.iter(|| tokens::scan(&result, |token| drop(black_box(token)))));
}

fn judging(criterion: &mut Criterion) {
    let Fixture { dirs, request, circumstances, folder, .. } = fixture();
    criterion.bench_function("load the cached chain", |run| run.iter(|| Chain::load(&dirs, folder.path(), Pace::Hook)));
    for name in DEFAULT_POLICIES {
        let chain = Chain::of(&dirs, [(name.to_string(), Entry::default())]);
        let code = &chain.policies().next().unwrap().ready.as_ref().unwrap().code;
        criterion.bench_function(&format!("{name}/map and link"), |run| run.iter(|| Guest::load(code).unwrap()));
        let scene = || Scene::new(circumstances.clone(), request.clone(), History::in_memory(&circumstances.site));
        criterion.bench_function(&format!("{name}/decide"), |run| {
            run.iter_batched(scene, |scene| verdict::decide(&chain, scene, |_, _| {}), BatchSize::SmallInput)
        });
    }
}

fn recording(criterion: &mut Criterion) {
    let Fixture { dirs, session, request, circumstances, folder: _folder, .. } = fixture();
    let understood = call::understand(&request, &circumstances.site);
    let mut number = 0;
    criterion.bench_function("open the journal and add a call", |run| {
        run.iter(|| {
            number += 1;
            let mut request = Request { id: format!("toolu_{number}"), ..request.clone() };
            let mut history = History::open(&dirs, client::DEFAULT, &session, &request, &circumstances.site);
            history.propose(&mut request);
            history.record(&request, &understood, &[], false);
        })
    });
    let record = Record::begin("bench");
    criterion.bench_function("append to the log", |run| run.iter(|| log::decisions(&dirs).append(&record).unwrap()));
}

criterion_group!(stages, reading, judging, recording);
criterion_main!(stages);
