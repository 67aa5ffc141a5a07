// Updates one of `elements`, the bins or the target, in which it has `BITS` bits or else two words.

@if(ADDS && !TWO_WORDS) fn update_element(index: u32, value: Value) {
    atomicAdd(&elements[index], value.m0);
}

// Carries can reach a high word in any order.
@if(ADDS && TWO_WORDS) fn update_element(index: u32, value: Value) {
    let low = atomicAdd(&elements[2u * index], value.m0.x);
    let high = value.m0.y + u32(low > ~value.m0.x);
    if high != 0u { atomicAdd(&elements[2u * index + 1u], high); }
}

// Tries until no other update intervenes.
@if(!ADDS) fn update_element(index: u32, value: Value) {
    let word = &elements[index / (32u / BITS)];
    var seen = atomicLoad(word);
    loop {
        @if(WIDE) let wanted = join_words(updated(split_words(seen), value));
        @if(!WIDE) let shift = index % (32u / BITS) * BITS;
        @if(!WIDE) let raw = (seen >> shift) & (0xffffffffu >> (32u - BITS));
        @if(!WIDE) let wanted = seen ^ ((raw ^ updated(raw, value)) << shift);
        if wanted == seen { break; }
        let outcome = atomicCompareExchangeWeak(word, seen, wanted);
        if outcome.exchanged { break; }
        seen = outcome.old_value;
    }
}
