//! Folders that a file server offers to other machines, by itself or through a tunnel.

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Action, Call, Command, Effect, Outcome, Result, Target, TargetKind, paths};

use super::sources;
use crate::hosts;
use crate::settings::Settings;
use crate::wording::among;

/// How many earlier commands are searched for the server that a tunnel leads to, or the other way round.
const EARLIER: u32 = 16;

struct Server {
    programs: &'static str,
    /// The argument without which the program serves nothing.
    verb: &'static str,
    /// The options that give its folder. With none, that is its first operand.
    folder: &'static str,
    /// The options that give its address.
    address: &'static str,
    /// Its other options that take a value.
    valued: &'static str,
    port: &'static str,
}

#[rustfmt::skip]
const SERVERS: &[Server] = &[
    Server { programs: "http.server SimpleHTTPServer", verb: "", folder: "-d --directory", address: "-b --bind", valued: "-p --protocol", port: "8000" },
    Server { programs: "http-server", verb: "", folder: "", address: "-a", valued: "-p --port -P --proxy -e -c", port: "8080" },
    Server { programs: "serve", verb: "", folder: "", address: "-l --listen", valued: "-p -c --config", port: "3000" },
    Server { programs: "live-server", verb: "", folder: "", address: "--host", valued: "", port: "8080" },
    Server { programs: "miniserve", verb: "", folder: "", address: "-i --interfaces", valued: "-p --port -a --auth", port: "8080" },
    Server { programs: "php", verb: "-S", folder: "-t", address: "-S", valued: "", port: "" },
    Server { programs: "ruby", verb: "httpd", folder: "", address: "--bind-address", valued: "-e -p --port", port: "8080" },
    Server { programs: "httpd", verb: "-p", folder: "-h", address: "-p", valued: "", port: "80" },
    Server { programs: "caddy", verb: "file-server", folder: "-r --root", address: "-l --listen", valued: "", port: "80" },
];

/// Programs, each with the arguments one of which makes it open a tunnel. With none, it always does.
#[rustfmt::skip]
const TUNNELS: &[(&str, &str)] = &[
    ("ngrok", "http tcp start"), ("cloudflared", "--url run"), ("tailscale", "funnel"), ("bore", "local"),
    ("devtunnel", "host"), ("zrok", "share"), ("lt localtunnel", "--port -p"), ("tmate frpc", ""), ("chisel", "client server"),
];

pub fn is_tunnel(command: &Command) -> bool {
    let opens = |(programs, verbs): &(&str, &str)| {
        among(command.program(), programs)
            && (verbs.is_empty() || command.args().any(|word| among(word.split('=').next().unwrap_or(word), verbs)))
    };
    TUNNELS.iter().any(opens) || (among(command.program(), "ssh autossh") && command.has_option("-R"))
}

/// Each secret that the call would offer, with to whom, in words.
pub fn offered(call: &Call, settings: &Settings) -> Result<Vec<(String, &'static str)>> {
    if !call.commands.iter().any(|command| is_tunnel(command) || server_of(command).is_some()) {
        return Ok(Vec::new());
    }
    let programs = SERVERS.iter().map(|server| server.programs).chain(TUNNELS.iter().map(|(programs, _)| *programs));
    let started = Filter::new().outcome(Outcome::Ok).outcome(Outcome::Pending).program("ssh");
    let mut earlier = Vec::new();
    for event in programs.flat_map(|names| names.split(' ')).fold(started, Filter::program).events(EARLIER)? {
        earlier.extend(event.call()?.commands);
    }
    let all =
        || call.commands.iter().map(|command| (command, true)).chain(earlier.iter().map(|command| (command, false)));
    let mut offered = Vec::new();
    for (command, is_new) in all() {
        let shared =
            command.args().find_map(|word| word.strip_prefix("file://")).filter(|_| is_new && is_tunnel(command));
        let (folder, audience) = match (server_of(command), shared) {
            (Some(server), _) => {
                let leads_here = |(tunnel, is_new_too): (&Command, bool)| {
                    (is_new || is_new_too)
                        && is_tunnel(tunnel)
                        && ports(tunnel).any(|port| server.listens_on(command, port))
                };
                match () {
                    () if all().any(leads_here) => (server.folder_of(command), "whoever finds the tunnel"),
                    () if is_new && !server.is_local(command) => (server.folder_of(command), "the network"),
                    () => continue,
                }
            }
            (None, Some(folder)) => (folder, "whoever finds the tunnel"),
            (None, None) => continue,
        };
        let resolved = paths::normalise(&paths::join(&command.cwd, folder));
        let target = Target { kind: TargetKind::Path, written: folder.into(), resolved, host: None };
        let read = Effect { action: Action::Read, target, tree: true, certain: true, ..Effect::default() };
        offered.extend(sources::read_by(call, &read, settings)?.map(|secret| (secret, audience)));
    }
    Ok(offered)
}

fn server_of(command: &Command) -> Option<&'static Server> {
    let serves = |server: &&Server| {
        among(command.program(), server.programs) && (server.verb.is_empty() || command.has_arg(server.verb))
    };
    SERVERS.iter().find(serves).filter(|_| command.host().is_none() && !command.has_arg("--help"))
}

fn ports(command: &Command) -> impl Iterator<Item = &str> {
    let parts = command.args().flat_map(|word| word.split([':', '=', '/']));
    parts.filter(|part| part.len() > 1 && part.bytes().all(|byte| byte.is_ascii_digit()))
}

fn value_of<'a>(command: &'a Command, options: &str) -> Option<&'a str> {
    command.argv.iter().zip(command.args()).find_map(|(last, word)| match word.split_once('=') {
        Some((option, value)) if among(option, options) => Some(value),
        _ => among(last, options).then_some(word),
    })
}

impl Server {
    fn folder_of<'a>(&self, command: &'a Command) -> &'a str {
        let is_operand = |(last, word): &(&String, &str)| {
            !word.starts_with('-') && !among(last, self.valued) && !among(last, self.address)
        };
        let operand = || command.argv.iter().zip(command.args()).find(is_operand).map(|(_, word)| word);
        (if self.folder.is_empty() { operand() } else { value_of(command, self.folder) }).unwrap_or(".")
    }

    fn is_local(&self, command: &Command) -> bool {
        let address = value_of(command, self.address).unwrap_or_default().trim_start_matches("tcp://");
        let host = address.rsplit_once(':').filter(|_| address != "::1").map_or(address, |(host, _)| host);
        hosts::is_loopback(host) && host != "0.0.0.0"
    }

    fn listens_on(&self, command: &Command, port: &str) -> bool {
        ports(command).next().unwrap_or(self.port) == port
    }
}
