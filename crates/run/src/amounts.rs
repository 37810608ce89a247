//! Estimates of time and size, in round words.

const YEAR: f64 = 365.0 * 86_400.0;
/// Beyond this many of the largest unit, only the power of ten is worth giving.
const MOST_IN_DIGITS: f64 = 1e5;

/// Such as "3 hours".
pub fn time(seconds: f64) -> String {
    in_units(seconds, &[(1.0, "seconds"), (60.0, "minutes"), (3600.0, "hours"), (86_400.0, "days"), (YEAR, "years")])
}

/// Such as "40 GB".
pub fn size(bytes: f64) -> String {
    in_units(bytes, &[(1e6, "MB"), (1e9, "GB"), (1e12, "TB")])
}

/// In the largest unit of which there are two.
fn in_units(amount: f64, units: &[(f64, &str)]) -> String {
    let (size, name) = units.iter().rfind(|unit| amount >= 2.0 * unit.0).unwrap_or(&units[0]);
    let count = (amount / size).clamp(2.0, f64::MAX);
    if count < MOST_IN_DIGITS { format!("{count:.0} {name}") } else { format!("{count:.0e} {name}") }
}
