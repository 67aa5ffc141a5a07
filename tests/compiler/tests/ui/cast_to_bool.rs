runtime::ufunc!(
    #[types]
    fn f(x: f32) -> bool {
        x as bool
    }
);

fn main() {}
