use std::{hint::black_box, process::Command};

const CHILD: &str = "LOOPWOOD_GUARD_CHILD";

/// The guard aborts the process, so the test runs itself again to watch that happen.
#[test]
fn the_allocation_guard_fires() {
    if std::env::var_os(CHILD).is_some() {
        assert_no_alloc::assert_no_alloc(|| drop(black_box(Box::new(7u64))));
        return;
    }
    let child = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "guard::the_allocation_guard_fires", "--nocapture"])
        .env(CHILD, "1")
        .output()
        .unwrap();
    assert!(!child.status.success());
    assert!(String::from_utf8_lossy(&child.stderr).contains("memory allocation of 8 bytes failed"));
}
