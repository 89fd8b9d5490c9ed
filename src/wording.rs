//! Parts of messages.

use itertools::Itertools;

/// The first few items, shortened to fit a message.
pub fn examples<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let shorten = |(place, item): (usize, T)| {
        let text = item.to_string();
        match text.char_indices().nth(40) {
            _ if place == 3 => "...".to_owned(),
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text,
        }
    };
    items.into_iter().take(4).enumerate().map(shorten).join(", ")
}

/// Says which of `choices` was probably meant, or lists them.
pub fn suggestion<'a>(given: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let choices: Vec<&str> = choices.into_iter().collect();
    let likeness = |choice: &&str| strsim::jaro_winkler(&given.to_lowercase(), &choice.to_lowercase());
    match choices.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        None => "there are none".to_owned(),
        Some(best) if likeness(best) > 0.8 => format!("did you mean `{best}`?"),
        Some(_) => format!("choose from {}", choices.iter().take(30).join(", ")),
    }
}
