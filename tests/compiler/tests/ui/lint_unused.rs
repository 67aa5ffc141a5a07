#![deny(unused)]

runtime::ufunc!(
    #[types(T = [f32, f64])]
    fn distance<T>(dx: T, dy: T, z: Complex<T>) -> T {
        let Complex { re, im } = z;
        let mut square = dx * dx + dx * dx;
        let mut count = 0;
        count += 1;
        square + re
    }

    #[types]
    fn silenced(x: f32, _y: f32, #[allow(unused_variables)] z: f32) -> f32 {
        #[expect(unused, reason = "an example")]
        let mut copy = x;
        #[allow(unused_variables)]
        for step in 0..2 {}
        quiet(x, x)
    }

    #[allow(unused)]
    fn quiet(mut x: f32, y: f32) -> f32 {
        x
    }
);

fn main() {}
