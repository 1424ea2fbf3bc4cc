//! Time as the contract has it: milliseconds since 1970.

pub fn now() -> u64 {
    u64::try_from(jiff::Timestamp::now().as_millisecond()).unwrap_or_default()
}

/// From RFC 3339.
pub fn parse(text: &str) -> Option<u64> {
    u64::try_from(text.parse::<jiff::Timestamp>().ok()?.as_millisecond()).ok()
}

/// As RFC 3339 in UTC.
pub fn format(time: u64) -> String {
    let time = i64::try_from(time).ok().and_then(|time| jiff::Timestamp::from_millisecond(time).ok());
    time.unwrap_or_default().to_string()
}

/// An RFC 3339 time in the person's zone, by a `strftime` pattern.
pub fn local(time: &str, pattern: &str) -> String {
    let time = time.parse::<jiff::Timestamp>().unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime(pattern).to_string()
}
