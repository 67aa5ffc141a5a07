runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        match [x; 7] {
            [a @ 0 | a, b @ 0 | b, c @ 0 | c, d @ 0 | d, e @ 0 | e, f @ 0 | f, g @ 0 | g] => a + b + c + d + e + f + g,
        }
    }
);

fn main() {}
