use super::*;

const TRIANGLE: [[f64; 2]; 3] = [[0.0, 0.0], [2.5, 0.0], [-1.0, 3.0]];

fn rings(text: &str) -> Result<Rings, String> {
    read(text.as_bytes(), 1.0, 0.005).map_err(|error| error.to_string())
}

#[test]
fn every_spelling_gives_the_same_ring() {
    let spellings = [
        "0 0\n2.5 0\n-1 3",
        "\n\n  0   0 \n2.5\t0\n# a comment is no blank line\n-1 3 // last\n\n\n",
        "x,y\r\n0,0\r\n2.5,0\r\n-1,3\r\n,\r\n",
        "Hull of boat 7\n\nX (m);Y (m)\n0;0\n2,5;0,0\n−1;3;",
        "0,0 0\n2,5 0\n-1 3,0",
        "(0, 0),\n(2.5, 0),\n(-1, +3e0)",
        "\"0\",\"0\"\n\"2,5\",\"0\"\n\"-1\",\"3\"",
        "name,y,x\nfirst one,0,0\nb,0,2.5\n,3,-1",
        ",x,y\n0,0,0\n1,2.5,0\n2,-1,3",
        "[[0, 0], [2.5, 0], [-1, 3]]",
        r#"{"name": "a", "points": [{"x": 0, "y": 0}, {"X": "2.5", "Y": 0}, {"y": 3, "x": -1}]}"#,
        r#"{"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [[[0,0,9], [2.5,0,9], [-1,3,9]]]}}"#,
    ];
    for text in spellings {
        assert_eq!(rings(text), Ok(vec![TRIANGLE.to_vec()]), "{text}");
    }
}

#[test]
fn a_blank_line_starts_a_ring_and_scale_divides() {
    let rings = read(b"0 0\n250 0\n-100 300\n\n\n0 0\n250 0\n-100 300\n", 100.0, 0.005).unwrap();
    assert_eq!(rings, [TRIANGLE, TRIANGLE]);
}

#[test]
fn a_fault_is_named_with_its_place() {
    let faults = [
        ("0 0\n1 nan\n1 1", "line 2: a coordinate is NaN or infinite"),
        ("NaN 0\n1 0\n1 1\n0 1", "line 1: a coordinate is NaN"),
        ("O 0\n1 0\n1 1\n0 1", "line 1: \"O\" is not a number"),
        ("x,y\n#N/A,0\n1,0\n1,1\n0,1", "line 2: \"#N/A\" is not a number"),
        ("x,y\nabout 0,0\n1,0\n1,1\n0,1", "line 2: \"about 0\" is not a number"),
        ("0,0\n(1),0\n1,1", "line 2: \"(1)\" is not a number"),
        ("// a note\n[[0,0],[1,0],[1,1]]", "no points"),
        ("0 0 0\n1 0 0", "line 1: expected X and Y, found 3 values"),
        ("0 0\n1\n", "line 2: expected X and Y, found one value"),
        ("0.5;0\n1,234;0", "line 2: numbers have both"),
        ("0 0\n\n1 0\n\n1 1", "line 1: too few points: this ring has 1"),
        ("[[0,0],[1,null]]", "point 2 of ring 1 is not a pair"),
        ("[[0,0],\n[1,0]", "not valid JSON: EOF while parsing a list at line 2"),
        (r#"{"a": 1}"#, "expected a list of [x, y] points"),
        (&"[".repeat(100_000), "not valid JSON: recursion limit"),
        (&"1 2\n".repeat(MAX_POINTS + 1), "too many points"),
    ];
    for (text, wanted) in faults {
        let error = rings(text).unwrap_err();
        assert!(error.starts_with(wanted), "{error}");
    }
}

#[cfg(feature = "svg")]
#[test]
fn svg_is_read_in_its_own_units_with_y_up() {
    let svg = |inside: &str| {
        rings(&format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="9cm" viewBox="0 0 4 4">{inside}</svg>"#))
    };
    assert_eq!(svg(r#"<polygon points="0,0 2.5,0 -1,-3"/>"#).unwrap(), [TRIANGLE]);
    assert_eq!(svg(r#"<g transform="scale(0.5)"><path d="M0 0h5l-7-6z"/></g>"#).unwrap(), [TRIANGLE]);
    let disc = crate::outline::decompose(&svg(r#"<circle r="1"/>"#).unwrap(), &Default::default()).unwrap();
    assert!((disc.area / std::f64::consts::PI - 1.0).abs() < 0.002, "{}", disc.area);
    assert!(svg("<text>a</text>").unwrap_err().contains("no visible path"));
    assert!(svg(&"<g>".repeat(200_000)).unwrap_err().contains("not valid SVG"));
}

#[cfg(feature = "svg")]
#[test]
fn svg_covers_what_a_browser_paints() {
    const SQUARE: &str = r#"<rect x="4" y="4" width="4" height="4"/>"#;
    let cases = [
        (r#"<rect width="50%" height="25%"/>"#.to_owned(), 50.0),
        (format!(r##"<symbol id="a" viewBox="0 0 40 40">{SQUARE}</symbol><use href="#a"/>"##), 4.0),
        (format!(r#"<rect width="20" height="20" opacity="0"/>{SQUARE}"#), 16.0),
        (format!(r#"<g style="opacity: 0"><rect width="20" height="20"/></g>{SQUARE}"#), 16.0),
        (
            format!(r#"<rect width="20" height="20" fill="transparent"/><path d="M0 0h9v9z" fill="none"/>{SQUARE}"#),
            16.0,
        ),
        (r#"<path fill-rule="evenodd" d="M0 0h10v10H0V0L1 1h8v8H1V1z"/>"#.to_owned(), 36.0),
        (r#"<path d="M0 0h10v10H0zM1 1h8v8H1z"/>"#.to_owned(), 100.0),
        (r#"<path d="M0 0h10v10H0zM1 1v8h8V1z"/>"#.to_owned(), 36.0),
        (format!(r#"<rect x="6" y="6" width="4" height="4"/>{SQUARE}"#), 28.0),
        (format!(r#"<g fill="none" stroke="red"><rect width="10" height="10"/>{SQUARE}</g>"#), 84.0),
    ];
    for (inside, area) in cases {
        let page = r#"xmlns="http://www.w3.org/2000/svg" height="3in" viewBox="-2 -2 20 20" width="1in""#;
        let rings = rings(&format!("<svg {page}>{inside}</svg>")).unwrap();
        let found = crate::outline::decompose(&rings, &Default::default()).unwrap().area;
        assert!((found - area).abs() < 1e-3, "{inside}: {found}");
    }
    let moved = rings(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="-8 5 9 9"><path d="M0 0h2.5L-1-3z"/></svg>"#);
    assert_eq!(moved.unwrap(), [TRIANGLE]);
}
