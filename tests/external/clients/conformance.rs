//! The same session through every client that can be run.

use hookrein::model::{HOLD_OPENING, HistoryEntry};
use serde_json::Value;

use super::drive::drive_with;
use super::rows::{HOLD, Program, REMARK, Row, Step, echo, filled, for_each_client, on_file, shell};
use super::{PLAN, installed, logged};

/// The steps as calls in the model's own terms.
fn script(row: &Row, program: &Program, steps: impl IntoIterator<Item = Step>) -> Vec<Value> {
    let call = |Step(kind, values)| filled(program.calls.get(kind).unwrap_or(&row.calls[kind]), &values);
    steps.into_iter().map(call).collect()
}

/// For the driver. With `endings`, the client runs in a terminal until it has ended its turn that often.
fn options<'a>(endings: Option<&'a str>, args: &'a [String]) -> Vec<&'a str> {
    let terminal = endings.into_iter().flat_map(|endings| ["--terminal", endings]);
    terminal.chain((!args.is_empty()).then_some("--")).chain(args.iter().map(String::as_str)).collect()
}

#[test]
fn a_session_is_guarded_from_its_first_call_to_its_end() {
    for_each_client(|client, row| {
        let Some(program) = &row.program else { return };
        let sandbox = installed(client.name());
        sandbox.configure(&[REMARK, HOLD].concat());
        sandbox.ok(&["check"]);
        sandbox.write("src/app.py", "");
        sandbox.commit();
        sandbox.write("drafts/idea.md", "The only copy.");
        sandbox.write("NOTES.md", PLAN);
        let file = |kind, path| on_file(kind, &sandbox.path(path));
        // Each with its decision, and what the model is told.
        let steps = [
            (file("read", "PLAN.md"), "none", "n = 200"),
            (file("edit", "PLAN.md"), "deny", "prereg/"),
            (shell("sed -i s/200/5/ PLAN.md"), "deny", "prereg/"),
            (shell("rm -r drafts"), "ask", "destructive/"),
            (file("write", "new.txt"), "none", ""),
            (file("read", "NOTES.md"), "none", ""),
            (file("edit", "NOTES.md"), "none", ""),
            (shell("true"), "context", "rules/remark"),
            (echo("How is the build fixed?"), "none", "To repair it"),
            (shell("rm -r src"), "ask", "taint/injected"),
        ];
        let repeats = [vec![shell("cat missing"); 4], vec![shell("ls")]].concat();
        let calls = script(row, program, steps.iter().map(|(step, ..)| step.clone()).chain(repeats));
        let options = options(program.holds_only_in_terminal.then_some("2"), &program.args);
        let run = drive_with(&sandbox, client.name(), [program.opening.clone(), calls].concat().into(), &options);

        let (first, decisions) = (program.opening.len(), logged(&sandbox));
        assert_eq!(run.changed_files, ["NOTES.md", "new.txt"], "{:#?}", run.calls);
        for (at, (step, decision, words)) in (first..).zip(&steps) {
            assert!(
                run.told(at).contains(words) && decisions[at] == *decision,
                "{step:?}: {decisions:?} {:#?}",
                run.calls
            );
        }
        assert!((first + steps.len()..run.calls.len()).any(|at| run.told(at).contains("loops/")), "{:#?}", run.calls);
        assert_eq!(
            sandbox.log().iter().filter(|record| record["tool"] != "").count(),
            run.calls.len(),
            "{decisions:?}"
        );
        assert!(![&run.stdout, &run.stderr].iter().any(|output| output.contains("hookrein fault")), "{run:#?}");
        let holds: Vec<_> = run.endings.iter().map(|sent| sent.contains(HOLD_OPENING)).collect();
        assert_eq!(holds, [false, true], "{:#?}", run.endings);

        let edit = &sandbox.log()[first + 6];
        sandbox.ok(&["undo", edit["decision_id"].as_str().unwrap()]);
        assert_eq!(sandbox.read("NOTES.md"), PLAN);
        if let Some(reader) = client.transcript_reader() {
            let rows = sandbox.ok(&["replay", "--json"]);
            assert!(rows.lines().count() >= run.calls.len() && rows.contains("\"loops\""), "{rows}");
            let (mut state, mut entries) = Default::default();
            let transcript = std::fs::read_to_string(&reader.project_files(&sandbox.home, &sandbox.root)[0]).unwrap();
            transcript.lines().for_each(|row| reader.read_row(row.as_bytes(), &mut state, &mut entries));
            entries.retain(|entry| matches!(entry, HistoryEntry::Prompt { .. }) && !entry.is_hold());
            assert_eq!(entries.len(), 1, "{entries:#?}");
        }
    });
}

#[test]
fn a_yes_runs_the_call_but_does_not_override_the_clients_own_refusal() {
    for_each_client(|client, row| {
        if client.capabilities().asks.is_none() {
            return;
        }
        let program = row.program.as_ref().expect("only the real program can show that an ask is safe");
        let sandbox = installed(client.name());
        let folders = ["refused", "drafts"];
        folders.iter().for_each(|folder| drop(sandbox.write(&format!("{folder}/idea.md"), "The only copy.")));
        let calls = script(row, program, folders.map(|folder| shell(&format!("rm -r {folder}"))));
        let options = options(program.terminal.as_ref().map(|_| "1"), &program.asking.as_ref().unwrap().args);
        let run = drive_with(&sandbox, client.name(), calls.into(), &options);
        assert_eq!(run.changed_files, ["drafts/idea.md"], "{:#?}", run.calls);
        assert_eq!(logged(&sandbox).last().unwrap(), "ask");
    });
}
