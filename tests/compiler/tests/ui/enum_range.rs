runtime::ufunc!(
    enum E {
        A,
        B,
    }

    #[types]
    fn f(x: i32, #[param] e: E) -> i32 {
        match e {
            E::A..=E::B => x,
        }
    }
);

fn main() {}
