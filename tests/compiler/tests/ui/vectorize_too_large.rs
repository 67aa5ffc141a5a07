runtime::ufunc!(
    #[types]
    #[vectorize]
    fn f(mut x: u32) -> u32 {
        for _ in 0..32 {
            x = stir(x);
        }
        x
    }

    fn stir(mut x: u32) -> u32 {
        for _ in 0..32 {
            x = mix(mix(mix(mix(x))));
        }
        x
    }

    fn mix(x: u32) -> u32 {
        (x ^ (x >> 7)) * 5
    }
);

fn main() {}
