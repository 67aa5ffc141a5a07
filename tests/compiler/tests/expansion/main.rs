//! What the compiler writes: snapshots of valid definitions, and one case per diagnostic.

use quote::quote;
use syn::visit::{self, Visit};
use syn::visit_mut::VisitMut;

/// The WGSL fragments and dispatch tables in an expansion.
#[derive(Default)]
struct Extracts {
    wgsl: Vec<String>,
    tables: Vec<syn::Item>,
}

impl Visit<'_> for Extracts {
    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        if let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) = &field.expr
            && field.member == syn::parse_quote!(source)
        {
            self.wgsl.push(text.value());
        }
    }

    fn visit_item_static(&mut self, item: &syn::ItemStatic) {
        if item.ident == "DEFINITION" {
            self.tables.push(syn::Item::Static(item.clone()));
        }
        visit::visit_item_static(self, item);
    }
}

/// Replaces encoded IR by its length. The id beside it shows when it changes.
struct Abridge;

impl VisitMut for Abridge {
    fn visit_lit_byte_str_mut(&mut self, bytes: &mut syn::LitByteStr) {
        let summary = format!("<{} bytes>", bytes.value().len());
        *bytes = syn::LitByteStr::new(summary.as_bytes(), bytes.span());
    }
}

/// The names of callbacks hold a hash, which depends on the build.
fn without_hashes(text: &str) -> String {
    let mut pieces = text.split("__ufunc_");
    let start = pieces.next().unwrap().to_owned();
    pieces.fold(start, |text, piece| text + "__ufunc_HASH" + &piece[16..])
}

macro_rules! snapshots {
    ($($name:ident { $($items:tt)* })*) => {$(
        #[test]
        fn $name() {
            let mut file: syn::File = syn::parse2(ufunc_compiler::expand(quote!([ufuncs] $($items)*))).unwrap();
            Abridge.visit_file_mut(&mut file);
            let mut extracts = Extracts::default();
            extracts.visit_file(&file);
            let tables = syn::File { items: extracts.tables, ..syn::parse_quote!() };
            insta::assert_snapshot!(concat!(stringify!($name), "_rust"), without_hashes(&prettyplease::unparse(&file)), "");
            insta::assert_snapshot!(concat!(stringify!($name), "_wgsl"), extracts.wgsl.join("\n"), "");
            insta::assert_snapshot!(concat!(stringify!($name), "_table"), prettyplease::unparse(&tables), "");
        }
    )*};
}

snapshots! {
    shared_narrow_loop {
        /// The larger magnitude.
        #[types(T = [u8, f16, f32])]
        #[reduce(identity = 0, reorderable)]
        #[reject(bool, bool)]
        fn abs_max<T>(a: T, b: T) -> T {
            a.abs().max(b.abs())
        }
    }

    parameters_and_outputs {
        #[types(T = [f64])]
        fn quantize<T>(x: T, #[param(default = 0.5)] step: T) -> (i8, T) {
            let level = (x / step).floor();
            (level as i8, x - level * step)
        }
    }

    loop_and_lookup {
        #[types]
        fn hops(mut node: u32, #[param] next: &[u32]) -> u32 {
            let mut count = 0;
            while node != 0 {
                node = next[node as usize];
                count += 1;
            }
            count
        }
    }

    items_and_groups {
        pub const SCALE: f32 = 1.0 / 4.0;
        pub enum Mode { Plain, Scaled = 3 }
        pub struct Line<T> { pub terms: [T; 2], pub mode: Mode }
        pub type Single = Line<f32>;

        #[types]
        fn line(x: f32, #[param(default = Line { terms: [0.0, 1.0], mode: Mode::Plain })] line: Single) -> f32 {
            let Line { terms: [a, b], mode } = line;
            match mode {
                Mode::Plain => a + b * x,
                Mode::Scaled => SCALE * x,
            }
        }
    }

    core_dimensions {
        #[types]
        fn spin(z: [Complex<f32>; 2], by: [[f32; 2]; 1]) -> ([f32; 2], bool) {
            ([z[0].re * by[0][0], z[1].im * by[0][1]], true)
        }
    }

    reduction_with_index {
        #[types]
        #[reduction(identity = (0.0, 0), combine = larger, finish = place, axis = -1)]
        fn peak(x: f32, #[index] i: u32, #[param] first: u32) -> (f32, u32) {
            (x.abs(), i)
        }

        fn larger(a: (f32, u32), b: (f32, u32)) -> (f32, u32) {
            if a.0 < b.0 { b } else { a }
        }

        fn place(best: (f32, u32), first: u32) -> u32 {
            first + best.1
        }
    }

    labels {
        #[types]
        fn search(x: u32) -> u32 {
            let start = 'start: {
                if x == 0 { break 'start 1; }
                x / 3
            };
            'outer: loop {
                for i in start..x {
                    if i == 7 { break 'outer i; }
                }
                return 0;
            }
        }
    }

    late_values_and_alternatives {
        #[types]
        fn pick(a: u32, b: u32, unused: u32) -> u32 {
            let high;
            (_, high) = a.widening_mul(b);
            match (high, b) {
                (0, n) | (n, _) => n,
            }
        }
    }

    assertions {
        #[types]
        fn root(x: f32) -> f32 {
            check(x);
            x.sqrt()
        }

        fn check(x: f32) {
            assert!(x >= 0.0, "x must not be negative");
        }
    }

    shared_count_and_early_exit {
        #[types]
        #[vectorize]
        fn escape(mut x: f32, #[param] steps: u32) -> f32 {
            for step in 0..steps {
                x *= x;
                if x > 4.0 {
                    return step as f32 / x;
                }
            }
            0.0
        }
    }

    rare_branch_and_helper {
        #[types]
        fn magnitude(z: Complex<f32>) -> f32 {
            let squared = sum_of_squares(z.re, z.im);
            if rare(squared.is_infinite()) {
                return z.re.hypot(z.im);
            }
            squared.sqrt()
        }

        fn sum_of_squares<T>(a: T, b: T) -> T {
            a.mul_add(a, b * b)
        }
    }
}

/// rustc's wording and layout drift, so the expected text is that of the oldest supported version.
#[test]
fn diagnostics() {
    let expected = env!("CARGO_PKG_RUST_VERSION");
    let rustc = std::env::var_os("RUSTC").unwrap_or("rustc".into());
    let found = std::process::Command::new(rustc).arg("--version").output().unwrap().stdout;
    let is_required = std::env::var("UFUNC_REQUIRE_DIAGNOSTICS").as_deref() == Ok("1");
    if !is_required && !found.starts_with(format!("rustc {expected}.").as_bytes()) {
        return ufunc_compiler_tests::check::report_skipped(&format!(
            "the diagnostics: they are those of Rust {expected}; set UFUNC_REQUIRE_DIAGNOSTICS=1"
        ));
    }
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
