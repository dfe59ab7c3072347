//! One point a line, as typed or as a spreadsheet saves it.

use super::{MAX_POINTS, ReadError, Rings, check_count, excerpt};

/// The most fields of a line that are looked at.
const MAX_COLUMNS: usize = 256;
/// Room for the most points, with blank lines and comments between them.
const MAX_LINES: usize = 4 * MAX_POINTS;

pub(super) fn rings(text: &str) -> Result<Rings, ReadError> {
    let mut table = Table::default();
    // Each ring, with the line on which it starts.
    let mut rings: Vec<(usize, Vec<[f64; 2]>)> = Vec::new();
    let (mut in_ring, mut count) = (false, 0);
    for (line, number) in text.lines().zip(1..) {
        if number > MAX_LINES {
            return Err(ReadError::new(format!("more than {MAX_LINES} lines")));
        }
        let content = without_comment(line);
        let fields = fields(content);
        if fields.is_empty() {
            in_ring &= content.len() < line.len();
            continue;
        }
        let at_line = |cause| ReadError::new(format!("line {number}: {cause}: {}", excerpt(line.trim())));
        let Some(point) = table.point(&fields, rings.is_empty()).map_err(at_line)? else { continue };
        count += 1;
        check_count(count)?;
        match rings.last_mut() {
            Some((_, ring)) if in_ring => ring.push(point),
            _ => rings.push((number, vec![point])),
        }
        in_ring = true;
    }
    if rings.is_empty() && !text.trim().is_empty() {
        return Err(ReadError::new("no points: expected lines of X and Y, or a file that starts as JSON or SVG does"));
    }
    match rings.iter().find(|(_, ring)| ring.len() < 3) {
        Some((line, ring)) if rings.len() > 1 => Err(ReadError::new(format!(
            "line {line}: too few points: this ring has {} and needs 3; a blank line starts another ring",
            ring.len()
        ))),
        _ => Ok(rings.into_iter().map(|(_, ring)| ring).collect()),
    }
}

fn without_comment(line: &str) -> &str {
    /// A spreadsheet's failed cells, which must not pass for comments.
    const FAILED: [&str; 6] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"];
    let hash = line.find('#').filter(|&at| !FAILED.iter().any(|failed| line[at..].starts_with(failed)));
    &line[..[hash, line.find("//"), line.find("```")].into_iter().flatten().min().unwrap_or(line.len())]
}

/// Splits a line at its strongest separator, so that a weaker one can be a decimal comma.
fn fields(line: &str) -> Vec<&str> {
    let padding = |letter: char| letter.is_whitespace() || "\"'\u{feff}\u{200b}".contains(letter);
    let line = line.trim_matches(|letter: char| letter != '\t' && letter.is_whitespace());
    // Brackets round a single number may mean that it is negative, so only those round the whole point are dropped.
    let bracketed = line.trim_end_matches([',', ';']).strip_prefix('(').and_then(|line| line.strip_suffix(')'));
    let line = bracketed.filter(|inside| !inside.contains(')')).unwrap_or(line);
    let inner = line.trim_matches(|letter| padding(letter) || ",;".contains(letter));
    let loose_comma =
        inner.match_indices(',').any(|(at, _)| inner[..at].ends_with(padding) || inner[at + 1..].starts_with(padding));
    let has_words = inner.contains(|letter: char| letter.is_alphabetic() && !"eE".contains(letter));
    let comma_separates = loose_comma || !inner.contains(char::is_whitespace) || has_words && inner.contains(',');
    let separator = [';', '\t', '|'].into_iter().find(|&separator| inner.contains(separator));
    let separator = separator.or(comma_separates.then_some(','));
    let mut quoted = false;
    let separates = |letter: char| {
        quoted ^= letter == '"';
        !quoted && separator.map_or(letter.is_whitespace(), |separator| letter == separator)
    };
    let fields = line.split(separates).take(if separator.is_some() { MAX_COLUMNS } else { usize::MAX });
    let fields = fields.map(|field| field.trim_matches(|letter| padding(letter) || ",;".contains(letter)));
    let mut fields: Vec<&str> =
        fields.filter(|field| separator.is_some() || !field.is_empty()).take(MAX_COLUMNS).collect();
    while fields.last().is_some_and(|field| field.is_empty()) {
        fields.pop();
    }
    fields
}

/// What the lines so far have shown about the file.
#[derive(Default)]
struct Table {
    /// Where a header puts X and Y.
    columns: Option<[usize; 2]>,
    decimal_mark: Option<char>,
}

impl Table {
    /// The line's point, or `None` for a title or header.
    fn point(&mut self, fields: &[&str], above_points: bool) -> Result<Option<[f64; 2]>, String> {
        let column = |axis: char| fields.iter().position(|field| names(field, axis));
        if let (Some(x), Some(y)) = (column('x'), column('y')) {
            self.columns = Some([x, y]);
            return Ok(None);
        }
        let filled: Vec<&str> = fields.iter().copied().filter(|field| !field.is_empty()).collect();
        let pair = match self.columns {
            Some(columns) if filled.len() != 2 || columns.iter().all(|&column| column < fields.len()) => {
                columns.map(|column| fields.get(column).copied().unwrap_or_default()).to_vec()
            }
            _ => filled,
        };
        if above_points && self.is_title(&pair) {
            return Ok(None);
        }
        match pair[..] {
            [x, y] => Ok(Some([self.number(x)?, self.number(y)?])),
            [_] => Err("expected X and Y, found one value".into()),
            _ => Err(format!("expected X and Y, found {} values; a header can name the x and y columns", pair.len())),
        }
    }

    /// A first point with a slip in it must not pass for a title. Below a header, only a row of units may.
    fn is_title(&self, fields: &[&str]) -> bool {
        let numeric = |field: &str| {
            field.trim_start_matches(['-', '−', '+', '.', '(']).starts_with(char::is_numeric)
                || field.parse::<f64>().is_ok()
        };
        match *fields {
            [first, second] if self.columns.is_some() || first.len() <= 3 || first.starts_with('#') => {
                !numeric(first) && !numeric(second)
            }
            _ => !fields.first().is_some_and(|first| numeric(first)),
        }
    }

    fn number(&mut self, field: &str) -> Result<f64, String> {
        for mark in ['.', ','].into_iter().filter(|&mark| field.contains(mark)) {
            if *self.decimal_mark.get_or_insert(mark) != mark {
                return Err("numbers have both '.' and ','; use one decimal mark and no thousands separators".into());
            }
        }
        let number = field.parse().or_else(|_| field.replace(',', ".").replace('−', "-").parse::<f64>());
        match number {
            Ok(number) if number.is_finite() => Ok(number),
            Ok(_) => Err("a coordinate is NaN or infinite".into()),
            Err(_) if field.is_empty() => Err("a coordinate is missing".into()),
            Err(_) => Err(format!("\"{}\" is not a number", excerpt(field))),
        }
    }
}

/// Whether a header's field names an axis: `x`, `X (mm)`, `pos_x`.
fn names(field: &str, axis: char) -> bool {
    field
        .split(|letter: char| !letter.is_alphanumeric())
        .any(|word| word.len() == 1 && word.starts_with([axis, axis.to_ascii_uppercase()]))
}
