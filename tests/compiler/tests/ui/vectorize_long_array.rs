runtime::ufunc!(
    #[types]
    #[vectorize]
    fn f(x: u32) -> u32 {
        let mut counts = [0; 100];
        for at in 0..x as usize {
            counts[at] += 1;
        }
        counts[7]
    }
);

fn main() {}
