runtime::ufunc!(
    pub type real = f32;
);

fn main() {}
