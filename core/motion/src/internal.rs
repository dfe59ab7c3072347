//! For our own crates. It may change in any release.

use std::cmp::Ordering;

/// A struct with some fields changed. Outside this crate, `Name { field, ..base }` cannot build one that may grow.
#[doc(hidden)]
#[macro_export]
macro_rules! __with {
    ($base:expr, $($field:ident = $value:expr),+ $(,)?) => {{
        let mut changed = $base;
        $(changed.$field = $value;)+
        changed
    }};
}
pub use __with as with;

/// `sort_unstable_by`, for an order without ties. That takes 3 KB for each type, so WebAssembly has Shell's sort instead.
#[inline(always)]
pub fn sort_by<T>(items: &mut [T], order: impl FnMut(&T, &T) -> Ordering) {
    if cfg!(target_family = "wasm") { shell_sort(items, order) } else { items.sort_unstable_by(order) }
}

fn shell_sort<T>(items: &mut [T], mut order: impl FnMut(&T, &T) -> Ordering) {
    let mut gap = 1;
    while gap < items.len() / 9 {
        gap = 3 * gap + 1;
    }
    while gap > 0 {
        for mut at in gap..items.len() {
            while at >= gap && order(&items[at], &items[at - gap]).is_lt() {
                items.swap(at, at - gap);
                at -= gap;
            }
        }
        gap /= 3;
    }
}

#[test]
fn shells_sort_agrees_with_the_usual_one() {
    let mut random = crate::math::Random::new(1);
    for count in (0..50).chain([1000]) {
        let mut ours = Vec::from_iter((0..count).map(|_| random.below(500)));
        let mut usual = ours.clone();
        shell_sort(&mut ours, Ord::cmp);
        usual.sort_unstable();
        assert_eq!(ours, usual);
    }
}
