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
}

@bind var<uniform> params: Params;
@bind var<storage, read> segments: array<Segment>;
@bind var<storage, read> queries: array<vec4f>;
@bind var<storage, read> keys: array<vec4f>;
@bind var<storage, read> values: array<vec4f>;
@bind var<storage, read_write> output: array<vec4f>;

// Finite, because shaders may assume that there are no infinities.
const MASKED = vec4f(-1e30);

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
