//! Services, firewalls and network links: stopping what others depend on, and cutting off the way into a machine.

use super::processes::{end_all, shut_down};
use crate::shell::resource::{Location, Operation};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among};

/// Without one of these, nobody can log in to the machine.
const LOGIN_SERVICES: &str = "ssh sshd dropbear network networking networkmanager systemd-networkd tailscaled";

pub const PROGRAMS: &[Program] = &[
    program("systemctl launchctl")
        .valued("-H --host -M --machine -t --type -p --property")
        .help("-h")
        .dry("--dry-run")
        .verbs(&[
            program("status show cat list-units list-unit-files list-timers list is-active is-enabled is-failed print"),
            program("reboot poweroff halt kexec soft-reboot").custom(shut_down),
            program("stop kill").valued("-s --signal").custom(|run| stop_units(run, &run.args.rest(0))),
            program("disable mask").custom(|run| stop_units(run, &run.args.rest(0))),
        ]),
    program("service").custom(|run| match run.args.word(1) {
        "" | "status" => {}
        "stop" => stop_units(run, &[Value::new(run.args.word(0))]),
        _ => run.unknown(),
    }),
    program("pm2 supervisorctl").verbs(&[program("stop delete kill shutdown").help("-h").custom(stop_supervised)]),
    program("ufw").dry("--dry-run").custom(ufw),
    program("iptables ip6tables").valued("-t --table -P --policy").custom(iptables),
    program("ip").single_dash().valued("-n -netns -f -family").options_first().unknown_with("-b -batch").custom(ip),
    program("ifdown").custom(|run| {
        run.unknown();
        cut_off(run);
    }),
];

/// On the person's own machine, a stopped service is nobody else's outage.
pub fn stop_service(run: &mut Run, location: &Location, name: &str) {
    if !location.is_here() {
        run.operate(Operation::ScaleToZero, location, "service", name, &[]);
    }
}

fn cut_off(run: &mut Run) {
    let machine = run.here();
    if !machine.is_here() {
        run.operate(Operation::ShutDown, &machine, "connection", "", &[]);
    }
}

fn stop_units(run: &mut Run, units: &[Value]) {
    run.unknown();
    for unit in units {
        let name = unit.text.trim_end_matches(".service");
        if among(&name.to_ascii_lowercase(), LOGIN_SERVICES) {
            cut_off(run);
        } else if !among(&run.verb, "disable mask") || run.has("--now") || run.outer.has("--now") {
            stop_service(run, &run.here(), name);
        }
    }
}

fn stop_supervised(run: &mut Run) {
    run.unknown();
    if among(&run.verb, "kill shutdown") || run.args.word(0) == "all" {
        return end_all(run, &format!("all processes of {}", run.name));
    }
    run.args.rest(0).iter().for_each(|name| stop_service(run, &run.here(), &name.text));
}

fn names_ssh(word: &str) -> bool {
    among(&word.to_ascii_lowercase(), "22 22/tcp ssh openssh")
}

/// A firewall starts to refuse whatever no rule lets in. The line may have made a rule for ssh first.
fn close_firewall(run: &mut Run) {
    let mut rules = run.shell.recorder.commands.iter().filter(|command| command.program() == run.name);
    if !rules.any(|rule| rule.argv.iter().any(|word| names_ssh(word))) {
        cut_off(run);
    }
}

fn ufw(run: &mut Run) {
    run.unknown();
    match run.args.operands.iter().map(|word| word.text.as_str()).collect::<Vec<_>>()[..] {
        ["enable"] => close_firewall(run),
        ["deny" | "reject", port] | ["delete", "allow" | "limit", port] if names_ssh(port) => cut_off(run),
        _ => {}
    }
}

fn iptables(run: &mut Run) {
    run.unknown();
    let chain = run.args.value("-P --policy").unwrap_or_default();
    if among(&chain.text, "INPUT OUTPUT") && run.args.word(0) == "DROP" {
        close_firewall(run);
    }
}

fn ip(run: &mut Run) {
    match (run.args.word(0), run.args.word(1)) {
        ("netns" | "net" | "vrf", "exec") => run.wrap(&run.args.rest(if run.has("-all") { 2 } else { 3 })),
        ("link" | "l", "set") if run.args.operands.iter().any(|word| word.text == "down") => {
            run.unknown();
            cut_off(run);
        }
        (_, verb) if verb.is_empty() || among(verb, "show s sh list ls l get help") => {}
        _ => run.unknown(),
    }
}
