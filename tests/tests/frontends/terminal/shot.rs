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

#[test]
fn a_fading_head_still_hides_its_face() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, out) = (folder.path().join("head.ron"), folder.path().join("head.png"));
    let floor = "solids: [(shape: Box(40, 1, 40), at: (0, -1, 0))], spawns: [(at: (0, 0, 9))]";
    std::fs::write(&scene, format!("({floor}, characters: [(at: (0, 0, 0), yaw: 0)])")).unwrap();
    // It starts to fade 0.65 m behind the figure's middle.
    let [whole, fading] = [0.652, 0.642].map(|behind| {
        let mut command = Command::new(binary("gardariki"));
        command.arg("shot").arg(&scene).arg("--out").arg(&out).arg(format!("--eye=0,1.6,{behind}"));
        assert!(command.args(["--size", "80x40", "--yaw=0", "--pitch=0", "--fov", "8"]).status().unwrap().success());
        image::open(&out).unwrap().into_rgb8()
    });
    let most = whole.iter().zip(fading.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    assert!((1..16).contains(&most), "a channel differs by {most}");
}
