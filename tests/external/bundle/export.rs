//! `log export` to a server that wants a client certificate, with Python's TLS on the other side.

use std::net::{TcpListener, TcpStream};

use super::kit::*;
use super::{Server, run};
use crate::support::Sandbox;

const COLLECTOR: &str = "
import http.server, ssl, sys

class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        open('received', 'ab').write(self.rfile.read(int(self.headers['Content-Length'])))
        self.send_response(200)
        self.send_header('Content-Length', '0')
        self.end_headers()

tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile='ca.pem')
tls.load_cert_chain('server.pem', 'server.key')
tls.verify_mode = ssl.CERT_REQUIRED
server = http.server.HTTPServer(('127.0.0.1', int(sys.argv[1])), Handler)
server.socket = tls.wrap_socket(server.socket, server_side=True)
server.serve_forever()
";

#[test]
fn the_variables_name_the_collectors_ca_and_the_clients_certificate() {
    let sandbox = Sandbox::new();
    run(
        &sandbox,
        "new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
         $new -subj /CN=ca -keyout ca.key -out ca.pem
         for name in server client; do
             $new -subj /CN=$name -keyout $name.key -out $name.pem -CA ca.pem -CAkey ca.key \\
                  -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1
         done",
    );
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut python = sandbox.program("python3");
    let _server = Server::start(python.args(["-c", COLLECTOR, &address.port().to_string()]), || {
        TcpStream::connect(address).is_ok()
    });
    sandbox.write("~/.local/state/hookrein/decisions.jsonl", std::fs::read(fleet_fixture("decisions.jsonl")).unwrap());

    let files = [("CERTIFICATE", "ca.pem"), ("LOGS_CLIENT_CERTIFICATE", "client.pem"), ("CLIENT_KEY", "client.key")];
    let export = |count: usize, timeout: &str| {
        let variables = files[..count].iter().map(|(name, file)| (format!("OTEL_EXPORTER_OTLP_{name}"), file));
        let mut command = sandbox.hookrein(&["log", "export", "--otlp", &format!("https://{address}")]);
        command.envs(variables).env("OTEL_EXPORTER_OTLP_TIMEOUT", timeout).output().unwrap()
    };
    assert_has(&failure(export(0, "3000"), 2), "certificate");
    failure(export(1, "1000"), 2);
    assert_has(&failure(export(2, "1000"), 2), "need each other");
    assert!(!sandbox.path("received").exists());
    failure(export(3, "0"), 0);
    assert_has(&String::from_utf8_lossy(&std::fs::read(sandbox.path("received")).unwrap()), "rules/no-terraform");
}
