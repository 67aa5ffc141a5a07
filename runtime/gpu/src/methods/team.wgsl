// `row_step` is the distance to the invocation in the next row of the same column.
struct Seat { row: u32, column: u32, row_step: u32 }

fn seat_of(local: u32) -> Seat {
    let low = local & ((1u << args.seat_shift) - 1u);
    let high = local >> args.seat_shift;
    if args.is_along != 0u { return Seat(low, high, 1u); }
    return Seat(high, low, args.columns);
}

// An identity cannot stand in for absent operands: there may be none, and it may change a lone one.
struct Partial { item: Item, is_present: bool }

fn merge(a: Partial, b: Partial) -> Partial {
    if !b.is_present { return a; }
    if !a.is_present { return b; }
    return Partial(join(a.item, b.item), true);
}

var<workgroup> posted_items: array<Item, WORKGROUP_SIZE>;
var<workgroup> posted_presence: array<u32, WORKGROUP_SIZE>;

fn post(local: u32, partial: Partial) {
    posted_items[local] = partial.item;
    posted_presence[local] = u32(partial.is_present);
}

fn posted(local: u32) -> Partial {
    return Partial(posted_items[local], posted_presence[local] != 0u);
}
