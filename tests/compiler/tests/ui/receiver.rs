runtime::ufunc!(
    fn f(self) {}
);

fn main() {}
