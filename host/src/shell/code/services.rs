//! Calls of the client libraries of hosted services and of SSH.

use std::rc::Rc;

use super::evaluate::Evaluator;
use super::object::{Given, Kind, Object};
use crate::base::names;
use crate::model::Action;
use crate::shell::programs::unlisted::destroyed_kind;
use crate::shell::resource::Location;
use crate::shell::value::{Value, among};

/// Packages, or the starts of their names. In other libraries, a `delete_table` may only edit a document.
const SERVICE_CLIENTS: &str = "google.cloud @google-cloud firebase_admin firebase-admin azure @azure kubernetes \
    @kubernetes elasticsearch @elastic opensearchpy @opensearch-project github gitlab octokit @octokit @gitbeaker \
    huggingface_hub @huggingface pinecone @pinecone-database algoliasearch minio databricks pydo hcloud cloudflare";
const SSH_CLIENTS: &str = "paramiko fabric asyncssh node-ssh";
const DESTROYING: &str = "delete destroy drop purge";
/// These hold data in a service, though on a command line they often mean something small.
const SERVICE_STORES: &str = "index namespace project container";

fn library<'l>(chain: &str, libraries: &'l str) -> Option<&'l str> {
    libraries
        .split_whitespace()
        .find(|library| chain.strip_prefix(library).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/'])))
}

/// The server that the client of a service is given.
pub fn connected_by(name: &str, given: &Given) -> Option<Rc<Value>> {
    library(name, SERVICE_CLIENTS)?;
    let given = given.keyword("host hosts node endpoint url base_url baseUrl").or(given.object(0))?;
    let first = given.items().and_then(<[_]>::first).map_or(given, |(_, first)| first);
    let address = &first.value;
    let has_port = address.text.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    match address.text.contains("://") {
        true => Some(Rc::new(address.clone())),
        false => has_port.then(|| Rc::new(address.with(format!("https://{}", address.text)))),
    }
}

/// The kind of store that the last words of a name mean.
fn store(words: &[String]) -> Option<&str> {
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    match *words.as_slice() {
        [.., "resource", "group" | "groups"] => Some("resource group"),
        [.., "volume", "claim"] => Some("volume"),
        [.., "indices" | "indexes"] => Some("index"),
        [.., last] => Some(last.trim_end_matches('s'))
            .filter(|noun| among(noun, SERVICE_STORES))
            .or_else(|| destroyed_kind(&["delete", last])),
        [] => None,
    }
}

/// The kind and the name of what `delete_bucket(NAME)`, `buckets.delete(NAME)` or `bucket(NAME).delete()` destroys.
fn destroyed(chain: &str, method: &str, given: &Given) -> Option<(String, String)> {
    let words = names::words(method.trim_start_matches("begin_"));
    let (_, object) = words.split_first().filter(|(verb, _)| among(verb, DESTROYING))?;
    let step = chain.rsplit('.').next()?;
    let (callee, label) = step.strip_suffix(')').and_then(|call| call.split_once('(')).unzip();
    let step = names::words(callee.unwrap_or(step));
    let kind = store(if object.is_empty() { &step } else { object })?;
    let name = match label.filter(|_| object.is_empty()) {
        Some("" | "…") => return None,
        // With anything but a switch, it deletes some of what the store holds.
        Some(label) => given.0.iter().all(|(_, argument)| matches!(argument.kind, Kind::Bool(_))).then_some(label)?,
        None => {
            let keys = format!("{kind} {kind}_id {kind}_name name");
            given.keyword(&keys).or(given.object(0))?.value.known()?
        }
    };
    Some((kind.into(), name.into()))
}

impl Evaluator<'_, '_, '_> {
    pub fn use_service(&mut self, object: &Object, chain: &str, method: &str, given: &Given) {
        let Some(service) = library(chain, SERVICE_CLIENTS) else { return };
        let Some((kind, name)) = destroyed(chain, method, given) else { return };
        let location = match &object.address {
            Some(address) => Location::of_connection(&self.run.resolve(&address.text)),
            None => Location::elsewhere().within(service.trim_start_matches('@')),
        };
        self.run.affect(Action::Delete, &location, &kind, &name);
    }

    pub fn use_ssh(&mut self, chain: &str, method: &str, given: &Given) {
        if library(chain, SSH_CLIENTS).is_none() {
            return;
        }
        if among(method, "connect Connection") {
            self.last_host = given.keyword("host hostname").map_or_else(|| given.at(0), |host| host.value.clone()).text;
        } else if among(method, "exec_command execCommand run sudo") {
            self.run.act_as(&[Value::new("ssh"), Value::new(&self.last_host), given.at(0)]);
        }
    }
}
