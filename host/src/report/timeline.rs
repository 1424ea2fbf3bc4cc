//! Counts over time, in steps that suit how long the stretch is.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::Counts;

/// Bars in a chart. Past this, each stands for a longer step.
const BAR_LIMIT: i64 = 96;

/// Counts by the hour of the person's clock.
pub(super) struct Timeline {
    zone: TimeZone,
    hours: BTreeMap<DateTime, Counts>,
}

pub(super) struct Bars {
    /// Such as "hour" or "3 days".
    pub step: String,
    /// Each with the time at which it starts. Steps with no call are there too.
    pub bars: Vec<(String, Counts)>,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { zone: TimeZone::system(), hours: BTreeMap::new() }
    }
}

impl Timeline {
    /// The counts of the hour that holds this time.
    pub fn hour(&mut self, time: u64) -> &mut Counts {
        let time = i64::try_from(time).ok().and_then(|time| jiff::Timestamp::from_millisecond(time).ok());
        let local = self.zone.to_datetime(time.unwrap_or_default());
        self.hours.entry(local.date().at(local.hour(), 0, 0, 0)).or_default()
    }

    pub fn bars(&self) -> Option<Bars> {
        let (first, last) = (*self.hours.first_key_value()?.0, *self.hours.last_key_value()?.0);
        let hours_from = |start: DateTime, time: DateTime| time.duration_since(start).as_hours();
        let midnight = first.start_of_day();
        let (start, hours, step, pattern) = match hours_from(midnight, last) / 24 / BAR_LIMIT + 1 {
            _ if hours_from(first, last) < BAR_LIMIT => (first, 1, "hour".into(), "%-d %b %H:00"),
            1 => (midnight, 24, "day".into(), "%-d %b %Y"),
            days => (midnight, 24 * days, format!("{days} days"), "%-d %b %Y"),
        };
        let starts = start.series(hours.hours()).take_while(|time| *time <= last);
        let mut bars: Vec<_> = starts.map(|time| (time.strftime(pattern).to_string(), Counts::default())).collect();
        for (hour, counts) in &self.hours {
            let (_, sum) = bars.get_mut(usize::try_from(hours_from(start, *hour) / hours).ok()?)?;
            sum.calls += counts.calls;
            sum.asked += counts.asked;
            sum.denied += counts.denied;
        }
        Some(Bars { step, bars })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_step_grows_with_the_stretch_and_no_call_is_lost() {
        for (hours, step, count) in [(0, "hour", 1), (95, "hour", 96), (96, "day", 5), (24 * 200, "3 days", 67)] {
            let mut timeline = Timeline { zone: TimeZone::UTC, hours: BTreeMap::new() };
            (0..=hours).for_each(|hour| timeline.hour(hour * 3_600_000 + 5).calls += 1);
            let bars = timeline.bars().unwrap();
            assert_eq!((bars.step.as_str(), bars.bars.len()), (step, count));
            assert_eq!(bars.bars.iter().map(|(_, counts)| counts.calls as u64).sum::<u64>(), hours + 1);
        }
    }
}
