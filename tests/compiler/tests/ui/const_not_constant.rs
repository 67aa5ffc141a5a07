runtime::ufunc!(
    const A: f32 = 2.0_f32.exp();
);

fn main() {}
