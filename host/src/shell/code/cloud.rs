//! Calls of Amazon's SDKs, which have the same operations as its command line.

use super::evaluate::Evaluator;
use super::object::{Given, Object};
use crate::base::names;
use crate::shell::value::{Value, among};

const DESTROYING: &str = "delete terminate purge";
/// One of these goes in the course of ordinary work.
const SINGLE_RECORDS: &str = "delete-object delete-item";

/// `delete-bucket` for `delete_bucket`, `deleteBucket` and `DeleteBucketCommand`.
fn operation(method: &str) -> String {
    names::words(method).join("-").trim_end_matches("-command").into()
}

/// The service that a chain such as `boto3.client(rds)` or `@aws-sdk/client-rds` leads to.
fn service(chain: &str) -> Option<&str> {
    if let Some(package) = chain.strip_prefix("@aws-sdk/client-") {
        return package.split('.').next();
    }
    let steps = chain.strip_prefix("boto3.")?.split('.');
    steps.filter_map(|step| step.strip_prefix("client(").or(step.strip_prefix("resource("))).next()?.strip_suffix(')')
}

impl Evaluator<'_, '_, '_> {
    /// Records a destroying call as the command that does the same.
    pub fn use_cloud(&mut self, object: &Object, chain: &str, method: &str, given: &Given) {
        let Some(service) = service(chain) else { return };
        let operation = operation(method);
        let is_one_record = among(&operation, SINGLE_RECORDS) || chain.contains("Object(") || chain.contains("Message");
        if is_one_record || !operation.split('-').next().is_some_and(|verb| among(verb, DESTROYING)) {
            return;
        }
        let service = if service == "s3" { "s3api" } else { service };
        let inside = given.positional().filter_map(Object::items).flatten();
        let named = given.0.iter().chain(inside).filter(|(key, _)| key.is_some());
        let names = named.filter_map(|(_, argument)| argument.value.known()).filter(|name| !name.starts_with('-'));
        let holders = chain.split('.').filter(|step| step.starts_with(char::is_uppercase));
        let holders =
            holders.filter_map(|step| step.split_once('(')?.1.strip_suffix(')')).filter(|name| !among(name, " …"));
        let mut argv: Vec<_> =
            ["aws", service, &operation].into_iter().chain(holders).chain(names).map(Value::new).collect();
        argv.extend(object.address.iter().flat_map(|url| [Value::new("--endpoint-url"), Value::clone(url)]));
        self.run.act_as(&argv);
    }
}
