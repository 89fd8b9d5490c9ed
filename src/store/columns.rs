//! The order of an answer's columns. neo4rs forgets it, and has no columns without rows.

use itertools::Itertools;
use neo4rs::Row;
use regex::{Match, Regex};
use std::ops::Range;

/// Strings, quoted names, comments, words and single signs.
const TOKEN: &str = r#"(?s)'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|//[^\n]*|/\*.*?\*/|[\w.$]+|\S"#;

/// Where one column's name stands in the statement.
#[derive(Default)]
struct Column {
    /// `None` until its first token.
    span: Option<Range<usize>>,
    /// It follows `AS`, where even a keyword is a name.
    is_alias: bool,
}

impl Column {
    fn add(&mut self, token: Match) {
        let start = self.span.as_ref().map_or(token.start(), |span| span.start);
        self.span = Some(start..token.end());
    }

    fn name(self, statement: &str) -> String {
        statement[self.span.unwrap_or_default()].trim_matches('`').to_owned()
    }
}

/// The column names of a statement's last RETURN.
pub fn returned_columns(statement: &str) -> Vec<String> {
    let tokens = Regex::new(TOKEN).expect("a valid pattern");
    let is_comment = |token: &Match| token.as_str().starts_with("//") || token.as_str().starts_with("/*");
    let mut columns: Vec<Column> = Vec::new();
    let mut open_brackets = 0;
    let mut is_listing = false;
    for token in tokens.find_iter(statement).filter(|token| !is_comment(token)) {
        let awaits_alias = columns.last().is_some_and(|last| last.is_alias && last.span.is_none());
        match (open_brackets, token.as_str().to_uppercase().as_str()) {
            (0, "RETURN" | "YIELD") => {
                columns = vec![Column::default()];
                is_listing = true;
            }
            (0, "ORDER" | "SKIP" | "LIMIT" | "UNION" | "WHERE" | ";") if !awaits_alias => is_listing = false,
            (0, "DISTINCT") => {}
            (0, ",") if is_listing => columns.push(Column::default()),
            (0, "AS") if is_listing => {
                columns.pop();
                columns.push(Column { span: None, is_alias: true });
            }
            (_, text) => {
                match text {
                    "(" | "[" | "{" => open_brackets += 1,
                    ")" | "]" | "}" => open_brackets -= 1,
                    _ => {}
                }
                if is_listing && let Some(last) = columns.last_mut() {
                    last.add(token);
                }
            }
        }
    }
    columns.into_iter().map(|column| column.name(statement)).collect()
}

/// A row's columns in the order of `returned`. Any others follow by name.
pub fn columns_of(row: &Row, returned: &[String]) -> Vec<String> {
    let by_name = row.keys().into_iter().map(|key| key.value.clone()).sorted();
    let place = |name: &String| returned.iter().position(|column| column == name).unwrap_or(usize::MAX);
    by_name.sorted_by_key(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_come_from_the_last_top_level_return() {
        let statement = "CALL { RETURN 1 AS z } return distinct z, count( * ), 'a, RETURN b' AS `c d`, [x, y] as limit, n.id ORDER BY z, q";
        assert_eq!(returned_columns(statement), ["z", "count( * )", "c d", "limit", "n.id"]);
        assert!(returned_columns("CREATE (:Note)").is_empty());
    }
}
