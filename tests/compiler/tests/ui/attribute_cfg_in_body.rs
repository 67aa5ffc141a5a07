runtime::ufunc!(
    #[types]
    fn f(mut x: f32) -> f32 {
        #[cfg(test)]
        {
            x += 1.0;
        }
        x
    }
);

fn main() {}
