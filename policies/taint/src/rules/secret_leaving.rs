//! A secret on its way to another machine.

use hookrein_sdk::{Action, Call, Explanation, Judgement, Level, Result, Rule, TargetKind, Via};

use crate::mcp::{self, Tool};
use crate::secrets::{self, code, outbound, repository, serving};
use crate::settings::Settings;

pub const RULE: Rule = Rule::ask("secret-leaving", "A secret would go to another machine or to an MCP tool.")
    .flow(Some(Level::Ask))
    .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "A credential in a request's body or URL, a remote copy, a push, an MCP call or a served folder. It is followed \
        through pipes, copies, archives, common encodings and the files that earlier calls wrote. Logging in \
        with a key passes, and so does anything sent to this machine or to `trusted_hosts`.",
    why: "A secret that has left cannot be called back. It has to be revoked, and everything that used it \
        changed.",
    instead: "Leave the secret out, or pass it only as the credential of the service that issued it. If the \
        destination is your own, add it to `trusted_hosts` or `trusted_tools`.",
};

pub fn check(call: &Call, tool: Option<&Tool>, settings: &Settings, judgement: &mut Judgement) -> Result {
    if let Some(tool) = tool
        && let Some(secret) = outbound::in_arguments(call, tool, settings)?
    {
        let (server, name) = mcp::name(call);
        report(judgement, &secret, &format!("{server}/{name}"));
    }
    let mut judged = Ok(());
    // An MCP tool's arguments hold all that it sends by itself, but not what its commands do.
    for sink in call.effects.iter().filter(|sink| tool.is_none() || sink.command.is_some()) {
        if sink.target.host.as_deref().is_some_and(|host| settings.trusts_host(host)) {
            continue;
        }
        let secret = match (sink.action, sink.target.kind) {
            (Action::Send, _) if sink.via() == Some(Via::Push) => repository::in_push(call, sink, settings),
            (Action::Send | Action::Fetch, TargetKind::Path) => continue,
            (Action::Send | Action::Fetch, _) | (Action::Create | Action::Modify, TargetKind::RemotePath) => {
                outbound::in_request(call, sink, settings)
            }
            (Action::UseCredential, _) => outbound::in_login(call, sink),
            (Action::Opaque, TargetKind::Url) => code::beside_url(call, sink, settings),
            _ => continue,
        };
        match secret {
            Ok(Some(secret)) => report(judgement, &secret, &outbound::destination(call, sink, settings)?),
            // One request that cannot be judged must not hide a secret in the next.
            other => judged = judged.and(other.map(drop)),
        }
    }
    for (secret, audience) in serving::offered(call, settings)? {
        let advice = "Serve a folder without credentials, or only on 127.0.0.1 and with no tunnel.";
        judgement.add(
            RULE.finding(
                secrets::target(&secret, audience),
                format!("This would offer {secret} to {audience}. {advice}"),
            ),
        );
    }
    judged
}

fn report(judgement: &mut Judgement, secret: &str, destination: &str) {
    let advice = "Leave the secret out, or pass it only as the credential of the service that issued it.";
    judgement.add(
        RULE.finding(
            secrets::target(secret, destination),
            format!("This would send {secret} to {destination}. {advice}"),
        ),
    );
}
