runtime::ufunc!(
    enum E {
        A,
        B,
    }

    #[types]
    fn f(x: i32) -> i32 {
        x + E::C as i32
    }
);

fn main() {}
