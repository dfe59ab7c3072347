//! The shapes of an SVG drawing. What a browser would paint becomes rings, in the units of the view box, with Y turned up.

use glam::DVec2;
use usvg::{Group, Node, roxmltree, tiny_skia_path::PathSegment};

use super::{
    ReadError, Rings, check_count,
    paint::{self, Fill},
    svg_limits,
};

/// Turns off what is no part of a shape's outline, and could be drawn again at each of its points.
const PLAIN: &str = "* { marker-start: none !important; marker-mid: none !important; marker-end: none !important; \
    stroke-dasharray: none !important; clip-path: none !important; mask: none !important; filter: none !important }";

/// Curves stay within `flatness` units of their chords.
pub(super) fn rings(text: &str, flatness: f64) -> Result<Rings, ReadError> {
    let invalid = |error: &dyn std::fmt::Display| ReadError::new(format!("not valid SVG: {error}"));
    svg_limits::check_text(text).map_err(ReadError::new)?;
    let xml = roxmltree::ParsingOptions { allow_dtd: true, nodes_limit: svg_limits::MAX_NODES, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(text, xml).map_err(|error| invalid(&error))?;
    svg_limits::check_document(&document).map_err(ReadError::new)?;
    // Without a width and a height the page is the view box, so the drawing is not scaled to it.
    let (root, mut text) = (document.root_element(), text.to_owned());
    let view_box = root.attribute("viewBox").and_then(|text| text.parse::<svgtypes::ViewBox>().ok());
    let sizes = root.attributes().filter(|size| view_box.is_some() && matches!(size.name(), "width" | "height"));
    sizes.rev().for_each(|size| text.replace_range(size.range(), ""));
    let corner = view_box.map_or(DVec2::ZERO, |view_box| DVec2::new(view_box.x, -view_box.y));
    let options =
        usvg::Options { max_depth: svg_limits::MAX_DEPTH, style_sheet: Some(PLAIN.into()), ..Default::default() };
    let mut resolvers = usvg::Resolvers::default();
    resolvers.image_href.resolve_string = Box::new(|_, _, _| None);
    resolvers.image_href.resolve_data = Box::new(|_, _, _, _| None);
    let tree = usvg::Tree::from_str(&text, &options, &resolvers).map_err(|error| invalid(&error))?;

    let mut flattener = Flattener { shapes: Vec::new(), rings: Vec::new(), corner, count: 0, flatness };
    flattener.group(tree.root())?;
    if flattener.shapes.is_empty() {
        return Err(ReadError::new("the SVG has no visible path or shape; convert text to paths first"));
    }
    paint::covered(flattener.shapes)
}

struct Flattener {
    shapes: Vec<(Fill, Rings)>,
    /// Of the shape that is being followed.
    rings: Rings,
    /// Where the page starts, in the view box.
    corner: DVec2,
    count: usize,
    flatness: f64,
}

impl Flattener {
    fn group(&mut self, group: &Group) -> Result<(), ReadError> {
        group.children().iter().try_for_each(|node| match node {
            Node::Group(group) if group.opacity().get() > 0.0 => self.group(group),
            Node::Path(path) if path.is_visible() => self.path(path),
            _ => Ok(()),
        })
    }

    fn path(&mut self, path: &usvg::Path) -> Result<(), ReadError> {
        let shows = |opacity: usvg::Opacity| opacity.get() > 0.0;
        let fill = match path.fill().filter(|fill| shows(fill.opacity())).map(usvg::Fill::rule) {
            Some(usvg::FillRule::NonZero) => Fill::NonZero,
            Some(usvg::FillRule::EvenOdd) => Fill::EvenOdd,
            None if path.stroke().is_some_and(|stroke| shows(stroke.opacity())) => Fill::None,
            None => return Ok(()),
        };
        let corner = self.corner;
        let place = |mut point: usvg::tiny_skia_path::Point| {
            path.abs_transform().map_point(&mut point);
            corner + DVec2::new(point.x.into(), (-point.y).into())
        };
        for segment in path.data().segments() {
            match segment {
                PathSegment::MoveTo(to) => {
                    self.rings.push(vec![place(to).into()]);
                    self.count += 1;
                }
                PathSegment::LineTo(to) => self.curve(&[place(to)]),
                PathSegment::QuadTo(control, to) => self.curve(&[control, to].map(place)),
                PathSegment::CubicTo(first, second, to) => self.curve(&[first, second, to].map(place)),
                PathSegment::Close => {}
            }
            check_count(self.count)?;
        }
        self.shapes.push((fill, std::mem::take(&mut self.rings)));
        Ok(())
    }

    /// Follows a Bézier curve of any degree from the last point, in as many steps as Wang's formula asks.
    fn curve(&mut self, controls: &[DVec2]) {
        /// However small the curve, so that its area is kept.
        const FEWEST_STEPS: usize = 12;
        let Some(ring) = self.rings.last_mut() else { return };
        let points: Vec<DVec2> =
            ring.last().map(|&last| last.into()).into_iter().chain(controls.iter().copied()).collect();
        let bend = points.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).length()).fold(0.0, f64::max);
        let needed = (0.75 * bend / self.flatness).sqrt().ceil() as usize;
        let steps = if controls.len() == 1 { 1 } else { needed.clamp(FEWEST_STEPS, 4096) };
        ring.extend((1..=steps).map(|step| {
            let mut blend = points.clone();
            for last in (1..blend.len()).rev() {
                (0..last)
                    .for_each(|index| blend[index] = blend[index].lerp(blend[index + 1], step as f64 / steps as f64));
            }
            blend[0].to_array()
        }));
        self.count += steps;
    }
}
