// Which part of a product a workgroup computes: `tile_rows` x `tile_quads` outputs, over a run of the depth.

struct Tile {
    group: u32,
    first_row: u32,
    first_quad: u32,
    first_depth: u32,
    stop_depth: u32,
}

fn tile_at(place: vec3u, places: vec3u) -> Tile {
    let tiles_per_group = (params.group_quads + {{ tile_quads - 1 }}u) / {{ tile_quads }}u;
    let group = place.x / tiles_per_group;
    let first_row = (place.y + place.z * places.y) * {{ tile_rows }}u;
    let first_quad = (place.x % tiles_per_group) * {{ tile_quads }}u;
#if in_parts
    let first_depth = group * params.part_quads;
    return Tile(group, first_row, first_quad, first_depth, min(first_depth + params.part_quads, params.depth_quads));
#elif picks
    return Tile(group, first_row, first_quad, 0u, select(0u, params.depth_quads, first_row < row_count(group)));
#else
    return Tile(group, first_row, first_quad, 0u, params.depth_quads);
#endif
}

// Where the weights of one of the tile's column quads start. Past the matrix's edge, the last is read again.
fn tile_column(tile: Tile, quad: u32) -> u32 {
    return column_start(matrix_quad(tile.group, min(tile.first_quad + quad, params.group_quads - 1u)));
}
