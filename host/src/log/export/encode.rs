//! A line of the log as an OpenTelemetry log record. docs/fleet/export.md lists the fields.

use std::collections::BTreeMap;

use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value as Any;
use opentelemetry_proto::tonic::common::v1::{AnyValue, ArrayValue, InstrumentationScope, KeyValue};
use opentelemetry_proto::tonic::logs::v1::{LogRecord, ResourceLogs, ScopeLogs, SeverityNumber};
use opentelemetry_proto::tonic::resource::v1::Resource;
use serde_json::{Value, json};

use crate::base::{clock, disk, identity};

const NAME: &str = env!("CARGO_PKG_NAME");

/// Attributes that are a key of the record as it stands, each with that key.
const COPIED: &[(&str, &str)] = &[
    ("decision_id", "decision_id"),
    ("decision", "decision"),
    ("answer", "answer"),
    ("event", "event"),
    ("client", "client"),
    ("tool", "tool"),
    ("root", "root"),
    ("session.id", "session"),
    ("user.name", "user"),
];

/// A decision or an answer. It is read as plain JSON, so that the keys of any release go through.
pub struct ExportedRecord {
    line: String,
    fields: Value,
}

impl ExportedRecord {
    pub fn parse(line: &[u8]) -> Option<Self> {
        let fields: Value = serde_json::from_slice(line).ok()?;
        fields.get("decision_id")?.as_str()?;
        Some(Self { line: str::from_utf8(line).ok()?.into(), fields })
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.fields.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    /// Each item of a list as `FIRST` + `between` + `SECOND`, from two of its keys. None if there is no item.
    fn names(&self, list: &str, [first, second]: [&str; 2], between: char) -> Option<AnyValue> {
        let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let name = |item: &Value| Some(format!("{}{between}{}", word(item.get(first)?), word(item.get(second)?)));
        let mut names: Vec<_> = self.fields.get(list)?.as_array()?.iter().filter_map(name).collect();
        names.sort();
        names.dedup();
        let values: Vec<_> = names.into_iter().map(string).collect();
        (!values.is_empty()).then_some(AnyValue { value: Some(Any::ArrayValue(ArrayValue { values })) })
    }

    fn as_log_record(&self, now: u64) -> LogRecord {
        let faults = self.fields.get("faults").and_then(Value::as_array).map_or(0, Vec::len);
        let (severity, severity_text) = match self.text("decision") {
            Some("deny") => (SeverityNumber::Error, "ERROR"),
            decision if decision == Some("ask") || faults > 0 => (SeverityNumber::Warn, "WARN"),
            _ => (SeverityNumber::Info, "INFO"),
        };
        let copied = COPIED.iter().map(|(name, key)| (*name, self.text(key).map(string)));
        let rules = |list| self.names(list, ["policy", "rule"], '/');
        let derived = [
            ("rules", rules("findings")),
            ("shadow_rules", rules("shadow")),
            ("waived_rules", rules("waived")),
            ("bundles", self.names("bundles", ["name", "serial"], ':')),
            ("faults", (faults > 0).then_some(AnyValue { value: Some(Any::IntValue(faults as i64)) })),
            // A decision's id is too short to be unique in a fleet.
            ("log.record.uid", disk::sha256(self.line.as_bytes()).get(..32).map(string)),
        ];
        let nanoseconds = |milliseconds: u64| milliseconds.saturating_mul(1_000_000);
        LogRecord {
            time_unix_nano: self.text("time").and_then(clock::parse).map_or(0, nanoseconds),
            observed_time_unix_nano: nanoseconds(now),
            severity_number: severity.into(),
            severity_text: severity_text.into(),
            event_name: format!("{NAME}.{}", if self.text("answer").is_some() { "answer" } else { "decision" }),
            body: Some(string(&self.line)),
            attributes: copied.chain(derived).filter_map(|(key, value)| Some(attribute(key, value?))).collect(),
            ..LogRecord::default()
        }
    }
}

/// One resource for each machine and version among the records. `configured` overrules its attributes.
pub fn request<'a>(
    records: impl Iterator<Item = &'a ExportedRecord>,
    configured: &BTreeMap<String, String>,
) -> ExportLogsServiceRequest {
    let (now, this_host) = (clock::now(), identity::host());
    let mut by_origin = BTreeMap::<_, Vec<_>>::new();
    for record in records {
        let origin = (record.text("host").unwrap_or(&this_host), record.text("version"));
        by_origin.entry(origin).or_default().push(record.as_log_record(now));
    }
    let resource_logs = by_origin.into_iter().map(|((host, version), log_records)| {
        let mut attributes = BTreeMap::from([("service.name", NAME), ("host.name", host)]);
        attributes.extend(version.map(|version| ("service.version", version)));
        attributes.extend(configured.iter().map(|(key, value)| (key.as_str(), value.as_str())));
        let attributes = attributes.into_iter().map(|(key, value)| attribute(key, string(value))).collect();
        let scope =
            InstrumentationScope { name: NAME.into(), version: env!("CARGO_PKG_VERSION").into(), ..Default::default() };
        ResourceLogs {
            resource: Some(Resource { attributes, ..Resource::default() }),
            scope_logs: vec![ScopeLogs { scope: Some(scope), log_records, ..ScopeLogs::default() }],
            ..ResourceLogs::default()
        }
    });
    ExportLogsServiceRequest { resource_logs: resource_logs.collect() }
}

fn string(text: impl Into<String>) -> AnyValue {
    AnyValue { value: Some(Any::StringValue(text.into())) }
}

fn attribute(key: &str, value: AnyValue) -> KeyValue {
    KeyValue { key: key.into(), value: Some(value), ..KeyValue::default() }
}

/// The fields that [`request`] sets, in OTLP's JSON encoding, where a 64-bit number is a string.
pub fn as_json(request: &ExportLogsServiceRequest) -> Value {
    fn value(any: &AnyValue) -> Value {
        match &any.value {
            Some(Any::StringValue(text)) => json!({ "stringValue": text }),
            Some(Any::IntValue(number)) => json!({ "intValue": number.to_string() }),
            Some(Any::ArrayValue(list)) => {
                json!({ "arrayValue": { "values": Value::from_iter(list.values.iter().map(value)) } })
            }
            _ => json!({}),
        }
    }

    let attributes = |all: &[KeyValue]| -> Value {
        all.iter().map(|own| json!({ "key": own.key, "value": own.value.as_ref().map(value) })).collect()
    };
    let record = |own: &LogRecord| {
        json!({
            "timeUnixNano": own.time_unix_nano.to_string(), "observedTimeUnixNano": own.observed_time_unix_nano.to_string(),
            "severityNumber": own.severity_number, "severityText": own.severity_text, "eventName": own.event_name,
            "body": own.body.as_ref().map(value), "attributes": attributes(&own.attributes),
        })
    };
    let scope = |own: &ScopeLogs| {
        let scope = own.scope.as_ref().map(|scope| json!({ "name": scope.name, "version": scope.version }));
        json!({ "scope": scope, "logRecords": Value::from_iter(own.log_records.iter().map(record)) })
    };
    let resource = |own: &ResourceLogs| {
        let resource = own.resource.as_ref().map(|resource| json!({ "attributes": attributes(&resource.attributes) }));
        json!({ "resource": resource, "scopeLogs": Value::from_iter(own.scope_logs.iter().map(scope)) })
    };
    json!({ "resourceLogs": Value::from_iter(request.resource_logs.iter().map(resource)) })
}
