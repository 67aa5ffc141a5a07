runtime::ufunc!(
    enum E {
        A,
        B,
    }

    #[types]
    fn f(x: i32) -> f32 {
        let e = x as E;
        e as f32
    }
);

fn main() {}
