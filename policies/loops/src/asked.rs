//! How many runs of the same thing a prompt asks for.

use crate::wording::words;

const NUMBERS: &str = "two three four five six seven eight nine ten eleven twelve";
const ROUND_NUMBERS: [(&str, usize); 9] = [
    ("few", 5),
    ("several", 7),
    ("multiple", 7),
    ("dozen", 12),
    ("fifteen", 15),
    ("twenty", 20),
    ("thirty", 30),
    ("fifty", 50),
    ("hundred", 100),
];

/// The largest count in "run it 10 times", "five runs" and the like, or 0.
pub fn reruns(prompt: &str) -> usize {
    let prompt = prompt.to_ascii_lowercase();
    let (mut count, mut most) = (0, 0);
    for word in words(&prompt) {
        if matches!(word, "times" | "runs" | "reruns" | "repetitions" | "iterations" | "rounds" | "tries" | "attempts")
        {
            most = most.max(count);
        }
        if let Some(times) = word.strip_suffix('x').and_then(number) {
            most = most.max(times);
        }
        if !matches!(word, "more" | "consecutive" | "separate") {
            count = number(word).unwrap_or_default();
        }
    }
    most
}

fn number(word: &str) -> Option<usize> {
    let spelled = || NUMBERS.split(' ').zip(2..).chain(ROUND_NUMBERS).find(|(name, _)| *name == word);
    word.parse::<u16>().map(usize::from).ok().or_else(|| Some(spelled()?.1))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_count_of_runs_counts() {
        for (prompt, count) in [
            ("Run the suite 10 times to see if it is flaky.", 10),
            ("Try five more times", 5),
            ("Benchmark it 20x", 20),
            ("It times out after 30 seconds", 0),
            ("Fix 12 warnings", 0),
        ] {
            assert_eq!(super::reruns(prompt), count, "{prompt}");
        }
    }
}
