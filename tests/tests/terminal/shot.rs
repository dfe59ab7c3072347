//! `gardariki shot`.

use std::process::Command;

use gardariki_tests::binary;

#[test]
fn a_box_is_drawn_where_the_lens_puts_it() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, out) = (folder.path().join("box.ron"), folder.path().join("box.png"));
    let shot = |solid: &str, size: &str| {
        let floor = "(shape: Box(2, 1, 2), at: (0, -9, 50))";
        std::fs::write(&scene, format!("(solids: [{floor}, {solid}], spawns: [(at: (0, -7, 50))])")).unwrap();
        let mut command = Command::new(binary("gardariki"));
        command.arg("shot").arg(&scene).arg("--out").arg(&out).args([
            "--size",
            size,
            "--eye=0,0,0",
            "--yaw=0",
            "--fov",
            "90",
        ]);
        assert!(command.status().unwrap().success());
        image::open(&out).unwrap().into_rgb8()
    };
    // Its near face is 10 m away, and runs from 0 to 4 m both to the right and upwards.
    let (with, without) = (shot("(shape: Box(4, 4, 2), at: (2, 0, -11))", "200x100"), shot("", "200x100"));
    for (x, y, pixel) in with.enumerate_pixels() {
        assert_eq!(pixel != without.get_pixel(x, y), (100..120).contains(&x) && (30..50).contains(&y), "at {x}, {y}");
    }
    assert_eq!(shot("", "1x1").dimensions(), (1, 1));
}
