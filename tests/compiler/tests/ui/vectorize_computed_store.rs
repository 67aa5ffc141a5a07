runtime::ufunc!(
    #[types]
    #[vectorize]
    fn f(x: u32) -> u32 {
        one_hot(x)[0]
    }

    fn one_hot(at: u32) -> [u32; 4] {
        let mut all = [0; 4];
        all[at as usize % 4] = 1;
        all
    }
);

fn main() {}
