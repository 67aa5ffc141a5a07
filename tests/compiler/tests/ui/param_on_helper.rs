runtime::ufunc!(
    fn f(#[param] k: f32) -> f32 {
        k
    }
);

fn main() {}
