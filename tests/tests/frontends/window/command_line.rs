//! What the demo says when it opens no window.

use std::process::Command;

use gardariki_tests::binary;

/// The exit code, standard output and standard error.
fn without_display(arguments: &[&str]) -> (Option<i32>, String, String) {
    let mut demo = Command::new(binary("gardariki-demo"));
    let output = demo.args(arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_points_to_the_terminal_viewer() {
    let (code, results, message) = without_display(&[]);
    assert_eq!((code, results.as_str()), (Some(1), ""));
    assert!(
        message.contains("no display") && message.contains("--bin gardariki") && message.lines().count() <= 3,
        "{message}"
    );
}

#[test]
fn bad_input_is_exit_one_and_bad_usage_exit_two() {
    let (code, _, message) = without_display(&["absent.bsp"]);
    assert!(code == Some(1) && message.contains("absent.bsp"), "{message}");
    for usage in [&["--size", "0x0"][..], &["--yaw", "90"], &["--sensitivity", "nan"]] {
        assert_eq!(without_display(usage).0, Some(2), "{usage:?}");
    }
}

#[test]
fn completions_need_no_display() {
    let (code, script, _) = without_display(&["--completions", "bash"]);
    assert!(code == Some(0) && script.contains("--screenshot"));
}
