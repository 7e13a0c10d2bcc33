// What the tiled attention kernels share. Attention stays within each segment of rows.
//
// causal    a query sees the keys up to and including its own row. A segment's queries are its last rows.

struct Params {
    {{ views("queries", "keys", "values", "output") }}
    heads_per_key_head: u32,
    scale: f32,
}

struct Segment {
    first_key: u32,
    keys: u32,
    first_query: u32,
    queries: u32,
    // The keys after this many lie elsewhere: they count from another row.
    early_keys: u32,
    @size(12) later_origin: u32,
}

@bind var<uniform> params: Params;
@bind var<storage, read> segments: array<Segment>;
@bind var<storage, read> queries: array<vec4f>;
@bind var<storage, read> keys: array<vec4f>;
@bind var<storage, read> values: array<vec4f>;
@bind var<storage, read_write> output: array<vec4f>;

// Finite, because shaders may assume that there are no infinities.
const MASKED = vec4f(-1e30);

// Past a segment's last key, that one is read again.
fn key_row(segment: Segment, key: u32) -> u32 {
    return select(segment.later_origin, segment.first_key, key < segment.early_keys) + min(key, segment.keys - 1u);
}

fn query_row(segment: Segment, query: u32) -> u32 {
    return segment.first_query + min(query, segment.queries - 1u);
}

// How many keys a segment's query sees.
fn reach(segment: Segment, query: u32) -> u32 {
    return {{ "min(segment.keys - segment.queries + query + 1u, segment.keys)" if causal else "segment.keys" }};
}

// Whether each of the 4 queries from `query` on sees a key.
fn sees(segment: Segment, query: u32, key: u32) -> vec4<bool> {
#if causal
    return vec4u(key) < vec4u({% for i in range(4) %}reach(segment, query + {{ i }}u), {% endfor %});
#else
    return vec4(key < segment.keys);
#endif
}
