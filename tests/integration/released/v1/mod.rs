//! What release 0.1 had. Each later format has samples of the same programs.

/// Makes each function a test for each format.
macro_rules! in_each_format {
    ($($check:ident,)*) => {$(
        mod $check {
            #[test]
            fn format_1() {
                super::$check(1);
            }

            #[test]
            fn format_2() {
                super::$check(2);
            }
        }
    )*};
}

mod manual;
mod names;
pub mod programs;
mod recordings;
mod scenes;
mod snapshots;
