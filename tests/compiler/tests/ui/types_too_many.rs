runtime::ufunc!(
    #[types(T = [all], U = [all], V = [all], W = [all])]
    fn f<T, U, V, W>(x: T) -> T {
        x
    }
);

fn main() {}
