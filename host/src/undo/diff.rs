//! What one step would change, in words that are safe to show to the agent.

use std::path::Path;
use std::time::Duration;

use similar::TextDiff;

use crate::base::os_text;
use crate::base::tokens;
use crate::snapshot::{self, SavedNode, Store, UndoStep};

/// Bytes of the largest file whose lines are shown.
const SHOWN_LIMIT: u64 = 1 << 20;

/// Past this, a diff is still right but no longer the shortest.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// From what is there to what would be. Empty for a folder that is made or removed.
pub(crate) fn diff(store: &Store, step: &UndoStep, home: &Path) -> String {
    let mode = |node: &SavedNode| {
        if let SavedNode::File { mode, .. } | SavedNode::Folder { mode } = node { Some(*mode) } else { None }
    };
    let modes = mode(&step.found).zip(mode(&step.wanted)).filter(|(now, then)| now != then);
    let modes = modes.map(|(now, then)| format!("mode {now:o} becomes {then:o}\n")).unwrap_or_default();
    let is_same_content = step.found.digest().is_some_and(|digest| step.wanted.digest() == Some(digest));
    if is_same_content || !(step.found.is_copy() || step.wanted.is_copy()) {
        return modes;
    }
    if snapshot::hides_content(&os_text::from_path(&step.path), &os_text::from_path(home)) {
        return modes + "(not shown: the file holds secrets)\n";
    }
    let text = |node: &SavedNode, read: &dyn Fn(&str) -> std::io::Result<Vec<u8>>| match node {
        SavedNode::Link(to) => Ok(format!("symlink to {}\n", to.display())),
        SavedNode::File { size, .. } if *size > SHOWN_LIMIT => Err("the file is larger than 1 MiB".to_owned()),
        SavedNode::File { digest, .. } => {
            let text = String::from_utf8(read(digest).map_err(|error| error.to_string())?).ok();
            text.filter(|text| !text.contains('\0')).ok_or_else(|| "the file is not text".to_owned())
        }
        _ => Ok(String::new()),
    };
    let now = text(&step.found, &|_| snapshot::read_entry(&step.path, SHOWN_LIMIT));
    let then = text(&step.wanted, &|digest| store.objects.read(digest, SHOWN_LIMIT));
    match (now, then) {
        (Ok(now), Ok(then)) => {
            // Whole texts are masked, since a hunk may start within a key.
            let [now, then] = [&now, &then].map(|text| tokens::mask_secrets(text).into_owned());
            let lines = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&now, &then).unified_diff().to_string();
            modes + if lines.is_empty() { "(only secrets differ)\n" } else { &lines }
        }
        (Err(why), _) | (_, Err(why)) => format!("{modes}(not shown: {why})\n"),
    }
}
