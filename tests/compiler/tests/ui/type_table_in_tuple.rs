runtime::ufunc!(
    fn f(pair: (&[f32], f32)) {}
);

fn main() {}
