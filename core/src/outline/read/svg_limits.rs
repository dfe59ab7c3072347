//! The limits on an SVG drawing. Entities, arcs, `use` elements and style sheets can each make a small file a huge one.

use std::collections::HashMap;

use svgtypes::{Length, LengthUnit, PathParser, PathSegment};
use usvg::roxmltree::{Document, Node};

pub(super) const MAX_DEPTH: u32 = 100;
pub(super) const MAX_NODES: u32 = 1_000_000;
/// Bytes of text, with entities written out.
const MAX_TEXT: usize = 32 << 20;
const MAX_ENTITIES: usize = 256;
/// Bytes of shapes, with each `use` written out. An element counts for some of its own.
const MAX_SHAPES: usize = 8 << 20;
const ELEMENT_BYTES: usize = 64;
/// Steps in trying every rule of the style sheets on every element.
const MAX_STYLING: f64 = 1.0e8;
const MAX_RADIUS: f64 = 1.0e15;

pub(super) fn check_text(text: &str) -> Result<(), String> {
    // The parser lets an entity hold up to this many others.
    const NESTED: usize = 256;
    let too_large = || Err(format!("the SVG is larger than {} MiB, with its entities written out", MAX_TEXT >> 20));
    if text.len() > MAX_TEXT || text.matches("<!ENTITY").count() > MAX_ENTITIES {
        return too_large();
    }
    let values = text.match_indices("<!ENTITY").filter_map(|(at, _)| {
        let (quote, rest) = text[at + text[at..].find(['"', '\''])?..].split_at(1);
        rest.split(quote).next()
    });
    let (longest, nests) =
        values.fold((0, false), |(longest, nests), value| (value.len().max(longest), nests || value.contains('&')));
    let each = longest.saturating_mul(if nests { NESTED } else { 1 });
    if each.saturating_mul(text.matches('&').count()) > MAX_TEXT { too_large() } else { Ok(()) }
}

pub(super) fn check_document(document: &Document) -> Result<(), String> {
    let mut scales = Scales::default();
    for node in document.descendants() {
        node.attribute("id").into_iter().for_each(|id| scales.named.entry(id).or_default().push(node));
    }
    scales.weigh(document.root_element(), 0)?;

    let sheets = document.descendants().filter(|node| node.has_tag_name("style")).flat_map(|node| node.children());
    let rules = sheets.filter_map(|node| node.text()).flat_map(|sheet| sheet.split('}'));
    let steps = |rule: &str| -> f64 {
        let (selectors, body) = rule.split_once('{').unwrap_or((rule, ""));
        // Each ancestor that a selector names is looked for at every depth.
        let ancestors = |selector: &str| selector.split_whitespace().count().saturating_sub(1) as f64;
        let depth = f64::from(scales.deepest);
        let search = |selector| libm::pow(depth, ancestors(selector)).min(libm::exp2(depth));
        selectors.split(',').map(|selector| search(selector) + body.matches(':').count() as f64).sum()
    };
    if rules.map(steps).sum::<f64>() * scales.elements as f64 > MAX_STYLING {
        return Err("the SVG's style sheets are too intricate; save it as plain SVG".to_owned());
    }
    Ok(())
}

/// What an element's arcs count for. The larger one is, the more curves it is cut into.
fn bytes_of_arcs(node: Node) -> Result<usize, String> {
    let fault = |cause: &str| format!("line {}: {cause}", node.document().text_pos_at(node.range().start).row);
    let mut radii = Vec::new();
    for attribute in node.attributes() {
        match (node.tag_name().name(), attribute.name(), attribute.value()) {
            ("path", "d", path) => radii.extend(radii_in(path)),
            ("circle" | "ellipse" | "rect", "r" | "rx" | "ry", radius) => match radius.parse() {
                Ok(Length { unit: LengthUnit::Em | LengthUnit::Ex | LengthUnit::Percent, .. }) => {
                    return Err(fault("a radius is relative to a font or the page; give it as a plain number"));
                }
                length => radii.extend(length.map(|length| length.number.abs())),
            },
            _ => {}
        }
    }
    if !radii.iter().all(|&radius| radius <= MAX_RADIUS) {
        return Err(fault("an arc is too large"));
    }
    Ok(radii.into_iter().map(|radius| libm::cbrt(radius) as usize / 8).sum())
}

/// The most that each arc's radius can be. One that cannot span its ends is enlarged until it does.
fn radii_in(path: &str) -> impl Iterator<Item = f64> {
    use PathSegment::*;
    let mut farthest = 0.0_f64;
    PathParser::from(path).map_while(Result::ok).filter_map(move |segment| {
        let step = match segment {
            MoveTo { x, y, .. }
            | LineTo { x, y, .. }
            | CurveTo { x, y, .. }
            | SmoothCurveTo { x, y, .. }
            | Quadratic { x, y, .. }
            | SmoothQuadratic { x, y, .. }
            | EllipticalArc { x, y, .. } => x.abs() + y.abs(),
            HorizontalLineTo { x: step, .. } | VerticalLineTo { y: step, .. } => step.abs(),
            ClosePath { .. } => 0.0,
        };
        // An absolute line along one axis keeps the other coordinate, so the pen is within twice this.
        farthest = if segment.is_abs() { farthest.max(step) } else { farthest + step };
        let EllipticalArc { rx, ry, .. } = segment else { return None };
        let (least, most) = (rx.abs().min(ry.abs()), rx.abs().max(ry.abs()));
        (least > 0.0).then(|| most * (2.0 * farthest / least).max(1.0))
    })
}

#[derive(Default)]
struct Scales<'a, 'text> {
    named: HashMap<&'a str, Vec<Node<'a, 'text>>>,
    bytes: usize,
    elements: usize,
    deepest: u32,
}

impl<'a, 'text> Scales<'a, 'text> {
    fn weigh(&mut self, node: Node<'a, 'text>, depth: u32) -> Result<(), String> {
        // An embedded picture is never decoded.
        let attributes = node.attributes().filter(|_| !node.has_tag_name("image"));
        self.bytes +=
            ELEMENT_BYTES + node.children().count() + attributes.map(|it| 1 + it.value().len()).sum::<usize>();
        self.bytes += bytes_of_arcs(node)?;
        (self.elements, self.deepest) = (self.elements + 1, self.deepest.max(depth));
        if depth > MAX_DEPTH {
            return Err(format!("the SVG is nested more than {MAX_DEPTH} deep, or a `use` refers to itself"));
        }
        if self.bytes > MAX_SHAPES {
            return Err(format!(
                "the SVG has more than {} MiB of shapes, with each `use` written out",
                MAX_SHAPES >> 20
            ));
        }
        let links = node.attributes().filter(|attribute| node.has_tag_name("use") && attribute.name() == "href");
        let used = links.filter_map(|link| self.named.get(link.value().trim().strip_prefix('#')?.split(' ').next()?));
        let inner: Vec<_> = node.children().filter(Node::is_element).chain(used.flatten().copied()).collect();
        inner.into_iter().try_for_each(|inner| self.weigh(inner, depth + 1))
    }
}
