//! `log export`, against a receiver that decodes with the official protobuf definitions.

use std::fs;
use std::io::Write;
use std::net::TcpStream;
use std::process::{Output, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use opentelemetry_proto::tonic::collector::logs::v1::{
    ExportLogsPartialSuccess, ExportLogsServiceRequest, ExportLogsServiceResponse,
};
use opentelemetry_proto::tonic::common::v1::any_value::Value as Any;
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue};
use opentelemetry_proto::tonic::logs::v1::LogRecord;
use prost::Message;
use serde_json::{Value, json};

use super::kit::*;
use super::server::{Request, respond, serve};
use crate::support::{BINARY, Sandbox, checkout};

const LOG: &str = "~/.local/state/hookrein/decisions.jsonl";
const SMALL_BATCHES: (&str, &str) = ("OTEL_BLRP_MAX_EXPORT_BATCH_SIZE", "2");

struct Receiver {
    url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Receiver {
    /// `answer` is given each request's number, from 0.
    fn new(mut answer: impl FnMut(usize, &Request, &mut TcpStream) + Send + 'static) -> Self {
        let (requests, mut number) = (Arc::new(Mutex::new(Vec::new())), 0);
        let seen = requests.clone();
        let host = serve(move |request, stream| {
            seen.lock().unwrap().push(request.clone());
            answer(number, &request, stream);
            number += 1;
        });
        Self { url: format!("http://{host}"), requests }
    }

    fn accepting() -> Self {
        Self::new(|_, _, stream| accept(stream))
    }

    fn export(&self, sandbox: &Sandbox, flags: &[&str], variables: &[(&str, &str)]) -> Output {
        let mut command = sandbox.hookrein(&["log", "export", "--otlp", &self.url]);
        command.args(flags).envs(variables.iter().copied()).output().unwrap()
    }

    fn take(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    /// The decision ids of each request since the last look.
    fn take_ids(&self) -> Vec<String> {
        let ids = |request: &Request| {
            records(request).iter().map(|it| get(&it.attributes, "decision_id")).collect::<Vec<_>>()
        };
        self.take().iter().map(|request| ids(request).join(" ")).collect()
    }
}

fn accept(stream: &mut TcpStream) {
    respond(stream, "200 OK\r\nContent-Type: application/x-protobuf", b"");
}

fn records(request: &Request) -> Vec<LogRecord> {
    let resources = ExportLogsServiceRequest::decode(request.body.as_slice()).unwrap().resource_logs;
    resources.into_iter().flat_map(|resource| resource.scope_logs).flat_map(|scope| scope.log_records).collect()
}

fn text(any: &AnyValue) -> String {
    match any.value.as_ref().unwrap() {
        Any::StringValue(text) => text.clone(),
        Any::ArrayValue(list) => list.values.iter().map(text).collect::<Vec<_>>().join(" "),
        other => panic!("{other:?}"),
    }
}

fn get(attributes: &[KeyValue], key: &str) -> String {
    attributes.iter().filter(|own| own.key == key).map(|own| text(own.value.as_ref().unwrap())).collect()
}

fn append(sandbox: &Sandbox, file: &str, text: &str) {
    fs::create_dir_all(sandbox.path(file).parent().unwrap()).unwrap();
    fs::File::options().create(true).append(true).open(sandbox.path(file)).unwrap().write_all(text.as_bytes()).unwrap();
}

/// A record for each letter.
fn lines(ids: &str) -> String {
    ids.chars().map(|id| format!("{}\n", json!({"format": 1, "decision_id": id, "decision": "none"}))).collect()
}

fn with_log(ids: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    append(&sandbox, LOG, &lines(ids));
    sandbox
}

fn with_stored_log() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(LOG, fs::read(fleet_fixture("decisions.jsonl")).unwrap());
    sandbox.write(&LOG.replace("decisions", "answers"), fs::read(fleet_fixture("answers.jsonl")).unwrap());
    sandbox
}

#[test]
fn a_record_arrives_once_as_a_log_record_with_its_machine() {
    let (sandbox, receiver) = (with_stored_log(), Receiver::accepting());
    let output = receiver.export(&sandbox, &[], &[]);
    assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("Sent 4 records to {}/v1/logs\n", receiver.url));
    let [request] = receiver.take().try_into().unwrap();
    assert!(
        request.head.starts_with("POST /v1/logs ") && request.header("content-type") == Some("application/x-protobuf")
    );
    let resource =
        ExportLogsServiceRequest::decode(request.body.as_slice()).unwrap().resource_logs.remove(0).resource.unwrap();
    assert_eq!(["service.name", "host.name"].map(|key| get(&resource.attributes, key)), ["hookrein", "laptop-1"]);

