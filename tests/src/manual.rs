//! Makes the Rust code of the README and the manual into doctests.

macro_rules! pages {
    ($($page:ident),+) => {$(
        #[doc = include_str!(concat!("../../docs/", stringify!($page), ".md"))]
        mod $page {}
    )+};
}

pages!(calling, devices, formulas, interop, items, language, methods, numpy);
pages!(assertions, bodies, browser, cores, numbers, reductions, speed, tutorial);

#[doc = include_str!("../../README.md")]
mod readme {}
