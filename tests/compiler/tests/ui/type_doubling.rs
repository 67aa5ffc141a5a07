runtime::ufunc!(
    #[types]
    fn f(x: u8) -> u8 {
        let a = (x, x, x, x);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        let a = (a, a, a, a);
        x
    }
);

fn main() {}
