// Single instructions, kept from the optimiser. They flush subnormals if the device does.

@if(precise)
fn add_ftz_F(a: F, b: F) -> F { return a + b; }

fn add_ftz_F(a: F, b: F) -> F { return hide_F(a + b); }

@if(precise)
fn sub_ftz_F(a: F, b: F) -> F { return a - b; }

// Drivers fold `a - a` to 0, even for a NaN.
fn sub_ftz_F(a: F, b: F) -> F { return hide_F(a - hide_right_F(b)); }

@if(precise)
fn mul_ftz_F(a: F, b: F) -> F { return a * b; }

fn mul_ftz_F(a: F, b: F) -> F { return hide_F(a * b); }

@if(fuses_F && precise)
fn fma_ftz_F(a: F, b: F, c: F) -> F { return fma(a, b, c); }

// HLSL's `mad` need not fuse, and would not if its compiler found the same product close by.
@if(fuses_F && hlsl)
fn fma_ftz_F(a: F, b: F, c: F) -> F { return hide_F(fma(hide_right_F(a), b, c)); }

@if(fuses_F)
fn fma_ftz_F(a: F, b: F, c: F) -> F { return hide_F(fma(a, b, c)); }

fn fma_ftz_F(a: F, b: F, c: F) -> F { return emulated_fma_F(a, b, c); }

// The driver's own quotient and root: right for special values, but perhaps a few ULP off.
@if(precise && !software)
fn native_div_F(a: F, b: F) -> F { return a / b; }

// Drivers fold `a / a`, and turn a constant divisor into a multiplier. Mesa's also folds a quotient
// wrongly if it knows that an operand is zero, as it does in a branch that tests for that.
fn native_div_F(a: F, b: F) -> F { return hide_F(hide_F(a) / hide_right_F(b)); }

@if(precise)
fn native_sqrt_F(x: F) -> F { return sqrt(x); }

fn native_sqrt_F(x: F) -> F { return hide_F(sqrt(x)); }

// Some drivers round through an integer or a large constant, and lose the sign of a zero.
@if(rounds_F)
fn floor_ftz_F(x: F) -> F { return signed_like_F(floor(x), x); }

fn floor_ftz_F(x: F) -> F { return whole_F(x, bitcast<U>(x) >= SIGN_F); }

@if(rounds_F)
fn ceil_ftz_F(x: F) -> F { return signed_like_F(ceil(x), x); }

fn ceil_ftz_F(x: F) -> F { return whole_F(x, bitcast<U>(x) < SIGN_F); }

@if(rounds_F)
fn trunc_ftz_F(x: F) -> F { return signed_like_F(trunc(x), x); }

fn trunc_ftz_F(x: F) -> F { return whole_F(x, false); }

@if(rounds_F)
fn rint_ftz_F(x: F) -> F { return signed_like_F(round(x), x); }

// Beside 2^FRACTION_BITS, the last place is worth 1.
fn rint_ftz_F(x: F) -> F {
    let offset = opaque_F(ONE_F + (U(FRACTION_BITS_F) << FRACTION_BITS_F));
    let rounded = signed_like_F(sub_ftz_F(hide_F(add_ftz_F(abs_F(x), offset)), offset), x);
    return from_bits_F(select(bitcast<U>(rounded), bitcast<U>(x), reaches_F(x, FRACTION_BITS_F)));
}

@if(precise)
fn eq_ftz_F(a: F, b: F) -> bool { return a == b; }

// A driver that assumes no NaN may invert a comparison, or merge it with a `select` into `max`.
fn eq_ftz_F(a: F, b: F) -> bool { return eq_F(a, b); }

@if(precise)
fn lt_ftz_F(a: F, b: F) -> bool { return a < b; }

fn lt_ftz_F(a: F, b: F) -> bool { return lt_F(a, b); }

@if(precise)
fn le_ftz_F(a: F, b: F) -> bool { return a <= b; }

fn le_ftz_F(a: F, b: F) -> bool { return le_F(a, b); }
