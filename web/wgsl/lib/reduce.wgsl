// reducer(name, type, combine, threads) defines name(value, thread), which combines one value from
// each thread and gives every thread the result. `combine` is an expression in a and b.
#macro reducer(name, type, combine, threads)
var<workgroup> {{ name }}_parts: array<{{ type }}, {{ threads }}>;

fn {{ name }}_pair(a: {{ type }}, b: {{ type }}) -> {{ type }} {
    return {{ combine }};
}

fn {{ name }}(value: {{ type }}, thread: u32) -> {{ type }} {
    {{ name }}_parts[thread] = value;
    workgroupBarrier();
    if (thread < 8u) {
        var part = value;
  #for offset in range(8, threads, 8)
        part = {{ name }}_pair(part, {{ name }}_parts[thread + {{ offset }}u]);
  #endfor
        {{ name }}_parts[thread] = part;
    }
    workgroupBarrier();
    var result = {{ name }}_parts[0];
  #for index in range(1, 8)
    result = {{ name }}_pair(result, {{ name }}_parts[{{ index }}]);
  #endfor
    workgroupBarrier();
    return result;
}
#endmacro

// Defines best(candidate, thread) over vec2f(value, index). Ties go to the lower index, as in PyTorch.
#macro arg_reducer(threads)
{{ reducer("best", "vec2f", "select(a, b, b.x > a.x || (b.x == a.x && b.y < a.y))", threads) }}
#endmacro
