// Elements as they are stored. An element under 32 bits is the low bits of a `u32`.

fn join_words(words: vec2<u32>) -> u64 { return u64(words.x) | (u64(words.y) << 32u); }

fn split_words(x: u64) -> vec2<u32> { return vec2(u32(x), u32(x >> 32u)); }

// NVIDIA's conversion drops the sign of a NaN, which `signbit` and `copysign` read.
@if(packs_f16)
fn widen_f16(bits: u32) -> f32 {
    return from_bits_f32(bitcast<u32>(unpack2x16float(bits).x) | ((bits << 16u) & SIGN_f32));
}

fn widen_f16(bits: u32) -> f32 {
    let magnitude = (bits & 0x7fffu) << 13u;
    let normal = magnitude + select(112u << 23u, 224u << 23u, magnitude >= 31u << 23u);
    let subnormal = sub_ftz_f32(from_bits_f32(magnitude + (113u << 23u)), 0x1p-14f);
    let widened = select(normal, bitcast<u32>(subnormal), magnitude < 1u << 23u);
    return from_bits_f32(widened | ((bits & 0x8000u) << 16u));
}

// The barriers keep a driver from cancelling this against a widening, or narrowing what precedes.
@if(packs_f16)
fn narrow_f16(x: f32) -> u32 { return pack2x16float(vec2(hide_f32(x), 0.0)) + zero; }

fn narrow_f16(x: f32) -> u32 {
    let magnitude = magnitude_f32(x);
    let rebiased = magnitude - (112u << 23u);
    let normal = min((rebiased + 0xfffu + ((rebiased >> 13u) & 1u)) >> 13u, 0x7c00u);
    // Beside 1/2, the last place of an `f32` is that of a subnormal `f16`.
    let subnormal = bitcast<u32>(add_ftz_f32(abs_f32(x), 0.5)) & 0xffffu;
    let number = select(normal, subnormal, magnitude < 113u << 23u);
    return select(number, 0x7e00u, magnitude > INFINITY_f32) | ((bitcast<u32>(x) >> 16u) & 0x8000u);
}

fn widen_bf16(bits: u32) -> f32 { return from_bits_f32(bits << 16u); }

fn narrow_bf16(x: f32) -> u32 {
    let bits = bitcast<u32>(x);
    let rounded = bits + 0x7fffu + ((bits >> 16u) & 1u);
    return select(rounded, bits | 0x400000u, magnitude_f32(x) > INFINITY_f32) >> 16u;
}

// Adds `amount` to a 64-bit integer that is held in two words.
fn add_to_words(words: vec2<u32>, amount: u32) -> vec2<u32> {
    return vec2(words.x + amount, words.y + u32(words.x > ~amount));
}

// A word of the long constant arrays, for which the pipeline has a buffer.
fn constant_word(index: u32) -> u32 { return constant_words[index]; }