    let (sent, stored) = (records(&request), sandbox.read(LOG));
    assert_eq!(
        sent.iter().map(|it| text(it.body.as_ref().unwrap())).collect::<Vec<_>>(),
        stored.lines().collect::<Vec<_>>()
    );
    assert_eq!(sent.iter().map(|it| it.severity_number).collect::<Vec<_>>(), [9, 17, 13, 9]);
    let deny = &json_lines(&stored)[1];
    assert_eq!(Some(sent[1].time_unix_nano / 1_000_000), hookrein::base::clock::parse(deny["time"].as_str().unwrap()));
    assert_eq!(
        ["decision_id", "decision", "user.name", "rules", "bundles"].map(|key| get(&sent[1].attributes, key)),
        [deny["decision_id"].as_str().unwrap(), "deny", "dev", "rules/no-terraform", "corp:1"]
    );
    assert_eq!(get(&sent[3].attributes, "shadow_rules"), "rules/no-helm");

    failure(receiver.export(&sandbox, &["--answers"], &[]), 0);
    let [answer] = receiver.take().iter().flat_map(records).collect::<Vec<_>>().try_into().unwrap();
    assert_eq!(
        (answer.event_name.as_str(), get(&answer.attributes, "answer").as_str()),
        ("hookrein.answer", "approved")
    );
    failure(receiver.export(&sandbox, &["--answers"], &[]), 0);
    assert!(receiver.take().is_empty());
}

