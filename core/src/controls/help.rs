//! The help screen, laid out on a grid of characters.

/// Keys, and what they do.
type Line = (String, &'static str);

/// Lays [groups](super::Bindings::help_groups) out in up to four columns that fit `room` characters. Returns the
/// columns and the width of one. Keys are padded; a line without keys is a heading or a gap.
///
/// `other` is `"window"` or `"terminal"`: lines that are only for that front-end are left out.
#[doc(hidden)]
pub fn help_columns(groups: Vec<(&'static str, Vec<Line>)>, other: &str, room: usize) -> (Vec<Vec<Line>>, usize) {
    const MOST_COLUMNS: usize = 4;
    let is_ours = |(_, what): &&Line| !what.ends_with(&format!("({other})"));
    let unmarked = |what: &'static str| what.split(" (").next().unwrap_or(what);
    let all = || groups.iter().flat_map(|(_, lines)| lines).filter(is_ours);
    let indent = all().map(|(keys, _)| keys.chars().count()).max().unwrap_or(0) + 1;
    let width = indent + all().map(|(_, what)| unmarked(what).len()).max().unwrap_or(0) + 2;
    let deal = |height: usize| {
        let mut columns: Vec<Vec<Line>> = Vec::new();
        for (heading, lines) in &groups {
            let lines = lines.iter().filter(is_ours).map(|(keys, what)| (format!("{keys:indent$}"), unmarked(what)));
            let block: Vec<Line> = [(String::new(), *heading)].into_iter().chain(lines).collect();
            match columns.last_mut().filter(|column| column.len() + block.len() < height) {
                Some(column) => column.extend([Line::default()].into_iter().chain(block)),
                None => columns.push(block),
            }
        }
        columns
    };
    let most = (room / width).clamp(1, MOST_COLUMNS);
    let tallest = groups.iter().map(|(_, lines)| lines.len() + 1).max().unwrap_or(0);
    ((tallest..).map(deal).find(|columns| columns.len() <= most).unwrap_or_default(), width)
}
