//! An SVG picture of an outline and its pieces.

use glam::DVec2;

use super::Decomposition;

/// Draws the pieces in colour, the outline that they came from as a dark line, and the centre of mass as a ring.
pub fn picture(rings: &[impl AsRef<[[f64; 2]]>], body: &Decomposition) -> String {
    const LONGER_SIDE: f64 = 760.0;
    const MARGIN: f64 = 20.0;
    const COLOURS: [&str; 7] = ["#f2b880", "#8fc1e3", "#a8d5a2", "#e8a0a8", "#c5b0e0", "#f0dd8c", "#8ed6cf"];
    let points = || rings.iter().flat_map(AsRef::as_ref).map(|&point| DVec2::from(point));
    let (low, high) = (points().fold(body.position, DVec2::min), points().fold(body.position, DVec2::max));
    let scale = LONGER_SIDE / (high - low).max_element().max(1e-6);
    let place = |at: DVec2| DVec2::new(at.x - low.x, high.y - at.y) * scale + MARGIN;
    let polygon = |points: &mut dyn Iterator<Item = DVec2>, style: &str| {
        let points: Vec<String> = points.map(place).map(|at| format!("{:.1},{:.1}", at.x, at.y)).collect();
        format!("<polygon points=\"{}\" {style}/>\n", points.join(" "))
    };

    let [width, height] = ((high - low) * scale + 2.0 * MARGIN).ceil().to_array();
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" stroke-linejoin=\"round\">\n\
         <title>{} pieces, {:.4} m², {:.4} m² lost</title>\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"white\"/>\n",
        body.pieces.len(),
        body.area,
        body.lost_area
    );
    for (piece, colour) in body.pieces.iter().zip(COLOURS.iter().cycle()) {
        let style = format!("fill=\"{colour}\" stroke=\"#778\" stroke-width=\"0.7\"");
        svg += &polygon(&mut piece.iter().map(|at| body.position + at.as_dvec2()), &style);
    }
    for ring in rings {
        svg += &polygon(&mut ring.as_ref().iter().map(|&at| at.into()), "fill=\"none\" stroke=\"#223\"");
    }
    let [x, y] = place(body.position).to_array();
    svg + &format!(
        "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"4\" fill=\"white\" stroke=\"#c22\" stroke-width=\"2\"/>\n</svg>\n"
    )
}
