//! The one reader of times, for flags, files and the options of algorithms.

use std::time::Duration;

/// The longest time that a user may write: one day.
const LONGEST: Duration = Duration::from_secs(86_400);

/// Reads a time as people type it: `0`, `250us`, `.5s` or `50 MS`. Letter case never matters, so
/// `1M` is a minute.
///
/// # Errors
///
/// The text of the error names the cause and the remedy.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    let text = text.trim();
    if text.starts_with('-') {
        return Err(format!("`{text}` is negative; write a time of 0 or more"));
    }
    match text.parse::<f64>() {
        Ok(0.0) => return Ok(Duration::ZERO),
        Ok(number) if number.is_finite() => {
            return Err(format!("`{text}` has no unit; write {text}ms, {text}us or {text}s"));
        }
        _ => {}
    }
    // humantime wants a digit before the point and the micro sign, and reads `M` as a month.
    let zero = if text.starts_with('.') { "0" } else { "" };
    let spelled = format!("{zero}{}", text.to_lowercase().replace('μ', "u"));
    match humantime::parse_duration(&spelled) {
        Ok(time) if time <= LONGEST => Ok(time),
        Ok(_) => Err(format!("`{text}` is too long; write a time of one day or less")),
        Err(_) => Err(format!("`{text}` is not a time; write one such as 0, 250us, 1.5ms or 2s")),
    }
}
