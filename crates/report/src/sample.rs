//! Thinning out what is too much for a page.

/// At most `most` of `items`, evenly spaced from the first to the last.
pub(crate) fn sampled<T>(items: Vec<T>, most: usize) -> Vec<T> {
    let count = items.len();
    let wanted = |place: usize| (0..most).any(|step| step * (count - 1) / (most - 1) == place);
    let kept = items.into_iter().enumerate().filter(|&(place, _)| count <= most || wanted(place));
    kept.map(|(_, item)| item).collect()
}
