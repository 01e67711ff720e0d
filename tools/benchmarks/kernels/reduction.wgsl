@group(0) @binding(0) var<storage> count: u32;
@group(0) @binding(1) var<storage> input: array<f32>;
@group(0) @binding(2) var<storage, read_write> output: array<f32>;
var<workgroup> partial: array<f32, 256>;

@compute @workgroup_size(256)
fn main(@builtin(local_invocation_id) local: vec3u, @builtin(workgroup_id) group: vec3u) {
    let start = group.x * 4096;
    let end = min(start + 4096, count);
    var sum = 0.0;
    for (var j = start + local.x; j < end; j += 256) {
        sum += input[j];
    }
    partial[local.x] = sum;
    for (var half = 128u; half > 0; half >>= 1) {
        workgroupBarrier();
        if local.x < half {
            partial[local.x] += partial[local.x + half];
        }
    }
    if local.x == 0 {
        output[group.x] = partial[0];
    }
}