#[test]
fn a_log_of_the_first_release_is_sent_and_a_stored_cursor_is_gone_on_from() {
    let (sandbox, receiver) = (with_stored_log(), Receiver::accepting());
    let older = fs::read_to_string(checkout("tests/fixtures/1.0/decisions.jsonl")).unwrap();
    sandbox.write(&LOG.replace(".jsonl", ".1.jsonl"), &older);
    let name = hookrein::base::disk::sha256(format!("{}/v1/logs", receiver.url).as_bytes());
    let cursor = format!("~/.local/state/hookrein/export/decisions/{name}.json");
    sandbox.write(&cursor, fs::read(fleet_fixture("cursor.json")).unwrap());
    failure(receiver.export(&sandbox, &[], &[]), 0);
    let bodies: Vec<_> = receiver.take().iter().flat_map(records).map(|it| text(&it.body.unwrap())).collect();
    assert_eq!(bodies, older.lines().chain(sandbox.read(LOG).lines().skip(2)).collect::<Vec<_>>());

    sandbox.write(&cursor, r#"{"format": 2}"#);
    assert_has(&failure(receiver.export(&sandbox, &[], &[]), 2), "a later hookrein");
    sandbox.write(&cursor, "{");
    assert_has(&failure(receiver.export(&sandbox, &[], &[]), 0).replace("\n        ", ""), "all is sent again");
    assert_eq!(receiver.take().iter().flat_map(records).count(), bodies.len() + 2);
}

#[test]
fn the_standard_variables_say_where_and_how() {
    let (sandbox, receiver) = (with_log("a"), Receiver::accepting());
    let base = format!("{}/tenant", receiver.url);
    let variables = [
        ("OTEL_EXPORTER_OTLP_ENDPOINT", base.as_str()),
        ("OTEL_EXPORTER_OTLP_HEADERS", "api-key=a%20b"),
        ("OTEL_EXPORTER_OTLP_LOGS_COMPRESSION", "gzip"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json"),
        ("OTEL_RESOURCE_ATTRIBUTES", "team=data,service.name=overruled"),
        ("OTEL_SERVICE_NAME", "guard"),
    ];
    sandbox.hookrein(&["log", "export"]).envs(variables).assert().success();
    let [request] = receiver.take().try_into().unwrap();
    let headers = ["api-key", "content-encoding", "content-type"].map(|name| request.header(name).unwrap());
    assert_eq!((request.path(), headers), ("/tenant/v1/logs", ["a b", "gzip", "application/json"]));
    let mut room = vec![0; 1 << 16];
    let (body, _) =
        zlib_rs::decompress_slice(&mut room, &request.body, zlib_rs::InflateConfig { window_bits: 15 + 16 });
    let resource = &serde_json::from_slice::<Value>(body).unwrap()["resourceLogs"][0];
    let has = |list: &Value, key, value| {
        list.as_array().unwrap().contains(&json!({"key": key, "value": {"stringValue": value}}))
    };
    let (own, record) = (&resource["resource"]["attributes"], &resource["scopeLogs"][0]["logRecords"][0]);
    assert!(
        has(own, "team", "data") && has(own, "service.name", "guard") && has(&record["attributes"], "decision_id", "a")
    );
    assert!(record["severityNumber"] == 9 && record["observedTimeUnixNano"].is_string(), "{record}");
}

#[test]
fn a_transient_failure_is_retried_after_the_wait_that_is_asked_for() {
    for status in ["429 Slow\r\nRetry-After: 1", "502 Bad", "503 Down", "504 Late", "a closed connection"] {
        let (sandbox, mut first) = (with_log("ab"), Instant::now());
        let receiver = Receiver::new(move |number, _, stream| match number {
            0 if status.ends_with("connection") => {}
            0 => {
                first = Instant::now();
                respond(stream, status, b"");
            }
            _ if status.contains("Retry-After") && first.elapsed() < Duration::from_secs(1) => {
                respond(stream, "400 Early", b"")
            }
            _ => accept(stream),
        });
        assert_eq!(failure(receiver.export(&sandbox, &[], &[("OTEL_EXPORTER_OTLP_TIMEOUT", "0")]), 0), "");
        assert_eq!(receiver.take_ids(), ["a b", "a b"], "{status}");
    }
}

#[test]
fn any_other_failure_is_not_retried_and_loses_nothing() {
    // A `google.rpc.Status` with this message.
    let status_body = b"\x12\x09wrong key";
    for (status, body, words) in [
        ("401 No\r\nContent-Type: application/x-protobuf", &status_body[..], "401 Unauthorized: wrong key"),
        ("500 Broken", b"", "500"),
        ("400 Bad", br#"{"message": "bad field"}"#, "bad field; to give up on 2 records"),
        ("503 Down\r\nRetry-After: 3600", b"", "a wait of 3600s"),
        ("302 Found\r\nLocation: /sign-in", b"", "302"),
        ("307 There\r\nLocation: http://127.0.0.1:1/", b"", "redirects to"),
        ("200 OK\r\nContent-Type: text/html", b"<p>Sign in", "a web page answered"),
    ] {
        let receiver = Receiver::new(
            move |number, _, stream| if number == 1 { respond(stream, status, body) } else { accept(stream) },
        );
        let sandbox = with_log("abcde");
        assert_has(&failure(receiver.export(&sandbox, &[], &[SMALL_BATCHES]), 2), words);
        assert_eq!(receiver.take_ids(), ["a b", "c d"]);
        failure(receiver.export(&sandbox, &[], &[]), 0);
        assert_eq!(receiver.take_ids(), ["c d e"]);
    }
}

#[test]
fn a_collector_that_never_answers_is_given_up_at_the_timeout() {
    let mut held = Vec::new();
    let receiver = Receiver::new(move |_, _, stream| held.push(stream.try_clone().unwrap()));
    let output = receiver.export(&with_log("a"), &[], &[("OTEL_EXPORTER_OTLP_LOGS_TIMEOUT", "200")]);
    assert_has(&failure(output, 2), "gave up after 1 attempt: the server did not answer");
}

#[test]
fn a_partial_success_is_told_and_never_sent_again() {
    let partial_success = Some(ExportLogsPartialSuccess { rejected_log_records: 1, error_message: "too old".into() });
    let body = ExportLogsServiceResponse { partial_success }.encode_to_vec();
    let (sandbox, receiver) = (with_log("abc"), Receiver::new(move |_, _, stream| respond(stream, "200 OK", &body)));
    let output = receiver.export(&sandbox, &[], &[]);
    assert!(output.stdout.starts_with(b"Sent 2 records"));
    assert_has(&failure(output, 0), "rejected 1 of 3 records for good: too old");
    failure(receiver.export(&sandbox, &[], &[]), 0);
    assert_eq!(receiver.take_ids(), ["a b c"]);
}

#[test]
fn a_batch_that_is_too_large_is_split_and_an_invalid_one_can_be_skipped() {
    let receiver = Receiver::new(|_, request, stream| match records(request).as_slice() {
        [only] if get(&only.attributes, "decision_id") == "b" => respond(stream, "400 Bad", b""),
        [_] => accept(stream),
        _ => respond(stream, "413 Large", b""),
    });
    let output = receiver.export(&with_log("abc"), &["--skip-rejected"], &[]);
    assert_has(&failure(output, 0), "skipped 1 record");
    assert_eq!(receiver.take_ids(), ["a b c", "a", "b c", "b", "c"]);
}

#[test]
fn a_kill_repeats_only_the_batch_that_had_no_answer() {
    let ((arrived, wait), mut held) = (mpsc::channel(), Vec::new());
    let receiver = Receiver::new(move |number, _, stream| match number {
        1 => {
            held.push(stream.try_clone().unwrap());
            arrived.send(()).unwrap();
        }
        _ => accept(stream),
    });
    let sandbox = with_log("abcde");
    let mut export = sandbox.program(BINARY);
    export.args(["log", "export", "--otlp", &receiver.url]).envs([SMALL_BATCHES]).stdout(Stdio::null());
    let mut running = export.spawn().unwrap();
    wait.recv_timeout(Duration::from_secs(60)).unwrap();
    running.kill().unwrap();
    running.wait().unwrap();
    // Of two at once, one waits for the other.
    for mut running in [export.spawn().unwrap(), export.spawn().unwrap()] {
        assert!(running.wait().unwrap().success());
    }
    assert_eq!(receiver.take_ids(), ["a b", "c d", "c d", "e"]);
}

#[test]
fn half_a_line_waits_and_a_late_append_to_a_rotated_file_is_found() {
    let (sandbox, receiver, next) = (with_log("a"), Receiver::accepting(), lines("b"));
    let rotated = LOG.replace(".jsonl", ".1.jsonl");
    append(&sandbox, LOG, &format!("damaged\n{}", &next[..9]));
    assert_has(&failure(receiver.export(&sandbox, &[], &[]), 0), "1 damaged line");
    append(&sandbox, LOG, &next[9..]);
    fs::rename(sandbox.path(LOG), sandbox.path(&rotated)).unwrap();
    append(&sandbox, LOG, &lines("c"));
    assert_eq!(failure(receiver.export(&sandbox, &[], &[]), 0), "");
    append(&sandbox, &rotated, &lines("d"));
    failure(receiver.export(&sandbox, &[], &[]), 0);
    assert_eq!(receiver.take_ids(), ["a", "b", "c", "d"]);
}

#[test]
fn files_that_rotation_would_delete_wait_for_every_collector() {
    let (sandbox, receivers) = (Sandbox::new(), [Receiver::accepting(), Receiver::accepting()]);
    receivers.iter().for_each(|receiver| drop(failure(receiver.export(&sandbox, &[], &[]), 0)));
    let mut ids = Vec::new();
    for number in 0..6 {
        sandbox.bash(&format!("echo {number}"));
        ids.push(json_lines(&sandbox.read(LOG))[0]["decision_id"].as_str().unwrap().to_owned());
        fs::File::options().append(true).open(sandbox.path(LOG)).unwrap().set_len(8 << 20).unwrap();
    }
    let waiting = || {
        let files = fs::read_dir(sandbox.path("~/.local/state/hookrein/export/decisions")).unwrap();
        files.filter(|file| file.as_ref().unwrap().path().extension().is_some_and(|end| end == "jsonl")).count()
    };
    for receiver in &receivers {
        assert_eq!(waiting(), 2);
        failure(receiver.export(&sandbox, &[], &[]), 0);
        assert_eq!(receiver.take_ids(), ids);
    }
    assert_eq!(waiting(), 0);
}
