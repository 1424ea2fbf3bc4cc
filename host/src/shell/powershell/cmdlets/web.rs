//! Cmdlets that reach the network.

use super::{Call, Cmdlet, cmdlet};
use crate::shell::powershell::objects::{self, Object};
use crate::shell::programs::Request;
use crate::shell::state::files::Write;
use crate::shell::table::Run;
use crate::shell::value::{Value, base_name};

const VALUED: &str = "Method CustomMethod|CM Headers Body Form InFile OutFile ContentType UserAgent Token Credential \
    Authentication WebSession SessionVariable|SV ConnectionTimeoutSeconds|TimeoutSec OperationTimeoutSeconds \
    MaximumRedirection MaximumRetryCount RetryIntervalSec Proxy ProxyCredential Certificate CertificateThumbprint \
    SslProtocol HttpVersion TransferEncoding UnixSocket ResponseHeadersVariable|RHV StatusCodeVariable";
const SWITCHES: &str = "UseBasicParsing UseDefaultCredentials SkipCertificateCheck SkipHeaderValidation \
    SkipHttpErrorCheck AllowUnencryptedAuthentication AllowInsecureRedirect DisableKeepAlive NoProxy PassThru Resume \
    FollowRelLink";

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet("Invoke-WebRequest iwr curl wget", request).positional("Uri", "").valued(VALUED).switches(SWITCHES),
    cmdlet("Invoke-RestMethod irm", request).positional("Uri", "").valued(VALUED).switches(SWITCHES),
    cmdlet("Start-BitsTransfer", |call| {
        let (source, destination) =
            (call.text("Source").unwrap_or_default(), call.text("Destination").unwrap_or(Value::new(".")));
        let mut request = Request::default();
        if destination.text.contains("://") {
            call.file("Source").iter().for_each(|file| request.body(call.run.shell.read(file, false)));
            send(call.run, &request, &destination, None);
        } else {
            send(call.run, &request, &source, Some(&destination));
        }
    })
    .positional("Source", "Destination"),
    cmdlet("Send-MailMessage", |call| {
        let files = call.texts("Attachments").into_iter().flat_map(|file| [Value::new("-a"), file]);
        let mut words: Vec<_> = files.chain([Value::new("-s"), call.text("Subject").unwrap_or_default()]).collect();
        words.extend(["To", "Cc", "Bcc"].into_iter().flat_map(|name| call.texts(name)));
        let body = call.text("Body");
        let outer = std::mem::replace(&mut call.run.shell.stdin, body);
        call.act_as("mail", words);
        call.run.shell.stdin = outer;
    })
    .positional("To", "Subject|sub Body SmtpServer")
    .valued("Attachments Cc Bcc From ReplyTo Credential Port Priority Encoding")
    .switches("UseSsl BodyAsHtml"),
    cmdlet("Resolve-DnsName Test-Connection Test-NetConnection tnc", |call| {
        let hosts = call.texts("Name");
        call.act_as("host", hosts);
        call.put_unknown();
    })
    .positional("Name|ComputerName|TargetName", "")
    .valued("Port Type Count Server InformationLevel"),
];

/// Makes a request. The reply goes to a file, or else is the result.
pub fn send(run: &mut Run, request: &Request, url: &Value, file: Option<&Value>) -> Vec<Value> {
    let reply = request.make(run, url);
    let Some(file) = file else { return vec![reply] };
    let name = base_name(url.text.split(['?', '#']).next().unwrap_or_default());
    let file = if run.shell.is_folder(file) { file.child(name) } else { file.clone() };
    run.shell.write(&file, &reply, Write::Replace);
    Vec::new()
}

fn request(call: &mut Call) {
    let credentials = [call.texts("Token"), call.texts("Credential")].concat();
    let mut request = Request { credentials, data: call.texts("UserAgent"), ..Request::default() };
    for headers in call.values("Headers") {
        let Some(table) = objects::as_table(call.run.shell, &headers) else {
            request.credentials.push(objects::text(call.run.shell, &headers));
            continue;
        };
        for (name, values) in &table.entries {
            let value = objects::joined(call.run.shell, values, " ");
            request.header(value.with(format!("{name}: {}", value.text)));
        }
    }
    let method = call.text("Method").or_else(|| call.text("CustomMethod"));
    let body = [call.values("Body"), call.values("Form"), call.take_input()].concat();
    let tables: Vec<_> = body.iter().filter_map(|part| objects::as_table(call.run.shell, part)).collect();
    // A file in a form is uploaded.
    for field in tables.iter().flat_map(|table| &table.entries).flat_map(|(_, values)| values) {
        if let Object::Item(path) = objects::of(field) {
            request.body(call.run.shell.read(&field.with(path), false));
        }
    }
    objects::texts(call.run.shell, &body).into_iter().for_each(|part| request.body(part));
    call.file("InFile").iter().for_each(|file| request.body(call.run.shell.read(file, false)));
    request.method(method);
    let (url, file) = (call.text("Uri").unwrap_or_default(), call.file("OutFile"));
    call.output = send(call.run, &request, &url, file.as_ref());
}
