runtime::ufunc!(
    #[types]
    fn f(x: u8) -> u8 {
        spread(x)[0]
    }

    fn spread<T>(x: T) -> [T; T::BITS as usize] {
        [x; T::BITS as usize]
    }
);

fn main() {}
