// Ends a decoder's step: chooses the token after each cursor, scores it, and moves the cursor on. A token that the
// host has put there stays, and is scored. Steps can thus be queued in bulk.
// A workgroup takes one cursor, and its threads stride through the ids.
//
// Ids below `end` are words, and those from `first_timestamp` on are times. The rules for times are those of
// Whisper's ApplyTimestampRules. They are off when `first_timestamp` is 0.

#from "lib/reduce.wgsl" import arg_reducer, reducer
#include "lib/gumbel.wgsl"

struct Params {
    {{ views("logits") }}
    count: u32,
    slot_rows: u32,
}

// Positions count from the start of a slot.
struct Controls {
    prompt_length: u32,
    last_position: u32,  // a cursor stays there, so that further steps only repeat this one
    end: u32,
    first_timestamp: u32,
    opening_timestamps: u32,  // how many of them may come first
    bans: u32,  // an id that has one of these flags is not allowed
    opening_bans: u32,  // likewise, for the first token after the prompt
    asked: i32,  // unless it is negative, this id is scored in place of the token
    seed: u32,
    @size(12) temperature: f32,
}

struct Token {
    id: i32,
    // Log-probabilities.
    among_allowed: f32,
    @size(8) among_words: f32,
}

@bind var<uniform> params: Params;
@bind var<storage, read> logits: array<f32>;
@bind var<storage, read> flags: array<u32>;
@bind var<storage, read> all_controls: array<Controls>;
@bind var<storage, read_write> tokens: array<Token>;
@bind var<storage, read_write> cursors: array<vec4u>;
{{ arg_reducer(threads) }}
{{ reducer("total", "vec4f", "a + b", threads) }}

const NONE = vec2f(-3e38, 0.0);

// This workgroup's own.
var<private> controls: Controls;
var<private> first_logit: u32;
var<private> first_token: u32;
var<private> bans: u32;

fn logit(id: u32) -> f32 {
    return select(logits[first_logit + id], -1e30, (flags[id] & bans) != 0u);
}

fn token_at(position: u32) -> u32 {
    return u32(tokens[first_token + position].id);
}

// The ids that may stand at `next`: two ranges, one of text and one of times.
fn allowed(next: u32) -> vec4u {
    let first = controls.first_timestamp;
    if (first == 0u) {
        return vec4u(0u, params.count, 0u, 0u);
    }
    if (next <= controls.prompt_length) {
        return vec4u(0u, 0u, first, min(first + controls.opening_timestamps, params.count));
    }
    var latest = next - 1u;
    while (latest > controls.prompt_length && token_at(latest) < first) {
        latest--;
    }
    let time = max(token_at(latest), first);
    if (latest != next - 1u) {  // within a segment, which must end later than it began
        return vec4u(0u, first, time + 1u, params.count);
    }
    if (latest == controls.prompt_length || token_at(latest - 1u) >= first) {  // one has just begun
        return vec4u(0u, first, 0u, 0u);
    }
    return vec4u(controls.end, first, time, params.count);  // one has just ended
}

// This thread's best (value, id) in a range.
fn leader_of(range: vec2u, temperature: f32, key: u32, thread: u32) -> vec2f {
    var leader = NONE;
    for (var id = range.x + thread; id < range.y; id += {{ threads }}u) {
        var value = logit(id);
        if (temperature > 0.0) {
            value += temperature * gumbel(id, key);
        }
        leader = best_pair(leader, vec2f(value, f32(id)));
    }
    return leader;
}

fn mass_of(range: vec2u, peak: f32, thread: u32) -> f32 {
    var mass = 1e-36f;
    for (var id = range.x + thread; id < range.y; id += {{ threads }}u) {
        mass += exp(max(logit(id) - peak, -80.0));
    }
    return mass;
}

@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) place: vec3u, @builtin(local_invocation_index) thread: u32) {
    let cursor = cursors[place.x].x;
    let next = cursor % params.slot_rows + 1u;
    controls = all_controls[place.x];
    first_logit = 4u * (params.logits_start + place.x * params.logits_stride);
    first_token = cursor + 1u - next;
    bans = controls.bans | select(0u, controls.opening_bans, next == controls.prompt_length);

    let ranges = allowed(next);
    let best_text = best(leader_of(ranges.xy, 0.0, 0u, thread), thread);
    let best_time = best(leader_of(ranges.zw, 0.0, 0u, thread), thread);
    var choice = best_pair(best_text, best_time);
    let peak = choice.x;

    let words_end = clamp(controls.end, ranges.x, ranges.y);
    let words = mass_of(vec2u(ranges.x, words_end), peak, thread);
    let others = mass_of(vec2u(words_end, ranges.y), peak, thread);
    var masses = total(vec4f(words, others, mass_of(ranges.zw, peak, thread), 0.0), thread);
    let word_mass = masses.x;
    var text = ranges.xy;
    if (peak + log(masses.z) > best_text.x) {  // the times together outweigh any one word
        choice = best_time;
        masses = vec4f(0.0, 0.0, masses.z, 0.0);
        text = vec2u();
    }

    var drawn = NONE;
    if (controls.temperature > 0.0) {
        let key = hash(hash(controls.seed) + next);
        drawn = leader_of(text, controls.temperature, key, thread);
        drawn = best_pair(drawn, leader_of(ranges.zw, controls.temperature, key, thread));
    }
    choice = select(choice, best(drawn, thread), controls.temperature > 0.0);

    if (thread == 0u) {
        let token = &tokens[cursor + 1u];
        if ((*token).id < 0) {
            (*token).id = i32(choice.y);
        }
        let lead = logit(u32(select(controls.asked, (*token).id, controls.asked < 0))) - peak;
        (*token).among_allowed = lead - log(dot(masses, vec4f(1.0)));
        (*token).among_words = lead - log(word_mass);
        cursors[place.x].x = cursor + u32(next <= controls.last_position);
    }
}
