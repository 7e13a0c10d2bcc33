// For a tensor that may hold several sequences, with gaps between them: see gpu/runtime/segments.py.
//
// packed    whether the output does. If not, all its rows are segment 0.

#if packed
@bind var<storage, read> owners: array<i32>;
#endif

fn segment_of(row: u32) -> u32 {
    return {{ "u32(owners[row])" if packed else "0u" }};
}

fn is_gap(row: u32) -> bool {
    return {{ "owners[row] < 0" if packed else "false" }};
}
