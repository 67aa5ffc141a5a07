runtime::ufunc!(
    type Word = u32;

    #[types]
    fn f(x: i32) -> i32 {
        Word { a: x }.a
    }
);

fn main() {}
