// Fetches a tile's next `slab` depth quads into registers, so that memory is read while the last slab is multiplied.
//
// Thread t holds the input quads t, t + threads, ... of [row][depth quad] as next_input0, next_input1, ...
// and likewise the weights, decoded, of [depth][column quad].

#set input_loads = tile_rows * slab // threads
#set weight_loads = tile_quads * slab * 4 // threads

#macro fetch(first_quad)
        let tap = locate({{ first_quad }} + thread % {{ slab }}u, tile.group);
  #for i in range(input_loads)
        next_input{{ i }} = gather(loaded_row + {{ i * threads // slab }}u, tap);
  #endfor
  #for i in range(weight_loads)
        next_weight{{ i }} = weight_quad(loaded_weight + 16u * {{ first_quad }} + {{ 4 * i * threads // tile_quads }}u);
  #endfor
#endmacro

#macro fetch_first()
    let loaded_row = tile.first_row + thread / {{ slab }}u;
    let loaded_weight = tile_column(tile, thread % {{ tile_quads }}u) + 4u * (thread / {{ tile_quads }}u);
    {% for i in range(input_loads) %}var next_input{{ i }}: vec4f; {% endfor +%}
    {% for i in range(weight_loads) %}var next_weight{{ i }}: vec4f; {% endfor +%}
    {
{{ fetch("tile.first_depth") }}
    }
#endmacro

#macro fetch_next()
        let ahead = min(depth_quad + {{ slab }}u, tile.stop_depth - {{ slab }}u);
{{ fetch("ahead") }}
#endmacro

// An f32 beyond the range of f16 converts to an indeterminate value.
#macro narrowed(type, value)
{{ "vec4h(clamp(%s, vec4f(-65504.0), vec4f(65504.0)))" % value if type == "f16" else value -}}
#endmacro
