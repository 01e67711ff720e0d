@group(0) @binding(0) var<storage> size: i32;
@group(0) @binding(1) var<storage> input: array<f32>;
@group(0) @binding(2) var<storage, read_write> output: array<f32>;
const weights = array(1.0, 4.0, 6.0, 4.0, 1.0);

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let n = size;
    let at = vec2i(id.xy);
    var sum = 0.0;
    for (var j = 0; j < 5; j++) {
        let start = clamp(at.y + j - 2, 0, n - 1) * n;
        for (var k = 0; k < 5; k++) {
            sum += weights[k] * weights[j] * input[start + clamp(at.x + k - 2, 0, n - 1)];
        }
    }
    output[at.y * n + at.x] = sum / 256;
}
