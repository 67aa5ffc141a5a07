runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        let odd = rare(x > 0.0);
        x
    }
);

fn main() {}
